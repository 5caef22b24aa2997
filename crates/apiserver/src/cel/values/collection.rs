//! What lists and maps have in common: shared content, and the `cel` crate's traits.

use std::any::Any;
use std::fmt::Debug;
use std::ops::Deref;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::traits::{self, Adder, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{CelInt, Type};
use cel::common::value::{CowVal, StaticVal, Val};

use super::{budget, spend_on};

/// A list or a map. Its clones share their content.
#[derive(Debug)]
pub struct Shared<T> {
    content: Arc<T>,
    /// Whether it is known to equal itself. One that holds NaN, or a set of times, does not.
    equals_itself: bool,
}

/// The content of a list or a map, with the operations in which the two differ.
pub trait Content: Debug + Send + Sync + Sized + 'static {
    /// The result of `type(value)`.
    fn cel_type() -> &'static Type;

    /// The result of `size(value)`.
    fn len(&self) -> usize;

    /// Whether this equals another collection of the same size.
    fn equals(&self, other: &Self) -> bool;

    /// The result of `element in value`.
    fn has(&self, element: &dyn Val) -> Result<bool, ExecutionError>;

    /// The result of `value[key]`.
    fn select(&self, key: &dyn Val) -> Result<&(dyn Val + 'static), ExecutionError>;

    /// What a loop visits: a list's items, or a map's keys.
    fn elements(&self) -> impl Iterator<Item = &(dyn Val + 'static)>;

    /// The implementation of `+`, if there is one.
    fn adder(&self) -> Option<&(dyn Adder + 'static)> {
        None
    }

    /// The error for an operator that does not take this right operand.
    fn wrong_operand(operator: &str, operand: &dyn Val) -> ExecutionError {
        let types = [Self::cel_type(), operand.get_type()].map(|known| known.name().to_owned());
        ExecutionError::no_such_overload(operator, types.into())
    }
}

impl<T> Shared<T> {
    /// Wraps content that is not known to equal itself.
    pub(super) fn new(content: T) -> Self {
        Shared {
            content: Arc::new(content),
            equals_itself: false,
        }
    }

    /// Wraps content that came from JSON without a schema, and so equals itself.
    pub(super) fn of_schemaless_json(content: T) -> Self {
        Shared {
            equals_itself: true,
            ..Shared::new(content)
        }
    }

    /// Whether both share their content.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.content, &other.content)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.content
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        let content = Arc::clone(&self.content);
        Shared { content, ..*self }
    }
}

impl<T: Content> StaticVal for Shared<T> {}

impl<T: Content> Val for Shared<T> {
    fn get_type(&self) -> &Type {
        T::cel_type()
    }

    fn cel_type() -> &'static Type {
        T::cel_type()
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| {
            (self.equals_itself && self.ptr_eq(other))
                || (self.len() == other.len() && self.content.equals(other))
        })
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn as_adder<'b, 'v>(&'b self) -> Option<&'b (dyn Adder + 'v)>
    where
        Self: 'v,
    {
        self.content.adder()
    }

    fn as_container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(self)
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        Some(self)
    }
}

impl<T: Content> Container for Shared<T> {
    fn contains(&self, element: &dyn Val) -> Result<bool, ExecutionError> {
        self.has(element)
    }
}

impl<T: Content> Indexer for Shared<T> {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        Ok(CowVal::Borrowed(self.select(key)?))
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(key).map(CowVal::into_owned)
    }
}

impl<T: Content> Iterable for Shared<T> {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Box::new(MeteredIter(self.elements()))
    }
}

impl<T: Content> Sizer for Shared<T> {
    fn size(&self) -> CelInt {
        (self.len() as i64).into()
    }
}

impl<T: Content> Zeroer for Shared<T> {
    fn is_zero_value(&self) -> bool {
        self.len() == 0
    }
}

/// An iterator that spends the cost of each value, and ends when the budget does.
struct MeteredIter<I>(I);

impl<'b, 'v, I> traits::Iterator<'b, 'v> for MeteredIter<I>
where
    I: Iterator<Item = &'b (dyn Val + 'static)>,
{
    fn next(&mut self) -> Option<&'b (dyn Val + 'v)> {
        let value = self.0.next()?;
        budget::spend(2).and_then(|()| spend_on(value)).ok()?;
        Some(value)
    }
}
