//! A map that is being read.

use std::collections::HashMap;

use super::cause::Cause;
use super::tree::{Content, Member, Tree};

/// Up to this many keys, a search is faster than an index.
const MOST_KEYS_SEARCHED: usize = 16;

#[derive(Default)]
pub struct MapBuilder {
    members: Vec<Member>,
    /// For each member, the line on which the map itself first gives its key, and not a merge.
    own_lines: Vec<Option<usize>>,
    /// Where each key stands that is not searched for.
    index: HashMap<String, usize>,
}

impl MapBuilder {
    /// The last value of a key wins. For a duplicate, this gives the key and its first line.
    pub fn insert(&mut self, member: Member) -> Option<(&str, usize)> {
        let line = member.line;
        let position = self.put(member);
        let first = self.own_lines[position];
        self.own_lines[position] = first.or(Some(line));
        Some((&self.members[position].key, first?))
    }

    /// Takes in another map's members. As in kubectl, they replace even the keys written earlier.
    pub fn merge(&mut self, other: &Tree) -> Result<(), Cause> {
        for member in other.members().ok_or(Cause::OddMerge)? {
            self.put(member.clone());
        }
        Ok(())
    }

    fn put(&mut self, member: Member) -> usize {
        let mut searched = self.members.iter().take(MOST_KEYS_SEARCHED);
        let found = searched.position(|it| it.key == member.key);
        if let Some(position) = found.or_else(|| self.index.get(&member.key).copied()) {
            self.members[position] = member;
            return position;
        }
        let position = self.members.len();
        if position >= MOST_KEYS_SEARCHED {
            self.index.insert(member.key.clone(), position);
        }
        self.members.push(member);
        self.own_lines.push(None);
        position
    }

    pub fn finish(mut self) -> Content {
        self.members.shrink_to_fit();
        Content::Map(self.members)
    }
}
