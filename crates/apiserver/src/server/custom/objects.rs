//! The objects of a request, as the API server's validation gets them.

use field_guard_manifests::error::Result;
use serde_json::Value;

use crate::cel::{as_integer, budget};
use crate::json::ValueExt;
use crate::kinds::CustomVersion;
use crate::name_formats::generated_name;
use crate::request::{AdmissionRequest, Operation, RequestExt};
use crate::server::sops::is_encrypted;
use crate::storage;

/// The objects of a creation or an update.
pub struct Objects {
    pub incoming: Value,
    /// `None` for a creation.
    pub stored: Option<Value>,
    /// Whether the write is to the `status` subresource.
    pub is_status_write: bool,
}

impl Objects {
    /// Prepares a request's objects.
    pub fn of(request: &AdmissionRequest, custom: &CustomVersion) -> Result<Objects> {
        let is_update = request.operation == Operation::Update;
        let stored = Some(request.old_object()).filter(|object| is_update && object.is_object());
        let stored = stored
            .map(|object| as_decoded(object, custom))
            .transpose()?;
        let mut incoming = as_decoded(request.object(), custom)?;
        let is_status_write = custom.has_status && request.subresource() == "status";
        // A write to the status subresource changes only `status`, and no other write changes that.
        match &stored {
            _ if !custom.has_status => {}
            Some(stored) if is_status_write => {
                let status = incoming.unset("status");
                incoming.clone_from(stored);
                incoming.set("status", status);
            }
            stored => incoming.copy_from(stored.as_ref().unwrap_or(&Value::Null), "status"),
        }
        if let Some(prefix) = incoming.at("metadata.generateName").as_str() {
            let name = generated_name(prefix);
            incoming.set_default("metadata.name", name);
        }
        Ok(Objects {
            incoming,
            stored,
            is_status_write,
        })
    }
}

/// Whether a value is, or has in it, a value that SOPS has encrypted. The search ends with the
/// request's budget.
pub fn has_ciphertext(value: &Value) -> bool {
    match value {
        _ if budget::spend(1).is_err() => false,
        Value::Array(items) => items.iter().any(has_ciphertext),
        Value::Object(fields) => fields.values().any(has_ciphertext),
        _ => is_encrypted(value),
    }
}

/// An object with its CRD's defaults, which a request that was written by hand may lack.
///
/// It is not pruned. Most writes are pruned before admission, and the result of a server-side apply
/// is validated with its nulls.
fn as_decoded(object: &Value, custom: &CustomVersion) -> Result<Value> {
    let mut object = object.clone();
    storage::apply_defaults(&mut object, custom)?;
    normalise_numbers(&mut object);
    Ok(object)
}

/// Makes each whole number an integer, as kubectl does when it turns `1.0` into JSON.
fn normalise_numbers(value: &mut Value) {
    match value {
        Value::Number(number) => {
            if let Some(integer) = as_integer(number) {
                *number = integer.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(normalise_numbers),
        Value::Object(fields) => fields.values_mut().for_each(normalise_numbers),
        _ => {}
    }
}
