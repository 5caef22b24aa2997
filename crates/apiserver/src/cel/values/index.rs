//! Finds an item in a set, or in a list of type map.

use std::collections::HashMap;
use std::sync::Arc;

use cel::common::types::{CelDouble, CelOptional};
use cel::common::value::Val;
use serde_json::Value;

use super::{ValueRef, budget, spend_on, value_ref};

/// The position of each item of a set, or of a list of type map.
#[derive(Clone, Debug)]
pub struct ListIndex {
    /// The fields that identify an item of a list of type map. `None` for a set.
    pub keys: Option<Arc<[String]>>,
    /// The position of the item with each key.
    pub positions: HashMap<ItemKey, usize>,
}

/// What identifies an item: its value in a set, or the values of its key fields.
type ItemKey = Vec<KeyValue>;

/// A hashable form of a set's item, or of one key field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum KeyValue {
    Missing,
    Bool(bool),
    Int(i64),
    Double(u64),
    Text(String),
    /// A time, a duration or bytes.
    Formatted(String),
    Container,
}

impl KeyValue {
    /// The key for a value that a rule looks up.
    fn of(value: &dyn Val) -> KeyValue {
        match (value_ref(value), value.downcast_ref::<CelDouble>()) {
            (ValueRef::Bool(boolean), _) => KeyValue::Bool(boolean),
            (ValueRef::Int(integer), _) => KeyValue::Int(integer),
            (ValueRef::Text(text), _) => KeyValue::Text(text.to_owned()),
            (ValueRef::Other, Some(double)) => KeyValue::Double(double.inner().to_bits()),
            // Printing an optional would go through all that it holds, without spending the budget.
            (ValueRef::Other, None) if value.downcast_ref::<CelOptional>().is_some() => {
                KeyValue::Container
            }
            (ValueRef::Other, None) => KeyValue::Formatted(format!("{value:?}")),
            (ValueRef::List(_) | ValueRef::Map(_) | ValueRef::Opaque(_), _) => KeyValue::Container,
        }
    }

    /// The key for a scalar as it is written, whatever its format. Returns `None` for any other
    /// value.
    pub fn from_json(value: &Value) -> Option<KeyValue> {
        match value {
            Value::Bool(boolean) => Some(KeyValue::Bool(*boolean)),
            Value::String(text) => Some(KeyValue::Text(text.clone())),
            Value::Number(number) => number
                .as_i64()
                .map(KeyValue::Int)
                .or_else(|| Some(KeyValue::Double(number.as_f64()?.to_bits()))),
            _ => None,
        }
    }
}

impl ListIndex {
    /// The key of an item.
    pub fn identity(&self, item: &dyn Val) -> ItemKey {
        // If this exceeds the budget, the caller finds out at its next step.
        let key_value = |value: &dyn Val| match budget::spend(2).and_then(|()| spend_on(value)) {
            Ok(()) => KeyValue::of(value),
            Err(_) => KeyValue::Missing,
        };
        match (&self.keys, value_ref(item)) {
            (Some(keys), ValueRef::Map(map)) => {
                let field = |key: &String| map.field(key).map_or(KeyValue::Missing, key_value);
                let _ = budget::spend(keys.len());
                keys.iter().map(field).collect()
            }
            _ => vec![key_value(item)],
        }
    }

    /// The position of the item that has the same key.
    pub fn position(&self, item: &dyn Val) -> Option<usize> {
        self.positions.get(&self.identity(item)).copied()
    }
}
