//! What the API server makes of a manifest before it judges or stores it.

mod builtin;
mod custom;
mod edit;
mod layout;
mod mutation;
pub mod tool_marks;

use serde_json::Value;

use crate::kinds::Kind;
pub use builtin::{convert as convert_built_in, unknown_fields};
use edit::Edit;
use field_guard_manifests::error::Result;
pub use layout::Layout;
pub use mutation::Storing;

/// The fields of any object's metadata that the API server writes, and keeps in an update.
pub const SYSTEM_METADATA: &[&str] = &[
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const NO_RECORD: &str = "the stored object does not say which fields were applied, so those that \
    the manifest lacks are taken as removed; export it with --show-managed-fields";

/// The two objects of an update.
#[derive(Clone)]
pub struct Update {
    pub stored: Value,
    pub incoming: Value,
}

/// An object as it is once created. One of a kind or version that is not known stays as it is.
pub fn created(written: Value, kind: Option<&Kind>, notes: &mut Vec<String>) -> Result<Value> {
    match kind {
        Some(kind) if kind.is_built_in() => Ok(builtin::created(written, kind)),
        Some(kind) => custom::created(written, kind, notes),
        None => Ok(written),
    }
}

/// What the API server compares when `new` is applied after `old`.
pub fn updated(written: Update, kind: Option<&Kind>, notes: &mut Vec<String>) -> Result<Update> {
    let written = with_stored_status(written, kind);
    let mut update = match kind {
        Some(kind) if kind.is_built_in() => builtin::updated(written, kind, notes),
        Some(kind) => custom::updated(written, kind, notes)?,
        None => written,
    };
    // This comes last, since these fields are how an export is told from a manifest.
    for field in SYSTEM_METADATA {
        (update.incoming).fill_from(&update.stored, &format!("metadata.{field}"));
    }
    Ok(update)
}

/// The API server keeps the status when a manifest leaves it out.
fn with_stored_status(written: Update, kind: Option<&Kind>) -> Update {
    let Update {
        stored,
        mut incoming,
    } = written;
    let has_status_subresource = kind.is_some_and(|it| it.has_subresource("status"));
    if let Some(incoming) = incoming.as_object_mut().filter(|_| has_status_subresource) {
        // Only a write to the subresource can change it.
        incoming.remove("status");
    }
    if let (Some(kept), Some(incoming)) = (stored.get("status"), incoming.as_object_mut()) {
        incoming.entry("status").or_insert_with(|| kept.clone());
    }
    Update { stored, incoming }
}
