//! Finds a `mutable` entry whose conditions all compare an `item` with literals under `from: incoming`,
//! in a field that the entry makes mutable along with others. One request can then set that field, and
//! claim the exemption for the other fields.
//!
//! **Fix:** Remove `from: incoming`, so that the stored item is tested.

use field_guard_policy::path::Path;
use field_guard_policy::settings::{Condition, OperandStart, Predicate, Side};

use crate::lint::conditions::is_among;
use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::guarded_paths::surely_guards;
use crate::lint::paths;
use crate::lint::scenario::surely_holds;

pub(super) const LINT: Lint = Lint::warning("claimable-exemption", Topic::Conditions, 8);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    for when in context.rule.when_clauses() {
        let (None, Some(mutable_paths)) = (when.check, when.paths) else {
            continue;
        };
        let tested: Option<Vec<Path>> = when
            .conditions
            .iter()
            .map(|condition| freely_settable_field(context, condition, mutable_paths))
            .collect();
        // An entry that exempts only the fields that it tests just says which new values they may take.
        if let Some(tested) = tested
            && mutable_paths.iter().any(|path| !tested.contains(path))
            && let Some(field) = tested.first()
        {
            report.at(
                when.location(0),
                format!("the entry makes {field} mutable and tests only its new value, so one request can set it and claim the exemption"),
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
    let tests_incoming_item = condition.subject.start == OperandStart::Item
        && condition.subject.source() == Side::Incoming
        && condition.object.is_none()
        && condition.operand().is_none()
        && !matches!(condition.predicate, Predicate::Changed);
    if !tests_incoming_item {
        return None;
    }
    condition
        .subject
        .paths_from_root(mutable_paths)
        .into_iter()
        .find(|field| {
            mutable_paths
                .iter()
                .any(|path| paths::is_within(field, path))
                && !is_guarded(context, field)
        })
}

fn is_guarded(context: &RuleContext<'_>, field: &Path) -> bool {
    let known = |condition: &Condition| is_among(condition, &context.rule.when).then_some(true);
    context
        .policy_set
        .covering(context.rule)
        .iter()
        .any(|other| {
            surely_holds(&other.rule.when, &known) && surely_guards(other.rule, field, &known)
        })
}
