//! Pairs incoming values with stored ones, and says whether they are unchanged, as the API server's
//! ratcheting does.

use std::collections::HashMap;

use serde_json::Value;

use crate::json::ValueExt;
use crate::{ListType, Schema};

/// Whether the API server counts a value as unchanged.
///
/// The order of a list of type `map` does not matter. A map with a field that the schema does not
/// declare always counts as changed, unless it is inside another type of list. That includes the
/// whole object, because of its `metadata`.
pub fn is_unchanged(incoming: &Value, stored: &Value, schema: Schema) -> bool {
    match (incoming, stored, schema.list_type()) {
        _ if schema.is_root() => false,
        (Value::Object(fields), Value::Object(stored), _) => {
            fields.len() == stored.len()
                && fields.iter().all(|(key, field)| {
                    let pair = stored.get(key).zip(schema.child(key));
                    pair.is_some_and(|(stored, schema)| is_unchanged(field, stored, schema))
                })
        }
        (Value::Array(items), Value::Array(stored_items), ListType::Map(_)) => {
            let by_key = StoredItems::of(Some(stored), schema);
            items.len() == stored_items.len()
                && items.iter().all(|item| {
                    let pair = by_key.paired_with(item).zip(schema.items());
                    pair.is_some_and(|(stored, schema)| is_unchanged(item, stored, schema))
                })
        }
        _ => incoming == stored,
    }
}

/// The stored value that is paired with a field. `apiVersion` and `kind` have none, since the stored
/// object has been converted.
pub fn stored_field<'v>(stored: Option<&'v Value>, key: &str, parent: Schema) -> Option<&'v Value> {
    stored?.get(key).filter(|_| !is_type_field(key, parent))
}

/// Whether a field is the object's own `apiVersion` or `kind`.
pub fn is_type_field(key: &str, parent: Schema) -> bool {
    parent.is_root() && matches!(key, "apiVersion" | "kind")
}

/// The items of a stored list, by their keys. Only those of a list of type `map` can be paired.
#[derive(Default)]
pub struct StoredItems<'v> {
    keys: &'v [String],
    items: HashMap<Vec<&'v Value>, &'v Value>,
}

impl<'v> StoredItems<'v> {
    /// Indexes a stored list. If two items have the same key, the first is used.
    pub fn of(stored: Option<&'v Value>, list: Schema<'v>) -> Self {
        let (Some(stored), ListType::Map(keys)) = (stored, list.list_type()) else {
            return StoredItems::default();
        };
        let items = stored.as_items().iter().rev();
        let items = items.filter_map(|item| Some((key_of(item, keys)?, item)));
        let items = items.collect();
        StoredItems { keys, items }
    }

    /// The stored item that has the same key as an incoming one.
    pub fn paired_with(&self, item: &'v Value) -> Option<&'v Value> {
        self.items.get(&key_of(item, self.keys)?).copied()
    }
}

/// The values of an item's key fields. `None` if one is missing or not a scalar.
fn key_of<'v>(item: &'v Value, keys: &[String]) -> Option<Vec<&'v Value>> {
    let is_scalar = |value: &&Value| value.is_string() || value.is_number() || value.is_boolean();
    let values = keys.iter().map(|key| item.get(key).filter(is_scalar));
    values.collect()
}
