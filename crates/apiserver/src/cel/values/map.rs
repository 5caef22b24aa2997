//! A map, or an object with declared fields.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::traits::{self, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{CelInt, CelMapKey, MAP_TYPE, Type};
use cel::common::value::{CowVal, StaticVal, Val};

use super::{BoxedVal, MeteredIter, ValueRef, are_equal, budget, spend_on, value_ref, wrong_types};
use crate::cel::names::unescape;

pub type Key = CelMapKey<'static>;

/// A CEL map. Its clones share their entries.
#[derive(Clone, Debug)]
pub struct Map(Arc<MapEntries>);

/// The content of a [`Map`].
#[derive(Debug, Default)]
pub struct MapEntries {
    /// The entries that a rule can select.
    pub visible: BTreeMap<Key, BoxedVal>,
    /// The fields that are preserved without being declared. They count only in comparisons.
    pub undeclared: BTreeMap<Key, BoxedVal>,
    /// The declared fields that are null. They are absent, but count in the size.
    pub null_fields: Vec<Key>,
    /// Whether this is an object with declared properties, whose names a rule escapes.
    pub is_object: bool,
    /// Whether the map is known to equal itself. One that holds NaN, or a set of times, does not.
    pub equals_itself: bool,
}

impl From<MapEntries> for Map {
    fn from(members: MapEntries) -> Self {
        Map(Arc::new(members))
    }
}

impl Map {
    pub fn of(visible: BTreeMap<Key, BoxedVal>) -> Map {
        Map::from(MapEntries {
            visible,
            ..MapEntries::default()
        })
    }

    pub fn entries(&self) -> &BTreeMap<Key, BoxedVal> {
        &self.0.visible
    }

    /// The value of a field, by its unescaped name.
    pub fn field(&self, name: &str) -> Option<&(dyn Val + 'static)> {
        self.0
            .visible
            .get(&Key::from(name.to_owned()))
            .map(Box::as_ref)
    }

    /// Whether two maps share their entries.
    pub fn ptr_eq(&self, other: &Map) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn len(&self) -> usize {
        self.0.visible.len() + self.0.undeclared.len() + self.0.null_fields.len()
    }

    fn find(&self, key: &dyn Val) -> Result<Option<&(dyn Val + 'static)>, ExecutionError> {
        let key = match value_ref(key) {
            ValueRef::Text(name) if self.0.is_object && name.contains("__") => {
                unescape(name).into()
            }
            _ => CelMapKey::try_from(CowVal::Borrowed(key))
                .map_err(|_| wrong_types("_[_]", [self as &dyn Val, key]))
                .map(|key| key.into_static())?,
        };
        Ok(self.0.visible.get(&key).map(Box::as_ref))
    }
}

impl StaticVal for Map {}

impl Val for Map {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        &MAP_TYPE
    }

    /// Compares two maps. The API server compares an undeclared field only if both have it.
    fn equals(&self, other: &dyn Val) -> bool {
        let Some(Map(other)) = other
            .downcast_ref::<Map>()
            .filter(|other| other.len() == self.len())
        else {
            return false;
        };
        if self.0.equals_itself && Arc::ptr_eq(&self.0, other) {
            return true;
        }
        let entries_match =
            |ours: &BTreeMap<Key, BoxedVal>, theirs: &BTreeMap<Key, BoxedVal>, if_missing| {
                ours.iter().all(|(key, value)| {
                    budget::spend(1)
                        .and_then(|()| spend_on(key.inner()))
                        .is_ok()
                        && theirs.get(key).map_or(if_missing, |other_value| {
                            are_equal(value.as_ref(), other_value.as_ref())
                        })
                })
            };
        let is_now_set = |name: &Key| other.visible.contains_key(name);
        entries_match(&self.0.visible, &other.visible, false)
            && entries_match(&self.0.undeclared, &other.undeclared, true)
            && budget::spend(self.0.null_fields.len()).is_ok()
            && !self.0.null_fields.iter().any(is_now_set)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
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

impl Container for Map {
    fn contains(&self, key: &dyn Val) -> Result<bool, ExecutionError> {
        Ok(self.find(key)?.is_some())
    }
}

impl Indexer for Map {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        match (self.find(key)?, value_ref(key)) {
            (Some(value), _) => {
                // The `cel` crate also copies a map's values through here, with no `@meter`
                // afterwards.
                spend_on(value)?;
                Ok(CowVal::Borrowed(value))
            }
            (None, ValueRef::Text(name)) => Err(ExecutionError::no_such_key(name)),
            (None, ValueRef::Int(number)) => Err(ExecutionError::no_such_key(&number.to_string())),
            (None, _) => Err(ExecutionError::no_such_key(key.get_type().name())),
        }
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(key).map(CowVal::into_owned)
    }
}

impl Iterable for Map {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Box::new(MeteredIter(self.0.visible.keys().map(Key::inner)))
    }
}

impl Sizer for Map {
    fn size(&self) -> CelInt {
        (self.len() as i64).into()
    }
}

impl Zeroer for Map {
    fn is_zero_value(&self) -> bool {
        self.len() == 0
    }
}
