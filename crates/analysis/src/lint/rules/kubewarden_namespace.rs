//! Finds `kubewarden` or `cattle-kubewarden-system` in `namespaces`. By default, no policy is sent the
//! requests in Kubewarden's own namespace.
//!
//! **Fix:** Set the policy's `allowInsideAdmissionControllerNamespace`, or use RBAC.

use field_guard_apiserver::kinds::builtin;

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("kubewarden-namespace");

pub(super) fn check(context: &RuleContext<'_>) {
    let installation = context.installation;
    if installation.is_some_and(|installation| installation.is_allowed_inside) {
        return;
    }
    let namespaces = context.rule.namespaces.as_deref().unwrap_or_default();
    for (index, glob) in namespaces.iter().enumerate() {
        if let Some(namespace) = glob.literal()
            && builtin::KUBEWARDEN_NAMESPACES.contains(&namespace)
        {
            context.report(LINT).at(
                key("namespaces").index(index),
                format!("Kubewarden usually runs in {namespace}, and by default the writes in that namespace are not sent to any policy"),
                "set allowInsideAdmissionControllerNamespace: true in the policy, or use RBAC to limit who may write there",
            );
        }
    }
}
