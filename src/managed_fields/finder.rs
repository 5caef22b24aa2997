//! Finds the values in an object that the members of a FieldsV1 set refer to.

use super::{MalformedManagedFields, MemberName};
use crate::budget::{self, MemoryReservation, Work};
use crate::json::{BYTES_PER_JSON_REF, JsonRef};
use crate::path::Pairing;
use crate::value::Equivalence;
use crate::walk::pair::{Item, SortedItems};

/// A limit on how often one list is sorted. A real list has one set of key fields, or a few if some
/// are optional, and each costs a sort.
const MAX_PAIRINGS_PER_LIST: usize = 8;

/// An index of one map or list, for looking up many member names without scanning it for each.
pub(crate) struct ValueFinder<'a> {
    container: Option<JsonRef<'a>>,
    fields: Vec<(&'a str, JsonRef<'a>)>,
    positions: Option<Vec<JsonRef<'a>>>,
    items: Option<(Pairing, SortedItems<'a>)>,
    sorts: usize,
    memory: MemoryReservation,
}

impl<'a> ValueFinder<'a> {
    /// Indexes a map or list.
    pub fn new(container: Option<JsonRef<'a>>) -> Self {
        ValueFinder {
            container,
            fields: container.map(JsonRef::sorted_members).unwrap_or_default(),
            positions: None,
            items: None,
            sorts: 0,
            memory: MemoryReservation::default(),
        }
    }

    /// The field's name, borrowed from the object, if the object has the field.
    pub fn key(&self, field: &str) -> Option<&'a str> {
        self.field(field).map(|(key, _)| key)
    }

    /// The map's key and value for a field name.
    fn field(&self, field: &str) -> Option<(&'a str, JsonRef<'a>)> {
        let (among, bytes) = (self.fields.len(), field.len());
        budget::spend(Work::Search { among, bytes });
        let index = self
            .fields
            .binary_search_by_key(&field, |(key, _)| key)
            .ok()?;
        self.fields.get(index).copied()
    }

    /// The list's items, which are collected on first use.
    fn items_by_position(&mut self) -> &[JsonRef<'a>] {
        self.positions.get_or_insert_with(|| {
            let items = self.container.into_iter().flat_map(JsonRef::items);
            let mut all = Vec::new();
            if self
                .memory
                .try_reserve(&mut all, items.clone().count(), BYTES_PER_JSON_REF)
            {
                all.extend(items);
            }
            all
        })
    }

    /// Finds the value that a name refers to, with its position if it is a list item.
    pub fn find(
        &mut self,
        name: &MemberName<'_>,
    ) -> Result<Option<Item<'a>>, MalformedManagedFields> {
        let unlisted = |value| Item { position: 0, value };
        Ok(match name {
            MemberName::Itself => self.container.map(unlisted),
            MemberName::Field(field) => self.field(field).map(|(_, value)| unlisted(value)),
            MemberName::Unknown(_) => None,
            &MemberName::Position(position) => {
                let item = self.items_by_position().get(position);
                item.map(|&value| Item { position, value })
            }
            MemberName::Item(_, key) => {
                // Names arrive sorted, so those with the same pairing are adjacent.
                let pairing = name.pairing();
                if self.items.as_ref().is_none_or(|(last, _)| *last != pairing) {
                    self.sorts += 1;
                    self.items = None;
                    if self.sorts > MAX_PAIRINGS_PER_LIST {
                        return Err(MalformedManagedFields);
                    }
                    let sorted = SortedItems::new(self.container, &pairing, Equivalence::default());
                    self.items = Some((pairing, sorted));
                }
                self.items.as_ref().and_then(|(_, sorted)| sorted.find(key))
            }
        })
    }
}
