//! What `managedFields` says that an apply leaves alone.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::kinds::structural::Structural;
use crate::stored::edit::Edit;

/// The FieldsV1 of one place, split by whether the manifest is applied in that manager's name.
pub struct Managers<'v> {
    appliers: Vec<&'v Value>,
    others: Vec<&'v Value>,
    /// Only a server-side apply merges the lists of a custom kind.
    pub is_server_side: bool,
}

impl<'v> Managers<'v> {
    /// Nothing says under which name the manifest is applied. It is taken to be the manager that owns
    /// the most of its values. `None` if the stored object has no `managedFields`.
    pub fn of(stored: &'v Value, manifest: &Value) -> Option<Self> {
        let entries = stored.items("metadata.managedFields").iter();
        let entries = entries.map(|entry| {
            let may_apply = entry["subresource"].is_null();
            let share = may_apply.then(|| values_owned(&entry["fieldsV1"], manifest));
            (entry, share)
        });
        let entries = Vec::from_iter(entries);
        let most = entries.iter().filter_map(|(_, share)| *share).max()?;
        let (appliers, others): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .partition(|(_, share)| *share == Some(most));
        let fields = |entries: &[(&'v Value, _)]| {
            Vec::from_iter(entries.iter().map(|&(entry, _)| &entry["fieldsV1"]))
        };
        Some(Managers {
            appliers: fields(&appliers),
            others: fields(&others),
            is_server_side: appliers.iter().any(|(it, _)| it["operation"] == "Apply"),
        })
    }

    /// Gives `incoming` what `stored` has, unless the appliers alone own it.
    pub fn keep_what_stays(
        &self,
        incoming: &mut Value,
        stored: &Value,
        schema: Option<Structural>,
    ) {
        match (incoming, stored) {
            _ if self.is_owned_as_a_whole() => {}
            (Value::Object(incoming), Value::Object(stored)) => {
                self.keep_members(incoming, stored, schema)
            }
            (Value::Array(incoming), Value::Array(stored)) if self.is_server_side => {
                self.keep_items(incoming, stored, schema.and_then(Structural::items))
            }
            _ => {}
        }
    }

    fn keep_members(
        &self,
        incoming: &mut Map<String, Value>,
        stored: &Map<String, Value>,
        schema: Option<Structural>,
    ) {
        for (key, value) in stored {
            let inside = self.inside(&format!("f:{key}"));
            match incoming.get_mut(key) {
                Some(member) => {
                    inside.keep_what_stays(member, value, schema.and_then(|it| it.member(key)))
                }
                None => incoming.extend(inside.rest_of(value).map(|it| (key.clone(), it))),
            }
        }
    }

    /// An item that others added stays at its position, as far as the list reaches.
    fn keep_items(
        &self,
        incoming: &mut Vec<Value>,
        stored: &[Value],
        of_an_item: Option<Structural>,
    ) {
        let naming = Naming::of(self.keys());
        let spellings =
            BTreeMap::from_iter(self.keys().filter_map(|it| Some((canonical(it)?, it))));
        let names = incoming.iter().map(|it| naming.name_of(it, of_an_item));
        let positions = BTreeMap::from_iter(names.zip(0..));
        let mut kept = Vec::new();
        for (position, item) in stored.iter().enumerate() {
            let name = naming.name_of(item, of_an_item);
            let inside = self.inside(spellings.get(&name).copied().unwrap_or_default());
            match positions.get(&name) {
                Some(&named) => inside.keep_what_stays(&mut incoming[named], item, of_an_item),
                None if inside.is_only_the_appliers() => {}
                None => kept.push((position, item)),
            }
        }
        for (position, item) in kept {
            incoming.insert(position.min(incoming.len()), item.clone());
        }
    }

    /// What is left of a value that the manifest does not name.
    fn rest_of(&self, stored: &Value) -> Option<Value> {
        let mut rest = match stored {
            _ if self.is_only_the_appliers() => return None,
            _ if self.appliers.is_empty() || self.is_owned_as_a_whole() => {
                return Some(stored.clone());
            }
            Value::Array(_) => Value::Array(Vec::new()),
            _ => Value::Object(Map::new()),
        };
        self.keep_what_stays(&mut rest, stored, None);
        Some(rest)
    }

    fn is_only_the_appliers(&self) -> bool {
        !self.appliers.is_empty() && self.others.is_empty()
    }

    fn is_owned_as_a_whole(&self) -> bool {
        self.keys().next().is_none()
    }

    /// Of the members or items that anyone owns here.
    fn keys(&self) -> impl Iterator<Item = &'v str> {
        let maps = self.appliers.iter().chain(&self.others);
        let keys = maps.filter_map(|it| it.as_object()).flat_map(Map::keys);
        keys.map(String::as_str).filter(|it| *it != ".")
    }

    fn inside(&self, key: &str) -> Self {
        let inner = |all: &[&'v Value]| Vec::from_iter(all.iter().filter_map(|it| it.get(key)));
        Managers {
            appliers: inner(&self.appliers),
            others: inner(&self.others),
            is_server_side: self.is_server_side,
        }
    }
}

/// How FieldsV1 names the items of one list: by these fields, or with none by their values.
struct Naming(BTreeSet<String>);

impl Naming {
    fn of<'k>(keys: impl Iterator<Item = &'k str>) -> Naming {
        let fields_in = |key: &str| -> Option<Map<String, Value>> {
            serde_json::from_str(key.strip_prefix("k:")?).ok()
        };
        let fields = keys.filter_map(fields_in).flatten();
        Naming(fields.map(|(field, _)| field).collect())
    }

    /// As [`canonical`] writes it. A key that a manifest leaves out has its default.
    fn name_of(&self, item: &Value, schema: Option<Structural>) -> String {
        if self.0.is_empty() {
            return item.to_string();
        }
        let member = |field: &String| {
            let value = item
                .get(field)
                .or_else(|| schema?.property(field)?.default())?;
            Some((field.clone(), value.clone()))
        };
        Value::Object(self.0.iter().filter_map(member).collect()).to_string()
    }
}

/// The JSON in an item's key. Go escapes some characters that we do not.
fn canonical(key: &str) -> Option<String> {
    let value: Value = serde_json::from_str(key.split_once(':')?.1).ok()?;
    Some(value.to_string())
}

/// How many of the manifest's values are among a manager's fields. A list, or a map that is owned as a
/// whole, counts as one.
fn values_owned(fields: &Value, manifest: &Value) -> usize {
    let is_whole = fields.as_object().is_some_and(Map::is_empty);
    let Some(members) = manifest.as_object().filter(|_| !is_whole) else {
        return 1;
    };
    let owned = |(key, value)| Some(values_owned(fields.get(format!("f:{key}"))?, value));
    members.iter().filter_map(owned).sum()
}
