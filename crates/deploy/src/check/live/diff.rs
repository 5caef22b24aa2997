//! Compares two JSON objects.

use serde_json::{Map, Value};

/// Whether `before` has a field or a list item, at any depth, that `after` lacks.
pub(super) fn has_removals(before: &Value, after: &Value) -> bool {
    let is_reduced =
        |before, after: Option<_>| after.is_none_or(|after| has_removals(before, after));
    match before {
        Value::Object(fields) => fields
            .iter()
            .any(|(key, value)| is_reduced(value, after.get(key))),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .any(|(index, item)| is_reduced(item, after.get(index))),
        _ => false,
    }
}

/// The JSON merge patch that turns `before` into `after`.
pub(super) fn merge_patch(before: &Value, after: &Value) -> Value {
    let (Some(before), Some(after)) = (before.as_object(), after.as_object()) else {
        return after.clone();
    };
    let mut patch = Map::new();
    for key in before.keys().filter(|key| !after.contains_key(*key)) {
        patch.insert(key.clone(), Value::Null);
    }
    for (key, new_value) in after {
        let old_value = before.get(key).unwrap_or(&Value::Null);
        if old_value != new_value {
            patch.insert(key.clone(), merge_patch(old_value, new_value));
        }
    }
    patch.into()
}
