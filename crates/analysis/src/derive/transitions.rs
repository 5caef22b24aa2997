//! Folds the entries that each deny some pairs of values into one entry with `transitions`.

use std::collections::BTreeSet;

use field_guard_policy::settings::Side;

use super::entry::{AllowedTransition, DeniedModifications, DerivedEntry};
use crate::crd_translation::{Assertion, Constant, PathPattern, ValueTest};

/// Entries that name more values than this are left as they are.
const MAX_VALUES: usize = 50;

/// Folds the entries for one path that differ only in the values that they test that path for.
pub fn fold(mut entries: Vec<DerivedEntry>) -> Vec<DerivedEntry> {
    let other_conditions = |entry: &DerivedEntry| {
        entry
            .when
            .without_any(|assertion| tested_value(assertion, &entry.path).is_some())
    };
    let mut folded = Vec::new();
    while let Some(mut first) = entries.first().cloned() {
        let when = other_conditions(&first);
        let similar: Vec<DerivedEntry> = entries
            .extract_if(.., |entry| {
                entry.options == first.options && other_conditions(entry) == when
            })
            .collect();
        if first.is_immutable()
            && let Some(allowed) = allowed_transitions(&similar, &first.path)
        {
            first.when = when;
            first.messages = similar
                .into_iter()
                .flat_map(|entry| entry.messages)
                .collect();
            if !allowed.is_empty() {
                first.options.modifications = Some(DeniedModifications::AllExcept(allowed));
            }
            folded.push(first);
        } else {
            folded.extend(similar);
        }
    }
    folded
}

/// Returns the value that an assertion compares a path with, and the object that it reads.
fn tested_value<'a>(assertion: &'a Assertion, path: &PathPattern) -> Option<(Side, &'a Constant)> {
    match assertion.as_test()? {
        (field, ValueTest::Equal(value)) if field.path == *path => Some((field.side, value)),
        _ => None,
    }
}

/// Returns the transitions that none of the entries denies. Returns `None` if no list can express them,
/// as when all but a few changes are allowed.
fn allowed_transitions(
    entries: &[DerivedEntry],
    path: &PathPattern,
) -> Option<Vec<AllowedTransition>> {
    let mut named: BTreeSet<Constant> = entries
        .iter()
        .flat_map(|entry| entry.when.iter())
        .filter_map(|assertion| tested_value(assertion, path))
        .map(|(_, value)| value.clone())
        .collect();
    let would_be_a_glob = |value: &Constant| matches!(value, Constant::String(string) if string.contains(['*', '\\']));
    if named.len() > MAX_VALUES || named.iter().any(would_be_a_glob) {
        return None;
    }
    let is_boolean = named.contains(&Constant::Boolean(true));
    if is_boolean {
        named.insert(Constant::Boolean(false));
    }

    // `None` represents any value that is not named.
    let is_allowed = |old: Option<&Constant>, new: Option<&Constant>| {
        let holds = |assertion: &Assertion| match tested_value(assertion, path) {
            Some((Side::Stored, value)) => (old == Some(value)) == assertion.holds,
            Some((Side::Incoming, value)) => (new == Some(value)) == assertion.holds,
            None => true,
        };
        let can_happen = !is_boolean || (old.is_some() && new.is_some());
        can_happen && !entries.iter().any(|entry| entry.when.iter().all(holds))
    };
    if is_allowed(None, None) {
        return None;
    }
    let named_where = |test: &dyn Fn(&Constant) -> bool| -> Vec<Constant> {
        named.iter().filter(|value| test(value)).cloned().collect()
    };
    let to_anything = named_where(&|old| is_allowed(Some(old), None));
    let from_anything = named_where(&|new| is_allowed(None, Some(new)));

    let mut transitions = Vec::new();
    let mut allow = |from, to| transitions.push(AllowedTransition { from, to });
    for old in &named {
        let mut targets = Vec::new();
        for new in named.iter().filter(|new| *new != old) {
            let has_wildcard = to_anything.contains(old) || from_anything.contains(new);
            match (is_allowed(Some(old), Some(new)), has_wildcard) {
                // The wildcard would allow a change that is denied.
                (false, true) => return None,
                (true, false) => targets.push(new.clone()),
                _ => {}
            }
        }
        if !targets.is_empty() {
            allow(Some(vec![old.clone()]), Some(targets));
        }
    }
    if !to_anything.is_empty() {
        allow(Some(to_anything), None);
    }
    if !from_anything.is_empty() {
        allow(None, Some(from_anything));
    }
    Some(transitions)
}
