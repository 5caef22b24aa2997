//! A list, which compares and concatenates as its `x-kubernetes-list-type` says.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::traits::{self, Adder, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{CelInt, LIST_TYPE, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use serde_json::Value;

use super::index::{KeyValue, ListIndex};
use super::{BoxedVal, MeteredIter, ValueRef, are_equal, budget, item, shallow_size, value_ref};

/// A CEL list. Its clones share their items.
#[derive(Clone, Debug)]
pub struct List(Arc<ListItems>);

#[derive(Debug)]
struct ListItems {
    items: Vec<BoxedVal>,
    /// The items' keys, or `None` for an atomic list, whose order matters.
    index: Option<ListIndex>,
    /// Whether the list is known to equal itself. One that holds NaN, or a set of times, does not.
    equals_itself: bool,
}

impl List {
    fn with(items: Vec<BoxedVal>, index: Option<ListIndex>) -> List {
        List(Arc::new(ListItems {
            items,
            index,
            equals_itself: false,
        }))
    }

    /// An atomic list of items that came from JSON without a schema.
    pub fn from_schemaless_json(items: Vec<BoxedVal>) -> List {
        List(Arc::new(ListItems {
            items,
            index: None,
            equals_itself: true,
        }))
    }

    /// An atomic list.
    pub fn of(items: Vec<BoxedVal>) -> List {
        List::with(items, None)
    }

    /// A list of type set.
    ///
    /// The API server looks up a typed value among the items as they are `written`. So it never
    /// finds a time or a map in a set, even in the set itself, and neither does this.
    pub fn set(items: Vec<BoxedVal>, written: &[Value]) -> List {
        let entry = |(position, item)| Some((vec![KeyValue::from_json(item)?], position));
        let positions = written.iter().enumerate().filter_map(entry).collect();
        let index = Some(ListIndex {
            keys: None,
            positions,
        });
        List::with(items, index)
    }

    /// A list of type map, with these key fields.
    pub fn keyed(items: Vec<BoxedVal>, keys: Vec<String>) -> List {
        let mut index = ListIndex {
            keys: Some(keys.into()),
            positions: HashMap::new(),
        };
        for (position, item) in items.iter().enumerate() {
            if budget::spend(1).is_err() {
                break;
            }
            index
                .positions
                .insert(index.identity(item.as_ref()), position);
        }
        let index = Some(index);
        List::with(items, index)
    }

    pub fn len(&self) -> usize {
        self.0.items.len()
    }

    /// Whether two lists share their items.
    pub fn ptr_eq(&self, other: &List) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn item(&self, position: usize) -> Option<&(dyn Val + 'static)> {
        self.0.items.get(position).map(Box::as_ref)
    }

    pub fn items(
        &self,
    ) -> impl DoubleEndedIterator<Item = &(dyn Val + 'static)> + ExactSizeIterator {
        self.0.items.iter().map(Box::as_ref)
    }

    /// The cost of reading each item once.
    pub fn steps_to_read(&self) -> usize {
        self.items().map(|item| 1 + shallow_size(item) / 64).sum()
    }

    pub fn contains_value(&self, value: &dyn Val) -> Result<bool, ExecutionError> {
        for item in self.items() {
            if are_equal(item, value) {
                return Ok(true);
            }
            budget::spend(0)?;
        }
        Ok(false)
    }

    /// Concatenates two lists. A set gains only the items that it lacks, and in a list of type map
    /// an item replaces the one with the same key.
    fn concat(&self, other: &List) -> Result<List, ExecutionError> {
        let mut items = self.items().map(item).collect::<Result<Vec<_>, _>>()?;
        let mut index = self.0.index.clone();
        for added in other.items() {
            let copy = item(added)?;
            let Some(index) = &mut index else {
                items.push(copy);
                continue;
            };
            match index.position(added) {
                Some(position) if index.keys.is_some() => items[position] = copy,
                Some(_) => {}
                None => {
                    index.positions.insert(index.identity(added), items.len());
                    items.push(copy);
                }
            }
        }
        Ok(List::with(items, index))
    }
}

impl StaticVal for List {}

impl Val for List {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        &LIST_TYPE
    }

    /// Compares two lists as the left one's list type says.
    fn equals(&self, other: &dyn Val) -> bool {
        let Some(other) = other
            .downcast_ref::<List>()
            .filter(|other| other.len() == self.len())
        else {
            return false;
        };
        if self.0.equals_itself && Arc::ptr_eq(&self.0, &other.0) {
            return true;
        }
        let Some(index) = &self.0.index else {
            return self
                .items()
                .zip(other.items())
                .all(|(a, b)| are_equal(a, b));
        };
        other.items().all(|other_item| {
            let is_equal_at =
                |position: usize| are_equal(self.0.items[position].as_ref(), other_item);
            index.position(other_item).is_some_and(is_equal_at)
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
        Some(self)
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

impl Adder for List {
    fn add<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let wrong_type = || super::wrong_types("_+_", [self as &dyn Val, other]);
        Ok(CowVal::owned(
            self.concat(other.downcast_ref().ok_or_else(wrong_type)?)?,
        ))
    }
}

impl Container for List {
    fn contains(&self, value: &dyn Val) -> Result<bool, ExecutionError> {
        self.contains_value(value)
    }
}

impl Indexer for List {
    fn get<'b, 'v>(&'b self, position: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let ValueRef::Int(position) = value_ref(position) else {
            return Err(super::wrong_types("_[_]", [self as &dyn Val, position]));
        };
        let found = usize::try_from(position)
            .ok()
            .and_then(|index| self.0.items.get(index));
        let found = found.ok_or(ExecutionError::IndexOutOfBounds(position.into()))?;
        Ok(CowVal::Borrowed(found.as_ref()))
    }

    fn steal<'v>(self: Box<Self>, position: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(position).map(CowVal::into_owned)
    }
}

impl Iterable for List {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Box::new(MeteredIter(self.items()))
    }
}

impl Sizer for List {
    fn size(&self) -> CelInt {
        (self.len() as i64).into()
    }
}

impl Zeroer for List {
    fn is_zero_value(&self) -> bool {
        self.len() == 0
    }
}
