//! Which parts of a value can have owners of their own, and so merge in a server-side apply.

use serde_json::Value;

use super::builtin;
use crate::kinds::Kind;
use crate::kinds::structural::{ListType, Structural};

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
        match fields {
            ["metadata", "finalizers"] => Some(Layout::Items(Vec::new())),
            ["metadata", "ownerReferences"] => Some(Layout::Items(vec!["uid".to_owned()])),
            _ => match kind?.custom_schema() {
                Some(schema) => in_crd(Structural::root(schema), fields),
                None => builtin::layout::at(kind?, fields),
            },
        }
    }
}

fn in_crd(root: Structural, fields: &[&str]) -> Option<Layout> {
    let schema =
        (fields.iter()).try_fold(root, |it, name| it.items().unwrap_or(it).member(name))?;
    if schema.items().is_none() {
        return Some(match schema.keyword("x-kubernetes-map-type") == "atomic" {
            true => Layout::Whole,
            false => Layout::Members,
        });
    }
    Some(match schema.list_type() {
        ListType::Atomic => Layout::Whole,
        ListType::Set => Layout::Items(Vec::new()),
        ListType::Map(keys) => Layout::Items(keys.into_iter().map(str::to_owned).collect()),
    })
}
