//! How one object differs from another.

use serde_json::{Map, Value};

/// Whether `before` has a key or an item that `after` has not.
pub fn loses_something(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Object(before), _) => (before.iter())
            .any(|(key, value)| after.get(key).is_none_or(|it| loses_something(value, it))),
        (Value::Array(before), _) => (before.iter().enumerate())
            .any(|(index, item)| after.get(index).is_none_or(|it| loses_something(item, it))),
        _ => false,
    }
}

/// The JSON merge patch that turns `before` into `after`.
pub fn merge_patch(before: &Value, after: &Value) -> Value {
    let (Some(before), Some(after)) = (before.as_object(), after.as_object()) else {
        return after.clone();
    };
    let mut patch = Map::new();
    for key in before.keys().filter(|it| !after.contains_key(*it)) {
        patch.insert(key.clone(), Value::Null);
    }
    for (key, value) in after {
        let earlier = before.get(key).unwrap_or(&Value::Null);
        if earlier != value {
            patch.insert(key.clone(), merge_patch(earlier, value));
        }
    }
    patch.into()
}
