//! Finds `matchLabels` in a `namespaceSelector`. Kubewarden 1.36 drops them, which makes the policy
//! apply more widely. Kubewarden 1.37 keeps them.
//!
//! **Fix:** Use `matchExpressions`.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("dropped-match-labels");

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    if installation.drops_match_labels {
        context.report(LINT).at_spec(
            "namespaceSelector",
            format!("Kubewarden 1.36 drops matchLabels from the namespaceSelector of {}, which then applies more widely", installation.name),
            "use matchExpressions",
        );
    }
}
