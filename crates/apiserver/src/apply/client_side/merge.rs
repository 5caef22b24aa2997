//! Applies a strategic merge patch, to an object or to another patch.

use std::collections::{HashMap, HashSet};
use std::mem;

use serde_json::{Map, Value};

use super::{DELETE_FROM_SET, DIRECTIVE, MergeKey, PatchError, PatchFault, RETAIN_KEYS, SET_ORDER};
use crate::json::ValueExt;
use crate::schema::Schema;

/// What a patch is merged into.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    /// The other half of the patch, by the client. Nulls and directives are kept for the API server.
    Patch,
    /// The live object, by the API server.
    Object,
}

/// Merges a patch into a struct or a map.
pub(super) fn merge_maps(
    fields: &mut Map<String, Value>,
    patch: Map<String, Value>,
    schema: Schema,
    target: Target,
) -> Result<(), PatchError> {
    let (directives, mut patch): (Map<_, _>, Map<_, _>) =
        patch.into_iter().partition(|(key, _)| is_directive(key));
    if let Some(kept) = directives
        .get(RETAIN_KEYS)
        .filter(|_| target == Target::Object)
    {
        fields.retain(|name, _| kept.as_items().iter().any(|kept| kept == name));
    }
    for (directive, order) in &directives {
        let Some(name) = directive.strip_prefix(SET_ORDER) else {
            continue;
        };
        let list = schema.field_or_untyped(name);
        let Some(key) = MergeKey::of(list) else {
            continue;
        };
        let items = match patch.remove(name) {
            Some(Value::Array(items)) => items,
            _ => Vec::new(),
        };
        let order = order.as_items();
        let merged = check_order(&items, order, key).and_then(|()| match fields.get_mut(name) {
            Some(Value::Array(old)) => merge_lists(old, items, Some(order), (key, list), target),
            _ => {
                if !items.is_empty() {
                    fields.insert(name.to_owned(), as_new_value(items.into(), target));
                }
                Ok(())
            }
        });
        merged.map_err(|error| error.in_field(name))?;
    }
    for (name, value) in patch {
        match fields.get_mut(&name) {
            _ if value.is_null() && target == Target::Object => {
                fields.remove(&name);
            }
            Some(field) => merge_values(field, value, schema.field_or_untyped(&name), target)
                .map_err(|error| error.in_field(&name))?,
            None => {
                fields.insert(name, as_new_value(value, target));
            }
        }
    }
    if target == Target::Patch {
        fields.extend(directives);
        return Ok(());
    }
    for (directive, deleted) in &directives {
        if let Some(name) = directive.strip_prefix(DELETE_FROM_SET)
            && let Some(Value::Array(items)) = fields.get_mut(name)
        {
            let deleted: HashSet<_> = deleted.as_items().iter().collect();
            items.retain(|item| !deleted.contains(item));
        }
    }
    Ok(())
}

/// Merges the patch of a field into its value.
fn merge_values(
    value: &mut Value,
    patch: Value,
    schema: Schema,
    target: Target,
) -> Result<(), PatchError> {
    let is_replaced = schema
        .go_field()
        .is_some_and(|field| field.is_replaced_by_patch);
    match (&mut *value, patch, MergeKey::of(schema)) {
        (Value::Object(fields), Value::Object(patch), _) if !is_replaced => {
            merge_maps(fields, patch, schema, target)?
        }
        (Value::Array(items), Value::Array(patch), Some(key)) => {
            merge_lists(items, patch, None, (key, schema), target)?
        }
        (Value::Object(_), patch @ Value::Object(_), _)
        | (Value::Array(_), patch @ Value::Array(_), _) => *value = patch,
        (_, patch, _) => *value = as_new_value(patch, target),
    }
    Ok(())
}

/// Merges the items of a patch into a list, and sorts it by `order`, or else as the patch is.
///
/// A deletion removes every item with its key, and any other item is merged into the first one with
/// its key. That is what goes wrong if two items have one key.
fn merge_lists(
    items: &mut Vec<Value>,
    patch: Vec<Value>,
    order: Option<&[Value]>,
    (key, list): (MergeKey, Schema),
    target: Target,
) -> Result<(), PatchError> {
    let old_len = items.len();
    let (deletions, patch): (Vec<_>, Vec<_>) = patch.into_iter().partition(is_deletion);
    let deleted: HashSet<_> = deletions.iter().map(|item| key.of_item(item)).collect();
    items.retain(|item| !deleted.contains(key.of_item(item)));
    // Kubernetes edits the list in place. So each deletion frees a slot at its end, and a new item
    // that lands in such a slot is later ordered as if it had been there.
    let known_len = if order.is_some() {
        old_len
    } else {
        items.len()
    };
    let wanted = positions(order.unwrap_or(&patch), key);

    let mut found = positions(items, key);
    for mut item in patch {
        let item_key = key.of_item(&item).clone();
        let position = *found.entry(item_key.clone()).or_insert(items.len());
        match (items.get_mut(position), key) {
            (Some(old), MergeKey::Field(name)) => {
                merge_values(old, item, list.items_or_untyped(), target)
                    .map_err(|error| error.in_item(name, &item_key))?
            }
            (Some(_), MergeKey::Value) => {}
            (None, _) => {
                // A deletion inside a new item is not carried out, so it leaves an item with only a key.
                if target == Target::Object {
                    remove_directives(&mut item);
                }
                items.push(item);
            }
        }
    }

    // An item that the patch does not order goes before the first one that it preceded.
    let position_of = |item: &Value| found.get(key.of_item(item)).copied();
    let (mut ordered, mut others): (Vec<_>, Vec<_>) = mem::take(items)
        .into_iter()
        .partition(|item| wanted.contains_key(key.of_item(item)));
    ordered.sort_by_key(|item| wanted.get(key.of_item(item)));
    others.sort_by_key(position_of);
    let mut others = others.into_iter().peekable();
    for item in ordered {
        let limit = position_of(&item).filter(|position| *position < known_len);
        while let Some(earlier) = others.next_if(|other| position_of(other) < limit) {
            items.push(earlier);
        }
        items.push(item);
    }
    items.extend(others);
    Ok(())
}

/// Checks that the items of a patch come in the order that it sets.
///
/// They are sorted by where their key first appears. So two items with one key come together, and do
/// not fit if the manifest has another changed item between them.
fn check_order(patch: &[Value], order: &[Value], key: MergeKey) -> Result<(), PatchError> {
    let (MergeKey::Field(name), [_, ..]) = (key, order) else {
        return Ok(());
    };
    let keys = || {
        patch
            .iter()
            .filter(|item| !is_deletion(item))
            .map(|item| &item[name])
    };
    let mut remaining = order.iter();
    let Some(misfit) = keys().position(|key| !remaining.any(|item| item[name] == *key)) else {
        return Ok(());
    };
    let mut seen = HashSet::new();
    let repeated = keys()
        .take(misfit + 1)
        .filter(|key| !seen.insert(*key))
        .last();
    Err(PatchError::from(PatchFault::Order).in_item(name, repeated.unwrap_or(&Value::Null)))
}

/// Sorts items by where their keys first appear in `order`.
pub(super) fn sort_like(items: &mut [Value], order: &[Value], key: MergeKey) {
    if items.len() > 1 {
        let positions = positions(order, key);
        items.sort_by_key(|item| positions.get(key.of_item(item)));
    }
}

/// Where each key first appears in a list.
fn positions(items: &[Value], key: MergeKey) -> HashMap<Value, usize> {
    let last_first = items.iter().enumerate().rev();
    last_first
        .map(|(position, item)| (key.of_item(item).clone(), position))
        .collect()
}

/// What a patch sets a field to, if there is nothing to merge it into.
fn as_new_value(mut patch: Value, target: Target) -> Value {
    fn remove_deletions(patch: &mut Value) {
        match patch {
            Value::Object(fields) => {
                fields.retain(|key, value| !value.is_null() && !is_directive(key));
                fields.values_mut().for_each(remove_deletions);
            }
            Value::Array(items) => {
                items.retain(|item| !is_deletion(item));
                items.iter_mut().for_each(remove_deletions);
            }
            _ => {}
        }
    }
    if target == Target::Object {
        remove_deletions(&mut patch);
    }
    patch
}

/// Removes the directives in a value, which the API server drops as unknown fields.
fn remove_directives(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| !is_directive(key));
            fields.values_mut().for_each(remove_directives);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_directives),
        _ => {}
    }
}

fn is_directive(key: &str) -> bool {
    key == DIRECTIVE
        || key == RETAIN_KEYS
        || key.starts_with(SET_ORDER)
        || key.starts_with(DELETE_FROM_SET)
}

fn is_deletion(item: &Value) -> bool {
    item[DIRECTIVE] == "delete"
}
