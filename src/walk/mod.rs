//! The one way to walk objects: both sides together, with all of a check's paths at once.

mod children;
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
use children::Unchanged;
use cursor::Cursor;

pub use children::Reach;
pub use cursor::{Arrival, PathList, Paths, Role};
pub use difference::are_equal;
pub use place::{IncomingItem, Place, Segment};
pub use scope::{Area, Scope, Visibility};
pub use sides::Sides;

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
}
