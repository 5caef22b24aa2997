//! Finds the list items that a patch has got wrong, because another item has the same merge key.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::MergeKey;
use crate::apply::{three_way, typed};
use crate::field_path::{FieldPath, PathSegment};
use crate::json::ValueExt;
use crate::managed_fields::PathElement;
use crate::schema::Schema;
use crate::storage::builtin;

/// How many mistakes are reported for one object.
const MAX_MISTAKES: usize = 20;

/// A list item that is not as the manifest has it.
pub(crate) struct MergeMistake {
    /// The item, by all its keys.
    pub path: FieldPath,
    /// What is wrong with it.
    pub damage: Damage,
    /// The field by which the patch has identified it.
    pub merge_key: String,
    /// Whether it is a port of a Service or a container.
    pub is_port: bool,
}

/// What a patch has done to an item.
pub(crate) enum Damage {
    /// The manifest has it, and the result does not.
    Dropped,
    /// The result has it with other values.
    Altered,
    /// The result has it, and should not.
    LeftBehind,
}

/// Compares a patched object with the merge that was intended. `inputs` are the live object, the
/// previous manifest and the manifest.
pub(super) fn find(patched: &Value, inputs: [&Value; 3], schema: Schema) -> Vec<MergeMistake> {
    let mut search = Search::default();
    search.visit(patched, inputs, schema);
    search.mistakes.truncate(MAX_MISTAKES);
    search.mistakes
}

/// The state of a search for mistakes.
#[derive(Default)]
struct Search {
    path: FieldPath,
    mistakes: Vec<MergeMistake>,
}

impl Search {
    fn visit(&mut self, patched: &Value, inputs: [&Value; 3], schema: Schema) {
        let [.., manifest] = inputs;
        for (name, _) in manifest
            .members()
            .filter(|(_, field)| field.is_object() || field.is_array())
        {
            self.path.push(PathSegment::Field(name.clone()));
            self.visit(
                &patched[name],
                inputs.map(|input| &input[name]),
                schema.field_or_untyped(name),
            );
            self.path.pop();
        }
        if let (Value::Array(_), Some(MergeKey::Field(key))) = (manifest, MergeKey::of(schema)) {
            self.visit_items(patched, inputs, key, schema);
        }
    }

    fn visit_items(&mut self, patched: &Value, inputs: [&Value; 3], key: &str, list: Schema) {
        let by_key = |items| by_merge_key(items, key);
        let indexes = inputs.map(by_key);
        let mut lengths = indexes.iter().zip(inputs);
        if lengths.any(|(index, items)| index.len() < items.as_items().len()) {
            return self.compare(patched, inputs, key, list);
        }
        for item in patched.as_items() {
            let inputs = indexes
                .each_ref()
                .map(|index| index.get(&item[key]).copied().unwrap_or(&Value::Null));
            self.path.push((&typed::stored_item_key(item, list)).into());
            self.visit(item, inputs, list.items_or_untyped());
            self.path.pop();
        }
    }

    /// Compares the items of a list in which some merge key is repeated.
    fn compare(
        &mut self,
        patched: &Value,
        [live, previous, manifest]: [&Value; 3],
        key: &str,
        list: Schema,
    ) {
        let item = list.items_or_untyped();
        let is_port = item.is_go_type("ServicePort") || item.is_go_type("ContainerPort");
        let mut actual = as_stored(patched.clone(), list);
        let intended = as_stored(three_way::merge(live, previous, manifest, list), list);
        let mut damaged = Vec::new();
        for (element, intended) in intended {
            let actual = actual.remove(&element).unwrap_or_default();
            // Of two environment variables with one name, only the last counts.
            let is_intact = if item.is_go_type("EnvVar") {
                actual.last() == intended.last()
            } else {
                actual.iter().collect::<HashSet<_>>() == intended.iter().collect()
            };
            if !is_intact {
                let is_dropped = actual.len() < intended.len();
                damaged.push((
                    element,
                    if is_dropped {
                        Damage::Dropped
                    } else {
                        Damage::Altered
                    },
                ));
            }
        }
        damaged.extend(
            actual
                .into_keys()
                .map(|element| (element, Damage::LeftBehind)),
        );
        let mistake = |(element, damage): (PathElement, Damage)| MergeMistake {
            path: self.path.join((&element).into()),
            damage,
            merge_key: key.to_owned(),
            is_port,
        };
        self.mistakes.extend(damaged.into_iter().map(mistake));
    }
}

fn by_merge_key<'v>(items: &'v Value, key: &str) -> HashMap<&'v Value, &'v Value> {
    items
        .as_items()
        .iter()
        .map(|item| (&item[key], item))
        .collect()
}

/// The items of a list with their defaults, grouped by all their keys.
fn as_stored(mut items: Value, list: Schema) -> BTreeMap<PathElement, Vec<Value>> {
    builtin::decode(&mut items, list);
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for mut item in items.as_items().iter().cloned() {
        // This default is set by the port's Service.
        if item["targetPort"] == 0 || item["targetPort"] == "" {
            item.set("targetPort", item["port"].clone());
        }
        groups
            .entry(typed::item_key(&item, list))
            .or_default()
            .push(item);
    }
    groups
}
