//! Finds `trial: true`, under which the policy only warns.
//!
//! **Fix:** Run `manifest --trial=false`.

use crate::lint::context::PolicyContext;
use crate::lint::diagnostic::{Lint, Report, Topic};

pub(super) const LINT: Lint = Lint::warning("trial", Topic::WholePolicies, 10);

pub(super) fn check(context: &PolicyContext<'_>, report: &mut Report<'_>) {
    // A policy with an unvalidated rule does not even warn, which `no-validator` reports.
    if context.policy.settings.is_trial
        && !context.policy.is_mutating()
        && context.first_unvalidated_rule().is_none()
    {
        report.at_spec(
            "settings",
            format!(
                "{} is on trial, so it only warns",
                context.installation.name
            ),
            "run field-guard manifest --trial=false to enforce the rules",
        );
    }
}
