//! Helm.

use field_guard_manifests::input::Document;
use serde_json::Value;

use super::hooks::HookAnnotations;
use super::strategy::UpdateStrategy;

const HOOKS: HookAnnotations = HookAnnotations {
    description: "a Helm hook",
    events_key: "helm.sh/hook",
    events: &[
        "pre-install",
        "post-install",
        "pre-upgrade",
        "post-upgrade",
        "pre-rollback",
        "post-rollback",
        "pre-delete",
        "post-delete",
        "test",
        "test-success",
    ],
    delete_policy_key: "helm.sh/hook-delete-policy",
    before_creation: "before-hook-creation",
    after_success: "hook-succeeded",
};

/// The lines that Helm prints on standard output when it pulls or verifies a chart.
const PREAMBLE_KEYS: [&str; 5] = [
    "Pulled",
    "Digest",
    "Signed by",
    "Using Key With Fingerprint",
    "Chart Hash Verified",
];

/// How Helm updates an object, if its metadata has Helm's annotations.
pub(super) fn update_strategy(incoming: &Value, stored: &Value) -> Option<UpdateStrategy> {
    HOOKS.update_strategy(incoming, stored)
}

/// Whether a document is the status output that `helm template` prints before the manifests.
pub(crate) fn is_preamble(document: &Document) -> bool {
    let members = document.tree.members().unwrap_or_default();
    let mut keys = members.iter().map(|member| &*member.key);
    !members.is_empty() && keys.all(|key| PREAMBLE_KEYS.contains(&key))
}
