//! Finds `revert` in a rule that is in no mutating policy. Each revert then becomes a rejection.
//!
//! **Fix:** Add a mutating policy, and keep the validating one.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("cannot-mutate");

pub(super) fn check(context: &RuleContext<'_>, installation: &Installation) {
    let rule = context.rule.name.as_str();
    if context.may_revert() && !context.policy_set.index.reverted_rules.contains(rule) {
        context.report(LINT).at_spec(
            "mutating",
            format!("rule {rule} reverts, but {} may not mutate, so each revert becomes a denial", installation.name),
            "generate both policies with field-guard manifest, or set mutating: true and keep a second policy with mutating: false",
        );
    }
}
