//! Where, within a value, CEL finds equal what the policy would tell apart.

use super::cases::Budget;
use super::gap::Gap;
use super::node::{Node, Type};
use super::place::{Place, Step};

/// Each takes a path in a rule, which has room for a thousand.
const MOST_PLACES: usize = 400;

#[derive(Clone, Default, PartialEq)]
pub struct Leniency {
    /// The items of the lists whose order does not count.
    pub unordered: Vec<Place>,
    /// Times and durations, which have several spellings.
    pub respellable: Vec<Place>,
    /// The members of the objects that keep undeclared fields. The API server takes two such objects
    /// for equal if they have as many fields, and those that both have are equal.
    pub interchangeable: Vec<Place>,
    /// Here the policy is the lenient one: below an entry's path, an empty list is the same as none.
    pub has_inner_list: bool,
}

impl Leniency {
    /// Of all that is under a place.
    pub fn at(root: Node<'_>, place: &Place, budget: &Budget) -> Result<Leniency, Gap> {
        let (mut found, start) = (Leniency::default(), place.steps().len());
        let mut gap = None;
        let node = root.at(place).ok_or(Gap::NoPath)?;
        node.walk(&mut place.steps().to_vec(), &mut |way, node| {
            let below = &way[start..];
            let is_unordered = matches!(below.last(), Some(Step::ByKey(_) | Step::ByValue));
            let is_respellable = matches!(node.value_type(), Type::Time | Type::Duration);
            found.has_inner_list |= !below.is_empty() && node.is_list() && !node.is_never_empty();
            // A set's items pair by their whole text, whatever the paths into them say.
            let is_in_a_set = below.contains(&Step::ByValue);
            let open_objects = open_objects_at(root, way, node);
            if is_in_a_set && !open_objects.is_empty() {
                gap = Some(Gap::UndeclaredFields);
            }
            let members = open_objects
                .iter()
                .map(|object| object.then(Step::MapValue));
            found.interchangeable.extend(members);
            if is_respellable && is_in_a_set {
                gap = Some(Gap::Spelling);
            } else if is_unordered && below[..below.len() - 1].contains(&Step::ByValue) {
                gap = Some(Gap::Items);
            } else if is_unordered {
                found.unordered.push(Place::of(way));
            } else if is_respellable {
                found.respellable.push(Place::of(way));
            }
            if !budget.affords(2) || found.size() > MOST_PLACES {
                gap = Some(Gap::TooComplex);
            }
            gap.is_none()
        });
        let is_sayable = || found.places().all(|it| it.as_path().is_some());
        match gap {
            Some(gap) => Err(gap),
            None if !budget.affords(20 * found.size()) => Err(Gap::TooComplex),
            None if !is_sayable() => Err(Gap::NoPath),
            None => Ok(found),
        }
    }

    fn places(&self) -> impl Iterator<Item = &Place> {
        (self.unordered.iter().chain(&self.respellable)).chain(&self.interchangeable)
    }

    /// Whether `other`, which is that of `place`, lets pass all that this one does there.
    pub fn is_within(&self, other: &Leniency, place: &Place) -> bool {
        let matters = |own: &&Place| match own.steps().last() {
            Some(Step::MapValue) => own.parent().is_some_and(|object| object.overlaps(place)),
            _ => own.overlaps(place),
        };
        let pairs = [
            (&self.unordered, &other.unordered),
            (&self.respellable, &other.respellable),
            (&self.interchangeable, &other.interchangeable),
        ];
        pairs.iter().all(|(own, theirs)| {
            own == theirs
                || own
                    .iter()
                    .filter(matters)
                    .all(|lenient| theirs.contains(lenient))
        })
    }

    pub fn size(&self) -> usize {
        self.unordered.len() + self.respellable.len() + self.interchangeable.len()
    }

    pub fn is_none(&self) -> bool {
        self.size() == 0
    }
}

/// The objects with undeclared fields that one schema stands for: its own, and a resource's `metadata`,
/// of which a rule sees only the name.
fn open_objects_at(root: Node<'_>, way: &[Step], node: Node<'_>) -> Vec<Place> {
    if node.value_type() != Type::Object || node.is_map() {
        return Vec::new();
    }
    let place = Place::of(way);
    let is_in_keeping_list = place.is_item()
        && (place.parent().and_then(|list| root.at(&list)))
            .is_some_and(Node::keeps_undeclared_fields);
    let is_own_metadata = place == Place::default().field("metadata");
    let is_open = node.keeps_undeclared_fields() || is_in_keeping_list || is_own_metadata;
    let metadata = node.is_embedded_resource().then(|| place.field("metadata"));
    is_open
        .then_some(place)
        .into_iter()
        .chain(metadata)
        .collect()
}
