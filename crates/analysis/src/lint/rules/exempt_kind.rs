//! Finds a rule that names the group `admissionregistration.k8s.io` or one of its six kinds. The API
//! server sends requests for them to no webhook.
//!
//! ```yaml
//! apiGroups: [admissionregistration.k8s.io]
//! kinds: [ValidatingWebhookConfiguration]
//! denyDelete: true
//! ```
//!
//! **Fix:** Take them out of the rule, and protect them with RBAC.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("exempt-kind");

pub(super) fn check(context: &RuleContext<'_>) {
    if let Some(kinds) = &context.names.exempt_kinds
        && !kinds.is_empty()
    {
        let kinds = join(kinds, ", ");
        context.report(LINT).at(
            key("kinds"),
            format!("the API server never calls a webhook for {kinds}"),
            "remove them from the rule, and use RBAC to limit who may write them",
        );
    }
}
