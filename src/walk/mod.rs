//! The one way to walk objects: both sides together, with all of a rule's paths at once.

mod cursor;
mod difference;
pub mod pair;
mod place;

use std::ops::ControlFlow;

use crate::json::Node;
use crate::path::{Pairing, Path};
use crate::value::Equivalence;

pub use cursor::{Cursor, Role};
pub use difference::are_equal;
pub use place::{Place, Segment, Sides};

/// What the API server writes in an object's `metadata`.
pub const SERVER_WRITTEN: [&str; 7] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "uid",
];

/// Which parts of an object a walk can see.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Everything,
    /// All but what the server writes.
    Judged,
    /// As `Judged`, but only `status` and `metadata`.
    Status,
}

/// Which children of a spot to visit.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Those that a path leads into.
    Paths,
    /// All that an entry at or above the spot covers.
    Covered,
}

/// A place, and the paths that have come to it.
pub struct Spot<'a> {
    pub place: Place<'a>,
    /// It is a list item that only one of the objects has.
    pub is_lone_item: bool,
    /// For a lone item: an item of the same key that both objects have.
    pub twin: Option<Node<'a>>,
    cursors: Vec<Cursor<'a>>,
    scope: Scope,
}

impl<'a> Spot<'a> {
    pub fn root(objects: Sides<Node<'a>>, scope: Scope, cursors: Vec<Cursor<'a>>) -> Self {
        Spot {
            place: Place::root(objects),
            is_lone_item: false,
            twin: None,
            cursors,
            scope,
        }
    }

    /// Visits the values that one path selects in an object, whatever their place in it.
    pub fn select_in(object: Option<Node<'a>>, path: &'a Path, mut visit: impl FnMut(Node<'a>)) {
        let cursor = Cursor::new(path, Role::Entry(0), Equivalence::default());
        let root = Spot::root(Sides::of(None, object), Scope::Everything, vec![cursor]);
        root.select(&mut |spot| spot.place.values().new.into_iter().for_each(&mut visit));
    }

    /// The same spot, as if it held other values.
    pub fn holding(&self, old: Option<Node<'a>>, new: Option<Node<'a>>) -> Self {
        Spot {
            place: self.place.holding(Sides::of(old, new)),
            cursors: self.cursors.clone(),
            ..*self
        }
    }

    /// The paths that end here.
    pub fn arrivals(&self) -> impl Iterator<Item = &Cursor<'a>> {
        self.cursors
            .iter()
            .filter(|it| it.steps.is_empty() && it.is_judging())
    }

    /// The most specific path that ends here.
    pub fn decisive(&self) -> Option<&Cursor<'a>> {
        self.arrivals().min_by_key(|it| (it.breadth, it.role))
    }

    /// The paths that end here and are as specific as the decisive one.
    pub fn equally_decisive(&self) -> impl Iterator<Item = &Cursor<'a>> {
        let best = self.decisive().map(|it| it.breadth);
        self.arrivals().filter(move |it| Some(it.breadth) == best)
    }

    /// Whether this is on the way to a more specific path.
    pub fn leads_deeper(&self) -> bool {
        self.cursors
            .iter()
            .any(|it| !it.steps.is_empty() && it.is_judging())
    }

    /// Whether an entry above has no say here: it judges `finalizers` only by naming them.
    pub fn needs_naming(&self) -> bool {
        self.place.key() == Some("finalizers")
            && self
                .place
                .parent()
                .is_some_and(|it| self.is_own_metadata(it))
    }

    /// Visits every spot at or under this one where a path ends and the incoming object has a value.
    pub fn select(&self, visit: &mut dyn FnMut(&Spot<'a>)) {
        if self.place.values().new.is_none() {
            return;
        }
        if self.decisive().is_some() {
            visit(self);
        }
        self.follow_paths(&mut |child| child.select(visit));
    }

    /// Visits the children that a path leads into.
    pub fn follow_paths(&self, visit: &mut dyn FnMut(&Spot<'a>)) {
        if self.leads_deeper() {
            let _ = self.children(Reach::Paths, &mut |child| {
                visit(child);
                ControlFlow::Continue(())
            });
        }
    }

    /// Map members come in key order; list items by position, or by key where both sides have some.
    fn children(
        &self,
        reach: Reach,
        visit: &mut dyn FnMut(&Spot<'a>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let values = self.place.values();
        for member in pair::members(values) {
            let key = member.latest().map_or("", |(key, _)| key);
            if let Some(child) = self.field(reach, key, member.and_then(|(_, value)| Some(value)))
                && (reach == Reach::Paths || !child.needs_naming())
            {
                visit(&child)?;
            }
        }
        let lists = values.and_then(|value| value.is_list().then_some(value));
        if lists.latest().is_none() {
            return ControlFlow::Continue(());
        }
        let pairing = self.pairing().unwrap_or(Pairing::Position);
        let ends_at_items = |it: &&Cursor<'a>| match it.steps {
            [last] => it.is_judging() && last.is_wildcard() && last.pairing().is_some(),
            _ => false,
        };
        let item_entry = self
            .cursors
            .iter()
            .filter(ends_at_items)
            .min_by_key(|it| (it.breadth, it.role));
        let equivalence = item_entry.map(|it| it.equivalence).unwrap_or_default();
        pair::items(lists, &pairing, equivalence, |item, twin| {
            match self.item(reach, item, &pairing) {
                Some(child) => visit(&Spot { twin, ..child }),
                None => ControlFlow::Continue(()),
            }
        })
    }

    /// How the rule pairs the list here, unless by position.
    pub fn pairing(&self) -> Option<Pairing> {
        let pairings = self
            .cursors
            .iter()
            .filter_map(|it| it.steps.first()?.pairing());
        pairings.into_iter().find(|it| *it != Pairing::Position)
    }

    /// The spot under a map key, unless it is out of scope or out of reach.
    pub fn field(&self, reach: Reach, key: &'a str, values: Sides<Node<'a>>) -> Option<Spot<'a>> {
        let in_metadata = self.is_own_metadata(&self.place);
        let is_hidden = match self.place.depth() {
            0 => self.scope == Scope::Status && !matches!(key, "status" | "metadata"),
            _ => in_metadata && SERVER_WRITTEN.contains(&key),
        };
        if is_hidden {
            return None;
        }
        let must_be_named = in_metadata && key == "finalizers";
        let cursors = (self.cursors.iter().filter_map(|it| it.into_field(key)))
            .filter(|it| !(must_be_named && it.took_wildcard));
        self.child(reach, cursors.collect(), Segment::Key(key), values)
    }

    /// The spot of a list item, unless it is out of reach.
    pub fn item(
        &self,
        reach: Reach,
        item: Sides<pair::Item<'a>>,
        pairing: &Pairing,
    ) -> Option<Spot<'a>> {
        let cursors = self.cursors.iter().filter_map(|it| it.into_item(item));
        let segment = Segment::Item {
            positions: item.and_then(|(position, _)| Some(position)),
            pairing: pairing.clone(),
        };
        let values = item.and_then(|(_, value)| Some(value));
        self.child(reach, cursors.collect(), segment, values)
    }

    fn child(
        &self,
        reach: Reach,
        mut cursors: Vec<Cursor<'a>>,
        segment: Segment<'a>,
        values: Sides<Node<'a>>,
    ) -> Option<Spot<'a>> {
        if reach == Reach::Paths && !cursors.iter().any(Cursor::is_judging) {
            return None;
        }
        let place = self.place.child(segment, values);
        let is_lone = place.values().is_one_sided();
        for cursor in &mut cursors {
            cursor.in_lone_member |= is_lone && cursor.took_wildcard;
        }
        Some(Spot {
            is_lone_item: is_lone && place.is_item(),
            twin: None,
            place,
            cursors,
            scope: self.scope,
        })
    }

    fn is_own_metadata(&self, place: &Place<'_>) -> bool {
        self.scope != Scope::Everything && place.depth() == 1 && place.key() == Some("metadata")
    }
}
