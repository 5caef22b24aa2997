//! The layout of a built-in kind's fields.

use super::types::{Type, Types};
use crate::kinds::Kind;
use crate::stored::Layout;

pub fn at(kind: &Kind, fields: &[&str]) -> Option<Layout> {
    let types = Types::of(kind);
    let (mut of, mut field) = (Types::KIND, None);
    for name in fields {
        if let Type::List(items) = of {
            of = items;
        }
        (of, field) = match of {
            Type::Map(values) => (&**values, None),
            _ => types.field(of, name).map(|it| (&it.of, Some(it)))?,
        };
    }
    let merge_keys = field.and_then(|it| it.merge_keys.clone());
    Some(match of {
        Type::List(_) => merge_keys.map_or(Layout::Whole, Layout::Items),
        Type::Struct(_) | Type::Map(_) if field.is_none_or(|it| !it.is_atom) => Layout::Members,
        _ => Layout::Whole,
    })
}
