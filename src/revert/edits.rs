//! The edits that a revert makes to the incoming object, and writing the edited object.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::budget::{self, MemoryReservation, Work};
use crate::json::JsonRef;
use crate::value::is_unset;
use crate::walk::{ObjectField, Segment};

/// The memory for an entry in one of the maps, whose nodes may be half empty.
const BYTES_PER_EDIT: usize = 56;

/// Edits to an incoming object. Values are identified by their ids, so an edit costs the same at
/// any depth.
#[derive(Default)]
pub struct Edits<'a> {
    /// Incoming values that are replaced or removed, by id.
    replaced: BTreeMap<usize, Option<EditedValue<'a>>>,
    /// Values that are added to a container, by its id and their own.
    inserted: BTreeMap<(usize, usize), (Slot<'a>, EditedValue<'a>)>,
    /// Containers that only the incoming object has, by id.
    created: BTreeMap<usize, Created<'a>>,
    has_restored: bool,
    memory: MemoryReservation,
}

/// The content of one field of the edited object.
#[derive(Clone, Copy)]
enum EditedValue<'a> {
    /// An incoming value, with the edits that are made inside it.
    Incoming(JsonRef<'a>),
    /// A value that is written as it is.
    Whole(JsonRef<'a>),
    /// A stored map or list that the request removed. It holds only what is inserted in it.
    Part(JsonRef<'a>),
}

impl<'a> EditedValue<'a> {
    fn value(self) -> JsonRef<'a> {
        let (EditedValue::Incoming(value) | EditedValue::Whole(value) | EditedValue::Part(value)) =
            self;
        value
    }
}

/// A map or list that the request creates.
struct Created<'a> {
    container: JsonRef<'a>,
    /// The `null` or `[]` that the stored object has in its place.
    stored: Option<JsonRef<'a>>,
}

/// Where in its container a value is inserted.
#[derive(Clone, Copy)]
enum Slot<'a> {
    Key(&'a str),
    Position(usize),
}

impl<'a> Edits<'a> {
    /// Whether nothing is to be restored. Restoring a field that neither object has counts as an
    /// edit, since only a second evaluation shows that it fixes nothing.
    pub fn is_empty(&self) -> bool {
        !self.has_restored
    }

    /// The number of edits.
    pub fn count(&self) -> usize {
        self.replaced.len() + self.inserted.len() + self.created.len()
    }

    /// Charges the budget for one search of the maps.
    fn spend_on_search(&self) {
        let (among, bytes) = (self.count(), 0);
        budget::spend(Work::Search { among, bytes });
    }

    /// Restores the stored value of a field, and nothing else.
    pub fn restore(&mut self, field: &ObjectField<'a>) {
        self.has_restored = true;
        let count_before = self.count();
        self.spend_on_search();
        self.set(field, field.written().old.map(EditedValue::Whole));
        if field.written().old.is_some() {
            self.restore_removed_parents(field);
        }
        self.note_created_parents(field);
        self.memory
            .grow(BYTES_PER_EDIT * (self.count() - count_before));
    }

    /// Restores the containers above a field that the request removed, without their other
    /// contents.
    fn restore_removed_parents(&mut self, field: &ObjectField<'a>) {
        for parent in field.ancestors().skip(1) {
            let (Some(container), None) = (parent.values().old, parent.values().new) else {
                break;
            };
            self.spend_on_search();
            self.set(parent, Some(EditedValue::Part(container)));
        }
    }

    /// Records the containers above a field that the request created, since the revert may empty
    /// them.
    fn note_created_parents(&mut self, field: &ObjectField<'a>) {
        for parent in field.ancestors().skip(1) {
            let (None, Some(container)) = (parent.values().old, parent.values().new) else {
                break;
            };
            let stored = parent.written().old;
            let created = Created { container, stored };
            let is_known = self.created.insert(container.id(), created).is_some();
            if is_known {
                break;
            }
        }
    }

    /// Sets or removes a field. Its parent must be in the incoming object.
    pub fn put(&mut self, field: &ObjectField<'a>, value: Option<JsonRef<'a>>) {
        self.set(field, value.map(EditedValue::Whole));
    }

    /// Records an edit. Part of a container never replaces the whole of it, which another violation
    /// may have asked for.
    fn set(&mut self, field: &ObjectField<'a>, content: Option<EditedValue<'a>>) {
        let is_part = matches!(content, Some(EditedValue::Part(_)));
        if let Some(incoming) = field.written().new {
            if !(is_part && self.replaces(incoming)) {
                self.replaced.insert(incoming.id(), content);
            }
            return;
        }
        let slot = match field.segment() {
            Segment::Key(key) => Some(Slot::Key(key)),
            Segment::Item { positions, .. } => positions.old.map(Slot::Position),
            Segment::Root => None,
        };
        let parent = field
            .parent()
            .and_then(|parent| parent.values().new_or_old());
        if let (Some(parent), Some(slot), Some(content)) = (parent, slot, content) {
            let ids = (parent.id(), content.value().id());
            if !(is_part && self.inserted.contains_key(&ids)) {
                self.inserted.insert(ids, (slot, content));
            }
        }
    }

    /// Whether an incoming value is replaced or removed.
    pub fn replaces(&self, value: JsonRef<'_>) -> bool {
        self.replaced.contains_key(&value.id())
    }

    /// Whether some values are restored in a stored container that the request removed.
    pub fn restores_part_of(&self, stored: JsonRef<'_>) -> bool {
        self.spend_on_search();
        self.inserted_in(stored).next().is_some()
    }

    /// Whether the value or anything in it is edited.
    pub fn touches(&self, value: JsonRef<'_>) -> bool {
        self.spend_on_search();
        let ids = value.ids();
        let mut inserted = self.inserted.range((ids.start, 0)..(ids.end, 0));
        inserted.next().is_some() || self.replaced.range(ids).next().is_some()
    }

    /// Serializes an incoming value with the edits applied.
    pub fn write(&mut self, incoming: Option<JsonRef<'a>>) -> serde_json::Result<String> {
        self.drop_emptied_containers();
        serde_json::to_string(&incoming.map(|value| Edited {
            content: EditedValue::Incoming(value),
            edits: self,
        }))
    }

    /// Removes containers that the request only created to hold values that are now reverted, since
    /// `{}` would be a value.
    fn drop_emptied_containers(&mut self) {
        // Inner containers have the larger ids.
        while let Some((id, Created { container, stored })) = self.created.pop_last() {
            let mut contents = container
                .items()
                .chain(container.members().map(|(_, value)| value));
            if contents.all(|value| {
                self.kept(value)
                    .map(EditedValue::value)
                    .is_none_or(is_unset)
            }) {
                self.replaced.insert(id, stored.map(EditedValue::Whole));
            }
        }
    }

    /// An incoming value after the edits. `None` if it is removed.
    fn kept(&self, value: JsonRef<'a>) -> Option<EditedValue<'a>> {
        self.spend_on_search();
        self.replaced
            .get(&value.id())
            .copied()
            .unwrap_or(Some(EditedValue::Incoming(value)))
    }

    /// The values that are inserted in a container. They are in stored order, since that is the
    /// order of their ids.
    fn inserted_in(
        &self,
        container: JsonRef<'_>,
    ) -> impl Iterator<Item = (Slot<'a>, EditedValue<'a>)> {
        let id = container.id();
        self.inserted
            .range((id, 0)..=(id, usize::MAX))
            .map(|(_, inserted)| *inserted)
    }
}

/// Serializes a value with the edits applied.
struct Edited<'e, 'a> {
    content: EditedValue<'a>,
    edits: &'e Edits<'a>,
}

impl Serialize for Edited<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Edited { content, edits } = *self;
        let (value, incoming) = match content {
            EditedValue::Part(stored) => (stored, None),
            EditedValue::Incoming(value) if !value.is_scalar() && edits.touches(value) => {
                (value, Some(value))
            }
            EditedValue::Incoming(value) | EditedValue::Whole(value) => {
                return value.serialize(serializer);
            }
        };
        let edited = |content| Edited { content, edits };
        if value.is_map() {
            let kept = incoming.into_iter().flat_map(JsonRef::sorted_members);
            let kept = kept.filter_map(|(key, value)| Some((key, edits.kept(value)?)));
            let inserted = edits
                .inserted_in(value)
                .filter_map(|(slot, value)| match slot {
                    Slot::Key(key) => Some((key, value)),
                    Slot::Position(_) => None,
                });
            return serializer.collect_map(
                kept.chain(inserted)
                    .map(|(key, content)| (key, edited(content))),
            );
        }
        // A removed item is restored at its stored position, or at the end.
        let incoming_items = incoming.into_iter().flat_map(JsonRef::items);
        let mut kept = incoming_items.filter_map(|item| edits.kept(item));
        let mut inserted = edits.inserted_in(value).peekable();
        let items = (0..).map_while(|position| {
            let is_due =
                |(slot, _): &(Slot<'_>, _)| matches!(slot, Slot::Position(at) if *at <= position);
            match inserted.next_if(is_due) {
                Some((_, item)) => Some(item),
                None => kept.next().or_else(|| Some(inserted.next()?.1)),
            }
        });
        serializer.collect_seq(items.map(edited))
    }
}
