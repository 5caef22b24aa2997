//! The steps that are the same for built-in and custom kinds.

use field_guard_manifests::error::Result;
use serde_json::Value;

use super::builtin;
use super::custom::{PrunedFields, apply_defaults, prune_with};
use crate::kinds::Kind;

/// What becomes of a null in a custom resource, if its field is not nullable and has no default.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nulls {
    /// It is dropped, as in the body of a request and in the result of a patch.
    Pruned,
    /// It stays, as in the result of a server-side apply, so validation refuses it.
    Kept,
}

/// Decodes an object: prunes it, sets its defaults, and puts its values into canonical form.
pub(crate) fn decode(object: &mut Value, kind: &Kind, nulls: Nulls) -> Result<PrunedFields> {
    let Some(custom) = kind.custom() else {
        builtin::decode(object, kind.schema());
        return Ok(PrunedFields::default());
    };
    let pruned = prune_with(object, custom, nulls);
    apply_defaults(object, custom)?;
    Ok(pruned)
}

/// Decodes a manifest, and prepares it for creation.
pub(crate) fn create(object: &mut Value, kind: &Kind, nulls: Nulls) -> Result<PrunedFields> {
    if !kind.is_built_in() {
        return decode(object, kind, nulls);
    }
    builtin::registry::create(object, kind);
    Ok(PrunedFields::default())
}

/// Prepares a decoded object to replace the stored one.
pub(crate) fn prepare_for_update(object: &mut Value, stored: &Value, kind: &Kind) {
    if kind.is_built_in() {
        builtin::registry::update(object, stored, kind);
    }
}
