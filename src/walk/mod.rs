//! The one way to walk objects: both sides together, with all of a check's paths at once.

mod cursor;
mod difference;
pub mod pair;
mod place;
mod scope;
mod sides;

use std::ops::ControlFlow;

use crate::budget::{self, Work};
use crate::json::Node;
use crate::path::{Pairing, Path};
use crate::sorted::short_list_in_order;
use cursor::Cursor;
use pair::{Item, Pair};

pub use cursor::{Arrival, PathList, Paths, Role};
pub use difference::are_equal;
pub use place::{IncomingItem, Place, Segment};
pub use scope::{Area, Scope, Visibility};
pub use sides::Sides;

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
enum Unchanged {
    Visit,
    Skip,
}

/// A place, and the paths that have come to it. `'a` is the objects' lifetime, and `'p` the paths'.
pub struct Spot<'a, 'p> {
    pub place: Place<'a>,
    /// It is a list item that only one of the objects has.
    pub is_unpaired_item: bool,
    /// For such an item: one of the same key that both objects have.
    pub namesake: Option<Node<'a>>,
    /// An entry above has no say here: only a path that spells out the key does.
    pub must_be_named: bool,
    cursors: Vec<Cursor<'p>>,
    scope: Scope,
    area: Area,
}

/// Visits the values that one path selects under a value, whatever their place in it.
pub fn select_values<'a>(from: Node<'a>, path: &Path, visit: &mut dyn FnMut(Node<'a>)) {
    let paths = Paths::only(path);
    let root = Spot::root(Sides::of(None, Some(from)), Scope::Everything, &paths);
    root.select(&mut |spot| spot.place.values().new.into_iter().for_each(&mut *visit));
}

impl<'a, 'p> Spot<'a, 'p> {
    pub fn root(objects: Sides<Node<'a>>, scope: Scope, paths: &'p Paths<'_>) -> Self {
        Spot {
            place: Place::root(objects),
            is_unpaired_item: false,
            namesake: None,
            must_be_named: false,
            cursors: paths.cursors(),
            scope,
            area: Area::Top,
        }
    }

    /// The same spot, as if it held other values.
    pub fn holding(&self, old: Option<Node<'a>>, new: Option<Node<'a>>) -> Self {
        budget::spend(Work::Values(8 + self.cursors.len()));
        Spot {
            place: self.place.holding(Sides::of(old, new)),
            cursors: self.cursors.clone(),
            ..*self
        }
    }

    /// The paths that end here.
    fn arrivals(&self) -> impl Iterator<Item = Arrival> {
        let arrivals = self.cursors.iter().flat_map(Cursor::arrivals);
        arrivals.inspect(|_| budget::spend(Work::Values(2)))
    }

    /// The entries that have a path which ends here, in order.
    pub fn entries(&self) -> Vec<usize> {
        self.entries_of(|_| true)
    }

    /// Those of [`Spot::entries`] whose path is as specific as any that ends here.
    pub fn most_specific_entries(&self) -> Vec<usize> {
        let best = self.decisive();
        self.entries_of(|it| best.is_some_and(|best| it.is_as_specific_as(&best)))
    }

    fn entries_of(&self, is_wanted: impl FnMut(&Arrival) -> bool) -> Vec<usize> {
        budget::spend(Work::Allocation);
        let arrivals = self.arrivals().filter(is_wanted);
        let mut entries = short_list_in_order(arrivals.filter_map(|it| it.entry()).collect());
        entries.dedup();
        entries
    }

    /// The most specific path that ends here.
    pub fn decisive(&self) -> Option<Arrival> {
        let cursors = self.cursors.iter();
        cursors.filter_map(|it| it.arrivals().next()).min()
    }

    /// Whether this is on the way to a more specific path.
    pub fn leads_deeper(&self) -> bool {
        self.cursors.iter().any(Cursor::leads_deeper)
    }

    /// How the rule pairs the list here, unless by position.
    pub fn pairing(&self) -> Option<Pairing> {
        cursor::pairing(&self.cursors)
    }

    /// Whether a member of the map here is in the walk's scope.
    pub fn visibility_of(&self, key: &str) -> Visibility {
        self.scope.visibility(self.area, key)
    }

    /// Visits every spot at or under this one where a path ends and the incoming object has a value.
    pub fn select(&self, visit: &mut dyn FnMut(&Spot<'a, 'p>)) {
        if self.place.values().new.is_none() {
            return;
        }
        if self.decisive().is_some() {
            visit(self);
        }
        self.follow_paths(&mut |child| child.select(visit));
    }

    /// Visits the children that a path leads into.
    pub fn follow_paths(&self, visit: &mut dyn FnMut(&Spot<'a, 'p>)) {
        self.follow(Unchanged::Visit, visit);
    }

    /// Like [`Spot::follow_paths`], less the children in which nothing can have changed.
    pub fn follow_changes(&self, visit: &mut dyn FnMut(&Spot<'a, 'p>)) {
        self.follow(Unchanged::Skip, visit);
    }

    fn follow(&self, unchanged: Unchanged, visit: &mut dyn FnMut(&Spot<'a, 'p>)) {
        if self.leads_deeper() {
            let _ = self.children(Reach::Paths, unchanged, &mut |child| {
                visit(child);
                ControlFlow::Continue(())
            });
        }
    }

    /// Map members come in key order, and list items as [`pair::items`] gives them.
    fn children(
        &self,
        reach: Reach,
        unchanged: Unchanged,
        visit: &mut dyn FnMut(&Spot<'a, 'p>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let is_skipped =
            |values: Sides<Node<'a>>| unchanged == Unchanged::Skip && values.are_spelt_alike();
        let mut visit_if_set = |child: Option<Spot<'a, 'p>>| match child {
            Some(child) if child.place.values().latest().is_some() => visit(&child),
            _ => ControlFlow::Continue(()),
        };
        let values = self.place.values();
        for (key, member) in pair::members(values) {
            // Comparing may take long, so the paths are asked first.
            let cursors = self.cursors_for_field(reach, key);
            if let Some(cursors) = cursors.filter(|_| !is_skipped(member)) {
                let child = self.field_with(cursors, key, member);
                visit_if_set(Some(child).filter(|it| reach == Reach::Paths || !it.must_be_named))?;
            }
        }
        let lists = values.filter(|value| value.is_list());
        if lists.latest().is_none() {
            return ControlFlow::Continue(());
        }
        let pairing = self.pairing().unwrap_or(Pairing::Position);
        let equivalence = || cursor::equivalence_of_items(&self.cursors);
        // Unless a step picks some items out, the paths go into every item alike.
        let is_same_for_all = !self.cursors.iter().any(Cursor::picks_items);
        let mut for_all = None;
        pair::items(lists, &pairing, equivalence, |Pair { item, namesake }| {
            if is_skipped(item.map(|it| it.value)) {
                return ControlFlow::Continue(());
            }
            let for_this = || self.cursors_for_item(reach, item);
            let cursors = match is_same_for_all {
                true => for_all.get_or_insert_with(for_this).clone(),
                false => for_this(),
            };
            let child = cursors.map(|cursors| self.item_with(cursors, item, &pairing));
            visit_if_set(child.map(|child| Spot { namesake, ..child }))
        })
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
        Spot {
            place: self.place.child(Segment::Key(key), values),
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
        Some(self.item_with(self.cursors_for_item(reach, item)?, item, pairing))
    }

    fn cursors_for_item(&self, reach: Reach, item: Sides<Item<'a>>) -> Option<Vec<Cursor<'p>>> {
        let depth = self.place.depth() + 1;
        self.next_cursors(reach, |cursor, out| cursor.enter_item(item, depth, out))
    }

    fn item_with(
        &self,
        cursors: Vec<Cursor<'p>>,
        item: Sides<Item<'a>>,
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
            place,
            namesake: None,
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
