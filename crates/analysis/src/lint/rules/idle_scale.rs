//! Finds `scale` in a rule where no entry can refuse any change of the replica count. Every scale
//! request is then admitted.
//!
//! ```yaml
//! apiGroups: [apps]
//! kinds: [Deployment]
//! createOnly: [spec.selector]
//! scale: {resources: [deployments]}
//! ```
//!
//! **Fix:** Add the count to `createOnly`, or correct `replicasPath`.

use crate::lint::prelude::*;
use crate::lint::replica_counts::{replicas_path, sample_changes, scale_check};
use crate::lint::scenario::Scenario;

pub(super) const LINT: Lint = Lint::error("idle-scale");

pub(super) fn check(context: &RuleContext<'_>) {
    let Some(count) = replicas_path(context.rule) else {
        return;
    };
    let can_refuse = Scenario::all(context.rule, &[&count], &|_| None)
        .any(|scenario| sample_changes(&count).any(|edit| scenario.refuses(&edit, scale_check)));
    if !can_refuse {
        context.report(LINT).at(
            key("scale"),
            format!(
                "scale requests are checked as a change of {count}, which createOnly does not guard"
            ),
            format!("add {count} to createOnly, or correct replicasPath"),
        );
    }
}
