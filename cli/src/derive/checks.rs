//! Writes the `createOnly` and `mutable` of one rule, with equal entries grouped.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::conditions::{self, Condition};
use super::entry::Entry;
use super::options::{self, Empty};
use super::yaml;
use field_guard_analysis::translation::{Node, Place};

const PAIRING: &str = "The CRD ignores the order of these lists. The condition never holds, so this \
    frees nothing: it only says how their items pair.";
const INNER_LISTS: &str = "Unlike the CRD, this takes an empty list within a value for none.";
const RESPELLABLE: &str = "The CRD admits another spelling of the same time or duration.";

/// One entry as it is written.
struct Group<'e> {
    paths: Vec<Remarked<'e>>,
    options: options::Written,
    when: Vec<Condition>,
}

struct Remarked<'e> {
    place: &'e Place,
    remarks: BTreeSet<&'e str>,
}

pub fn write(entries: &[Entry], root: Node<'_>) -> String {
    let mut text = String::new();
    if entries.iter().any(|it| it.leniency.has_inner_list) {
        text += &yaml::comment("    ", INNER_LISTS);
    }
    text += "    createOnly:\n";
    let for_members: Vec<_> = entries
        .iter()
        .flat_map(Entry::for_interchangeable_members)
        .collect();
    let singles = entries.iter().chain(&for_members).map(|entry| Group {
        paths: vec![Remarked {
            place: &entry.place,
            remarks: entry.remarks.iter().map(String::as_str).collect(),
        }],
        options: options::of(entry, root),
        when: conditions::of(entry),
    });
    let by_path = joined(singles, Group::takes_values_of);
    for group in joined(by_path, Group::takes_paths_of) {
        group.write(&mut text);
    }

    let unordered = BTreeSet::from_iter(entries.iter().flat_map(|it| &it.leniency.unordered));
    let respellable = BTreeSet::from_iter(entries.iter().flat_map(|it| &it.leniency.respellable));
    if !unordered.is_empty() || !respellable.is_empty() {
        text.push_str("    mutable:\n");
    }
    if !unordered.is_empty() {
        text += &yaml::comment("      ", PAIRING);
        text += "      - path:\n";
        text.extend(
            unordered
                .iter()
                .map(|it| format!("          - {}\n", path(it))),
        );
        text += "        when: [{path: metadata.name, exists: false}]\n";
    }
    if !respellable.is_empty() {
        text += &yaml::comment("      ", RESPELLABLE);
        text.extend(
            respellable
                .iter()
                .map(|it| format!("      - {}\n", path(it))),
        );
    }
    text
}

fn path(place: &Place) -> String {
    yaml::text(&place.to_string())
}

/// Leaves out each group that an earlier one takes in.
fn joined<'e>(
    groups: impl IntoIterator<Item = Group<'e>>,
    takes: fn(&mut Group<'e>, &mut Group<'e>) -> bool,
) -> Vec<Group<'e>> {
    let mut kept: Vec<Group<'e>> = Vec::new();
    for mut group in groups {
        if !kept.iter_mut().any(|it| takes(it, &mut group)) {
            kept.push(group);
        }
    }
    kept
}

impl<'e> Group<'e> {
    /// Two entries for one path, that differ only in the values that one condition lists.
    fn takes_values_of(&mut self, other: &mut Group<'e>) -> bool {
        let (own, theirs) = (&mut self.paths[0], &mut other.paths[0]);
        if own.place != theirs.place
            || self.options.lines != other.options.lines
            || self.options.empty != other.options.empty
            || self.when.len() != other.when.len()
        {
            return false;
        }
        let mut differing = self
            .when
            .iter_mut()
            .zip(&other.when)
            .filter(|(a, b)| a != b);
        let is_taken = match (differing.next(), differing.next()) {
            (Some((own, theirs)), None) => own.absorbs(theirs, "in"),
            _ => false,
        };
        if is_taken {
            own.remarks.append(&mut theirs.remarks);
        }
        is_taken
    }

    fn takes_paths_of(&mut self, other: &mut Group<'e>) -> bool {
        let empty = match (self.options.empty, other.options.empty) {
            (Empty::Either, empty) | (empty, Empty::Either) => empty,
            (own, theirs) if own == theirs => own,
            _ => return false,
        };
        let is_alike = self.options.lines == other.options.lines && self.when == other.when;
        if is_alike {
            self.options.empty = empty;
            self.paths.append(&mut other.paths);
        }
        is_alike
    }

    fn write(&self, text: &mut String) {
        let mut lines = self.options.lines.clone();
        lines.extend(
            (self.options.empty == Empty::IsAValue).then(|| "emptyIsValue: true".to_owned()),
        );
        match &self.when[..] {
            [] => {}
            [only] => lines.push(format!("when: [{only}]")),
            several => {
                lines.push("when:".to_owned());
                lines.extend(several.iter().map(|it| format!("  - {it}")));
            }
        }
        match &self.paths[..] {
            paths if lines.is_empty() => paths.iter().for_each(|it| it.write("      ", "- ", text)),
            [only] => only.write("      ", "- path: ", text),
            several => {
                text.push_str("      - path:\n");
                several
                    .iter()
                    .for_each(|it| it.write("          ", "- ", text));
            }
        }
        text.extend(lines.iter().map(|it| format!("        {it}\n")));
    }
}

impl Remarked<'_> {
    /// A lone remark stands after the path if it fits there, and others above it.
    fn write(&self, indent: &str, opening: &str, text: &mut String) {
        let mut line = format!("{indent}{opening}{}", path(self.place));
        let after = self
            .remarks
            .first()
            .map(|it| format!("  # {}", yaml::remark(it)));
        match after.filter(|it| self.remarks.len() == 1 && line.len() + it.len() <= yaml::WIDTH) {
            Some(after) => line += &after,
            None => text.extend(self.remarks.iter().map(|it| yaml::comment(indent, it))),
        }
        let _ = writeln!(text, "{line}");
    }
}
