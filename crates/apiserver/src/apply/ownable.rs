//! Lists the fields of an object that a manager can own.

use field_guard_policy::settings::Location;
use serde_json::Value;

use super::typed::{self, Parts};
use crate::kinds::Kind;
use crate::managed_fields::PathElement;
use crate::schema::Schema;
use crate::storage::SYSTEM_METADATA;

/// A field that can have an owner: a scalar, an atomic or empty map or list, or a list item.
#[derive(Clone, Default)]
pub struct OwnableField {
    /// Where the object has it, with list items by their positions.
    pub location: Location,
    /// Its path in a [`FieldSet`](crate::FieldSet), with list items by their keys.
    pub path: Vec<PathElement>,
}

/// The fields of an object that can have an owner. A list item comes before the fields in it.
pub fn ownable_fields(object: &Value, kind: Option<&Kind>) -> Vec<OwnableField> {
    let schema = Kind::schema_of(kind);
    let mut found = Vec::new();
    collect(object, schema, &OwnableField::default(), &mut found);
    found
}

/// Adds the ownable fields in `value`, which is the field `parent`, to `found`.
fn collect(value: &Value, schema: Schema, parent: &OwnableField, found: &mut Vec<OwnableField>) {
    for (index, (element, part)) in Parts::of(value, schema).iter(schema).enumerate() {
        let mut field = parent.clone();
        field.location = match &element {
            PathElement::Field(name) if is_unownable(&parent.path, name) => continue,
            PathElement::Field(name) => field.location.key(name),
            _ => field.location.index(index),
        };
        let schema = typed::schema_of_part(schema, &element);
        field.path.push(element);
        if value.is_array() || Parts::of(part, schema).is_empty() {
            found.push(field.clone());
        }
        collect(part, schema, &field, found);
    }
}

/// Whether a field identifies the object, or is written by the API server.
fn is_unownable(parent: &[PathElement], name: &str) -> bool {
    match parent {
        [] => matches!(name, "apiVersion" | "kind"),
        [PathElement::Field(parent)] if parent == "metadata" => {
            matches!(name, "name" | "namespace") || SYSTEM_METADATA.contains(&name)
        }
        _ => false,
    }
}
