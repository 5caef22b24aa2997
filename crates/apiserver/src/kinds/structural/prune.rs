//! Drops the fields that a schema does not declare, and the nulls that it does not allow.

use serde_json::{Map, Value};

use super::{Place, Step, Structural, metadata};
use crate::kinds::Custom;

const MOST_NAMED: usize = 5;

/// The undeclared fields that were dropped.
#[derive(Default)]
pub struct Pruned {
    first: Vec<Place>,
    count: usize,
}

impl Pruned {
    /// Such as `spec.a, spec.b and 3 more`. `None` if there are none.
    pub fn names(&self) -> Option<String> {
        let names = Vec::from_iter(self.first.iter().map(Place::to_string)).join(", ");
        match self.count - self.first.len() {
            0 => (self.count > 0).then_some(names),
            more => Some(format!("{names} and {more} more")),
        }
    }
}

pub fn prune(object: &mut Value, custom: &Custom) -> Pruned {
    let mut pruner = Pruner::default();
    if !custom.keeps_unknown_fields && custom.schema().is_object() {
        pruner.value(object, Some(Structural::root(custom.schema())), false);
    }
    pruner.pruned
}

#[derive(Default)]
struct Pruner {
    place: Place,
    pruned: Pruned,
}

impl Pruner {
    /// A list that keeps unknown fields keeps those of its items, which `is_in_keeping_list` tells.
    fn value(&mut self, value: &mut Value, schema: Option<Structural>, is_in_keeping_list: bool) {
        let keeps_unknown =
            is_in_keeping_list || schema.is_some_and(|it| it.keeps_unknown_fields());
        match value {
            Value::Object(members) => self.members(members, schema, keeps_unknown),
            Value::Array(items) => {
                for (position, item) in items.iter_mut().enumerate() {
                    self.place.push(Step::Position(position));
                    self.value(item, schema.and_then(Structural::items), keeps_unknown);
                    self.place.pop();
                }
            }
            _ => {}
        }
    }

    fn members(
        &mut self,
        members: &mut Map<String, Value>,
        schema: Option<Structural>,
        keeps_unknown: bool,
    ) {
        let is_resource = schema.is_some_and(Structural::is_resource);
        let takes_any_key =
            schema.is_some_and(|it| it.keyword("additionalProperties").is_boolean());
        members.retain(|key, value| {
            self.place.push(Step::Key(key.clone()));
            let is_kept = match (key.as_str(), schema.and_then(|it| it.member(key))) {
                ("apiVersion" | "kind", _) if is_resource => true,
                ("metadata", _) if is_resource => {
                    for unknown in metadata::normalise(value) {
                        self.record(Some(unknown));
                    }
                    true
                }
                (_, Some(inner)) if value.is_null() => {
                    inner.is_nullable() || inner.default().is_some()
                }
                (_, inner) if inner.is_some() || takes_any_key => {
                    self.value(value, inner, false);
                    true
                }
                _ if keeps_unknown => true,
                _ => {
                    self.record(None);
                    false
                }
            };
            self.place.pop();
            is_kept
        });
    }

    /// Records the present place, or the field of this name in it.
    fn record(&mut self, field: Option<String>) {
        self.pruned.count += 1;
        if self.pruned.first.len() < MOST_NAMED {
            self.pruned.first.push(match field {
                Some(field) => self.place.and(Step::Key(field)),
                None => self.place.clone(),
            });
        }
    }
}
