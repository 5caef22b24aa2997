//! Applies JSON patches and merge patches, as the API server does.

use json_patch::{Patch, PatchOperation};
use serde_json::Value;

use super::error::BadWrite;

/// The API server's limit on what one patch may copy. Each copy can double an object's size.
const MAX_COPIED_MIB: usize = 3;

/// The object after a JSON patch.
pub fn json_patched(object: &Value, patch: &Patch) -> Result<Value, BadWrite> {
    let mut object = object.clone();
    let mut copied_bytes = 0;
    for (index, operation) in patch.iter().enumerate() {
        if let PatchOperation::Copy(copy) = operation
            && let Some(source) = object.pointer(copy.from.as_str())
        {
            copied_bytes += source.to_string().len();
        }
        if copied_bytes > MAX_COPIED_MIB << 20 {
            return Err(BadWrite::CopiesTooMuch(MAX_COPIED_MIB));
        }
        json_patch::patch(&mut object, std::slice::from_ref(operation))
            .map_err(|error| BadWrite::Patch(index + 1, error.path.to_string(), error.kind))?;
    }
    Ok(object)
}

/// The object after a JSON merge patch.
pub fn merge_patched(object: &Value, patch: &Value) -> Value {
    let mut object = object.clone();
    json_patch::merge(&mut object, patch);
    object
}

/// The first identifying field that differs between an object and its patched version.
pub fn changed_identity_field(before: &Value, after: &Value) -> Option<&'static str> {
    let fields = ["apiVersion", "kind", "metadata.name", "metadata.namespace"];
    fields.into_iter().find(|field| {
        let pointer = format!("/{}", field.replace('.', "/"));
        before.pointer(&pointer) != after.pointer(&pointer)
    })
}
