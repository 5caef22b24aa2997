//! A list, which compares and concatenates as its `x-kubernetes-list-type` says.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::traits::{self, Adder, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{CelDouble, CelInt, CelOptional, LIST_TYPE, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use serde_json::Value;

use super::{Boxed, Counted, View, are_equal, budget, item, own_bytes, spend_on, view};

#[derive(Clone, Debug)]
pub struct List(Arc<Items>);

#[derive(Debug)]
struct Items {
    items: Vec<Boxed>,
    /// `None` where the order counts.
    index: Option<Index>,
}

#[derive(Clone, Debug)]
struct Index {
    /// The fields that identify an item of a list of type map. `None` for a set.
    keys: Option<Arc<[String]>>,
    positions: HashMap<Identity, usize>,
}

type Identity = Vec<Scalar>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Scalar {
    Missing,
    Bool(bool),
    Int(i64),
    Double(u64),
    Text(String),
    /// A time, a duration or bytes.
    Formatted(String),
    Container,
}

impl Scalar {
    fn of(value: &dyn Val) -> Scalar {
        match (view(value), value.downcast_ref::<CelDouble>()) {
            (View::Bool(it), _) => Scalar::Bool(it),
            (View::Int(it), _) => Scalar::Int(it),
            (View::Text(it), _) => Scalar::Text(it.to_owned()),
            (View::Other, Some(it)) => Scalar::Double(it.inner().to_bits()),
            // Printing an optional would go through all that it holds, with no step counted.
            (View::Other, None) if value.downcast_ref::<CelOptional>().is_some() => {
                Scalar::Container
            }
            (View::Other, None) => Scalar::Formatted(format!("{value:?}")),
            (View::List(_) | View::Map(_) | View::Opaque(_), _) => Scalar::Container,
        }
    }

    fn as_written(value: &Value) -> Option<Scalar> {
        match value {
            Value::Bool(it) => Some(Scalar::Bool(*it)),
            Value::String(it) => Some(Scalar::Text(it.clone())),
            Value::Number(it) => (it.as_i64().map(Scalar::Int))
                .or_else(|| Some(Scalar::Double(it.as_f64()?.to_bits()))),
            _ => None,
        }
    }
}

impl Index {
    fn identity(&self, item: &dyn Val) -> Identity {
        // Whoever asks finds out at its next step if this was too much.
        let counted = |it: &dyn Val| match budget::spend(2).and_then(|()| spend_on(it)) {
            Ok(()) => Scalar::of(it),
            Err(_) => Scalar::Missing,
        };
        match (&self.keys, view(item)) {
            (Some(keys), View::Map(map)) => {
                let field = |key: &String| map.field(key).map_or(Scalar::Missing, counted);
                let _ = budget::spend(keys.len());
                keys.iter().map(field).collect()
            }
            _ => vec![counted(item)],
        }
    }

    fn position(&self, item: &dyn Val) -> Option<usize> {
        self.positions.get(&self.identity(item)).copied()
    }
}

impl List {
    pub fn of(items: Vec<Boxed>) -> List {
        List(Arc::new(Items { items, index: None }))
    }

    /// The API server looks for a typed value among the items as they are `written`. So it finds no
    /// time and no map in a set, even in the set itself, and this does the same.
    pub fn set(items: Vec<Boxed>, written: &[Value]) -> List {
        let entry = |(position, it)| Some((vec![Scalar::as_written(it)?], position));
        let positions = written.iter().enumerate().filter_map(entry).collect();
        let index = Some(Index {
            keys: None,
            positions,
        });
        List(Arc::new(Items { items, index }))
    }

    pub fn keyed(items: Vec<Boxed>, keys: Vec<String>) -> List {
        let mut index = Index {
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
        List(Arc::new(Items { items, index }))
    }

    pub fn len(&self) -> usize {
        self.0.items.len()
    }

    pub fn items(
        &self,
    ) -> impl DoubleEndedIterator<Item = &(dyn Val + 'static)> + ExactSizeIterator {
        self.0.items.iter().map(Box::as_ref)
    }

    /// What it costs to look at each item once.
    pub fn steps_to_read(&self) -> usize {
        self.items().map(|it| 1 + own_bytes(it) / 64).sum()
    }

    pub fn has(&self, value: &dyn Val) -> Result<bool, ExecutionError> {
        for item in self.items() {
            if are_equal(item, value) {
                return Ok(true);
            }
            budget::spend(0)?;
        }
        Ok(false)
    }

    /// A set gains only what it lacks. In a list of type map, an item replaces its namesake.
    fn joined(&self, other: &List) -> Result<List, ExecutionError> {
        let mut items = self
            .items()
            .map(|it| item(it))
            .collect::<Result<Vec<_>, _>>()?;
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
        Ok(List(Arc::new(Items { items, index })))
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

    /// Only the left side's type counts.
    fn equals(&self, other: &dyn Val) -> bool {
        let Some(other) = other
            .downcast_ref::<List>()
            .filter(|it| it.len() == self.len())
        else {
            return false;
        };
        let Some(index) = &self.0.index else {
            return self
                .items()
                .zip(other.items())
                .all(|(a, b)| are_equal(a, b));
        };
        other.items().all(|theirs| {
            let is_alike = |position: usize| are_equal(self.0.items[position].as_ref(), theirs);
            index.position(theirs).is_some_and(is_alike)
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
            self.joined(other.downcast_ref().ok_or_else(wrong_type)?)?,
        ))
    }
}

impl Container for List {
    fn contains(&self, value: &dyn Val) -> Result<bool, ExecutionError> {
        self.has(value)
    }
}

impl Indexer for List {
    fn get<'b, 'v>(&'b self, position: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let View::Int(position) = view(position) else {
            return Err(super::wrong_types("_[_]", [self as &dyn Val, position]));
        };
        let found = usize::try_from(position)
            .ok()
            .and_then(|it| self.0.items.get(it));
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
        Box::new(Counted(self.items()))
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
