//! Finds a `mutable` entry whose conditions all compare an `item` with literals under `from: incoming`,
//! in a field that the entry makes mutable along with others. One request can then set that field, and
//! claim the exemption for the other fields.
//!
//! **Fix:** Remove `from: incoming`, so that the stored item is tested.

use field_guard_policy::settings::Side;

use crate::lint::conditions::is_among;
use crate::lint::guarded_paths::surely_guards;
use crate::lint::prelude::*;
use crate::lint::scenario::surely_holds;

pub(super) const LINT: Lint = Lint::warning("claimable-exemption");

pub(super) fn check(context: &RuleContext<'_>) {
    for when in &context.when_clauses {
        let (None, Some(mutable_paths)) = (when.check, when.paths) else {
            continue;
        };
        let settable = |condition| freely_settable_field(context, condition, mutable_paths);
        let tested: Option<Vec<Path>> = when.conditions.iter().map(settable).collect();
        // An entry that exempts only the fields that it tests just says which new values they may take.
        if let Some(tested) = tested
            && mutable_paths.iter().any(|path| !tested.contains(path))
            && let Some(field) = tested.first()
        {
            context.report(LINT).at(
                when.location(0),
                format!("the entry makes {field} mutable and tests only its new value, so one request can both set that value and make the change"),
                "remove from: incoming, so that the stored item is tested",
            );
        }
    }
}

/// The field whose incoming value a condition tests, if the entry makes it mutable and no rule guards it.
fn freely_settable_field(
    context: &RuleContext<'_>,
    condition: &Condition,
    mutable_paths: &[Path],
) -> Option<Path> {
    let tests_incoming_item = condition.subject.starts_at_item()
        && condition.subject.side() == Side::Incoming
        && condition.object().is_none()
        && condition.operand().is_none()
        && !matches!(condition.predicate, Predicate::Changed);
    if !tests_incoming_item {
        return None;
    }
    let is_mutable = |field: &Path| {
        mutable_paths
            .iter()
            .any(|path| paths::is_within(field, path))
    };
    let mut fields = condition.subject.paths_from_root(mutable_paths).into_iter();
    fields.find(|field| is_mutable(field) && !is_guarded(context, field))
}

/// Whether some rule is sure to guard a field whenever this rule applies.
fn is_guarded(context: &RuleContext<'_>, field: &Path) -> bool {
    let known = |condition: &Condition| is_among(condition, &context.rule.when).then_some(true);
    let guards = context.policy_set.covering(context.rule);
    guards.iter().any(|other| {
        surely_holds(&other.rule.when, &known) && surely_guards(other.rule, field, &known)
    })
}
