//! Which of a rule's entries guard a field, found by comparing paths.
//!
//! This is for fields whose paths have lists or wildcards, for which no request can be made up.

use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Allow, Check, Rule, RulePath};

use super::edit::example_of;
use super::paths::depth;
use super::scenario::{KnownConditions, may_hold, surely_holds};

/// The paths of a rule's checks that may guard a field, unless `mutable` surely exempts it from them.
pub fn entries_guarding<'r>(rule: &'r Rule, field: &Path) -> Vec<RulePath<'r>> {
    entries_not_exempted(rule, field, |mutable| mutable.when.is_empty())
}

/// Whether a rule is sure to refuse at least some changes of a field, whenever its own `when` holds.
pub fn surely_guards(rule: &Rule, field: &Path, known: &KnownConditions<'_>) -> bool {
    let refuses_changes = |entry: &RulePath<'_>| match entry.check {
        Some(Check::CreateOnly(entries)) => !entries[entry.entry].allow.contains(&Allow::Change),
        check => matches!(check, Some(Check::Forbidden(_))),
    };
    entries_not_exempted(rule, field, |mutable| may_hold(mutable.when, known))
        .iter()
        .any(|entry| refuses_changes(entry) && surely_holds(entry.when, known))
}

/// An example key for each of a rule's paths that names a key of a map.
pub fn keys_named_in(rule: &Rule, map: &Path) -> Vec<String> {
    rule.paths()
        .into_iter()
        .filter(|entry| entry.path.overlaps(map))
        .filter_map(|entry| match entry.path.steps().get(map.steps().len()) {
            Some(Step::Field(key)) => Some(example_of(key)),
            _ => None,
        })
        .collect()
}

/// The paths of a rule's checks that overlap a field, without those from which a `mutable` entry that
/// `applies` exempts the field.
fn entries_not_exempted<'r>(
    rule: &'r Rule,
    field: &Path,
    applies: impl Fn(&RulePath<'_>) -> bool,
) -> Vec<RulePath<'r>> {
    let (mut guarding, mutable): (Vec<_>, Vec<_>) = rule
        .paths()
        .into_iter()
        .filter(|entry| entry.path.overlaps(field))
        .partition(|entry| entry.check.is_some());
    let exempted_depth = mutable
        .iter()
        .filter(|entry| applies(entry) && depth(entry.path) <= depth(field))
        .map(|entry| depth(entry.path))
        .max();
    guarding.retain(|entry| {
        entry
            .check
            .is_some_and(|check| !check.info().respects_mutable)
            || exempted_depth.is_none_or(|exempted| depth(entry.path) > exempted)
    });
    guarding
}
