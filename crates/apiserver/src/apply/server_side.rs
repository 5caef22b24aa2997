//! The merge of a server-side apply: set what the manifest names, and prune what it no longer names.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::mem;

use serde_json::Value;

use super::typed::{self, Parts};
use crate::managed_fields::FieldSet;
use crate::schema::Schema;

/// Who owned what before a server-side apply.
pub(crate) struct PriorOwnership {
    /// The fields that the applying manager applied last time.
    pub applier: FieldSet,
    /// The fields of all other managers.
    pub others: FieldSet,
}

/// Applies a manifest to a live object. The result has yet to be decoded and defaulted.
pub(crate) fn merge(
    live: &Value,
    manifest: &Value,
    prior: &PriorOwnership,
    schema: Schema,
) -> Value {
    let mut merged = live.clone();
    merge_value(&mut merged, manifest, schema);
    let mut owned = typed::to_field_set(manifest, schema);
    if prior.applier.is_subset(&owned) {
        return merged;
    }
    owned.add(&prior.others);
    prune(&merged, &prior.applier, &owned, schema)
}

/// Like [`merge`], for an object whose only owner has applied the manifest `previous`.
pub(crate) fn merge_after(
    live: &Value,
    previous: &Value,
    manifest: &Value,
    schema: Schema,
) -> Value {
    let mut merged = live.clone();
    merge_value(&mut merged, manifest, schema);
    // Most changes drop no field, and field sets cost far more than the merge.
    if !may_drop_fields(previous, manifest, schema) {
        return merged;
    }
    let [last_applied, owned] =
        [previous, manifest].map(|value| typed::to_field_set(value, schema));
    prune(&merged, &last_applied, &owned, schema)
}

/// Whether `previous` may name a field that `manifest` does not.
fn may_drop_fields(previous: &Value, manifest: &Value, schema: Schema) -> bool {
    match (Parts::of(previous, schema), Parts::of(manifest, schema)) {
        (Parts::Atomic, Parts::Atomic) => false,
        (Parts::Fields(before), Parts::Fields(now)) if before.is_empty() => !now.is_empty(),
        (Parts::Fields(before), Parts::Fields(now)) => before.iter().any(|(name, before)| {
            let schema = schema.field_or_untyped(name);
            now.get(name)
                .is_none_or(|now| may_drop_fields(before, now, schema))
        }),
        (Parts::Items(before), Parts::Items(now)) => {
            if now.starts_with(before) {
                return false;
            }
            let key_of = |item| typed::item_key(item, schema);
            let now: HashMap<_, _> = now.iter().map(|item| (key_of(item), item)).collect();
            before.iter().any(|before| {
                now.get(&key_of(before))
                    .is_none_or(|now| may_drop_fields(before, now, schema.items_or_untyped()))
            })
        }
        _ => true,
    }
}

/// Sets all that a manifest names, and removes nothing.
fn merge_value(live: &mut Value, manifest: &Value, schema: Schema) {
    let has_parts = !Parts::of(live, schema).is_empty();
    match (&mut *live, Parts::of(manifest, schema)) {
        (Value::Object(fields), Parts::Fields(applied)) => {
            for (name, value) in applied {
                let field = fields.entry(name).or_insert(Value::Null);
                merge_value(field, value, schema.field_or_untyped(name));
            }
        }
        (Value::Array(items), Parts::Items(applied)) if items == applied => {}
        (Value::Array(items), Parts::Items(applied)) => {
            *items = merge_items(mem::take(items), applied, schema);
        }
        // Null merges like an empty map or list.
        _ if manifest.is_null() && has_parts => {}
        _ => live.clone_from(manifest),
    }
}

/// Merges a set, or a list of type `map`.
fn merge_items(mut live: Vec<Value>, applied: &[Value], list: Schema) -> Vec<Value> {
    let key_of = |item| typed::item_key(item, list);
    let live_keys: Vec<_> = live.iter().map(key_of).collect();
    let applied_keys: Vec<_> = applied.iter().map(key_of).collect();
    // Live items with duplicate keys have no position: an applied item replaces them all.
    let mut positions = HashMap::new();
    for (position, key) in live_keys.iter().enumerate() {
        let is_first = !positions.contains_key(key);
        positions.insert(key, is_first.then_some(position));
    }
    let merge_item = |source| match source {
        ItemSource::Live(position) => live[position].take(),
        ItemSource::Manifest(index) => {
            let position = positions.get(&applied_keys[index]).copied().flatten();
            let mut item = position.map_or(Value::Null, |position| live[position].take());
            merge_value(&mut item, &applied[index], list.items_or_untyped());
            item
        }
    };
    let order = merged_order(&live_keys, &applied_keys);
    order.into_iter().map(merge_item).collect()
}

/// Where an item of a merged list comes from.
pub(super) enum ItemSource {
    /// The live list has it at this position, and the manifest does not have it.
    Live(usize),
    /// The manifest has it at this position, and the live list may have it too.
    Manifest(usize),
}

/// The order of a merged list, given the keys of both lists.
///
/// The manifest's items come in its order. A live-only item follows the live item before it, as long
/// as the manifest has not moved that one.
pub(super) fn merged_order<K: Eq + Hash>(live: &[K], manifest: &[K]) -> Vec<ItemSource> {
    let in_live: HashSet<_> = live.iter().collect();
    let in_manifest: HashSet<_> = manifest.iter().collect();
    let shared = manifest.iter().filter(|key| in_live.contains(key));
    let mut shared = shared.peekable();
    let mut live = live.iter().enumerate().peekable();
    let mut order = Vec::new();
    for (index, key) in manifest.iter().enumerate() {
        let next_shared = shared.peek().copied();
        while let Some((position, passed)) = live.next_if(|(_, key)| Some(*key) != next_shared) {
            if !in_manifest.contains(passed) {
                order.push(ItemSource::Live(position));
            } else if next_shared.is_none() {
                break;
            }
        }
        if next_shared == Some(key) {
            shared.next();
            live.next();
        }
        order.push(ItemSource::Manifest(index));
    }
    let rest = live.filter(|(_, key)| !in_manifest.contains(key));
    order.extend(rest.map(|(position, _)| ItemSource::Live(position)));
    order
}

/// Removes what the applier applied last time and nobody owns now.
///
/// A struct goes as a whole, defaults included, once nobody owns anything in it. A field that never
/// had an owner otherwise stays.
fn prune(merged: &Value, last_applied: &FieldSet, owned: &FieldSet, schema: Schema) -> Value {
    let fields_in = |value| typed::with_struct_fields(&typed::to_field_set(value, schema), schema);
    let all = fields_in(merged);
    let last_applied = typed::with_struct_fields(last_applied, schema);

    // These are the fields without an owner that are in or under the last apply.
    let without_last_applied = typed::remove(merged, &last_applied, schema);
    let mut unowned = all.clone();
    unowned.subtract(&fields_in(&without_last_applied));
    unowned.subtract(&typed::with_struct_fields(owned, schema));

    // Of all that would go with them, only what was last applied is removed.
    let without_unowned = typed::remove(merged, &unowned, schema);
    let mut dropped = all;
    dropped.subtract(&fields_in(&without_unowned));
    typed::remove(merged, &dropped.intersection(&last_applied), schema)
}
