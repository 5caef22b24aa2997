//! The step from a spot to the members or items under it.

use std::cell::LazyCell;
use std::ops::ControlFlow;

use super::cursor::{self, Cursor};
use super::pair::{self, Item, Pair};
use super::{Area, Segment, Sides, Spot, Visibility};
use crate::budget::{self, Work};
use crate::json::Node;
use crate::path::Pairing;
use crate::value::Equivalence;

/// Which children of a spot a walk goes into.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Those that a path leads into.
    Paths,
    /// All that an entry at or above the spot covers.
    Covered,
}

/// Whether a walk goes into children that are spelt alike in both objects.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unchanged {
    Visit,
    Skip,
    /// Also those that are written as `null` or `[]`.
    VisitEvenUnset,
}

impl Unchanged {
    fn skips(self, values: Sides<Node<'_>>) -> bool {
        self == Unchanged::Skip && values.are_spelt_alike()
    }
}

type Visit<'v, 'a, 'p> = dyn FnMut(&Spot<'a, 'p>) -> ControlFlow<()> + 'v;

impl<'a, 'p> Spot<'a, 'p> {
    /// Visits the children that are set in either object. A value that is a map in one and a list in
    /// the other has both kinds.
    pub(super) fn children(
        &self,
        reach: Reach,
        unchanged: Unchanged,
        visit: &mut Visit<'_, 'a, 'p>,
    ) -> ControlFlow<()> {
        let values = self.place.values();
        if values.filter(|it| it.is_map()).latest().is_some() {
            self.members(reach, unchanged, visit)?;
        }
        let lists = values.filter(|it| it.is_list());
        if lists.latest().is_some() {
            self.items(lists, reach, unchanged, visit)?;
        }
        ControlFlow::Continue(())
    }

    /// In key order.
    fn members(
        &self,
        reach: Reach,
        unchanged: Unchanged,
        visit: &mut Visit<'_, 'a, 'p>,
    ) -> ControlFlow<()> {
        for (key, values) in pair::members(self.place.values()) {
            // Comparing may take long, so the paths are asked first.
            let cursors = self.cursors_for_field(reach, key);
            let Some(cursors) = cursors.filter(|_| !unchanged.skips(values)) else {
                continue;
            };
            let child = self.field_with(cursors, key, values);
            let is_reached = reach == Reach::Paths || !child.must_be_named;
            if is_reached && child.is_to_be_visited(unchanged) {
                visit(&child)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// In the order of [`pair::items`].
    // Its frame is large, and would make the walk through maps take another page of stack.
    #[inline(never)]
    fn items(
        &self,
        lists: Sides<Node<'a>>,
        reach: Reach,
        unchanged: Unchanged,
        visit: &mut Visit<'_, 'a, 'p>,
    ) -> ControlFlow<()> {
        let pairing = self.pairing().unwrap_or(Pairing::Position);
        // Unless a step picks some items out, the paths go into every item alike.
        let is_same_for_all = !self.cursors.iter().any(Cursor::picks_items);
        let equivalence = LazyCell::new(|| cursor::equivalence_of_items(&self.cursors));
        let push_key = |item, out: &mut String| {
            pair::push_key(item, &pairing, *equivalence, out);
            // To spell an item otherwise must not take it out of a `[=text]` unnoticed.
            if !is_same_for_all
                && pairing == Pairing::Value
                && *equivalence != Equivalence::default()
            {
                self.cursors
                    .iter()
                    .for_each(|it| it.push_globs_for(item, out));
            }
        };
        let mut for_all = None;
        pair::items(lists, &pairing, &push_key, |Pair { item, namesake }| {
            if unchanged.skips(item.map(|it| it.value)) {
                return ControlFlow::Continue(());
            }
            let for_this = || self.cursors_for_item(reach, item);
            let cursors = match is_same_for_all {
                true => for_all.get_or_insert_with(for_this).clone(),
                false => for_this(),
            };
            match cursors.map(|cursors| self.item_with(cursors, Pair { item, namesake }, &pairing))
            {
                Some(child) if child.is_to_be_visited(unchanged) => visit(&child),
                _ => ControlFlow::Continue(()),
            }
        })
    }

    fn is_to_be_visited(&self, unchanged: Unchanged) -> bool {
        self.place.values().latest().is_some() || unchanged == Unchanged::VisitEvenUnset
    }

    /// The spot under a map key, unless it is out of scope or out of reach.
    pub fn field(&self, reach: Reach, key: &'a str, values: Sides<Node<'a>>) -> Option<Self> {
        Some(self.field_with(self.cursors_for_field(reach, key)?, key, values))
    }

    fn cursors_for_field(&self, reach: Reach, key: &str) -> Option<Vec<Cursor<'p>>> {
        let must_be_named = match self.visibility_of(key) {
            Visibility::Open => false,
            Visibility::IfNamed => true,
            Visibility::Hidden => return None,
        };
        let depth = self.place.depth() + 1;
        self.next_cursors(reach, |cursor, out| {
            cursor.enter_field(key, depth, must_be_named, out);
        })
    }

    fn field_with(&self, cursors: Vec<Cursor<'p>>, key: &'a str, values: Sides<Node<'a>>) -> Self {
        let place = self.place.child(Segment::Key(key), values);
        Spot {
            gating: (self.gating.as_ref()).map(|it| it.of_child(&place, &cursors, None)),
            place,
            is_unpaired_item: false,
            namesake: None,
            must_be_named: self.visibility_of(key) == Visibility::IfNamed,
            cursors,
            scope: self.scope,
            area: self.area.under(key),
        }
    }

    /// The spot of a list item, unless it is out of reach.
    pub fn item(&self, reach: Reach, item: Sides<Item<'a>>, pairing: &Pairing) -> Option<Self> {
        let (cursors, namesake) = (self.cursors_for_item(reach, item)?, None);
        Some(self.item_with(cursors, Pair { item, namesake }, pairing))
    }

    fn cursors_for_item(&self, reach: Reach, item: Sides<Item<'a>>) -> Option<Vec<Cursor<'p>>> {
        let depth = self.place.depth() + 1;
        self.next_cursors(reach, |cursor, out| cursor.enter_item(item, depth, out))
    }

    fn item_with(
        &self,
        cursors: Vec<Cursor<'p>>,
        Pair { item, namesake }: Pair<'a>,
        pairing: &Pairing,
    ) -> Self {
        budget::spend(Work::Values(4 + 2 * cursors.len()));
        let segment = Segment::Item {
            positions: item.map(|it| it.position),
            pairing: pairing.clone(),
        };
        let place = self.place.child(segment, item.map(|it| it.value));
        Spot {
            is_unpaired_item: place.values().is_one_sided(),
            gating: (self.gating.as_ref()).map(|it| it.of_child(&place, &cursors, namesake)),
            place,
            namesake: namesake.and_then(Sides::latest),
            must_be_named: false,
            cursors,
            scope: self.scope,
            area: Area::Elsewhere,
        }
    }

    /// The cursors of a child, unless it is out of reach.
    fn next_cursors(
        &self,
        reach: Reach,
        enter: impl Fn(&Cursor<'p>, &mut Vec<Cursor<'p>>),
    ) -> Option<Vec<Cursor<'p>>> {
        let mut cursors = Vec::new();
        for cursor in self.cursors.iter().filter(|it| it.goes_on()) {
            budget::spend(Work::Match);
            enter(cursor, &mut cursors);
        }
        budget::spend(Work::Values(1 + self.cursors.len()));
        (reach == Reach::Covered || cursors.iter().any(Cursor::is_judging)).then_some(cursors)
    }
}
