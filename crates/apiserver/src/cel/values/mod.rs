//! The values that rules work on. Lists and maps are our own: copies of one share its items, and
//! going through them is counted.

mod dynamic;
mod formats;
mod index;
mod json;
mod list;
mod map;
mod opaque;

use std::cell::Cell;

use cel::ExecutionError;
use cel::common::traits;
use cel::common::types::{CelBool, CelBytes, CelDouble, CelDuration, CelInt, CelList, CelMap};
use cel::common::types::{CelNull, CelOptional, CelString, CelTimestamp, CelType, CelUInt};
use cel::common::value::Val;

use super::budget::{self, Exhausted};
pub use dynamic::{Twin, dynamic};
pub use formats::Format;
pub use json::from_json;
pub use list::List;
pub use map::Map;
pub use opaque::{CIDR_TYPE, IP_TYPE, Opaque};

/// Making an item takes memory, so it costs more than reading one.
pub const STEPS_OF_AN_ITEM: usize = 4;

pub type Boxed = Box<dyn Val>;

thread_local! {
    /// The crate's equality cannot fail, so a comparison leaves here the malformed value that it met.
    static COMPARED_MALFORMED: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// A value in a form that can be matched.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Bool(bool),
    Int(i64),
    Text(&'a str),
    List(&'a List),
    Map(&'a Map),
    Opaque(&'a Opaque),
    Other,
}

pub fn view<'a>(value: &'a (dyn Val + '_)) -> View<'a> {
    None.or_else(|| Some(View::Text(value.downcast_ref::<CelString>()?.inner())))
        .or_else(|| Some(View::Bool(*value.downcast_ref::<CelBool>()?.inner())))
        .or_else(|| Some(View::Int(*value.downcast_ref::<CelInt>()?.inner())))
        .or_else(|| value.downcast_ref().map(View::List))
        .or_else(|| value.downcast_ref().map(View::Map))
        .or_else(|| value.downcast_ref().map(View::Opaque))
        .unwrap_or(View::Other)
}

pub fn text(text: impl Into<String>) -> Boxed {
    Box::new(CelString::from(text.into()))
}

pub fn boolean(value: bool) -> Boxed {
    Box::new(CelBool::from(value))
}

pub fn integer(value: i64) -> Boxed {
    Box::new(CelInt::from(value))
}

/// How much a copy of the value has to copy.
fn own_bytes(value: &dyn Val) -> usize {
    if let Some(optional) = value.downcast_ref::<CelOptional>() {
        return optional
            .inner()
            .map_or(0, |it| size_of::<Boxed>() + own_bytes(it));
    }
    let text = value.downcast_ref::<CelString>().map(|it| it.len());
    text.or_else(|| value.downcast_ref::<CelBytes>().map(|it| it.inner().len()))
        .or_else(|| value.downcast_ref().map(Opaque::bytes))
        .unwrap_or(0)
}

/// Pays for reading or copying a value once.
pub fn spend_on(value: &dyn Val) -> Result<(), Exhausted> {
    budget::spend_on_bytes(own_bytes(value))
}

/// The crate prints a list or map from the inside out, and copies the text at each level.
pub fn spend_on_printing(value: &dyn Val, depth: usize) -> Result<(), Exhausted> {
    const BYTES_OF_A_NUMBER: usize = 16;
    budget::spend_on_bytes((BYTES_OF_A_NUMBER + own_bytes(value)).saturating_mul(depth))?;
    let inside = |it: &dyn Val| spend_on_printing(it, depth + 1);
    match view(value) {
        View::List(list) => list
            .items()
            .try_for_each(|it| spend_on_printing(it, depth + 1)),
        View::Map(map) => (map.entries().iter())
            .try_for_each(|(key, it)| inside(key.inner()).and_then(|()| inside(it.as_ref()))),
        _ => Ok(()),
    }
}

/// Fails if the value, or one that was compared to get it, is not what its schema says.
pub fn refuse_malformed(value: &dyn Val) -> Result<(), ExecutionError> {
    match COMPARED_MALFORMED
        .take()
        .or_else(|| wanted_instead_of(value))
    {
        Some(wanted) => Err(ExecutionError::function_error(
            "",
            format!("a value is not {wanted}"),
        )),
        None => Ok(()),
    }
}

fn wanted_instead_of(value: &dyn Val) -> Option<&'static str> {
    match value.downcast_ref() {
        Some(Opaque::Malformed { wanted }) => Some(wanted),
        _ => None,
    }
}

/// Equality that is counted. With no steps left nothing is equal, which ends every comparison.
pub fn are_equal(left: &dyn Val, right: &dyn Val) -> bool {
    if let Some(wanted) = wanted_instead_of(left).or_else(|| wanted_instead_of(right)) {
        COMPARED_MALFORMED.set(Some(wanted));
        return false;
    }
    budget::spend(1).and_then(|()| spend_on(left)).is_ok() && left.equals(right)
}

/// Whether two values are surely the same, and also of the same types throughout. This is quick for
/// what two objects share, and may be false for other values that are the same.
pub fn are_identical(left: &dyn Val, right: &dyn Val) -> bool {
    match (view(left), view(right)) {
        (View::Map(left), View::Map(right)) => left.is_copy_of(right),
        (View::List(left), View::List(right)) => left.is_copy_of(right),
        (View::Text(_), View::Text(_))
        | (View::Int(_), View::Int(_))
        | (View::Bool(_), View::Bool(_)) => are_equal(left, right),
        _ => false,
    }
}

/// Our form of a list or map that the crate has made. `None` for any other value.
pub fn shared(value: &dyn Val) -> Result<Option<Boxed>, ExecutionError> {
    if let Some(list) = value.downcast_ref::<CelList>() {
        let items = list.iter().map(|it| item(it.as_ref()));
        return Ok(Some(Box::new(List::of(items.collect::<Result<_, _>>()?))));
    }
    let Some(map) = value.downcast_ref::<CelMap>() else {
        return Ok(None);
    };
    let entries = map
        .iter()
        .map(|(key, it)| Ok((key.clone().into_static(), item(it.as_ref())?)));
    Ok(Some(Box::new(Map::of(
        entries.collect::<Result<_, ExecutionError>>()?,
    ))))
}

/// A copy that borrows nothing, to go into a new list or map.
pub fn item(value: &(dyn Val + '_)) -> Result<Boxed, ExecutionError> {
    budget::spend(STEPS_OF_AN_ITEM)?;
    spend_on(value)?;
    macro_rules! copy_if_one_of {
        ($($kind:ty),+) => {$(
            if let Some(it) = value.downcast_ref::<$kind>() {
                return Ok(Box::new(<$kind>::clone(it)));
            }
        )+};
    }
    if let Some(it) = value.downcast_ref::<CelString>() {
        return Ok(text(it.inner()));
    }
    copy_if_one_of!(CelInt, Map, List, CelBool, CelDouble, CelUInt, CelNull);
    copy_if_one_of!(CelDuration, CelTimestamp, CelType, Opaque);
    if let Some(it) = value.downcast_ref::<CelBytes>() {
        return Ok(Box::new(CelBytes::from(it.inner().to_vec())));
    }
    if let Some(it) = value.downcast_ref::<CelOptional>() {
        return Ok(Box::new(CelOptional::from(
            it.inner().map(item).transpose()?,
        )));
    }
    let unknown =
        || ExecutionError::InternalError(format!("a {} in a list", value.get_type().name()));
    shared(value)?.ok_or_else(unknown)
}

/// Pays for each value that it yields, and ends when it cannot.
struct Counted<I>(I);

impl<'b, 'v, I> traits::Iterator<'b, 'v> for Counted<I>
where
    I: Iterator<Item = &'b (dyn Val + 'static)>,
{
    fn next(&mut self) -> Option<&'b (dyn Val + 'v)> {
        let value = self.0.next()?;
        budget::spend(2).and_then(|()| spend_on(value)).ok()?;
        Some(value)
    }
}

pub fn wrong_types<'a>(
    function: &str,
    operands: impl IntoIterator<Item = &'a (dyn Val + 'a)>,
) -> ExecutionError {
    let types = operands
        .into_iter()
        .map(|it| it.get_type().name().to_owned());
    ExecutionError::no_such_overload(function, types.collect())
}
