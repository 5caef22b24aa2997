//! What the API server does to an object between receiving and validating it.
//!
//! It decodes the object, which prunes it and sets its defaults. Mutating policies run next. Then the
//! kind's registry prepares the object for creation or update.

pub(crate) mod builtin;
mod custom;
mod mutation;
mod steps;

use serde_json::Value;

use crate::json::ValueExt;

pub use builtin::convert_built_in;
pub(crate) use custom::{PrunedFields, apply_defaults, prune};
pub use mutation::PostMutationSteps;
pub(crate) use steps::{Nulls, create, decode, prepare_for_update};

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

/// Whether an object was read from a cluster, rather than written by hand: it has a `uid` or a
/// `resourceVersion`.
pub fn is_live(object: &Value) -> bool {
    has_metadata(object, "uid") || has_metadata(object, "resourceVersion")
}

/// Whether a field of an object's metadata is set.
pub(crate) fn has_metadata(object: &Value, field: &str) -> bool {
    let value = &object["metadata"][field];
    !value.is_null() && value != ""
}

/// Gives an object each field of [`SYSTEM_METADATA`] that it lacks and the stored object has.
pub(crate) fn copy_system_metadata(stored: &Value, object: &mut Value) {
    for field in SYSTEM_METADATA {
        object.default_from(stored, &format!("metadata.{field}"));
    }
}
