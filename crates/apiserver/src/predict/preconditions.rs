//! The `uid`, `resourceVersion` and `managedFields` in a manifest, which usually began as an export.

use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::assigned::PLACEHOLDER;
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::managed_fields::MANAGED_FIELDS;
use crate::server::refusal;
use crate::storage::has_metadata;

const RULE: &str = "precondition";
const UID: &str = "metadata.uid";
/// Where an object has its version.
pub(super) const RESOURCE_VERSION: &str = "metadata.resourceVersion";

/// The built-in kinds that cannot be updated without a `resourceVersion`. Nor can any custom kind.
const NEED_RESOURCE_VERSION: &[&str] = &[
    "APIService",
    "CSIDriver",
    "CSINode",
    "CSIStorageCapacity",
    "ControllerRevision",
    "CustomResourceDefinition",
    "Lease",
    "MutatingWebhookConfiguration",
    "PodDisruptionBudget",
    "RuntimeClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
];

/// Takes `managedFields` out of the manifest of a server-side apply, which refuses them.
pub(super) fn take_managed_fields(manifest: &mut Value) -> Option<ViolationMessage> {
    let entries = manifest.unset(MANAGED_FIELDS)?;
    let problem = "is set, which a server-side apply refuses";
    entries
        .is_array()
        .then(|| must_be_removed(MANAGED_FIELDS, problem))
}

/// Why a server-side apply cannot create the object. Other ways to create it ignore a `uid`.
pub(super) fn check_creation(manifest: &Value) -> Option<ViolationMessage> {
    let problem = "is set, so a server-side apply refuses to create the object";
    has_metadata(manifest, "uid").then(|| must_be_removed(UID, problem))
}

/// Gives an object that is known only from its manifest a `resourceVersion`, if the previous or
/// the new manifest has that field. Returns whether it did.
pub(super) fn assume_version(stored: &mut Value, manifests: [&Value; 2]) -> bool {
    let has_version = |manifest: &Value| manifest["metadata"].get("resourceVersion").is_some();
    let is_needed = manifests.into_iter().any(has_version);
    if is_needed {
        stored.set(RESOURCE_VERSION, PLACEHOLDER);
    }
    is_needed
}

/// Compares a merged object with the stored one, and then gives it the stored object's identity.
///
/// A stored object that lacks a `uid` has a generated one, which no manifest can know.
pub(super) fn check_update(
    merged: &mut Value,
    stored: &Value,
    kind: Option<&Kind>,
) -> Vec<ViolationMessage> {
    let mut refusals = Vec::new();
    if has_metadata(merged, "uid") && merged.at(UID) != stored.at(UID) {
        refusals.push(must_be_removed(UID, "is not that of the stored object"));
    }
    let version = merged.at(RESOURCE_VERSION);
    if has_metadata(merged, "resourceVersion") && version != "0" {
        if version != stored.at(RESOURCE_VERSION) {
            let problem =
                "is not that of the stored object, so the write is refused as out of date";
            refusals.push(must_be_removed(RESOURCE_VERSION, problem));
        }
    } else if has_metadata(stored, "resourceVersion") && needs_resource_version(kind) {
        refusals.push(refusal(
            RULE,
            RESOURCE_VERSION,
            format!("{RESOURCE_VERSION} is cleared by this write, and this kind cannot be updated without one"),
            "Remove the field from the manifest. If the previous manifest had it, remove it there too, as with kubectl apply edit-last-applied.",
        ));
    }
    for path in [
        UID,
        RESOURCE_VERSION,
        "metadata.creationTimestamp",
        "metadata.generation",
    ] {
        merged.copy_from(stored, path);
    }
    refusals
}

fn needs_resource_version(kind: Option<&Kind>) -> bool {
    kind.is_none_or(|kind| {
        !kind.is_built_in() || NEED_RESOURCE_VERSION.contains(&kind.name.as_str())
    })
}

fn must_be_removed(path: &str, problem: &str) -> ViolationMessage {
    let remedy = "Remove the field from the manifest. Only the API server sets it.";
    refusal(RULE, path, format!("{path} {problem}"), remedy)
}
