//! Many paths as one prefix tree, so that a step is matched once however many paths share it, and a
//! key finds its steps without trying them all.
//!
//! The tree is implicit. Sorted paths with a common prefix are adjacent, so a subtree is a slice.

use std::borrow::Cow;

use super::{KeySelector, Pairing, Step};
use crate::budget::{self, Work};
use crate::sorted::{equal_range, heap_sorted, prefixes_of, split_while};

/// A path, with a value that its owner gets back when the path matches.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct TaggedPath<'p, T> {
    /// The path's steps.
    pub steps: &'p [Step],
    /// The owner's value.
    pub tag: T,
}

/// A set of paths, sorted so that it can be used as a prefix tree.
pub struct PathTree<'p, T>(Vec<TaggedPath<'p, T>>);

impl<'p, T: Ord> PathTree<'p, T> {
    /// Sorts the paths into a tree.
    pub fn new(paths: Vec<TaggedPath<'p, T>>) -> Self {
        let among = paths.len();
        for path in &paths {
            let bytes = path.steps.iter().map(Step::size).sum();
            budget::spend(Work::Search { among, bytes });
        }
        PathTree(heap_sorted(paths))
    }
}

impl<T> PathTree<'_, T> {
    /// The subtree of all paths. `None` if there are none.
    pub fn root(&self) -> Option<Subtree<'_, T>> {
        let paths = &self.0[..];
        (!paths.is_empty()).then_some(Subtree { paths, depth: 0 })
    }
}

/// The paths whose first `depth` steps are the same.
pub struct Subtree<'t, T> {
    paths: &'t [TaggedPath<'t, T>],
    depth: usize,
}

impl<T> Clone for Subtree<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Subtree<'_, T> {}

/// An edge of the tree: a step, and the paths that take it.
pub struct Edge<'t, T> {
    /// The step.
    pub step: &'t Step,
    /// The paths, after that step.
    pub subtree: Subtree<'t, T>,
}

/// Returns the value of a list item's key field as a string, if the item has that field.
pub type KeyText<'k, 'a> = dyn Fn(&str) -> Option<Cow<'a, str>> + 'k;

/// Returns a list item as a string, if it is a scalar.
pub type OwnText<'k, 'a> = dyn Fn() -> Option<Cow<'a, str>> + 'k;

impl<'t, T> Subtree<'t, T> {
    /// A value that identifies this subtree within its tree.
    pub fn id(self) -> impl Ord + use<T> {
        (self.paths.as_ptr().addr(), self.paths.len(), self.depth)
    }

    /// The tags of all of its paths.
    pub fn tags(self) -> impl Iterator<Item = &'t T> {
        self.paths.iter().map(|path| &path.tag)
    }

    /// The tags of the paths that end here, in order.
    pub fn ends(self) -> impl Iterator<Item = &'t T> {
        let paths = self.paths.iter();
        let ended = paths.take_while(move |path| path.steps.len() == self.depth);
        ended.map(|path| &path.tag)
    }

    /// Whether some path has more steps.
    pub fn has_more_steps(self) -> bool {
        self.paths.last().and_then(|path| self.next(path)).is_some()
    }

    /// One edge for each distinct next step.
    pub fn edges(self) -> impl Iterator<Item = Edge<'t, T>> {
        let by_step = self.split_by(|a, b| a == b);
        by_step.map(|(step, subtree)| Edge {
            step,
            subtree: Subtree {
                depth: subtree.depth + 1,
                ..subtree
            },
        })
    }

    /// The paths whose next step is a field name. That step is not taken.
    pub fn before_fields(self) -> Option<Self> {
        self.part(split_while(self.with_more_steps(), |path| self.is_before_field(path)).0)
    }

    /// The paths whose next step selects list items, grouped by how it pairs them. That step is not
    /// taken.
    pub fn before_items(self) -> impl Iterator<Item = (Pairing, Self)> {
        let pair_alike = |a: &Step, b: &Step| match (a, b) {
            (Step::Keyed(a), Step::Keyed(b)) => a.fields == b.fields,
            (a, b) => a.pairing() == b.pairing(),
        };
        let by_pairing = self.without_fields().split_by(pair_alike);
        by_pairing.filter_map(|(step, subtree)| Some((step.pairing()?, subtree)))
    }

    /// The edges whose step can select a list item.
    pub fn edges_into_items(self) -> impl Iterator<Item = Edge<'t, T>> {
        self.without_fields().edges()
    }

    /// Visits the edges whose step matches a map key.
    pub fn edges_for_key(self, key: &str, visit: &mut dyn FnMut(Edge<'t, T>)) {
        if let Some(fields) = self.before_fields() {
            fields.edges_for_text(key, visit);
        }
        // Field steps sort first, so if the last path has one next, no path has a `*` next.
        let last = self.paths.last();
        if !last.is_some_and(|path| self.is_before_field(path)) {
            self.edge_at(&Step::Every).into_iter().for_each(visit);
        }
    }

    /// Visits the edges whose step matches a list item. Field steps are not among them, since they
    /// apply inside the item.
    pub fn edges_for_item(
        self,
        position: usize,
        own_text: &OwnText<'_, '_>,
        key_text: &KeyText<'_, '_>,
        visit: &mut dyn FnMut(Edge<'t, T>),
    ) {
        for (pairing, subtree) in self.before_items() {
            let steps: &[Step] = match pairing {
                Pairing::Position => &[Step::Every, Step::Position(position)],
                Pairing::Value => {
                    subtree.edges_for_scalar(own_text, visit);
                    &[Step::Set]
                }
                Pairing::Keys(fields) => {
                    subtree.edges_for_keys(&fields, key_text, visit);
                    continue;
                }
            };
            let edges = steps.iter().filter_map(|step| subtree.edge_at(step));
            edges.for_each(&mut *visit);
        }
    }

    /// Visits the matching `[=text]` edges, for paths whose next steps pair by value. Among those,
    /// `[=*]` sorts first.
    fn edges_for_scalar(self, own_text: &OwnText<'_, '_>, visit: &mut dyn FnMut(Edge<'t, T>)) {
        let (_, paths) = split_while(self.paths, |path| self.next(path) == Some(&Step::Set));
        if let Some(text) = (!paths.is_empty()).then(own_text).flatten() {
            Subtree { paths, ..self }.edges_for_text(&text, visit);
        }
    }

    /// Visits the edges whose glob matches a string, for paths whose next steps are all fields or
    /// all `[=text]`.
    #[inline(always)]
    fn edges_for_text(self, text: &str, visit: &mut dyn FnMut(Edge<'t, T>)) {
        let prefix = |path: &TaggedPath<'t, T>| -> &'t [u8] {
            let glob = self.next(path).and_then(Step::glob);
            glob.map_or(&[], |glob| glob.prefix().as_bytes())
        };
        prefixes_of(text.as_bytes(), self.paths, prefix, |paths| {
            for edge in (Subtree { paths, ..self }).edges() {
                if edge.step.glob().is_some_and(|glob| glob.matches(text)) {
                    visit(edge);
                }
            }
        });
    }

    /// Visits the matching keyed edges, narrowing them down one key field at a time. `fields` are
    /// those still to be tested.
    pub(super) fn edges_for_keys(
        self,
        fields: &[String],
        key_text: &KeyText<'_, '_>,
        visit: &mut dyn FnMut(Edge<'t, T>),
    ) {
        let Some((field, later_fields)) = fields.split_first() else {
            return self.edges().for_each(visit);
        };
        let wanted = |path: &TaggedPath<'t, T>| match self.next(path) {
            Some(Step::Keyed(KeySelector { wanted, .. })) => {
                let index = wanted.len().checked_sub(fields.len())?;
                wanted.get(index)?.as_deref()
            }
            _ => None,
        };
        let (stars, literals) = split_while(self.paths, |path| wanted(path).is_none());
        let text = (!literals.is_empty()).then(|| key_text(field)).flatten();
        let equal = text.map_or(&[][..], |text| {
            let (among, bytes) = (literals.len(), text.len());
            budget::spend(Work::Search { among, bytes });
            equal_range(literals, |path| wanted(path).cmp(&Some(&text)))
        });
        for paths in [stars, equal] {
            if let Some(subtree) = self.part(paths)
                && budget::try_spend(Work::Match)
            {
                subtree.edges_for_keys(later_fields, key_text, visit);
            }
        }
    }

    fn edge_at(self, step: &Step) -> Option<Edge<'t, T>> {
        let paths = equal_range(self.paths, |path| self.next(path).cmp(&Some(step)));
        self.part(paths)?.edges().next()
    }

    /// Splits the paths that have more steps into groups with similar next steps, and gives the
    /// first step of each group.
    fn split_by(
        self,
        are_alike: fn(&Step, &Step) -> bool,
    ) -> impl Iterator<Item = (&'t Step, Self)> {
        let mut rest = self.with_more_steps();
        std::iter::from_fn(move || {
            let (first, others) = rest.split_first()?;
            let step = self.next(first)?;
            let is_alike = |path: &TaggedPath<'t, T>| {
                budget::spend(Work::Read(step.size()));
                self.next(path).is_some_and(|other| are_alike(step, other))
            };
            let paths;
            (paths, rest) = rest.split_at_checked(1 + split_while(others, is_alike).0.len())?;
            budget::try_spend(Work::Match).then_some((step, Subtree { paths, ..self }))
        })
    }

    fn without_fields(self) -> Self {
        let (_, paths) = split_while(self.with_more_steps(), |path| self.is_before_field(path));
        Subtree { paths, ..self }
    }

    fn is_before_field(self, path: &TaggedPath<'t, T>) -> bool {
        matches!(self.next(path), Some(Step::Field(_)))
    }

    fn with_more_steps(self) -> &'t [TaggedPath<'t, T>] {
        split_while(self.paths, |path| self.next(path).is_none()).1
    }

    fn part(self, paths: &'t [TaggedPath<'t, T>]) -> Option<Self> {
        (!paths.is_empty()).then_some(Subtree { paths, ..self })
    }

    fn next(self, path: &TaggedPath<'t, T>) -> Option<&'t Step> {
        path.steps.get(self.depth)
    }
}
