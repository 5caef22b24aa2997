//! Finds the list items in a manifest that an apply refuses, or may not merge as they are meant.

use std::collections::HashSet;

use serde_json::Value;

use super::typed::{self, Parts};
use crate::field_path::{FieldPath, PathSegment};
use crate::schema::Schema;

/// How many refused items are reported for one manifest.
const MAX_REFUSED: usize = 20;

/// A list item that a server-side apply refuses.
pub(crate) enum RefusedItem {
    /// The item at this path has the key of an earlier one.
    Duplicate(FieldPath),
    /// The list at this path has keys, and an item that is null.
    Null(FieldPath),
}

/// The list items in a manifest that a server-side apply refuses.
pub(crate) fn refused_by_apply(manifest: &Value, schema: Schema) -> Vec<RefusedItem> {
    let mut search = Search::default();
    search.visit(manifest, schema);
    search.refused
}

/// One step of a path, which is spelt out only for a refused item.
enum Step<'a> {
    Field(&'a str),
    Item(&'a Value, Schema<'a>),
}

/// The state of a search for refused items.
#[derive(Default)]
struct Search<'a> {
    steps: Vec<Step<'a>>,
    refused: Vec<RefusedItem>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, value: &'a Value, schema: Schema<'a>) {
        match Parts::of(value, schema) {
            Parts::Atomic => {}
            Parts::Fields(fields) => {
                for (name, field) in fields {
                    if field.is_object() || field.is_array() {
                        self.steps.push(Step::Field(name));
                        self.visit(field, schema.field_or_untyped(name));
                        self.steps.pop();
                    }
                }
            }
            Parts::Items(items) => self.visit_items(items, schema),
        }
    }

    fn visit_items(&mut self, items: &'a [Value], list: Schema<'a>) {
        if items.iter().any(Value::is_null) {
            return self.refuse(RefusedItem::Null);
        }
        let may_repeat = !has_distinct_first_keys(items, list);
        let (mut seen, mut repeated) = (HashSet::new(), HashSet::new());
        for item in items {
            self.steps.push(Step::Item(item, list));
            if may_repeat
                && let Some(key) = seen.replace(typed::item_key(item, list))
                && repeated.insert(key)
            {
                self.refuse(RefusedItem::Duplicate);
            }
            self.visit(item, list.items_or_untyped());
            self.steps.pop();
        }
    }

    fn refuse(&mut self, reason: fn(FieldPath) -> RefusedItem) {
        let segment = |step: &Step| match step {
            Step::Field(name) => PathSegment::Field((*name).to_owned()),
            Step::Item(item, list) => (&typed::item_key(item, *list)).into(),
        };
        if self.refused.len() < MAX_REFUSED {
            self.refused
                .push(reason(self.steps.iter().map(segment).collect()));
        }
    }
}

/// Whether every client leaves an object as it is when it applies the manifest that created it.
///
/// That may not be so if the manifest has a null, or a list item whose key is empty or repeated.
pub(crate) fn merges_cleanly(manifest: &Value, schema: Schema) -> bool {
    match manifest {
        Value::Null => false,
        Value::Object(fields) => fields.iter().all(|(name, field)| match field {
            Value::Object(_) | Value::Array(_) => {
                merges_cleanly(field, schema.field_or_untyped(name))
            }
            scalar => !scalar.is_null(),
        }),
        Value::Array(items) => schema.list_type().keys().is_none_or(|keys| {
            has_distinct_first_keys(items, schema)
                && items.iter().all(|item| {
                    keys.iter().all(|key| item[key] != "")
                        && merges_cleanly(item, schema.items_or_untyped())
                })
        }),
        _ => true,
    }
}

/// Whether each item has a value of its own in the list's first key field, or in a set is itself unique.
fn has_distinct_first_keys(items: &[Value], list: Schema) -> bool {
    let first_key = list.list_type().keys().and_then(<[String]>::first);
    let mut seen = HashSet::new();
    items.iter().all(|item| {
        let key = first_key.map_or(item, |key| &item[key]);
        !key.is_null() && (items.len() == 1 || seen.insert(key))
    })
}
