//! The steps that are the same for built-in and custom kinds.

use field_guard_manifests::error::Result;
use serde_json::Value;

use super::builtin;
use super::custom::{PrunedFields, apply_defaults, prune};
use crate::kinds::Kind;

/// Decodes an object: prunes it, sets its defaults, and puts its values into canonical form.
pub(crate) fn decode(object: &mut Value, kind: &Kind) -> Result<PrunedFields> {
    let Some(custom) = kind.custom() else {
        builtin::decode(object, kind.schema());
        return Ok(PrunedFields::default());
    };
    let pruned = prune(object, custom);
    apply_defaults(object, custom)?;
    Ok(pruned)
}

/// Decodes a manifest, and prepares it for creation.
pub(crate) fn create(object: &mut Value, kind: &Kind) -> Result<PrunedFields> {
    if !kind.is_built_in() {
        return decode(object, kind);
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
