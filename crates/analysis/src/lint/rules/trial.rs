//! Finds `trial: true`, under which the policy only warns.
//!
//! **Fix:** Run `manifest --trial=false`.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("trial");

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    // A policy with an unvalidated rule does not even warn, which `no-validator` reports.
    if context.policy.settings.is_trial
        && !context.policy.is_mutating()
        && context.policy_set.first_unvalidated_rule().is_none()
    {
        let policy = &installation.name;
        context.report(LINT).at_spec(
            "settings",
            format!("{policy} is in trial mode, so it only warns"),
            "run field-guard manifest --trial=false to enforce the rules",
        );
    }
}
