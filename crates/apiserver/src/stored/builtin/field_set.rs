//! Which places of an object a manifest names, or a manager owns.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::types::{Field, Type, Types};

/// A list that is replaced as a whole has no members here.
#[derive(Clone, Default)]
pub struct FieldSet {
    /// By a field's name, a map's key, or an [`item_key`].
    members: BTreeMap<String, FieldSet>,
    /// Whether its owner in `managedFields` owns all that is in it.
    is_atom: bool,
}

static EMPTY: FieldSet = FieldSet {
    members: BTreeMap::new(),
    is_atom: false,
};

/// What tells an item of a merged list from the others, spelt as in `managedFields`.
pub fn item_key(item: &Value, keys: &[String], of: &Type, types: &Types) -> String {
    if keys.is_empty() {
        return item.to_string();
    }
    let member = |key: &String| {
        let written = item.get(key).filter(|it| !it.is_null() && *it != "");
        let value = written.or_else(|| types.as_struct(of)?.filling(key))?;
        Some((key.clone(), value.clone()))
    };
    Value::Object(Map::from_iter(keys.iter().filter_map(member))).to_string()
}

impl FieldSet {
    pub fn of_object(object: &Value, types: &Types) -> FieldSet {
        FieldSet::of_map(object, Types::KIND, types)
    }

    fn of_map(value: &Value, of: &Type, types: &Types) -> FieldSet {
        let member = |(name, value): (&String, &Value)| match types.field(of, name) {
            Some(_) if value.is_null() => None,
            Some(field) => Some((name.clone(), FieldSet::of_field(value, field, types))),
            None => Some((name.clone(), FieldSet::default())),
        };
        let members = value.as_object().into_iter().flatten();
        FieldSet::with(members.filter_map(member))
    }

    fn of_field(value: &Value, field: &Field, types: &Types) -> FieldSet {
        let mut set = match (&field.of, &field.merge_keys, value) {
            (Type::List(of), Some(keys), Value::Array(items)) => {
                let mut set = FieldSet::default();
                for item in items {
                    let member = set.members.entry(item_key(item, keys, of, types));
                    member.or_default().add(FieldSet::of_map(item, of, types));
                }
                set
            }
            (Type::Struct(_) | Type::Map(_), ..) => FieldSet::of_map(value, &field.of, types),
            _ => FieldSet::default(),
        };
        set.is_atom = field.is_atom;
        set
    }

    /// From the `fieldsV1` of an entry in `managedFields`.
    pub fn of_manager(fields: &Value) -> FieldSet {
        let member = |(key, inner): (&String, &Value)| {
            let name = match key.split_once(':')? {
                ("f", name) => name.to_owned(),
                (_, json) => serde_json::from_str::<Value>(json).ok()?.to_string(),
            };
            Some((name, FieldSet::of_manager(inner)))
        };
        FieldSet::with(fields.as_object().into_iter().flatten().filter_map(member))
    }

    fn with(members: impl Iterator<Item = (String, FieldSet)>) -> FieldSet {
        FieldSet {
            members: members.collect(),
            is_atom: false,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.members.contains_key(name)
    }

    pub fn inside(&self, name: &str) -> &FieldSet {
        self.members.get(name).unwrap_or(&EMPTY)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.members.keys()
    }

    pub fn add(&mut self, other: FieldSet) {
        for (name, inner) in other.members {
            match self.members.get_mut(&name) {
                Some(own) => own.add(inner),
                None => drop(self.members.insert(name, inner)),
            }
        }
    }

    /// The part of an object's fields that a manager owns.
    pub fn owned_by(&self, manager: &FieldSet) -> FieldSet {
        if self.is_atom && manager.members.is_empty() {
            return self.clone();
        }
        FieldSet::with(self.members.iter().filter_map(|(name, inner)| {
            Some((name.clone(), inner.owned_by(manager.members.get(name)?)))
        }))
    }

    /// Whether a manager owns one of the values here. An item's name does not count, since whoever
    /// applies a part of the item owns that too.
    pub fn has_value_of(&self, manager: &FieldSet) -> bool {
        self.members.iter().any(|(name, inner)| {
            manager.members.get(name).is_some_and(|owned| {
                let is_value = inner.members.is_empty() || inner.is_atom;
                (is_value && owned.members.is_empty() && name != "name")
                    || inner.has_value_of(owned)
            })
        })
    }

    /// Takes out the members at a dotted path whose names pass a test.
    pub fn forget_where(&mut self, path: &str, is_forgotten: impl Fn(&str) -> bool) {
        if let Some(set) = self.at(path) {
            set.members.retain(|name, _| !is_forgotten(name));
        }
    }

    pub fn forget(&mut self, path: &str, names: &[&str]) {
        self.forget_where(path, |it| names.contains(&it));
    }

    pub fn forget_if_empty(&mut self, name: &str) {
        if self.inside(name).members.is_empty() {
            self.members.remove(name);
        }
    }

    /// The items of a merged list, each with the fields that are its key.
    pub fn items(&mut self, path: &str) -> impl Iterator<Item = (Value, &mut FieldSet)> {
        let items = self.at(path).into_iter().flat_map(|it| &mut it.members);
        items.map(|(key, item)| (serde_json::from_str(key).unwrap_or_default(), item))
    }

    fn at(&mut self, path: &str) -> Option<&mut FieldSet> {
        let mut names = path.split('.').filter(|it| !it.is_empty());
        names.try_fold(self, |set, name| set.members.get_mut(name))
    }
}
