//! Distributes entries over as few rules as will enforce them all.
//!
//! All of a CRD's rules must hold, but within one field-guard rule a single entry applies to each field.
//! So entries whose paths overlap go into separate rules, unless the entry that applies denies
//! everything that the other would.

use std::cmp::Reverse;

use super::entry::DerivedEntry;
use super::scale::ReplicasField;
use crate::crd_translation::{FieldRef, ValueTest};

const MAX_PATHS_PER_RULE: usize = 1000;

/// The entries of one rule.
#[derive(Default)]
pub struct PackedRule {
    /// The entries, in the order of their paths.
    pub entries: Vec<DerivedEntry>,
    /// Whether the rule needs `scale`.
    pub checks_scale: bool,
    path_count: usize,
}

/// Puts each entry into the first rule that can take it.
pub fn pack(
    mut entries: Vec<DerivedEntry>,
    replicas: Option<&ReplicasField<'_>>,
) -> Vec<PackedRule> {
    let needs_scale =
        |entry: &DerivedEntry| replicas.is_some_and(|field| field.is_guarded_by(entry));
    // The entries for scale requests come first, since they limit what can join them. The deepest come
    // next, so that most fields are in the first rule. An entry with no `when` precedes the others for
    // its path, which it must tighten.
    entries.sort_by_cached_key(|entry| {
        let depth = entry.path.steps().len();
        (!needs_scale(entry), Reverse(depth), entry.when.len())
    });
    let mut rules: Vec<PackedRule> = Vec::new();
    for entry in entries {
        let suits_scale = replicas.is_none_or(|field| field.suffices_for(&entry));
        let fitting = rules
            .iter_mut()
            .filter(|rule| suits_scale || !rule.checks_scale)
            .find_map(|rule| Some((rule.fit(&entry)?, rule)));
        match fitting {
            Some((fitted, rule)) => rule.add(fitted),
            None => {
                let rule = PackedRule {
                    checks_scale: needs_scale(&entry),
                    ..PackedRule::default()
                };
                rules.push_mut(rule).add(entry);
            }
        }
    }
    for rule in &mut rules {
        rule.entries.sort_by(|a, b| a.path.cmp(&b.path));
    }
    rules
}

fn path_count(entry: &DerivedEntry) -> usize {
    1 + entry.ignored.len()
}

impl PackedRule {
    fn add(&mut self, entry: DerivedEntry) {
        self.path_count += path_count(&entry);
        self.entries.push(entry);
    }

    /// Returns the entry in the form that it must have in this rule, or `None` if it cannot join.
    fn fit(&self, entry: &DerivedEntry) -> Option<DerivedEntry> {
        if self.path_count + path_count(entry) > MAX_PATHS_PER_RULE {
            return None;
        }
        let overlapping = || {
            self.entries
                .iter()
                .filter(|other| other.path.interferes_with(&entry.path))
        };
        // An entry with a `when` overrides one without, so it has to do that one's work too.
        let overridden =
            overlapping().find(|other| other.path == entry.path && other.when.is_empty());
        let fitted = match overridden {
            Some(_) if entry.when.is_empty() => return None,
            Some(overridden) => entry.tightened_by(overridden)?,
            None => entry.clone(),
        };
        let all_agree = overlapping().all(|other| {
            let is_overridden =
                overridden.is_some_and(|overridden| std::ptr::eq(other, overridden));
            !may_fake_a_removal(other, &fitted)
                && (is_overridden || can_share_a_rule(other, &fitted))
        });
        all_agree.then_some(fitted)
    }
}

/// Returns whether ignoring a timestamp or an unknown field for one entry can leave a map empty, which
/// the other entry would see as a removal.
fn may_fake_a_removal(a: &DerivedEntry, b: &DerivedEntry) -> bool {
    let ignores_values = |entry: &DerivedEntry| {
        !entry.ignored.times.is_empty() || !entry.ignored.unknown_fields.is_empty()
    };
    a.options.modifications.is_some() != b.options.modifications.is_some()
        && (ignores_values(a) || ignores_values(b))
}

/// Returns whether two entries with overlapping paths both keep their effect in one rule.
fn can_share_a_rule(a: &DerivedEntry, b: &DerivedEntry) -> bool {
    let are_exclusive = || !a.when.and(&b.when).is_satisfiable();
    if a.path == b.path {
        return a.options == b.options || are_exclusive();
    }
    let handles_empty_list = |list: &DerivedEntry, item: &DerivedEntry| {
        item.path.is_child_of(&list.path)
            && list.ignored.is_empty()
            && FieldRef::both(&list.path)
                .iter()
                .any(|field| list.when.contains(&field.is_not(ValueTest::NonEmpty)))
    };
    (handles_empty_list(a, b) || handles_empty_list(b, a)) && are_exclusive()
}
