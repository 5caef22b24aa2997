//! Finds `failurePolicy: Ignore`, which admits every write during an outage of policy-server. This lint
//! skips a policy that is on trial or only monitors.
//!
//! **Fix:** Use `failurePolicy: Fail`.

use kubewarden_policy_sdk::crd::policies::common::FailurePolicy;

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("fails-open");

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    // A policy that is only being tried admits every write anyway, and should refuse none in an outage.
    let is_enforced = !context.policy.settings.is_trial && !installation.only_monitors();
    if is_enforced && installation.spec.failure_policy == Some(FailurePolicy::Ignore) {
        let policy = &installation.name;
        context.report(LINT).at_spec(
            "failurePolicy",
            format!("{policy} admits every write while policy-server cannot be reached"),
            "set failurePolicy: Fail if the rules must hold in an outage",
        );
    }
}
