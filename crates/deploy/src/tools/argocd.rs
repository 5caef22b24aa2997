//! Argo CD.

use serde_json::Value;

use super::hooks::{HookAnnotations, annotation_lists};
use super::strategy::{Replacement, Trigger, UpdateStrategy};

/// The field manager of Argo CD's writes.
pub(super) const FIELD_MANAGER: &str = "argocd-controller";

const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

const HOOKS: HookAnnotations = HookAnnotations {
    description: "an Argo CD hook",
    events_key: "argocd.argoproj.io/hook",
    events: &[
        "PreSync",
        "Sync",
        "PostSync",
        "SyncFail",
        "PreDelete",
        "PostDelete",
    ],
    delete_policy_key: "argocd.argoproj.io/hook-delete-policy",
    before_creation: "BeforeHookCreation",
    after_success: "HookSucceeded",
};

/// How Argo CD updates an object, if its metadata has Argo CD's annotations.
pub(super) fn update_strategy(incoming: &Value, stored: &Value) -> Option<UpdateStrategy> {
    if let Some(strategy) = HOOKS.update_strategy(incoming, stored) {
        return Some(strategy);
    }
    if !annotation_lists(incoming, SYNC_OPTIONS, "Force=true") {
        return None;
    }
    // With Replace this is `kubectl replace --force`, and without it `kubectl apply --force`.
    let trigger = if annotation_lists(incoming, SYNC_OPTIONS, "Replace=true") {
        Trigger::Always
    } else {
        Trigger::InvalidUpdate {
            or_denial_with: &[],
        }
    };
    Some(UpdateStrategy::Replace(Replacement {
        reason: "marked for Argo CD's forced replacement",
        trigger,
    }))
}

/// Whether Argo CD renders further objects from an object of this kind.
pub(crate) fn renders_objects(group: &str, kind: &str) -> bool {
    group == "argoproj.io" && matches!(kind, "Application" | "ApplicationSet")
}
