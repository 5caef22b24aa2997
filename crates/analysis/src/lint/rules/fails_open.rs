//! Finds `failurePolicy: Ignore`, which admits every write during an outage of policy-server. This lint
//! skips a policy that is on trial or only monitors.
//!
//! **Fix:** Use `failurePolicy: Fail`.

use kubewarden_policy_sdk::crd::policies::common::FailurePolicy;

use crate::lint::context::PolicyContext;
use crate::lint::diagnostic::{Lint, Report, Topic};

pub(super) const LINT: Lint = Lint::warning("fails-open", Topic::WholePolicies, 8);

pub(super) fn check(context: &PolicyContext<'_>, report: &mut Report<'_>) {
    let installation = context.installation;
    // A policy that is only being tried admits every write anyway, and should refuse none in an outage.
    let is_enforced = !context.policy.settings.is_trial && !installation.only_monitors();
    if is_enforced && installation.spec.failure_policy == Some(FailurePolicy::Ignore) {
        report.at_spec(
            "failurePolicy",
            format!(
                "{} admits every write while policy-server cannot be reached",
                installation.name
            ),
            "set failurePolicy: Fail if the rules must hold in an outage",
        );
    }
}
