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
        self.unordered.iter().chain(&self.respellable)
    }

    pub fn size(&self) -> usize {
        self.unordered.len() + self.respellable.len()
    }

    pub fn is_none(&self) -> bool {
        self.size() == 0
    }
}
