//! Converts JSON without a schema, as a `matchCondition` sees it.

use cel::common::types::{CelNull, CelUInt};
use cel::common::value::Val;
use serde_json::Value;

use super::{BoxedVal, List, ListItems, Map, MapEntries, boolean, double, integer, text};

/// A JSON value, with the CEL value that was made from it.
#[derive(Clone, Copy)]
pub struct Converted<'a> {
    pub json: &'a Value,
    pub value: &'a (dyn Val + 'static),
}

impl<'a> Converted<'a> {
    fn member(self, key: &str) -> Option<Self> {
        let value = self.value.downcast_ref::<Map>()?.field(key)?;
        let json = self.json.get(key)?;
        Some(Converted { json, value })
    }

    fn item(self, position: usize) -> Option<Self> {
        let value = self.value.downcast_ref::<List>()?.item(position)?;
        let json = self.json.get(position)?;
        Some(Converted { json, value })
    }
}

/// Converts a JSON value.
///
/// The parts that it has in common with `previous` are shared, and take one step to compare. The
/// API server charges little for a comparison, so a condition may well compare a large unchanged
/// value many times.
pub fn dynamic(json: &Value, previous: Option<Converted>) -> BoxedVal {
    if let Some(same) = previous.filter(|previous| previous.json == json) {
        return same.value.clone_as_boxed();
    }
    match json {
        Value::Null => Box::new(CelNull),
        Value::Bool(value) => boolean(*value),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(whole), _) => integer(whole),
            (None, Some(huge)) => Box::new(CelUInt::from(huge)),
            (None, None) => double(number.as_f64().unwrap_or_default()),
        },
        Value::String(string) => text(string),
        Value::Array(items) => {
            let items = items.iter().enumerate().map(|(position, item)| {
                dynamic(item, previous.and_then(|previous| previous.item(position)))
            });
            Box::new(List::of_schemaless_json(ListItems::atomic(items.collect())))
        }
        Value::Object(members) => {
            let entries = members.iter().map(|(key, member)| {
                let previous = previous.and_then(|previous| previous.member(key));
                (key.clone().into(), dynamic(member, previous))
            });
            Box::new(Map::of_schemaless_json(MapEntries::plain(
                entries.collect(),
            )))
        }
    }
}
