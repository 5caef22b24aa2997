//! The changes that a revert makes to the incoming object, and the object with them made.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::budget::{self, Memory, Work};
use crate::json::Node;
use crate::path::Pairing;
use crate::value::is_unset;
use crate::walk::{Place, Segment};

/// Bounds a revert's memory. Past it, the request is denied instead.
const MOST_EDITS: usize = 200_000;
/// An entry in one of the maps, whose nodes may be half empty.
const BYTES_PER_EDIT: usize = 50;

/// What a revert of a place puts back: the place itself, or the outermost one above it that cannot
/// be mended in part.
pub fn unit_of_revert<'p, 'a>(place: &'p Place<'a>) -> &'p Place<'a> {
    let whole_parents = place.upwards().filter_map(|child| {
        let parent = child.parent()?;
        // An item has no identity but its position, which its neighbours' changes shift.
        let is_by_position =
            matches!(child.segment(), Segment::Item { pairing, .. } if *pairing == Pairing::Position);
        (is_by_position || is_restored_whole(parent)).then_some(parent)
    });
    whole_parents.last().unwrap_or(place)
}

/// A removed parent, an added item, or a value that changed its shape.
fn is_restored_whole(place: &Place<'_>) -> bool {
    match (place.values().old, place.values().new) {
        (_, None) => true,
        (None, Some(_)) => place.is_item(),
        (Some(old), Some(new)) => !old.has_shape_of(new),
    }
}

/// Values are known by their ids, so an edit costs the same at any depth.
#[derive(Default)]
pub struct Edits<'a> {
    /// Incoming values that give way to another, or to nothing.
    replaced: BTreeMap<usize, Option<Node<'a>>>,
    /// Values that join an incoming container, by its id and their own.
    inserted: BTreeMap<(usize, usize), (Slot<'a>, Node<'a>)>,
    /// Containers that only the incoming object has, by id.
    created: BTreeMap<usize, Created<'a>>,
    /// Each of a million items may ask for its list to be put back.
    last_restored: Option<Place<'a>>,
    memory: Memory,
}

struct Created<'a> {
    container: Node<'a>,
    /// The `null` or `[]` that is stored in its place.
    stored: Option<Node<'a>>,
}

#[derive(Clone, Copy)]
enum Slot<'a> {
    Key(&'a str),
    Position(usize),
}

impl<'a> Edits<'a> {
    /// Whether nothing is to be put back. To put back what neither object has is an edit too, since
    /// only a second judging shows that it mends nothing.
    pub fn is_empty(&self) -> bool {
        self.last_restored.is_none() && self.replaced.is_empty() && self.inserted.is_empty()
    }

    pub fn has_room(&self) -> bool {
        self.count() < MOST_EDITS
    }

    fn count(&self) -> usize {
        self.replaced.len() + self.inserted.len() + self.created.len()
    }

    /// Counts one search of the maps.
    fn spend_on_search(&self) {
        let (among, bytes) = (self.count(), 0);
        budget::spend(Work::Searched { among, bytes });
    }

    /// Puts back what the stored object has at a place.
    pub fn restore(&mut self, place: &Place<'a>) {
        let place = unit_of_revert(place);
        if self.last_restored.as_ref().is_some_and(|it| it.is(place)) {
            return;
        }
        self.last_restored = Some(place.clone());
        let count_before = self.count();
        self.spend_on_search();
        self.put(place, place.written().old);
        for parent in place.upwards().skip(1) {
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
        self.memory
            .take(BYTES_PER_EDIT * (self.count() - count_before));
    }

    /// Makes a place hold a value, or nothing. Its parent must be in the incoming object.
    pub fn put(&mut self, place: &Place<'a>, value: Option<Node<'a>>) {
        if let Some(incoming) = place.written().new {
            self.replaced.insert(incoming.id(), value);
            return;
        }
        let slot = match place.segment() {
            Segment::Key(key) => Some(Slot::Key(key)),
            Segment::Item { positions, .. } => positions.old.map(Slot::Position),
            Segment::Root => None,
        };
        let parent = place.parent().and_then(|it| it.written().new);
        if let (Some(parent), Some(slot), Some(value)) = (parent, slot, value) {
            self.inserted
                .insert((parent.id(), value.id()), (slot, value));
        }
    }

    pub fn replaces(&self, value: Node<'_>) -> bool {
        self.replaced.contains_key(&value.id())
    }

    /// Whether the value or anything in it is edited.
    pub fn touches(&self, value: Node<'_>) -> bool {
        self.spend_on_search();
        let ids = value.ids();
        self.inserted
            .range((ids.start, 0)..(ids.end, 0))
            .next()
            .is_some()
            || self.replaced.range(ids).next().is_some()
    }

    /// The edited object as JSON.
    pub fn write(&mut self, incoming: Option<Node<'a>>) -> serde_json::Result<String> {
        self.drop_emptied_containers();
        serde_json::to_string(&incoming.map(|value| Edited { value, edits: self }))
    }

    /// A container that came only to hold what is now reverted goes with it: `{}` is a value.
    fn drop_emptied_containers(&mut self) {
        // Inner containers have the larger ids.
        while let Some((id, Created { container, stored })) = self.created.pop_last() {
            let mut contents = container
                .items()
                .chain(container.members().map(|(_, it)| it));
            if contents.all(|it| self.kept(it).is_none_or(is_unset)) {
                self.replaced.insert(id, stored);
            }
        }
    }

    fn kept(&self, value: Node<'a>) -> Option<Node<'a>> {
        self.spend_on_search();
        self.replaced
            .get(&value.id())
            .copied()
            .unwrap_or(Some(value))
    }

    /// In stored order, since that is the order of their ids.
    fn inserted_in(&self, container: Node<'_>) -> impl Iterator<Item = (Slot<'a>, Node<'a>)> {
        let id = container.id();
        self.inserted
            .range((id, 0)..=(id, usize::MAX))
            .map(|(_, it)| *it)
    }
}

struct Edited<'e, 'a> {
    value: Node<'a>,
    edits: &'e Edits<'a>,
}

impl Serialize for Edited<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Edited { value, edits } = *self;
        if value.is_scalar() || !edits.touches(value) {
            return value.serialize(serializer);
        }
        let edited = |value| Edited { value, edits };
        if value.is_map() {
            let kept = value.sorted_members().into_iter();
            let kept = kept.filter_map(|(key, value)| Some((key, edits.kept(value)?)));
            let inserted = edits
                .inserted_in(value)
                .filter_map(|(slot, value)| match slot {
                    Slot::Key(key) => Some((key, value)),
                    Slot::Position(_) => None,
                });
            return serializer.collect_map(kept.chain(inserted).map(|(key, it)| (key, edited(it))));
        }
        // A removed item returns at its stored position, or last.
        let mut kept = value.items().filter_map(|item| edits.kept(item));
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
