//! Finds a rule that is only in a policy with `role: revert`. Nothing then denies what that policy
//! does not revert.
//!
//! **Fix:** Lint and apply the reverting policy and its validating policy together.

use crate::lint::context::PolicyContext;
use crate::lint::diagnostic::{Lint, Report, Topic};

pub(super) const LINT: Lint = Lint::error("no-validator", Topic::WholePolicies, 2);

pub(super) fn check(context: &PolicyContext<'_>, report: &mut Report<'_>) {
    if let Some(rule) = context.first_unvalidated_rule() {
        report.at_spec(
            "settings",
            format!(
                "{} only reverts, and no policy here denies or warns by rule {}",
                context.installation.name, rule.name
            ),
            "lint and apply it together with its validating policy",
        );
    }
}
