//! Finds the fields of an object that its built-in kind does not have.

use serde_json::Value;

use crate::field_path::{FieldPath, PathSegment};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::schema::Schema;

/// The paths of the fields that a built-in kind does not have. The status is not searched.
pub fn unknown_fields(object: &Value, kind: &Kind) -> Vec<String> {
    let mut found = Vec::new();
    search(object, kind.schema(), &FieldPath::default(), &mut found);
    found
}

/// Adds the unknown fields in `value`, which is at `path`, to `found`.
fn search(value: &Value, schema: Schema, path: &FieldPath, found: &mut Vec<String>) {
    let schema = schema.go_variant();
    if let (Value::Array(items), Some(item_schema)) = (value, schema.items()) {
        for (index, item) in items.iter().enumerate() {
            let path = path.join(PathSegment::Index(index));
            search(item, item_schema, &path, found);
        }
    }
    for (key, value) in value.members() {
        let path = path.join(PathSegment::Field(key.clone()));
        match schema.child(key) {
            _ if schema.is_root() && key == "status" => {}
            Some(child) => search(value, child, &path, found),
            None if schema.is_go_struct() => found.push(path.to_string()),
            None => {}
        }
    }
}
