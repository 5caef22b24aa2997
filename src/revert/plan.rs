//! Decides how to revert a request's violations without losing any other change.

use std::collections::BTreeSet;

use super::Edits;
use crate::budget::{self, MemoryReservation, Work};
use crate::json::{JsonRef, Tokens};
use crate::path::Pairing;
use crate::value::{Equivalence, is_unset};
use crate::walk::{ObjectField, OldNew, Scope, Segment, ValueSet, WalkNode, WalkPaths, are_equal};

/// The most edits in one revert, which bounds its memory. Beyond it, the request is denied instead.
const MAX_EDITS: usize = 200_000;
/// The memory for a map entry, and for the field that it keeps alive.
const BYTES_PER_CONTAINER: usize = 200;

/// What a revert of a field restores: the field itself, or the list item around it if the request
/// adds or removes that item. Part of an item would be meaningless without the rest.
pub fn revert_unit<'p, 'a>(field: &'p ObjectField<'a>) -> &'p ObjectField<'a> {
    let is_added_or_removed =
        |field: &&ObjectField<'_>| field.is_item() && field.values().has_only_one();
    let outermost = field.ancestors().filter(is_added_or_removed).last();
    outermost.unwrap_or(field)
}

/// Why it may be wrong to restore a value inside a map or list.
#[derive(Clone, Copy, PartialEq)]
pub enum Hazard {
    /// The list is paired by position, so the value could land in an item that it never belonged
    /// to.
    ItemsMayHaveMoved,
    /// The request has replaced the container with a value of another type, which would be lost.
    TypeChanged,
}

/// A map or list above a violation, in which a revert needs care.
#[derive(Clone)]
pub struct RiskyContainer<'a> {
    /// The map or list.
    pub field: ObjectField<'a>,
    /// What could go wrong.
    pub hazard: Hazard,
}

/// Identifies a container by the ids of its two values.
type ContainerId = (usize, usize);

fn id_of(container: &ObjectField<'_>) -> ContainerId {
    let ids = container.values().map(JsonRef::id);
    (ids.old.unwrap_or(0), ids.new.unwrap_or(0))
}

/// The hazard, if any, of restoring a field or anything under it in that field's parent.
fn hazard_in_parent<'p, 'a>(child: &'p ObjectField<'a>) -> Option<(&'p ObjectField<'a>, Hazard)> {
    let parent = child.parent()?;
    match (parent.values().old, parent.values().new, child.segment()) {
        (Some(old), Some(new), _) if !old.has_shape_of(new) => Some((parent, Hazard::TypeChanged)),
        (_, _, Segment::Item { pairing, .. }) if *pairing == Pairing::Position => {
            Some((parent, Hazard::ItemsMayHaveMoved))
        }
        _ => None,
    }
}

/// The containers in which violations cannot be reverted without losing another change.
#[derive(Default)]
pub struct Unrevertible(BTreeSet<ContainerId>);

impl Unrevertible {
    /// The container that prevents a field from being restored, if there is one.
    pub fn around<'a>(&self, field: &ObjectField<'a>) -> Option<RiskyContainer<'a>> {
        if self.0.is_empty() {
            return None;
        }
        let mut containers = revert_unit(field).ancestors().filter_map(hazard_in_parent);
        let (field, hazard) = containers.find(|(container, _)| {
            let (among, bytes) = (self.0.len(), 0);
            budget::spend(Work::Search { among, bytes });
            self.0.contains(&id_of(container))
        })?;
        let field = field.clone();
        Some(RiskyContainer { field, hazard })
    }
}

/// Collects the fields to restore. Whether that is safe in a list is known only once all are
/// collected.
pub struct RevertPlan<'a> {
    edits: Edits<'a>,
    restored: ValueSet<'a>,
    /// Each comes after the containers that enclose it.
    containers: Vec<RiskyContainer<'a>>,
    known_containers: BTreeSet<ContainerId>,
    /// A cache, since each of a million items may be in the same list.
    last_list: Option<ObjectField<'a>>,
    memory: MemoryReservation,
}

impl<'a> RevertPlan<'a> {
    /// An empty plan for these objects.
    pub fn new(objects: OldNew<JsonRef<'a>>) -> Self {
        RevertPlan {
            edits: Edits::default(),
            restored: ValueSet::new(objects),
            containers: Vec::new(),
            known_containers: BTreeSet::new(),
            last_list: None,
            memory: MemoryReservation::default(),
        }
    }

    /// Whether more fields can be added.
    pub fn has_room(&self) -> bool {
        self.edits.count() + self.containers.len() < MAX_EDITS
    }

    /// Adds a field whose stored value is to be restored.
    pub fn restore(&mut self, field: &ObjectField<'a>) {
        let unit = revert_unit(field);
        self.note_restored(unit);
        match hazard_in_parent(unit) {
            // A whole item of such a list is only ever restored with the list, so it needs no edit.
            Some((list, Hazard::ItemsMayHaveMoved)) => {
                if self.last_list.as_ref().is_some_and(|last| last.is(list)) {
                    return;
                }
                self.last_list = Some(list.clone());
            }
            Some((_, Hazard::TypeChanged)) | None => self.edits.restore(unit),
        }
        let first_new = self.containers.len();
        for (container, hazard) in unit.ancestors().filter_map(hazard_in_parent) {
            let (among, bytes) = (self.containers.len(), 0);
            budget::spend(Work::Search { among, bytes });
            if self.known_containers.insert(id_of(container)) {
                self.memory.grow(BYTES_PER_CONTAINER);
                let field = container.clone();
                self.containers
                    .insert(first_new, RiskyContainer { field, hazard });
            }
        }
    }

    fn note_restored(&mut self, field: &ObjectField<'_>) {
        for value in field.values() {
            self.restored.insert(value);
        }
    }

    /// The edits that revert the violations and nothing else, or the containers that prevent that.
    pub fn finish(mut self) -> Result<Edits<'a>, Unrevertible> {
        let mut unrevertible = BTreeSet::new();
        // Inner lists come first, since a restored list counts as restored in the list around it.
        while let Some(RiskyContainer { field, hazard }) = self.containers.pop() {
            if self.is_restored(field.values()) {
                continue;
            }
            let is_list = hazard == Hazard::ItemsMayHaveMoved;
            if is_list && self.has_only_violations(field.values()) {
                self.note_restored(&field);
                self.edits.restore(&field);
            } else if !(is_list && only_one_item_differs(field.values())) {
                unrevertible.insert(id_of(&field));
            }
        }
        if unrevertible.is_empty() {
            Ok(self.edits)
        } else {
            Err(Unrevertible(unrevertible))
        }
    }

    fn is_restored(&self, values: OldNew<JsonRef<'_>>) -> bool {
        values
            .into_iter()
            .all(|value| self.restored.contains(value))
    }

    /// Whether every change between two lists is a violation.
    fn has_only_violations(&mut self, lists: OldNew<JsonRef<'a>>) -> bool {
        all_items(lists, &mut |items| {
            items.are_identical()
                || self.is_restored(items)
                || self.has_only_restored_differences(items)
                || self.edits_give_the_stored_value(items)
        })
    }

    /// Whether both lists have the item, and everything that differs in it is restored.
    fn has_only_restored_differences(&self, items: OldNew<JsonRef<'a>>) -> bool {
        let mut all_are_restored = !items.has_only_one();
        let paths = WalkPaths::empty();
        WalkNode::root(items, Scope::Everything, &paths)
            .differences(Equivalence::default(), |difference, _| {
                all_are_restored &= self.is_restored(difference.field.values())
            });
        all_are_restored
    }

    /// Whether the edits turn the incoming item into the stored one. A list inside the item may be
    /// paired by key, and adding an item at its front is then one violation, although it shifts
    /// every position.
    fn edits_give_the_stored_value(&mut self, items: OldNew<JsonRef<'a>>) -> bool {
        let Ok(text) = self.edits.write(items.new) else {
            return false;
        };
        let _memory = MemoryReservation::new(text.len());
        Tokens::parse(&text).is_ok_and(|edited| {
            let edited = Some(edited.root()).filter(|value| !is_unset(*value));
            !items.has_only_one() && are_equal(OldNew::of(items.old, edited), Scope::Everything)
        })
    }
}

/// Whether two lists have the same length, and differ at one position at most. No item can then
/// have moved.
fn only_one_item_differs(lists: OldNew<JsonRef<'_>>) -> bool {
    let lengths = lists.map(|list| list.items().count());
    let mut differing = 0;
    lengths.old == lengths.new
        && all_items(lists, &mut |items| {
            differing += usize::from(!are_equal(items, Scope::Everything));
            differing <= 1
        })
}

/// Whether a test holds for the items at each position of two lists.
fn all_items<'a>(
    lists: OldNew<JsonRef<'a>>,
    holds: &mut dyn FnMut(OldNew<JsonRef<'a>>) -> bool,
) -> bool {
    let mut old = lists.old.into_iter().flat_map(JsonRef::items);
    let mut new = lists.new.into_iter().flat_map(JsonRef::items);
    loop {
        let items = OldNew::of(old.next(), new.next());
        if items.is_empty() {
            return true;
        }
        if !holds(items.filter(|value| !is_unset(*value))) {
            return false;
        }
    }
}
