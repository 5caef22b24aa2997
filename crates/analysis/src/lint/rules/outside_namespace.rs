//! Finds a rule that selects nothing in the namespace of its AdmissionPolicy. Such a policy is sent only
//! the objects in its own namespace.
//!
//! **Fix:** Use a ClusterAdmissionPolicy.

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::policy::Installation;

pub(super) const LINT: Lint = Lint::error("outside-namespace", Topic::Installation, 3);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    let Some(Installation {
        name: policy,
        namespace: Some(namespace),
        ..
    }) = context.installation
    else {
        return;
    };
    let is_cluster_scoped =
        !context.kinds.is_empty() && context.kinds.iter().all(|kind| !kind.is_namespaced);
    let is_for_other_namespaces =
        !namespace.is_empty() && !context.rule.selects_namespace(namespace);
    if is_cluster_scoped || is_for_other_namespaces {
        report.at_spec(
            "settings",
            format!("{policy} is sent only its own namespace's objects, and rule {} selects none of them", context.rule.name),
            "make it a ClusterAdmissionPolicy",
        );
    }
}
