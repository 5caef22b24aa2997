//! Which of a rule's entries guard a field, found by comparing paths.
//!
//! This is for fields whose paths have lists or wildcards, for which no request can be made up.
//! For any other field, `scenario` runs the real check instead.

use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Allow, Check, Rule, RulePath};

use super::edit::example_of;
use super::paths;
use super::paths::depth;
use super::scenario::{KnownConditions, may_hold, surely_holds};

/// The paths of a rule's checks that may guard a field, unless `mutable` surely exempts it from them.
pub fn entries_guarding<'r>(rule: &'r Rule, field: &Path) -> Vec<RulePath<'r>> {
    entries_not_exempted(rule, field, |mutable| mutable.when.is_empty())
}

/// Whether a rule is sure to refuse at least some changes of a field, whenever its own `when` holds.
pub fn surely_guards(rule: &Rule, field: &Path, known: &KnownConditions<'_>) -> bool {
    entries_not_exempted(rule, field, |mutable| may_hold(mutable.when, known))
        .iter()
        .any(|entry| refuses(entry, Allow::Change) && surely_holds(entry.when, known))
}

/// Whether an entry refuses a change. The change is given as the word that would allow it.
pub fn refuses(entry: &RulePath<'_>, change: Allow) -> bool {
    match entry.check {
        Some(Check::CreateOnly(entries)) => {
            let allowed = &entries[entry.entry].allow;
            !(allowed.contains(&change)
                || (is_directed(change) && allowed.contains(&Allow::Change)))
        }
        Some(Check::Forbidden(_)) => !matches!(change, Allow::Unset | Allow::Remove),
        Some(
            Check::DenyDelete
            | Check::References(_)
            | Check::EscapeHatches(_)
            | Check::Ownership(_),
        )
        | None => false,
    }
}

/// Whether a change is an increase or a decrease.
pub fn is_directed(change: Allow) -> bool {
    matches!(change, Allow::Increase | Allow::Decrease)
}

/// The `mutable` path, or the entry, that takes exactly this field out of any wider entry.
pub fn entry_naming<'r>(rule: &'r Rule, field: &Path) -> Option<RulePath<'r>> {
    let overrides = |check: Check<'_>| check.info().has_one_entry_per_path;
    let mut paths = rule.paths().into_iter();
    paths.find(|entry| entry.path == field && entry.check.is_none_or(overrides))
}

/// An example key for each of a rule's paths that names a key of a map.
pub fn keys_named_in(rule: &Rule, map: &Path) -> Vec<String> {
    paths::overlapping(rule, map)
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
    let (mut guarding, mutable): (Vec<_>, Vec<_>) =
        paths::overlapping(rule, field).partition(|entry| entry.check.is_some());
    let exempted_depth = mutable
        .iter()
        .filter(|entry| applies(entry) && depth(entry.path) <= depth(field))
        .map(|entry| depth(entry.path))
        .max();
    let ignores_mutable = |check: Check<'_>| !check.info().respects_mutable;
    guarding.retain(|entry| {
        entry.check.is_some_and(ignores_mutable)
            || exempted_depth.is_none_or(|exempted| depth(entry.path) > exempted)
    });
    guarding
}
