//! Finds a rule that is only in a policy with `role: revert`. Nothing then denies what that policy
//! does not revert.
//!
//! **Fix:** Lint and apply the reverting policy and its validating policy together.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("no-validator");

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    if let Some(rule) = context.policy_set.first_unvalidated_rule() {
        context.report(LINT).at_spec(
            "settings",
            format!(
                "{} only reverts, and no other policy here enforces rule {}",
                installation.name, rule.name
            ),
            "lint and apply it together with its validating policy",
        );
    }
}
