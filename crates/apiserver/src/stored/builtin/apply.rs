//! The three-way merge that kubectl, Helm and a server-side apply have in common.
//!
//! What the manifest names is set, what only the one before it named is removed, and all else stays.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use serde_json::{Map, Value};

use super::field_set::{FieldSet, item_key};
use super::types::{Field, Type, Types};

/// The result has yet to be decoded.
pub fn apply(stored: &Value, named_before: &FieldSet, manifest: &Value, types: &Types) -> Value {
    let mut object = stored.clone();
    Merge { types }.map(&mut object, named_before, manifest, Types::KIND);
    object
}

struct Merge<'t> {
    types: &'t Types,
}

impl Merge<'_> {
    /// For a struct too.
    fn map(&self, target: &mut Value, before: &FieldSet, manifest: &Value, of: &Type) {
        let (Value::Object(members), Value::Object(named)) = (&mut *target, manifest) else {
            return target.clone_from(manifest);
        };
        for name in before.names() {
            if named.get(name).is_none_or(Value::is_null) {
                self.withdraw(members, name, before.inside(name), of);
            }
        }
        for (name, value) in named {
            match (self.types.field(of, name), members.get_mut(name)) {
                // That is how a manifest gets rid of this default. Any other null is a blank.
                (Some(_), _) if value.is_null() && name == "rollingUpdate" => {
                    drop(members.remove(name))
                }
                (Some(_), _) if value.is_null() => {}
                (Some(field), Some(member)) => {
                    self.field(member, before.inside(name), value, field)
                }
                _ => drop(members.insert(name.clone(), value.clone())),
            }
        }
    }

    /// Labels, finalizers and the like lose only what the manifest had put there.
    fn withdraw(&self, members: &mut Map<String, Value>, name: &str, before: &FieldSet, of: &Type) {
        // Go writes such a struct as `{}`, so to have named that says nothing of what is in it now.
        let filling = self.types.as_struct(of).and_then(|it| it.filling(name));
        if filling.is_some_and(Value::is_object) && before.names().next().is_none() {
            return;
        }
        let field = self.types.field(of, name);
        let emptied = field.and_then(|field| match &field.of {
            Type::List(_) if field.merge_keys.is_some() => Some(Value::Array(Vec::new())),
            Type::Map(_) => Some(Map::new().into()),
            Type::Struct(_) if name == "metadata" => Some(Map::new().into()),
            _ => None,
        });
        match (field, emptied, members.get_mut(name)) {
            (Some(field), Some(emptied), Some(member)) => {
                self.field(member, before, &emptied, field);
            }
            _ => drop(members.remove(name)),
        }
    }

    fn field(&self, target: &mut Value, before: &FieldSet, manifest: &Value, field: &Field) {
        match (&field.of, &field.merge_keys, &mut *target, manifest) {
            (Type::List(of), Some(keys), Value::Array(stored), Value::Array(named)) => {
                let list = List { field, of, keys };
                *stored = self.list(mem::take(stored), before, named, &list);
            }
            (of @ (Type::Struct(_) | Type::Map(_)), ..) => {
                self.member(target, before, manifest, of, field);
            }
            _ => target.clone_from(manifest),
        }
    }

    /// The value of a field, or an item of it.
    fn member(
        &self,
        target: &mut Value,
        before: &FieldSet,
        manifest: &Value,
        of: &Type,
        field: &Field,
    ) {
        if field.is_union
            && let (Value::Object(members), Value::Object(named)) = (&mut *target, manifest)
        {
            let is_other_choice = |(name, value): (&String, &Value)| match members.get(name) {
                Some(stored) => stored.is_string() && value.is_string() && stored != value,
                None => !value.is_null(),
            };
            if named.iter().any(is_other_choice) {
                members.retain(|name, _| named.get(name).is_some_and(|it| !it.is_null()));
            }
        }
        self.map(target, before, manifest, of);
    }

    /// The manifest decides the order. An item that others added stays behind the one that it
    /// followed. Items with the same key pair in their order.
    fn list(
        &self,
        stored: Vec<Value>,
        before: &FieldSet,
        named: &[Value],
        list: &List,
    ) -> Vec<Value> {
        let key_of = |item: &Value| item_key(item, list.keys, list.of, self.types);
        let mut positions: BTreeMap<String, VecDeque<usize>> = BTreeMap::new();
        for (position, item) in named.iter().enumerate() {
            positions
                .entry(key_of(item))
                .or_default()
                .push_back(position);
        }
        let mut merged = vec![None; named.len()];
        let mut others_before = vec![Vec::new(); named.len() + 1];
        let mut next = 0;
        for mut item in stored {
            let key = key_of(&item);
            if let Some(position) = positions.get_mut(&key).and_then(VecDeque::pop_front) {
                self.member(
                    &mut item,
                    before.inside(&key),
                    &named[position],
                    list.of,
                    list.field,
                );
                merged[position] = Some(item);
                next = position + 1;
            } else if !before.has(&key) {
                others_before[next].push(item);
            }
        }
        let mut own = merged.into_iter().zip(named);
        let mut items = Vec::new();
        for others in others_before {
            items.extend(others);
            items.extend(
                own.next()
                    .map(|(merged, new)| merged.unwrap_or_else(|| new.clone())),
            );
        }
        items
    }
}

/// A field whose items merge by their keys.
struct List<'f> {
    field: &'f Field,
    of: &'f Type,
    keys: &'f [String],
}
