//! The values that rules work on.
//!
//! Lists and maps have types of their own here, so that a copy shares its items and iterating
//! spends the budget.

mod collection;
mod dynamic;
mod formats;
mod index;
mod json;
mod list;
mod map;
mod opaque;

use std::cell::Cell;

use cel::ExecutionError;
use cel::common::types::{
    CelBool, CelBytes, CelDouble, CelDuration, CelInt, CelList, CelMap, CelNull, CelOptional,
    CelString, CelTimestamp, CelType, CelUInt,
};
use cel::common::value::Val;

use super::budget::{self, Exhausted};
use list::ListItems;
use map::{Entries, Map, MapEntries};

pub use collection::Content;
pub use dynamic::{Converted, dynamic};
pub use formats::date;
pub use json::{as_integer, from_json};
pub use list::List;
pub use opaque::{CIDR_TYPE, IP_TYPE, Opaque};

/// The cost of making a list item. That takes memory, so it costs more than reading one.
pub const STEPS_PER_ITEM: usize = 4;

/// An owned CEL value.
pub type BoxedVal = Box<dyn Val>;

thread_local! {
    /// What a malformed value in the last comparison should have been. The `cel` crate's equality
    /// cannot return an error.
    static COMPARED_MALFORMED: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// A borrowed CEL value that can be pattern-matched.
#[derive(Clone, Copy)]
pub enum ValueRef<'a> {
    Bool(bool),
    Int(i64),
    Text(&'a str),
    List(&'a List),
    Map(&'a Map),
    Opaque(&'a Opaque),
    Other,
}

/// Borrows a value for pattern matching.
pub fn value_ref<'a>(value: &'a (dyn Val + '_)) -> ValueRef<'a> {
    None.or_else(|| Some(ValueRef::Text(value.downcast_ref::<CelString>()?.inner())))
        .or_else(|| Some(ValueRef::Bool(*value.downcast_ref::<CelBool>()?.inner())))
        .or_else(|| Some(ValueRef::Int(*value.downcast_ref::<CelInt>()?.inner())))
        .or_else(|| value.downcast_ref().map(ValueRef::List))
        .or_else(|| value.downcast_ref().map(ValueRef::Map))
        .or_else(|| value.downcast_ref().map(ValueRef::Opaque))
        .unwrap_or(ValueRef::Other)
}

/// A CEL string.
pub fn text(text: impl Into<String>) -> BoxedVal {
    Box::new(CelString::from(text.into()))
}

/// A CEL boolean.
pub fn boolean(value: bool) -> BoxedVal {
    Box::new(CelBool::from(value))
}

/// A CEL integer.
pub fn integer(value: i64) -> BoxedVal {
    Box::new(CelInt::from(value))
}

/// A CEL double.
pub fn double(value: f64) -> BoxedVal {
    Box::new(CelDouble::from(value))
}

/// A CEL optional.
pub fn optional(value: Option<BoxedVal>) -> BoxedVal {
    Box::new(CelOptional::from(value))
}

/// An atomic list.
pub fn list_of(items: Vec<BoxedVal>) -> BoxedVal {
    Box::new(List::new(ListItems::atomic(items)))
}

/// A map without a schema.
pub fn map_of(entries: Entries) -> BoxedVal {
    Box::new(Map::new(MapEntries::plain(entries)))
}

/// An atomic list of copies of these values.
pub fn copy_to_list<'a, 'v: 'a>(
    values: impl Iterator<Item = &'a (dyn Val + 'v)>,
) -> Result<BoxedVal, ExecutionError> {
    Ok(list_of(values.map(item).collect::<Result<_, _>>()?))
}

/// How many bytes a copy of the value takes. Lists and maps share their content, and so take none.
fn shallow_size(value: &dyn Val) -> usize {
    if let Some(optional) = value.downcast_ref::<CelOptional>() {
        let boxed_size = |inner| size_of::<BoxedVal>() + shallow_size(inner);
        optional.inner().map_or(0, boxed_size)
    } else if let Some(string) = value.downcast_ref::<CelString>() {
        string.len()
    } else if let Some(bytes) = value.downcast_ref::<CelBytes>() {
        bytes.inner().len()
    } else {
        value.downcast_ref().map_or(0, Opaque::bytes)
    }
}

/// Spends the cost of reading or copying a value once.
pub fn spend_on(value: &dyn Val) -> Result<(), Exhausted> {
    budget::spend_on_bytes(shallow_size(value))
}

/// Spends the cost of formatting a value. The `cel` crate formats a list or map from the inside
/// out, and copies the text at each level.
pub fn spend_on_printing(value: &dyn Val, depth: usize) -> Result<(), Exhausted> {
    const BYTES_PER_NUMBER: usize = 16;
    budget::spend_on_bytes((BYTES_PER_NUMBER + shallow_size(value)).saturating_mul(depth))?;
    let spend_on_child = |child: &dyn Val| spend_on_printing(child, depth + 1);
    match value_ref(value) {
        ValueRef::List(list) => list
            .items()
            .try_for_each(|item| spend_on_printing(item, depth + 1)),
        ValueRef::Map(map) => map.visible.iter().try_for_each(|(key, child)| {
            spend_on_child(key.inner()).and_then(|()| spend_on_child(child.as_ref()))
        }),
        _ => Ok(()),
    }
}

/// Fails if the value, or one that was compared to get it, does not fit its schema.
pub fn check_well_formed(value: &dyn Val) -> Result<(), ExecutionError> {
    let compared = COMPARED_MALFORMED.take();
    let Some(expected) = compared.or_else(|| expected_type(value)) else {
        return Ok(());
    };
    let message = format!("a value is not {expected}");
    Err(ExecutionError::function_error("", message))
}

/// What a value should have been, if it does not fit its schema.
fn expected_type(value: &dyn Val) -> Option<&'static str> {
    match value.downcast_ref() {
        Some(Opaque::Malformed { expected }) => Some(expected),
        _ => None,
    }
}

/// Compares two values, and spends the cost. Once the budget is exceeded nothing is equal, which
/// ends every comparison.
pub fn are_equal(left: &dyn Val, right: &dyn Val) -> bool {
    if let Some(expected) = expected_type(left).or_else(|| expected_type(right)) {
        COMPARED_MALFORMED.set(Some(expected));
        return false;
    }
    budget::spend(1).and_then(|()| spend_on(left)).is_ok() && left.equals(right)
}

/// Whether two values are certainly equal, with the same types throughout. This is fast for what
/// two objects share, and may be false for other equal values.
pub fn are_identical(left: &dyn Val, right: &dyn Val) -> bool {
    match (value_ref(left), value_ref(right)) {
        (ValueRef::Map(left), ValueRef::Map(right)) => left.ptr_eq(right),
        (ValueRef::List(left), ValueRef::List(right)) => left.ptr_eq(right),
        (ValueRef::Text(_), ValueRef::Text(_))
        | (ValueRef::Int(_), ValueRef::Int(_))
        | (ValueRef::Bool(_), ValueRef::Bool(_)) => are_equal(left, right),
        _ => false,
    }
}

/// Converts a list or map that the `cel` crate has made into a [`List`] or [`Map`]. Returns `None`
/// for any other value.
pub fn shared(value: &dyn Val) -> Result<Option<BoxedVal>, ExecutionError> {
    if let Some(list) = value.downcast_ref::<CelList>() {
        return copy_to_list(list.iter().map(Box::as_ref)).map(Some);
    }
    let Some(map) = value.downcast_ref::<CelMap>() else {
        return Ok(None);
    };
    let mut entries = Entries::new();
    for (key, child) in map.iter() {
        entries.insert(key.clone().into_static(), item(child.as_ref())?);
    }
    Ok(Some(map_of(entries)))
}

/// An owned copy of a value, for a new list or map.
pub fn item(value: &(dyn Val + '_)) -> Result<BoxedVal, ExecutionError> {
    budget::spend(STEPS_PER_ITEM)?;
    spend_on(value)?;
    macro_rules! copy_if_one_of {
        ($($kind:ty),+) => {$(
            if let Some(typed) = value.downcast_ref::<$kind>() {
                return Ok(Box::new(<$kind>::clone(typed)));
            }
        )+};
    }
    if let Some(string) = value.downcast_ref::<CelString>() {
        return Ok(text(string.inner()));
    }
    copy_if_one_of!(CelInt, Map, List, CelBool, CelDouble, CelUInt, CelNull);
    copy_if_one_of!(CelDuration, CelTimestamp, CelType, Opaque);
    if let Some(bytes) = value.downcast_ref::<CelBytes>() {
        return Ok(Box::new(CelBytes::from(bytes.inner().to_vec())));
    }
    if let Some(wrapper) = value.downcast_ref::<CelOptional>() {
        return Ok(optional(wrapper.inner().map(item).transpose()?));
    }
    let unknown =
        || ExecutionError::InternalError(format!("a {} in a list", value.get_type().name()));
    shared(value)?.ok_or_else(unknown)
}

/// The error for a function that has no overload for these operands.
pub fn wrong_types<'a>(
    function: &str,
    operands: impl IntoIterator<Item = &'a (dyn Val + 'a)>,
) -> ExecutionError {
    let types = operands
        .into_iter()
        .map(|operand| operand.get_type().name().to_owned());
    ExecutionError::no_such_overload(function, types.collect())
}
