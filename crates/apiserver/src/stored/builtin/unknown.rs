//! The fields that an object has, and its kind does not.

use field_guard_policy::settings::Location;
use serde_json::Value;

use super::types::{Type, Types};
use crate::kinds::Kind;

/// Their paths. `status` is not searched.
pub fn unknown_fields(object: &Value, kind: &Kind) -> Vec<String> {
    let mut search = Search {
        types: &Types::of(kind),
        found: Vec::new(),
    };
    search.visit(object, Types::KIND, Location::default());
    search.found.retain(|it| it != "status");
    search.found
}

struct Search<'t> {
    types: &'t Types,
    found: Vec<String>,
}

impl Search<'_> {
    fn visit(&mut self, value: &Value, of: &Type, place: Location) {
        match (of, value) {
            (Type::List(of), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit(item, of, place.clone().index(index));
                }
            }
            (Type::Map(of), Value::Object(members)) => {
                for (key, member) in members {
                    self.visit(member, of, place.clone().key(key));
                }
            }
            (Type::Struct(_), Value::Object(members)) => {
                for (key, member) in members {
                    let place = place.clone().key(key);
                    match self.types.field(of, key) {
                        Some(field) => self.visit(member, &field.of, place),
                        None => self.found.push(place.to_string()),
                    }
                }
            }
            _ => {}
        }
    }
}
