//! Builds a map, with kubectl's handling of duplicate keys and merges.

use std::collections::HashMap;

use super::error::ReadError;
use super::tree::{Content, Member, Tree};

/// How many keys are found by a linear search, which is faster than an index for so few.
const MAX_UNINDEXED_KEYS: usize = 16;

/// A map whose members are still being read.
#[derive(Default)]
pub struct MapBuilder {
    members: Vec<Member>,
    /// For each member, the line on which its key is first written in this map. It is `None` for a
    /// key that only comes from a merge.
    first_lines: Vec<Option<usize>>,
    /// The position of each key after the first [`MAX_UNINDEXED_KEYS`].
    index: HashMap<String, usize>,
}

impl MapBuilder {
    /// Adds a member; the last value of a key wins. For a duplicate, returns the key and the line
    /// of its first use.
    pub fn insert(&mut self, member: Member) -> Option<(&str, usize)> {
        let line = member.line;
        let position = self.put(member);
        let first = self.first_lines[position];
        self.first_lines[position] = first.or(Some(line));
        Some((&self.members[position].key, first?))
    }

    /// Merges another map in. As in kubectl, its members replace even the keys written earlier.
    pub fn merge(&mut self, other: &Tree) -> Result<(), ReadError> {
        for member in other.members().ok_or(ReadError::InvalidMerge)? {
            self.put(member.clone());
        }
        Ok(())
    }

    /// Sets a key's value, and returns its position.
    fn put(&mut self, member: Member) -> usize {
        let mut searched = self.members.iter().take(MAX_UNINDEXED_KEYS);
        let found = searched.position(|other| other.key == member.key);
        if let Some(position) = found.or_else(|| self.index.get(&member.key).copied()) {
            self.members[position] = member;
            return position;
        }
        let position = self.members.len();
        if position >= MAX_UNINDEXED_KEYS {
            self.index.insert(member.key.clone(), position);
        }
        self.members.push(member);
        self.first_lines.push(None);
        position
    }

    /// The finished map.
    pub fn finish(mut self) -> Content {
        self.members.shrink_to_fit();
        Content::Map(self.members)
    }
}
