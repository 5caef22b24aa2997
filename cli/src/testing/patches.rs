//! Patches, as the API server applies them.

use json_patch::{Patch, PatchOperation};
use serde_json::Value;

use super::error::BadWrite;

/// The API server's limit too. Each copy can double an object.
const MOST_COPIED_MIB: usize = 3;

pub fn patched(object: &Value, patch: &Patch) -> Result<Value, BadWrite> {
    let (mut object, mut copied) = (object.clone(), 0);
    for (index, operation) in patch.iter().enumerate() {
        if let PatchOperation::Copy(copy) = operation {
            let value = object.pointer(copy.from.as_str());
            copied += value.map_or(0, |it| it.to_string().len());
        }
        if copied > MOST_COPIED_MIB << 20 {
            return Err(BadWrite::CopiesTooMuch(MOST_COPIED_MIB));
        }
        json_patch::patch(&mut object, std::slice::from_ref(operation))
            .map_err(|it| BadWrite::Patch(index + 1, it.path.to_string(), it.kind))?;
    }
    Ok(object)
}

pub fn merged(object: &Value, patch: &Value) -> Value {
    let mut object = object.clone();
    json_patch::merge(&mut object, patch);
    object
}

/// The first field that shows two objects not to be the same one.
pub fn differing_identity(one: &Value, other: &Value) -> Option<&'static str> {
    let fields = ["apiVersion", "kind", "metadata.name", "metadata.namespace"];
    fields.into_iter().find(|field| {
        let pointer = format!("/{}", field.replace('.', "/"));
        one.pointer(&pointer) != other.pointer(&pointer)
    })
}
