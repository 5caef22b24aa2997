//! Finds a wider glob that also matches the kinds of `admissionregistration.k8s.io`. The API server
//! sends requests for them to no webhook, so the rule does not protect them.
//!
//! **Fix:** Protect them with RBAC.

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::builtin;

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic, key};

pub(super) const LINT: Lint = Lint::warning("exempt-by-wildcard", Topic::ApiServer, 4);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    if context
        .names
        .exempt_kinds
        .as_ref()
        .is_some_and(BTreeSet::is_empty)
    {
        report.at(
            key("kinds"),
            format!(
                "the rule's globs also match kinds of {}, which the API server sends to no webhook",
                builtin::EXEMPT_GROUP
            ),
            "limit who may write them in RBAC",
        );
    }
}
