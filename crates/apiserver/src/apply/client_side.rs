//! The three-way merge of a client-side apply.
//!
//! What the manifest names is set, what only the previous manifest named is removed, and all else
//! stays. A built-in kind is merged like a strategic merge patch, and a custom kind like a JSON merge
//! patch, which replaces every list.

use std::collections::{HashMap, HashSet};
use std::mem;

use serde_json::{Map, Value, json};

use super::server_side::{self, ItemSource};
use super::typed;
use crate::json::ValueExt;
use crate::managed_fields::PathElement;
use crate::schema::{Schema, SchemaType};

/// The program that applies a manifest.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Client {
    /// `kubectl apply`.
    Kubectl,
    /// Any of kubectl, Helm and a server-side apply. Where they differ in a built-in type, the merge
    /// removes the least: null is an omitted field, a dropped map or list keeps what others put in
    /// it, and list items are identified by all their keys.
    Unknown,
}

/// Applies a manifest to a live object. The result has yet to be decoded and defaulted.
pub(crate) fn merge(
    live: &Value,
    previous: &Value,
    manifest: &Value,
    schema: Schema,
    client: Client,
) -> Value {
    let three_way = ThreeWayMerge {
        client,
        is_strategic: schema.is_go_struct(),
    };
    let mut merged = live.clone();
    three_way.merge_value(&mut merged, previous, manifest, schema);
    merged
}

/// The settings of one merge.
struct ThreeWayMerge {
    client: Client,
    /// Whether lists can be merged, as in a strategic merge patch.
    is_strategic: bool,
}

impl ThreeWayMerge {
    /// Changes `live` as the step from `previous` to `manifest` asks.
    fn merge_value(&self, live: &mut Value, previous: &Value, manifest: &Value, schema: Schema) {
        match (&mut *live, manifest, self.merge_keys(schema)) {
            (Value::Object(fields), Value::Object(named), _) => {
                self.merge_fields(fields, previous, named, schema);
            }
            (_, Value::Object(_), _) => {
                *live = Map::new().into();
                self.merge_value(live, previous, manifest, schema);
            }
            (Value::Array(items), Value::Array(named), Some(keys)) => {
                *items = self.merge_items(mem::take(items), previous, named, keys, schema);
            }
            _ => live.clone_from(manifest),
        }
    }

    /// The fields that identify the items of a list, if it is merged. A set has none.
    fn merge_keys<'s>(&self, list: Schema<'s>) -> Option<&'s [String]> {
        if !self.is_strategic || !list.go_field()?.is_merged_by_patch {
            return None;
        }
        let keys = list.list_type().keys()?;
        match self.client {
            // A patch has one merge key, so a port is known by its number alone.
            Client::Kubectl => Some(keys.get(..1).unwrap_or_default()),
            Client::Unknown => Some(keys),
        }
    }

    /// Merges a struct or a map.
    fn merge_fields(
        &self,
        live: &mut Map<String, Value>,
        previous: &Value,
        manifest: &Map<String, Value>,
        schema: Schema,
    ) {
        if self.clears_other_fields(live, manifest, schema) {
            live.retain(|name, _| manifest.get(name).is_some_and(|value| !value.is_null()));
        }
        let is_omitted = |name: &str, value: &Value| {
            self.client == Client::Unknown
                && value.is_null()
                && schema.is_go_struct()
                && schema.property(name).is_some()
        };
        for (name, before) in previous.as_object().into_iter().flatten() {
            let is_dropped = manifest.get(name).is_none_or(|now| is_omitted(name, now));
            if is_dropped && !is_omitted(name, before) {
                self.remove_field(live, name, before, schema);
            }
        }
        for (name, value) in manifest {
            if is_omitted(name, value) {
                // Writing null is the usual way to get rid of this default.
                if name == "rollingUpdate" {
                    live.remove(name);
                }
            } else if value.is_null() && self.client == Client::Kubectl {
                // kubectl's JSON merge patch has the null only when it is new in the manifest.
                if self.is_strategic || previous.get(name) != Some(&Value::Null) {
                    live.remove(name);
                }
            } else {
                let field = live.entry(name).or_insert(Value::Null);
                self.merge_value(field, &previous[name], value, schema.field_or_untyped(name));
            }
        }
    }

    /// Whether a union such as a volume loses the fields that the manifest does not name.
    fn clears_other_fields(
        &self,
        live: &Map<String, Value>,
        manifest: &Map<String, Value>,
        schema: Schema,
    ) -> bool {
        let Some(field) = schema.go_field() else {
            return false;
        };
        let mut named = manifest.iter().filter(|(_, value)| !value.is_null());
        let is_other_variant = |(name, value): (&String, &Value)| match live.get(name) {
            Some(stored) => stored.is_string() && value.is_string() && stored != value,
            None => true,
        };
        match self.client {
            Client::Kubectl => {
                field.is_replaced_by_patch || (field.has_retain_keys && named.next().is_some())
            }
            Client::Unknown => field.has_retain_keys && named.any(is_other_variant),
        }
    }

    /// Removes a field of `parent` that only the previous manifest named.
    fn remove_field(
        &self,
        live: &mut Map<String, Value>,
        name: &str,
        previous: &Value,
        parent: Schema,
    ) {
        if self.client == Client::Kubectl || !parent.is_go_struct() {
            live.remove(name);
            return;
        }
        // Go always encodes some structs, so a record of `{}` does not show that anyone wrote it.
        let is_always_there = parent.default_of(name).is_some_and(Value::is_object);
        if is_always_there && previous.as_object().is_none_or(Map::is_empty) {
            return;
        }
        // Labels, finalizers and the like lose only what the previous manifest put there.
        let schema = parent.field_or_untyped(name);
        let empty = match schema.declared_type() {
            SchemaType::Array if self.merge_keys(schema).is_some() => Value::Array(Vec::new()),
            SchemaType::Object
                if schema.additional_properties().is_some() || name == "metadata" =>
            {
                Map::new().into()
            }
            _ => {
                live.remove(name);
                return;
            }
        };
        if let Some(field) = live.get_mut(name) {
            self.merge_value(field, previous, &empty, schema);
        }
    }

    /// Merges a list whose items are identified by `keys`, or by their values if there are none.
    fn merge_items(
        &self,
        mut live: Vec<Value>,
        previous: &Value,
        manifest: &[Value],
        keys: &[String],
        list: Schema,
    ) -> Vec<Value> {
        let previous = previous.as_items();
        if self.client == Client::Kubectl
            && keys.is_empty()
            && looks_unchanged(&live, previous, manifest)
        {
            return live;
        }
        let has_live_items = !live.is_empty();
        let [live_ids, previous_ids, manifest_ids] =
            [&live, previous, manifest].map(|items| item_ids(items, keys, list));
        let live_positions: HashMap<_, _> = live_ids.iter().zip(0..).collect();
        let previous_items: HashMap<_, _> = previous_ids.iter().zip(previous).collect();
        let previous_keys: HashSet<_> = previous_ids.iter().map(|(key, _)| key).collect();
        let was_applied = |position: usize| previous_keys.contains(&live_ids[position].0);

        let order = match self.client {
            Client::Unknown => server_side::merged_order(&live_ids, &manifest_ids),
            Client::Kubectl => {
                let position_of = |id| live_positions.get(id).copied();
                let positions = manifest_ids.iter().map(position_of);
                patch_order(live.len(), positions.collect(), |position| {
                    !keys.is_empty() && was_applied(position)
                })
            }
        };
        let merge_item = |source| match source {
            ItemSource::Live(position) => (!was_applied(position)).then(|| live[position].take()),
            ItemSource::Manifest(index) => {
                let id = &manifest_ids[index];
                let position = live_positions.get(id);
                let mut item = position.map_or(Value::Null, |&position| live[position].take());
                let before = previous_items.get(id).copied().unwrap_or(&Value::Null);
                let schema = list.items_or_untyped();
                self.merge_value(&mut item, before, &manifest[index], schema);
                if self.client == Client::Kubectl && position.is_none() && has_live_items {
                    self.add_stray_deletions(&mut item, before, schema);
                }
                Some(item)
            }
        };
        order.into_iter().filter_map(merge_item).collect()
    }

    /// Imitates a flaw of strategic merge patches, in an item that someone else has deleted.
    ///
    /// The patch for such an item is appended as it is. So a directive to delete one of its own
    /// items, such as a container's port, is stored as an item that has only its merge key.
    fn add_stray_deletions(&self, item: &mut Value, previous: &Value, schema: Schema) {
        for (name, value) in item.as_object_mut().into_iter().flatten() {
            let list = schema.field_or_untyped(name);
            let (Value::Array(items), Some([key])) = (value, self.merge_keys(list)) else {
                continue;
            };
            let kept: HashSet<_> = items.iter().map(|item| &item[key]).collect();
            let earlier = previous[name].as_items().iter().map(|item| &item[key]);
            let mut deleted: Vec<_> = earlier.filter(|value| !kept.contains(value)).collect();
            deleted.sort_by_cached_key(ToString::to_string);
            items.extend(deleted.into_iter().map(|value| json!({key: value})));
        }
    }
}

/// Whether kubectl sends no patch for a set. It sorts the live items before it compares their order.
fn looks_unchanged(live: &[Value], previous: &[Value], manifest: &[Value]) -> bool {
    let mut sorted: Vec<_> = live.iter().collect();
    sorted.sort_by_key(|item| item.as_str());
    let named: HashSet<_> = manifest.iter().collect();
    sorted.into_iter().eq(manifest) && previous.iter().all(|item| named.contains(item))
}

/// Each item's key, and how many earlier items have it. So duplicates pair up in their order.
fn item_ids(items: &[Value], keys: &[String], list: Schema) -> Vec<(PathElement, usize)> {
    let mut counts = HashMap::new();
    let id = |item| {
        let key = typed::item_key_by(keys, item, list);
        let earlier = counts.entry(key.clone()).and_modify(|count| *count += 1);
        (key, *earlier.or_insert(0))
    };
    items.iter().map(id).collect()
}

/// The order of a list after a strategic merge patch.
///
/// `positions` says where the live list has each of the manifest's items. Those keep the manifest's
/// order, and a live-only item goes before the first of them that it preceded in the live list.
/// `is_deleted` says whether the patch has a `$patch: delete` directive for a live-only item.
fn patch_order(
    live_len: usize,
    positions: Vec<Option<usize>>,
    is_deleted: impl Fn(usize) -> bool,
) -> Vec<ItemSource> {
    let paired: HashSet<usize> = positions.iter().flatten().copied().collect();
    let live_only = (0..live_len).filter(|position| !paired.contains(position));
    // The API server edits the live list in place. So each deletion frees a slot at its end, and a
    // new item that lands in such a slot is ordered as if it had been there.
    let deletions = live_only.clone().filter(|&position| is_deleted(position));
    let mut freed_slots = std::iter::repeat_n(live_len, deletions.count());
    let mut live_only = live_only.peekable();
    let mut order = Vec::new();
    for (index, position) in positions.into_iter().enumerate() {
        let limit = position.or_else(|| freed_slots.next()).unwrap_or(0);
        while let Some(earlier) = live_only.next_if(|&position| position < limit) {
            order.push(ItemSource::Live(earlier));
        }
        order.push(ItemSource::Manifest(index));
    }
    order.extend(live_only.map(ItemSource::Live));
    order
}
