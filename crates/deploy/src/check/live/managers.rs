//! Reads from a stored object's `managedFields` how it is deployed.

use field_guard_apiserver::predict::tracking;
use field_guard_apiserver::{ManagedFields, ManagedFieldsEntry};
use field_guard_policy::names::LAST_APPLIED;
use serde_json::Value;

/// An object's `managedFields`, which count as empty if they are malformed.
fn managed_fields(object: &Value) -> ManagedFields {
    ManagedFields::of(object).unwrap_or_default()
}

/// The entries of writes to the object itself, and not to a subresource.
fn main_entries(managed: &ManagedFields) -> impl Iterator<Item = &ManagedFieldsEntry> {
    let entries = managed.entries().iter();
    entries.filter(|entry| entry.subresource.is_empty())
}

/// The entry of `manager`'s server-side apply.
fn apply_entry<'m>(managed: &'m ManagedFields, manager: &str) -> Option<&'m ManagedFieldsEntry> {
    main_entries(managed).find(|entry| entry.manager == manager && entry.is_apply())
}

/// The managers that have applied the object server-side.
pub(super) fn appliers(stored: &Value) -> Vec<String> {
    main_entries(&managed_fields(stored))
        .filter(|entry| entry.is_apply())
        .map(|entry| entry.manager.clone())
        .collect()
}

/// Whether `manager` has written the object in any way, or kubectl has applied it client-side.
pub(super) fn has_written(stored: &Value, manager: &str) -> bool {
    stored["metadata"]["annotations"][LAST_APPLIED].is_string()
        || main_entries(&managed_fields(stored)).any(|entry| entry.manager == manager)
}

/// Copies into a manifest the labels and annotations that the tool adds when it deploys. No rendered
/// manifest has them, so an apply without them would remove them.
pub(super) fn with_tool_metadata(mut manifest: Value, stored: &Value, manager: &str) -> Value {
    let managed = managed_fields(stored);
    let Some(applied) = apply_entry(&managed, manager) else {
        return manifest;
    };
    let added_by_tools = [
        ("annotations", tracking::ANNOTATIONS.to_vec()),
        ("labels", tracking::labels_of(stored)),
    ];
    for (map, keys) in added_by_tools {
        for key in keys {
            let written = &manifest["metadata"][map];
            let is_unset = (written.is_null() || written.is_object()) && written[key].is_null();
            if is_unset && applied.fields.get(&["metadata", map, key]).is_some() {
                manifest["metadata"][map][key] = stored["metadata"][map][key].clone();
            }
        }
    }
    manifest
}
