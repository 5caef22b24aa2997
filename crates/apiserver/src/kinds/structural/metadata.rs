//! The API server reads every `metadata` into its own type and writes it out again.

use serde_json::Value;

use crate::kinds::builtin::METADATA;

/// Drops empty and unknown fields, and returns the names of the unknown ones.
pub fn normalise(metadata: &mut Value) -> Vec<String> {
    let mut unknown = Vec::new();
    let Some(fields) = metadata.as_object_mut() else {
        return unknown;
    };
    fields.retain(|name, value| {
        if METADATA["properties"].get(name).is_none() {
            unknown.push(name.clone());
            return false;
        }
        match value {
            Value::Null => false,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(texts) => {
                // Labels and annotations hold strings, and Go reads null as the empty one.
                for text in texts.values_mut().filter(|it| it.is_null()) {
                    *text = "".into();
                }
                !texts.is_empty()
            }
            _ => name != "generation" || *value != 0,
        }
    });
    unknown
}
