//! Finds `changed: true` in a rule whose only check is `denyDelete`. Nothing changes in a DELETE, so
//! the condition never holds and the rule never applies.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [ConfigMap]
//! when: [{path: data, changed: true}]
//! denyDelete: true
//! ```
//!
//! **Fix:** Remove the condition. To refuse a change, use `createOnly`.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("never-changed");

pub(super) fn check(context: &RuleContext<'_>, site: ConditionContext<'_>) {
    let condition = site.condition;
    let needs_change = matches!(condition.predicate, Predicate::Changed) && !condition.is_negated;
    let mut checks = context.rule.checks();
    if needs_change && !checks.any(|check| check.runs_for(Operation::Update)) {
        let path = &condition.subject.path;
        context.report(LINT).at(
            site.location(),
            format!("the rule checks only deletions, in which {path} never counts as changed"),
            format!("remove the condition; to refuse a change, add {path} to createOnly"),
        );
    }
}
