//! Finds `matchLabels` in a `namespaceSelector`. Kubewarden 1.36 drops them, which makes the policy
//! apply more widely. Kubewarden 1.37 keeps them.
//!
//! **Fix:** Use `matchExpressions`.

use crate::lint::context::PolicyContext;
use crate::lint::diagnostic::{Lint, Report, Topic};

pub(super) const LINT: Lint = Lint::warning("dropped-match-labels", Topic::WholePolicies, 7);

pub(super) fn check(context: &PolicyContext<'_>, report: &mut Report<'_>) {
    let installation = context.installation;
    if installation.drops_match_labels {
        report.at_spec(
            "namespaceSelector",
            format!("Kubewarden 1.36 drops matchLabels from the namespaceSelector of {}, which then applies more widely", installation.name),
            "use matchExpressions",
        );
    }
}
