//! A list, which compares and concatenates as its `x-kubernetes-list-type` says.

use std::collections::HashMap;
use std::iter::zip;

use cel::ExecutionError;
use cel::common::traits::Adder;
use cel::common::types::{LIST_TYPE, Type};
use cel::common::value::{CowVal, Val};
use serde_json::Value;

use super::collection::{Content, Shared};
use super::index::{KeyValue, ListIndex};
use super::{BoxedVal, ValueRef, are_equal, budget, item, shallow_size, value_ref};

/// A CEL list.
pub type List = Shared<ListItems>;

/// The content of a [`List`].
#[derive(Debug)]
pub struct ListItems {
    items: Vec<BoxedVal>,
    /// The items' keys, or `None` for an atomic list, whose order matters.
    index: Option<ListIndex>,
}

impl ListItems {
    /// An atomic list.
    pub fn atomic(items: Vec<BoxedVal>) -> Self {
        ListItems { items, index: None }
    }

    /// A list of type set.
    ///
    /// The API server looks up a typed value among the items as they are `written`. So it never
    /// finds a time or a map in a set, even in the set itself, and neither does this.
    pub fn set(items: Vec<BoxedVal>, written: &[Value]) -> Self {
        let entry = |(position, item)| Some((vec![KeyValue::from_json(item)?], position));
        let positions = written.iter().enumerate().filter_map(entry).collect();
        let keys = None;
        let index = Some(ListIndex { keys, positions });
        ListItems { items, index }
    }

    /// A list of type map, with these key fields.
    pub fn keyed(items: Vec<BoxedVal>, keys: Vec<String>) -> Self {
        let mut index = ListIndex {
            keys: Some(keys.into()),
            positions: HashMap::new(),
        };
        for (position, item) in items.iter().enumerate() {
            if budget::spend(1).is_err() {
                break;
            }
            let key = index.identity(item.as_ref());
            index.positions.insert(key, position);
        }
        let index = Some(index);
        ListItems { items, index }
    }

    /// The item at a position.
    pub fn item(&self, position: usize) -> Option<&(dyn Val + 'static)> {
        self.items.get(position).map(Box::as_ref)
    }

    /// The items, in order.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = &(dyn Val + 'static)> {
        self.items.iter().map(Box::as_ref)
    }

    /// The cost of reading each item once.
    pub fn steps_to_read(&self) -> usize {
        self.items().map(|item| 1 + shallow_size(item) / 64).sum()
    }

    /// Concatenates two lists. A set gains only the items that it lacks, and in a list of type map
    /// an item replaces the one with the same key.
    fn concat(&self, other: &Self) -> Result<List, ExecutionError> {
        let mut items = self.items().map(item).collect::<Result<Vec<_>, _>>()?;
        let mut index = self.index.clone();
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
        Ok(List::new(ListItems { items, index }))
    }
}

impl Content for ListItems {
    fn cel_type() -> &'static Type {
        &LIST_TYPE
    }

    fn len(&self) -> usize {
        self.items.len()
    }

    /// Compares two lists as the left one's list type says.
    fn equals(&self, other: &Self) -> bool {
        let Some(index) = &self.index else {
            return zip(self.items(), other.items()).all(|(a, b)| are_equal(a, b));
        };
        other.items().all(|other_item| {
            let is_equal_at = |position: usize| are_equal(&*self.items[position], other_item);
            index.position(other_item).is_some_and(is_equal_at)
        })
    }

    fn has(&self, value: &dyn Val) -> Result<bool, ExecutionError> {
        for item in self.items() {
            if are_equal(item, value) {
                return Ok(true);
            }
            budget::spend(0)?;
        }
        Ok(false)
    }

    fn select(&self, position: &dyn Val) -> Result<&(dyn Val + 'static), ExecutionError> {
        let ValueRef::Int(position) = value_ref(position) else {
            return Err(Self::wrong_operand("_[_]", position));
        };
        let index = usize::try_from(position).ok();
        let found = index.and_then(|index| self.item(index));
        found.ok_or(ExecutionError::IndexOutOfBounds(position.into()))
    }

    fn elements(&self) -> impl Iterator<Item = &(dyn Val + 'static)> {
        self.items()
    }

    fn adder(&self) -> Option<&(dyn Adder + 'static)> {
        Some(self)
    }
}

impl Adder for ListItems {
    fn add<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        match other.downcast_ref::<List>() {
            Some(other) => Ok(CowVal::owned(self.concat(other)?)),
            None => Err(Self::wrong_operand("_+_", other)),
        }
    }
}
