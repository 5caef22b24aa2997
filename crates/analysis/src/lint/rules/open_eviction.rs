//! Finds `denyDelete` on Pods. An eviction, as by `kubectl drain`, deletes a Pod without a DELETE
//! request that a policy could refuse.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Pod]
//! denyDelete: true
//! ```
//!
//! **Fix:** Add a PodDisruptionBudget that allows no disruption, and accept the finding.

use crate::lint::prelude::*;
use crate::lint::selection::checks_deletion;

pub(super) const LINT: Lint = Lint::error("open-eviction");

pub(super) fn check(context: &RuleContext<'_>) {
    if checks_deletion(context.rule) && context.rule.selects_kind("", "v1", "Pod") {
        context.report(LINT).at(
            key("denyDelete"),
            "an eviction, as in kubectl drain, deletes a Pod without a DELETE request that a policy could check",
            "cover the Pods with a PodDisruptionBudget that allows no disruption, and then use --ignore open-eviction",
        );
    }
}
