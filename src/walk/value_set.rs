//! A set of values in the stored and the incoming object.

use super::Sides;
use crate::budget::{self, MemoryReservation, Work};
use crate::json::Node;

/// A set of values, stored as a flag for each token of both objects, since a request may have a
/// million to hold.
pub struct ValueSet<'a> {
    objects: Sides<Node<'a>>,
    /// The stored object's flags, and then the incoming object's. Empty until a value is inserted.
    flags: Vec<bool>,
    memory: MemoryReservation,
}

impl<'a> ValueSet<'a> {
    /// An empty set for the values of these objects.
    pub fn new(objects: Sides<Node<'a>>) -> Self {
        ValueSet {
            objects,
            flags: Vec::new(),
            memory: MemoryReservation::default(),
        }
    }

    /// Inserts a value and everything in it.
    #[inline(never)]
    pub fn insert(&mut self, value: Node<'_>) {
        let Some(start) = self.index_of(value).filter(|_| !self.contains(value)) else {
            return;
        };
        if self.flags.is_empty() {
            let Sides { old, new } = self.objects.map(Node::token_count);
            let count = old.unwrap_or(0) + new.unwrap_or(0);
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
    pub fn contains(&self, value: Node<'_>) -> bool {
        self.index_of(value).and_then(|index| self.flags.get(index)) == Some(&true)
    }

    /// The scalars in the set, including the keys of its maps.
    pub fn scalars(&self) -> impl Iterator<Item = Node<'a>> {
        budget::spend(Work::Read(self.flags.len()));
        let objects = self.objects.old.into_iter().chain(self.objects.new);
        let flagged = objects.flat_map(Node::tokens).zip(&self.flags);
        flagged
            .filter_map(|(token, is_included)| (*is_included && token.is_scalar()).then_some(token))
    }

    /// The index of a value's flag. `None` for a value that is in neither object, such as a
    /// default.
    fn index_of(&self, value: Node<'_>) -> Option<usize> {
        let Sides { old, new } = self.objects;
        let in_incoming = || Some(old.map_or(0, Node::token_count) + value.index_in(new?)?);
        old.and_then(|stored| value.index_in(stored))
            .or_else(in_incoming)
    }
}
