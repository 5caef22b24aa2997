//! A set of values in the stored and the incoming object.

use super::OldNew;
use crate::budget::{self, MemoryReservation, Work};
use crate::json::JsonRef;

/// A set of values, stored as a flag for each token of both objects, since a request may have a
/// million to hold.
pub struct ValueSet<'a> {
    objects: OldNew<JsonRef<'a>>,
    /// The stored object's flags, and then the incoming object's. Empty until a value is inserted.
    flags: Vec<bool>,
    memory: MemoryReservation,
}

impl<'a> ValueSet<'a> {
    /// An empty set for the values of these objects.
    pub fn new(objects: OldNew<JsonRef<'a>>) -> Self {
        ValueSet {
            objects,
            flags: Vec::new(),
            memory: MemoryReservation::default(),
        }
    }

    /// Inserts a value and everything in it.
    #[inline(never)]
    pub fn insert(&mut self, value: JsonRef<'_>) {
        let Some(start) = self.index_of(value).filter(|_| !self.contains(value)) else {
            return;
        };
        if self.flags.is_empty() {
            let count = self.objects.into_iter().map(JsonRef::token_count).sum();
            self.memory.grow(count);
            self.flags = vec![false; count];
        }
        budget::spend(Work::Compare(value.token_count()));
        if let Some(flags) = self.flags.get_mut(start..start + value.token_count()) {
            flags.fill(true);
        }
    }

    /// Whether a value was inserted, directly or as part of another.
    #[inline(never)]
    pub fn contains(&self, value: JsonRef<'_>) -> bool {
        self.index_of(value).and_then(|index| self.flags.get(index)) == Some(&true)
    }

    /// The scalars in the set, including the keys of its maps.
    pub fn scalars(&self) -> impl Iterator<Item = JsonRef<'a>> {
        budget::spend(Work::Read(self.flags.len()));
        let tokens = self.objects.into_iter().flat_map(JsonRef::tokens);
        tokens
            .zip(&self.flags)
            .filter_map(|(token, is_included)| (*is_included && token.is_scalar()).then_some(token))
    }

    /// The index of a value's flag. `None` for a value that is in neither object, such as a
    /// default.
    fn index_of(&self, value: JsonRef<'_>) -> Option<usize> {
        let OldNew { old, new } = self.objects;
        let in_incoming = || Some(old.map_or(0, JsonRef::token_count) + value.index_in(new?)?);
        old.and_then(|stored| value.index_in(stored))
            .or_else(in_incoming)
    }
}
