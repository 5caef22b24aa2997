//! A pair of values: one for the stored object, and one for the incoming object.

use std::{iter, option};

use crate::json::JsonRef;

/// Something that the stored object, the incoming object, or both may have.
#[derive(Clone, Copy, Debug)]
pub struct OldNew<T> {
    /// For the stored object (`oldObject`).
    pub old: Option<T>,
    /// For the incoming object (`object`).
    pub new: Option<T>,
}

impl<T> OldNew<T> {
    /// The pair in which neither object has anything.
    pub const EMPTY: Self = OldNew {
        old: None,
        new: None,
    };

    /// Creates a pair.
    pub fn of(old: Option<T>, new: Option<T>) -> Self {
        OldNew { old, new }
    }

    /// Applies [`Option::as_ref`] to both.
    pub(crate) fn as_ref(&self) -> OldNew<&T> {
        OldNew::of(self.old.as_ref(), self.new.as_ref())
    }

    /// Applies [`Option::and_then`] to both.
    pub fn and_then<U>(self, mut f: impl FnMut(T) -> Option<U>) -> OldNew<U> {
        OldNew::of(self.old.and_then(&mut f), self.new.and_then(&mut f))
    }

    /// Applies [`Option::map`] to both.
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> OldNew<U> {
        self.and_then(|value| Some(f(value)))
    }

    /// Applies [`Option::filter`] to both.
    pub fn filter(self, mut keep: impl FnMut(&T) -> bool) -> Self {
        self.and_then(|value| Some(value).filter(&mut keep))
    }

    /// Fills in whichever is missing from another pair.
    pub fn or(self, other: OldNew<T>) -> Self {
        OldNew::of(self.old.or(other.old), self.new.or(other.new))
    }

    /// The incoming one if there is one, and otherwise the stored one.
    pub fn new_or_old(self) -> Option<T> {
        self.new.or(self.old)
    }

    /// Whether at least one of the two is present.
    pub fn has_any(&self) -> bool {
        self.old.is_some() || self.new.is_some()
    }

    /// Whether neither is present.
    pub fn is_empty(&self) -> bool {
        !self.has_any()
    }

    /// Whether exactly one of the two is present.
    pub fn has_only_one(&self) -> bool {
        self.old.is_some() != self.new.is_some()
    }
}

/// Yields those of the two that are present, the stored one first.
impl<T> IntoIterator for OldNew<T> {
    type Item = T;
    type IntoIter = iter::Chain<option::IntoIter<T>, option::IntoIter<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.old.into_iter().chain(self.new)
    }
}

impl OldNew<JsonRef<'_>> {
    /// Whether the two are written identically, or both absent. Values that are equal but written
    /// differently give `false`.
    pub(crate) fn are_identical(self) -> bool {
        match (self.old, self.new) {
            (Some(old), Some(new)) => old.is_identical_to(new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}
