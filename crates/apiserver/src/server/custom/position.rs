//! Where a value is in an object. It lives on the stack, so a valid object costs no allocation.

use serde_json::Value;

use crate::{FieldPath, ListType, PathSegment, Schema};

/// The way from the root of an object to one of its values.
#[derive(Clone, Copy)]
pub struct Position<'a>(Option<(&'a Position<'a>, Step<'a>)>);

/// The last part of a [`Position`].
#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    /// An item with its index, and the key fields of its list.
    Item(usize, &'a Value, &'a [String]),
    /// Every item or value, in a schema.
    Any,
}

impl<'a> Position<'a> {
    /// The position of the whole object.
    pub const ROOT: Position<'static> = Position(None);

    /// The position of a field of this value.
    pub fn field(&'a self, key: &'a str) -> Self {
        Position(Some((self, Step::Field(key))))
    }

    /// The position of an item of this list, which is named by its keys if it has any.
    pub fn item(&'a self, index: usize, item: &'a Value, list: &'a ListType) -> Self {
        let keys = list.keys().unwrap_or_default();
        Position(Some((self, Step::Item(index, item, keys))))
    }

    /// The position of all items or values under this node of a schema.
    pub fn any(&'a self) -> Self {
        Position(Some((self, Step::Any)))
    }

    /// The position as messages print it.
    pub fn path(&self) -> FieldPath {
        let Some((parent, step)) = self.0 else {
            return FieldPath::default();
        };
        let mut path = parent.path();
        path.push(match step {
            Step::Field(key) => PathSegment::Field(key.to_owned()),
            Step::Item(index, _, []) => PathSegment::Index(index),
            Step::Item(index, item, keys) => {
                PathSegment::keyed(item, keys).unwrap_or(PathSegment::Index(index))
            }
            Step::Any => PathSegment::Any,
        });
        path
    }
}

/// Visits a value and all values in it that have a schema, until a visit fails.
pub fn walk<E>(
    value: &Value,
    schema: Schema,
    at: &Position,
    visit: &mut impl FnMut(&Value, Schema, &Position) -> Result<(), E>,
) -> Result<(), E> {
    visit(value, schema, at)?;
    match (value, schema.items()) {
        (Value::Object(fields), _) => {
            for (key, field) in fields {
                if let Some(schema) = schema.child(key) {
                    walk(field, schema, &at.field(key), visit)?;
                }
            }
        }
        (Value::Array(items), Some(item_schema)) => {
            for (index, item) in items.iter().enumerate() {
                let at = at.item(index, item, schema.list_type());
                walk(item, item_schema, &at, visit)?;
            }
        }
        _ => {}
    }
    Ok(())
}
