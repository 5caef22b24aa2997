//! Finds repeated items in lists of type `set` and `map`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde_json::Value;

use super::findings::{Findings, Stop};
use super::position::{Position, walk};
use super::wording::{display_value, enumerate};
use crate::json::ValueExt;
use crate::{PathSegment, Schema};

const MAX_LISTED_KEYS: usize = 4;

/// Refuses each repeated item. If the stored object has one anywhere, the API server checks none.
pub fn validate(
    incoming: &Value,
    stored: Option<&Value>,
    schema: Schema,
    findings: &mut Findings,
) -> Result<(), Stop> {
    if !has_repeats(incoming, schema) || stored.is_some_and(|stored| has_repeats(stored, schema)) {
        return Ok(());
    }
    walk(
        incoming,
        schema,
        &Position::ROOT,
        &mut |list, schema, at| {
            let keys = schema.list_type().keys().unwrap_or_default();
            for (first, index) in repeats(list, schema) {
                let item = &list[index];
                let path = at.path().join(PathSegment::Index(index));
                let (complaint, remedy) = if keys.is_empty() {
                    let value = display_value(item);
                    let complaint = format!("repeats {value} (the CRD makes the list a set)");
                    (complaint, "Remove the repeated item.")
                } else {
                    let describe = |key: &String| {
                        let name = Position::ROOT.field(key).path();
                        match item.get(key) {
                            Some(value) => format!("{name} {}", display_value(value)),
                            None => format!("no {name}"),
                        }
                    };
                    let key = enumerate(keys.iter().map(describe), MAX_LISTED_KEYS, "and");
                    let complaint =
                        format!("has {key}, as item {first} does (the CRD requires unique keys)");
                    (complaint, "Remove one of the items, or change its key.")
                };
                findings.refuse(&path, &complaint, remedy)?;
            }
            Ok(())
        },
    )
}

fn has_repeats(object: &Value, schema: Schema) -> bool {
    let mut stop_at_repeat = |value: &Value, schema: Schema, _: &Position| {
        repeats(value, schema).is_empty().then_some(()).ok_or(())
    };
    walk(object, schema, &Position::ROOT, &mut stop_at_repeat).is_err()
}

/// The index of each item that repeats an earlier one, after the index of that one.
fn repeats(list: &Value, schema: Schema) -> Vec<(usize, usize)> {
    let (Some(keys), items @ [_, _, ..]) = (schema.list_type().keys(), list.as_items()) else {
        return Vec::new();
    };
    let mut first_indexes = HashMap::with_capacity(items.len());
    let mut repeats = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let identity: Vec<_> = match keys {
            [] => vec![Some(item)],
            keys => keys.iter().map(|key| item.get(key)).collect(),
        };
        match first_indexes.entry(identity) {
            Entry::Occupied(first) => repeats.push((*first.get(), index)),
            Entry::Vacant(entry) => drop(entry.insert(index)),
        }
    }
    repeats
}
