//! The three-way merge that a manifest's author intends, for when the tool is not known.
//!
//! What the manifest names is set, what only the previous manifest named is removed, and all else
//! stays. Where kubectl, Helm and a server-side apply differ in a built-in type, this merge removes
//! the least: null is an omitted field, a dropped map or list keeps what others put in it, and list
//! items are identified by all their keys. In a custom kind, every list is replaced.

use std::collections::{HashMap, HashSet};
use std::mem;

use serde_json::{Map, Value};

use super::server_side::{self, ItemSource};
use super::typed;
use crate::json::ValueExt;
use crate::managed_fields::PathElement;
use crate::schema::{Schema, SchemaType};

/// Applies a manifest to a live object, or a part of it. The result has yet to be decoded and defaulted.
pub(crate) fn merge(live: &Value, previous: &Value, manifest: &Value, schema: Schema) -> Value {
    let three_way = ThreeWayMerge {
        merges_lists: schema.go_field().is_some(),
    };
    let mut merged = live.clone();
    three_way.merge_value(&mut merged, previous, manifest, schema);
    merged
}

/// The settings of one merge.
struct ThreeWayMerge {
    /// Whether lists can be merged, as in a strategic merge patch.
    merges_lists: bool,
}

impl ThreeWayMerge {
    /// Changes `live` as the step from `previous` to `manifest` asks.
    fn merge_value(&self, live: &mut Value, previous: &Value, manifest: &Value, schema: Schema) {
        match (&mut *live, manifest) {
            (Value::Object(fields), Value::Object(named)) => {
                self.merge_fields(fields, previous, named, schema);
            }
            (_, Value::Object(_)) => {
                *live = Map::new().into();
                self.merge_value(live, previous, manifest, schema);
            }
            (Value::Array(items), Value::Array(named)) if self.is_merged(schema) => {
                *items = self.merge_items(mem::take(items), previous.as_items(), named, schema);
            }
            _ => live.clone_from(manifest),
        }
    }

    /// Whether a list is merged, rather than replaced.
    fn is_merged(&self, list: Schema) -> bool {
        self.merges_lists
            && list
                .go_field()
                .is_some_and(|field| field.is_merged_by_patch)
    }

    /// Merges a struct or a map.
    fn merge_fields(
        &self,
        live: &mut Map<String, Value>,
        previous: &Value,
        manifest: &Map<String, Value>,
        schema: Schema,
    ) {
        if is_other_variant(live, manifest, schema) {
            live.retain(|name, _| manifest.get(name).is_some_and(|value| !value.is_null()));
        }
        let is_omitted = |name: &str, value: &Value| {
            value.is_null() && schema.is_go_struct() && schema.property(name).is_some()
        };
        for (name, before) in previous.members() {
            let is_dropped = manifest.get(name).is_none_or(|now| is_omitted(name, now));
            if is_dropped && !is_omitted(name, before) {
                self.remove_field(live, name, before, schema);
            }
        }
        for (name, value) in manifest {
            if !is_omitted(name, value) {
                let field = live.entry(name).or_insert(Value::Null);
                self.merge_value(field, &previous[name], value, schema.field_or_untyped(name));
            }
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
        if !parent.is_go_struct() {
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
            SchemaType::Array if self.is_merged(schema) => Value::Array(Vec::new()),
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

    /// Merges a set, or a list whose items have keys.
    fn merge_items(
        &self,
        mut live: Vec<Value>,
        previous: &[Value],
        manifest: &[Value],
        list: Schema,
    ) -> Vec<Value> {
        let [live_ids, previous_ids, manifest_ids] =
            [&live, previous, manifest].map(|items| item_ids(items, list));
        let live_positions: HashMap<_, usize> = live_ids.iter().zip(0..).collect();
        let previous_items: HashMap<_, _> = previous_ids.iter().zip(previous).collect();
        let previous_keys: HashSet<_> = previous_ids.iter().map(|(key, _)| key).collect();
        let was_applied = |position: usize| previous_keys.contains(&live_ids[position].0);

        let merge_item = |source| match source {
            ItemSource::Live(position) => (!was_applied(position)).then(|| live[position].take()),
            ItemSource::Manifest(index) => {
                let id = &manifest_ids[index];
                let position = live_positions.get(id);
                let mut item = position.map_or(Value::Null, |&position| live[position].take());
                let before = previous_items.get(id).copied().unwrap_or(&Value::Null);
                self.merge_value(&mut item, before, &manifest[index], list.items_or_untyped());
                Some(item)
            }
        };
        let order = server_side::merged_order(&live_ids, &manifest_ids);
        order.into_iter().filter_map(merge_item).collect()
    }
}

/// Whether a manifest switches a union such as a volume, which then loses the fields that it omits.
fn is_other_variant(
    live: &Map<String, Value>,
    manifest: &Map<String, Value>,
    schema: Schema,
) -> bool {
    let is_new = |(name, value): (&String, &Value)| match live.get(name) {
        Some(stored) => stored.is_string() && value.is_string() && stored != value,
        None => !value.is_null(),
    };
    schema.go_field().is_some_and(|field| field.has_retain_keys) && manifest.iter().any(is_new)
}

/// Each item's key, and how many earlier items have it. So duplicates pair up in their order.
fn item_ids(items: &[Value], list: Schema) -> Vec<(PathElement, usize)> {
    let mut counts = HashMap::new();
    let id = |item| {
        let key = typed::stored_item_key(item, list);
        let earlier = counts.entry(key.clone()).and_modify(|count| *count += 1);
        (key, *earlier.or_insert(0))
    };
    items.iter().map(id).collect()
}
