//! Writes the `createOnly` and `mutable` keys of one rule, with similar entries grouped.

use std::collections::BTreeSet;
use std::fmt::Write;

use field_guard_apiserver::Schema;

use super::entry::DerivedEntry;
use super::write_conditions::{self, WrittenCondition};
use super::write_options::{self, WrittenOptions};
use super::yaml;
use crate::crd_translation::PathPattern;

const UNORDERED_COMMENT: &str = "The CRD ignores the order of these lists. The condition never holds, so this \
    makes nothing mutable. It only says how their items are paired.";
const NESTED_LIST_COMMENT: &str = "Unlike the CRD, this treats a nested empty list as unset.";
const TIMES_COMMENT: &str =
    "The CRD allows the same time or duration to be written in another way.";

/// One entry as it is written, which may have several paths.
struct EntryGroup<'e> {
    paths: Vec<CommentedPath<'e>>,
    options: WrittenOptions,
    when: Vec<WrittenCondition>,
}

/// A path, with the CRD's messages for it.
struct CommentedPath<'e> {
    path: &'e PathPattern,
    messages: BTreeSet<&'e str>,
}

/// Writes the checks of the rule that has these entries.
pub fn write(entries: &[DerivedEntry], root: Schema<'_>) -> String {
    let mut out = String::new();
    if entries.iter().any(|entry| entry.ignored.has_nested_list) {
        out += &yaml::comment("    ", NESTED_LIST_COMMENT);
    }
    out += "    createOnly:\n";
    let extra: Vec<DerivedEntry> = entries
        .iter()
        .flat_map(DerivedEntry::entries_for_unknown_fields)
        .collect();
    let singles = entries.iter().chain(&extra).map(|entry| EntryGroup {
        paths: vec![CommentedPath {
            path: &entry.path,
            messages: entry.messages.iter().map(String::as_str).collect(),
        }],
        options: write_options::of(entry, root),
        when: write_conditions::of(entry),
    });
    let by_path = coalesce(singles, EntryGroup::absorb_values);
    for group in coalesce(by_path, EntryGroup::absorb_paths) {
        group.write(&mut out);
    }
    write_mutable(entries, &mut out);
    out
}

/// Writes the `mutable` entries that make the rule ignore the differences that CEL ignores.
fn write_mutable(entries: &[DerivedEntry], out: &mut String) {
    let ignored = || entries.iter().map(|entry| &entry.ignored);
    let unordered: BTreeSet<_> = ignored()
        .flat_map(|ignored| &ignored.unordered_items)
        .collect();
    let times: BTreeSet<_> = ignored().flat_map(|ignored| &ignored.times).collect();
    if !unordered.is_empty() || !times.is_empty() {
        *out += "    mutable:\n";
    }
    if !unordered.is_empty() {
        *out += &yaml::comment("      ", UNORDERED_COMMENT);
        *out += "      - path:\n";
        for path in unordered {
            let _ = writeln!(out, "          - {}", yaml::string(path));
        }
        *out += "        when: [{path: metadata.name, exists: false}]\n";
    }
    if !times.is_empty() {
        *out += &yaml::comment("      ", TIMES_COMMENT);
        for path in times {
            let _ = writeln!(out, "      - {}", yaml::string(path));
        }
    }
}

/// Drops each group that an earlier one absorbs.
fn coalesce<'e>(
    groups: impl IntoIterator<Item = EntryGroup<'e>>,
    absorb: fn(&mut EntryGroup<'e>, &mut EntryGroup<'e>) -> bool,
) -> Vec<EntryGroup<'e>> {
    let mut kept: Vec<EntryGroup<'e>> = Vec::new();
    for mut group in groups {
        if !kept.iter_mut().any(|earlier| absorb(earlier, &mut group)) {
            kept.push(group);
        }
    }
    kept
}

impl<'e> EntryGroup<'e> {
    /// Absorbs an entry for the same path that differs only in the values of one `in` condition.
    fn absorb_values(&mut self, other: &mut EntryGroup<'e>) -> bool {
        let (own, theirs) = (&mut self.paths[0], &mut other.paths[0]);
        if own.path != theirs.path
            || self.options != other.options
            || self.when.len() != other.when.len()
        {
            return false;
        }
        let mut differing = self
            .when
            .iter_mut()
            .zip(&other.when)
            .filter(|(a, b)| a != b);
        let is_absorbed = match (differing.next(), differing.next()) {
            (Some((own, theirs)), None) => own.absorb(theirs, "in"),
            _ => false,
        };
        if is_absorbed {
            own.messages.append(&mut theirs.messages);
        }
        is_absorbed
    }

    /// Absorbs an entry that differs only in its paths.
    fn absorb_paths(&mut self, other: &mut EntryGroup<'e>) -> bool {
        let (own, theirs) = (self.options.empty_is_value, other.options.empty_is_value);
        let is_absorbed = (own.is_none() || theirs.is_none() || own == theirs)
            && self.options.lines == other.options.lines
            && self.when == other.when;
        if is_absorbed {
            self.options.empty_is_value = own.or(theirs);
            self.paths.append(&mut other.paths);
        }
        is_absorbed
    }

    /// Writes the entry, as a bare path for each of its paths if it has no options.
    fn write(&self, out: &mut String) {
        let mut lines = self.options.lines.clone();
        if self.options.empty_is_value == Some(true) {
            lines.push("emptyIsValue: true".to_owned());
        }
        match &self.when[..] {
            [] => {}
            [only] => lines.push(format!("when: [{only}]")),
            several => {
                lines.push("when:".to_owned());
                lines.extend(several.iter().map(|condition| format!("  - {condition}")));
            }
        }
        let (indent, prefix) = if lines.is_empty() {
            ("      ", "- ")
        } else if self.paths.len() == 1 {
            ("      ", "- path: ")
        } else {
            *out += "      - path:\n";
            ("          ", "- ")
        };
        for path in &self.paths {
            path.write(indent, prefix, out);
        }
        for line in lines {
            let _ = writeln!(out, "        {line}");
        }
    }
}

impl CommentedPath<'_> {
    /// Writes the path. A single message follows it if it fits on the line. Other messages go above it.
    fn write(&self, indent: &str, prefix: &str, out: &mut String) {
        let mut line = format!("{indent}{prefix}{}", yaml::string(self.path));
        let trailing = self
            .messages
            .first()
            .filter(|_| self.messages.len() == 1)
            .map(|message| format!("  # {}", yaml::one_line(message)))
            .filter(|comment| line.len() + comment.len() <= yaml::LINE_WIDTH);
        match trailing {
            Some(comment) => line += &comment,
            None => out.extend(
                self.messages
                    .iter()
                    .map(|message| yaml::comment(indent, message)),
            ),
        }
        let _ = writeln!(out, "{line}");
    }
}
