//! Which parts of a value can have owners of their own, and so merge in a server-side apply.

use serde_json::Value;

use crate::kinds::Kind;
use crate::schema::Schema;

#[derive(PartialEq)]
pub enum Layout {
    /// It is owned and replaced as a whole.
    Whole,
    Members,
    /// A list whose items are told apart by these fields, or with none by their values.
    Items(Vec<String>),
}

impl Layout {
    /// The layout of a value. `fields` lead to it from the root, and leave out the steps into lists.
    pub fn of(value: &Value, fields: &[&str], kind: Option<&Kind>) -> Layout {
        match (Layout::declared(fields, kind), value) {
            (Some(Layout::Members) | None, Value::Object(_)) => Layout::Members,
            (Some(items @ Layout::Items(_)), Value::Array(_)) => items,
            _ => Layout::Whole,
        }
    }

    /// `None` where no schema says.
    pub fn declared(fields: &[&str], kind: Option<&Kind>) -> Option<Layout> {
        let root = kind.map_or(Schema::of_unknown_kind(), Kind::schema);
        let schema = fields.iter().try_fold(root, |schema, name| {
            let schema = schema.items().unwrap_or(schema);
            schema.field(name).or(schema.additional_properties())
        })?;
        Some(match schema.list_type().keys() {
            Some(keys) => Layout::Items(keys.to_vec()),
            None if schema.items().is_some() || schema.is_atomic_map() => Layout::Whole,
            None => Layout::Members,
        })
    }
}
