//! What is specific to each deployment tool, in one file per tool.

pub(crate) mod argocd;
pub(crate) mod flux;
pub(crate) mod helm;
mod hooks;
pub(crate) mod kubectl;
mod strategy;

use serde_json::Value;

use strategy::UpdateStrategy;

pub(crate) use strategy::{Replacement, Trigger};

/// How a tool would delete and recreate a stored object, if its annotations or labels ask for that.
/// Both arguments are an object's `metadata`.
pub(crate) fn replacement(incoming: &Value, stored: &Value) -> Option<Replacement> {
    let strategy = helm::update_strategy(incoming, stored)
        .or_else(|| argocd::update_strategy(incoming, stored))
        .or_else(|| flux::update_strategy(incoming))?;
    match strategy {
        UpdateStrategy::InPlace => None,
        UpdateStrategy::Replace(replacement) => Some(replacement),
    }
}

/// Whether the tool behind a field manager forces every server-side apply.
pub(crate) fn always_forces_conflicts(manager: &str) -> bool {
    manager == argocd::FIELD_MANAGER || flux::FIELD_MANAGERS.contains(&manager)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn trigger(annotations: Value) -> Option<Trigger> {
        let metadata = json!({"annotations": annotations});
        replacement(&metadata, &metadata).map(|replacement| replacement.trigger)
    }

    #[test]
    fn annotations_decide_when_an_object_is_replaced() {
        let sync = |options| json!({"argocd.argoproj.io/sync-options": options});
        assert_eq!(trigger(json!({})), None);
        assert_eq!(
            trigger(json!({"helm.sh/hook": "pre-upgrade"})),
            Some(Trigger::Always)
        );
        assert_eq!(
            trigger(sync("Force=true, Replace=true")),
            Some(Trigger::Always)
        );
        assert_eq!(
            trigger(sync("Force=true")),
            Some(Trigger::InvalidUpdate {
                or_denial_with: &[]
            })
        );
    }

    #[test]
    fn a_helm_hook_that_is_kept_ignores_other_tools_annotations() {
        let annotations = json!({
            "helm.sh/hook": "pre-upgrade",
            "helm.sh/hook-delete-policy": "hook-failed",
            "kustomize.toolkit.fluxcd.io/force": "enabled",
        });
        assert_eq!(trigger(annotations), None);
    }
}
