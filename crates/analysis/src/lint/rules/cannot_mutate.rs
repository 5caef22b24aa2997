//! Finds `revert` in a rule that is in no mutating policy. Each revert then becomes a rejection.
//!
//! **Fix:** Add a mutating policy, and keep the validating one.

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::rule_facts::may_revert;

pub(super) const LINT: Lint = Lint::error("cannot-mutate", Topic::Installation, 4);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    let rule = context.rule;
    if let Some(installation) = context.installation
        && may_revert(context.settings, rule)
        && !context.policy_set.index.is_reverted(rule)
    {
        report.at_spec(
            "mutating",
            format!("rule {} reverts, but {} may not mutate, so each revert becomes a rejection", rule.name, installation.name),
            "let field-guard manifest print both policies, or set mutating: true and keep a second policy with mutating: false",
        );
    }
}
