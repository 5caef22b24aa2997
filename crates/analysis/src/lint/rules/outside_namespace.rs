//! Finds a rule that selects nothing in the namespace of its AdmissionPolicy. Such a policy is sent only
//! the objects in its own namespace.
//!
//! **Fix:** Use a ClusterAdmissionPolicy.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("outside-namespace");

pub(super) fn check(context: &RuleContext<'_>, installation: &Installation) {
    let (policy, Some(namespace)) = (&installation.name, &installation.namespace) else {
        return;
    };
    let is_cluster_scoped =
        !context.kinds.is_empty() && context.kinds.iter().all(|kind| !kind.is_namespaced);
    let is_for_other_namespaces =
        !namespace.is_empty() && !context.rule.selects_namespace(namespace);
    if is_cluster_scoped || is_for_other_namespaces {
        context.report(LINT).at_spec(
            "settings",
            format!("{policy} is sent only its own namespace's objects, and rule {} selects none of them", context.rule.name),
            "make it a ClusterAdmissionPolicy",
        );
    }
}
