//! A value as a `matchCondition` sees it: all of it, with the types that it has in JSON.

use cel::common::types::{CelDouble, CelNull, CelUInt};
use cel::common::value::Val;
use serde_json::Value;

use super::map::Members;
use super::{Boxed, List, Map, View, boolean, integer, text, view};

/// A value that has been converted already, and may be much like the next.
#[derive(Clone, Copy)]
pub struct Twin<'a> {
    pub json: &'a Value,
    pub value: &'a (dyn Val + 'static),
}

impl<'a> Twin<'a> {
    fn member(self, key: &str) -> Option<Self> {
        let View::Map(map) = view(self.value) else {
            return None;
        };
        let (json, value) = (self.json.get(key)?, map.field(key)?);
        Some(Twin { json, value })
    }

    fn item(self, position: usize) -> Option<Self> {
        let View::List(list) = view(self.value) else {
            return None;
        };
        let (json, value) = (self.json.get(position)?, list.item(position)?);
        Some(Twin { json, value })
    }
}

/// What it has in common with `twin` is shared, and takes one step to compare. The API server charges
/// little for a comparison, so a filter may well compare a large unchanged part many times.
pub fn dynamic(json: &Value, twin: Option<Twin>) -> Boxed {
    if let Some(same) = twin.filter(|it| it.json == json) {
        return same.value.clone_as_boxed();
    }
    match json {
        Value::Null => Box::new(CelNull),
        Value::Bool(it) => boolean(*it),
        Value::Number(it) => match (it.as_i64(), it.as_u64()) {
            (Some(whole), _) => integer(whole),
            (None, Some(huge)) => Box::new(CelUInt::from(huge)),
            (None, None) => Box::new(CelDouble::from(it.as_f64().unwrap_or_default())),
        },
        Value::String(it) => text(it),
        Value::Array(items) => {
            let item = |(position, item)| dynamic(item, twin.and_then(|it| it.item(position)));
            Box::new(List::of_json(items.iter().enumerate().map(item).collect()))
        }
        Value::Object(members) => {
            let entries = members.iter().map(|(key, member)| {
                let twin = twin.and_then(|it| it.member(key));
                (key.clone().into(), dynamic(member, twin))
            });
            Box::new(Map::from(Members {
                visible: entries.collect(),
                equals_itself: true,
                ..Members::default()
            }))
        }
    }
}
