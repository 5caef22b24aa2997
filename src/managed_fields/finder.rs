//! The values that the members of a FieldsV1 set name in an object.

use super::{Malformed, Name};
use crate::budget::{self, Memory, Work};
use crate::json::{BYTES_PER_NODE, Node};
use crate::path::Pairing;
use crate::value::Equivalence;
use crate::walk::pair::{Item, SortedItems};

/// A real list has one set of key fields, or a few where some are optional. Each costs a sort.
const MOST_PAIRINGS_OF_A_LIST: usize = 8;

/// Finds what names stand for in one value, without scanning it for each.
pub struct Finder<'a> {
    container: Option<Node<'a>>,
    fields: Vec<(&'a str, Node<'a>)>,
    positions: Option<Vec<Node<'a>>>,
    items: Option<(Pairing, SortedItems<'a>)>,
    sorts: usize,
    memory: Memory,
}

impl<'a> Finder<'a> {
    pub fn new(container: Option<Node<'a>>) -> Self {
        Finder {
            container,
            fields: container.map(Node::sorted_members).unwrap_or_default(),
            positions: None,
            items: None,
            sorts: 0,
            memory: Memory::default(),
        }
    }

    /// A field's name as the object holds it, if it does.
    pub fn key(&self, field: &str) -> Option<&'a str> {
        self.field(field).map(|(key, _)| key)
    }

    fn field(&self, field: &str) -> Option<(&'a str, Node<'a>)> {
        let (among, bytes) = (self.fields.len(), field.len());
        budget::spend(Work::Searched { among, bytes });
        let index = self
            .fields
            .binary_search_by_key(&field, |(key, _)| key)
            .ok()?;
        self.fields.get(index).copied()
    }

    fn items_by_position(&mut self) -> &[Node<'a>] {
        self.positions.get_or_insert_with(|| {
            let items = self.container.into_iter().flat_map(Node::items);
            let mut all = Vec::new();
            if (self.memory).make_room(&mut all, items.clone().count(), BYTES_PER_NODE) {
                all.extend(items);
            }
            all
        })
    }

    /// The value, with its position if it is a list item.
    pub fn find(&mut self, name: &Name<'_>) -> Result<Option<Item<'a>>, Malformed> {
        let unlisted = |value| Item { position: 0, value };
        Ok(match name {
            Name::Itself => self.container.map(unlisted),
            Name::Field(field) => self.field(field).map(|(_, value)| unlisted(value)),
            Name::Unknown(_) => None,
            &Name::Position(position) => {
                let item = self.items_by_position().get(position);
                item.map(|&value| Item { position, value })
            }
            Name::Item(_, key) => {
                // Names come sorted, so those of one pairing come together.
                let pairing = name.pairing();
                if self.items.as_ref().is_none_or(|(last, _)| *last != pairing) {
                    self.sorts += 1;
                    self.items = None;
                    if self.sorts > MOST_PAIRINGS_OF_A_LIST {
                        return Err(Malformed);
                    }
                    let sorted = SortedItems::new(self.container, &pairing, Equivalence::default());
                    self.items = Some((pairing, sorted));
                }
                self.items.as_ref().and_then(|(_, sorted)| sorted.find(key))
            }
        })
    }
}
