//! A map, or an object with declared fields.

use std::collections::BTreeMap;

use cel::ExecutionError;
use cel::common::types::{CelMapKey, MAP_TYPE, Type};
use cel::common::value::{CowVal, Val};

use super::collection::{Content, Shared};
use super::{BoxedVal, ValueRef, are_equal, budget, spend_on, value_ref};
use crate::cel::names::unescape;

/// The values of a map, by their keys.
pub type Entries = BTreeMap<CelMapKey<'static>, BoxedVal>;

/// A CEL map.
pub type Map = Shared<MapEntries>;

/// The content of a [`Map`].
#[derive(Debug, Default)]
pub struct MapEntries {
    /// The entries that a rule can select.
    pub visible: Entries,
    /// The fields that are preserved without being declared. They count only in comparisons.
    pub undeclared: Entries,
    /// The declared fields that are null. They are absent, but count in the size.
    pub null_fields: Vec<CelMapKey<'static>>,
    /// Whether this is an object with declared properties, whose names a rule escapes.
    pub is_object: bool,
}

impl MapEntries {
    /// A plain map, all of whose entries can be selected.
    pub fn plain(visible: Entries) -> Self {
        MapEntries {
            visible,
            ..MapEntries::default()
        }
    }

    /// The value of a field, by its unescaped name.
    pub fn field(&self, name: &str) -> Option<&(dyn Val + 'static)> {
        let key = CelMapKey::from(name.to_owned());
        self.visible.get(&key).map(Box::as_ref)
    }

    /// The value under a key as a rule writes it. Fails if no map can have a key of that type.
    fn find(&self, key: &dyn Val) -> Result<Option<&(dyn Val + 'static)>, ExecutionError> {
        let key = match value_ref(key) {
            ValueRef::Text(name) if self.is_object && name.contains("__") => unescape(name).into(),
            _ => CelMapKey::try_from(CowVal::Borrowed(key))
                .map_err(|_| Self::wrong_operand("_[_]", key))?
                .into_static(),
        };
        Ok(self.visible.get(&key).map(Box::as_ref))
    }
}

impl Content for MapEntries {
    fn cel_type() -> &'static Type {
        &MAP_TYPE
    }

    fn len(&self) -> usize {
        self.visible.len() + self.undeclared.len() + self.null_fields.len()
    }

    /// Compares two maps. The API server compares an undeclared field only if both have it.
    fn equals(&self, other: &Self) -> bool {
        let entries_match = |ours: &Entries, theirs: &Entries, if_missing| {
            ours.iter().all(|(key, value)| {
                let paid = budget::spend(1).and_then(|()| spend_on(key.inner()));
                let is_equal = |theirs: &BoxedVal| are_equal(value.as_ref(), theirs.as_ref());
                paid.is_ok() && theirs.get(key).map_or(if_missing, is_equal)
            })
        };
        let is_now_set = |name: &CelMapKey<'static>| other.visible.contains_key(name);
        entries_match(&self.visible, &other.visible, false)
            && entries_match(&self.undeclared, &other.undeclared, true)
            && budget::spend(self.null_fields.len()).is_ok()
            && !self.null_fields.iter().any(is_now_set)
    }

    fn has(&self, key: &dyn Val) -> Result<bool, ExecutionError> {
        Ok(self.find(key)?.is_some())
    }

    fn select(&self, key: &dyn Val) -> Result<&(dyn Val + 'static), ExecutionError> {
        let value = self.find(key)?.ok_or_else(|| match value_ref(key) {
            ValueRef::Text(name) => ExecutionError::no_such_key(name),
            ValueRef::Int(number) => ExecutionError::no_such_key(&number.to_string()),
            _ => ExecutionError::no_such_key(key.get_type().name()),
        })?;
        // The `cel` crate also copies a map's values through here, with no `@meter` afterwards.
        spend_on(value)?;
        Ok(value)
    }

    fn elements(&self) -> impl Iterator<Item = &(dyn Val + 'static)> {
        self.visible.keys().map(CelMapKey::inner)
    }
}
