//! The `metadata` of a custom resource, which the API server decodes as an ObjectMeta.

use serde_json::Value;

use crate::schema::Schema;

/// Drops empty and unknown fields, and returns the names of the unknown ones.
pub(super) fn normalise(metadata: &mut Value) -> Vec<String> {
    let mut unknown = Vec::new();
    let Some(fields) = metadata.as_object_mut() else {
        return unknown;
    };
    fields.retain(|name, value| {
        if Schema::object_meta().property(name).is_none() {
            unknown.push(name.clone());
            return false;
        }
        match value {
            Value::Null => false,
            Value::String(string) => !string.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(map) => {
                // Labels and annotations hold strings, and Go decodes null as the empty one.
                for value in map.values_mut().filter(|value| value.is_null()) {
                    *value = "".into();
                }
                !map.is_empty()
            }
            _ => name != "generation" || *value != 0,
        }
    });
    unknown
}
