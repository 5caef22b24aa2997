//! Finds a wider glob that also matches the kinds of `admissionregistration.k8s.io`. The API server
//! sends requests for them to no webhook, so the rule does not protect them.
//!
//! **Fix:** Protect them with RBAC.

use field_guard_apiserver::kinds::builtin::EXEMPT_GROUP;

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("exempt-by-wildcard");

pub(super) fn check(context: &RuleContext<'_>) {
    if let Some(named) = &context.names.exempt_kinds
        && named.is_empty()
    {
        context.report(LINT).at(
            key("kinds"),
            format!("the rule's globs also match kinds of {EXEMPT_GROUP}, which the API server never sends to a webhook"),
            "use RBAC to limit who may write them",
        );
    }
}
