//! A map, or an object with declared fields.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::traits::{self, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{CelInt, CelMapKey, MAP_TYPE, Type};
use cel::common::value::{CowVal, StaticVal, Val};

use super::{Boxed, Counted, View, are_equal, budget, spend_on, view, wrong_types};
use crate::cel::names::unescape;

pub type Key = CelMapKey<'static>;

#[derive(Clone, Debug)]
pub struct Map(Arc<Members>);

#[derive(Debug, Default)]
pub struct Members {
    /// What a rule can select.
    pub visible: BTreeMap<Key, Boxed>,
    /// Fields that are kept though not declared. They count in comparisons only.
    pub undeclared: BTreeMap<Key, Boxed>,
    /// A declared field that is null is absent, but counts in the size.
    pub null_fields: Vec<Key>,
    /// Whether a rule spells the keys with escapes.
    pub is_object: bool,
    /// Whether that is certain. It is not for a map that holds NaN, or a set of times.
    pub equals_itself: bool,
}

impl From<Members> for Map {
    fn from(members: Members) -> Self {
        Map(Arc::new(members))
    }
}

impl Map {
    pub fn of(visible: BTreeMap<Key, Boxed>) -> Map {
        Map::from(Members {
            visible,
            ..Members::default()
        })
    }

    pub fn entries(&self) -> &BTreeMap<Key, Boxed> {
        &self.0.visible
    }

    /// By its name in the object, which has no escapes.
    pub fn field(&self, name: &str) -> Option<&(dyn Val + 'static)> {
        self.0
            .visible
            .get(&Key::from(name.to_owned()))
            .map(Box::as_ref)
    }

    /// Whether the two share their members.
    pub fn is_copy_of(&self, other: &Map) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn len(&self) -> usize {
        self.0.visible.len() + self.0.undeclared.len() + self.0.null_fields.len()
    }

    fn find(&self, key: &dyn Val) -> Result<Option<&(dyn Val + 'static)>, ExecutionError> {
        let key = match view(key) {
            View::Text(name) if self.0.is_object && name.contains("__") => unescape(name).into(),
            _ => CelMapKey::try_from(CowVal::Borrowed(key))
                .map_err(|_| wrong_types("_[_]", [self as &dyn Val, key]))
                .map(|it| it.into_static())?,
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

    /// The API server compares an undeclared field only if both sides have it.
    fn equals(&self, other: &dyn Val) -> bool {
        let Some(Map(other)) = other
            .downcast_ref::<Map>()
            .filter(|it| it.len() == self.len())
        else {
            return false;
        };
        if self.0.equals_itself && Arc::ptr_eq(&self.0, other) {
            return true;
        }
        let agrees = |ours: &BTreeMap<Key, Boxed>, theirs: &BTreeMap<Key, Boxed>, if_missing| {
            ours.iter().all(|(key, value)| {
                budget::spend(1)
                    .and_then(|()| spend_on(key.inner()))
                    .is_ok()
                    && (theirs.get(key))
                        .map_or(if_missing, |it| are_equal(value.as_ref(), it.as_ref()))
            })
        };
        let is_now_set = |name: &Key| other.visible.contains_key(name);
        agrees(&self.0.visible, &other.visible, false)
            && agrees(&self.0.undeclared, &other.undeclared, true)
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
        match (self.find(key)?, view(key)) {
            (Some(value), _) => {
                // The crate copies a map's values this way too, with no meter after it.
                spend_on(value)?;
                Ok(CowVal::Borrowed(value))
            }
            (None, View::Text(name)) => Err(ExecutionError::no_such_key(name)),
            (None, View::Int(number)) => Err(ExecutionError::no_such_key(&number.to_string())),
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
        Box::new(Counted(self.0.visible.keys().map(Key::inner)))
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
