//! Many paths as one tree, so that a step is matched once however many paths take it, and a key
//! finds its steps without trying them all.
//!
//! The tree is never built. Sorted paths that begin alike stand together, so a branch is a slice.

use std::borrow::Cow;

use super::{Keys, Pairing, Step};
use crate::budget::{self, Work};
use crate::sorted::{equal_range, prefixes_of, short_list_in_order, split_while};

/// A path's steps, and what its user wants to be told on reaching their end.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Tagged<'p, T> {
    pub steps: &'p [Step],
    pub tag: T,
}

/// Holds the paths that its branches are slices of.
pub struct PathTree<'p, T>(Vec<Tagged<'p, T>>);

impl<'p, T: Ord> PathTree<'p, T> {
    pub fn new(paths: Vec<Tagged<'p, T>>) -> Self {
        let among = paths.len();
        for path in &paths {
            let bytes = path.steps.iter().map(Step::size).sum();
            budget::spend(Work::Searched { among, bytes });
        }
        PathTree(short_list_in_order(paths))
    }
}

impl<T> PathTree<'_, T> {
    /// `None` for a tree with no paths.
    pub fn trunk(&self) -> Option<Branch<'_, T>> {
        let paths = &self.0[..];
        (!paths.is_empty()).then_some(Branch { paths, taken: 0 })
    }
}

/// Paths whose first `taken` steps are the same.
pub struct Branch<'t, T> {
    paths: &'t [Tagged<'t, T>],
    taken: usize,
}

impl<T> Clone for Branch<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Branch<'_, T> {}

/// A step, and the paths of a branch that take it.
pub struct Fork<'t, T> {
    pub step: &'t Step,
    pub branch: Branch<'t, T>,
}

/// The text of an item's key field, if it has one.
pub type KeyText<'k, 'a> = dyn Fn(&str) -> Option<Cow<'a, str>> + 'k;

/// The text of an item, if it is a scalar.
pub type OwnText<'k, 'a> = dyn Fn() -> Option<Cow<'a, str>> + 'k;

impl<'t, T> Branch<'t, T> {
    /// Tells this branch from every other of its tree.
    pub fn id(self) -> impl Ord + use<T> {
        (self.paths.as_ptr().addr(), self.paths.len(), self.taken)
    }

    pub fn tags(self) -> impl Iterator<Item = &'t T> {
        self.paths.iter().map(|path| &path.tag)
    }

    /// The tags of the paths that have no more steps, in order.
    pub fn ends(self) -> impl Iterator<Item = &'t T> {
        let paths = self.paths.iter();
        let ended = paths.take_while(move |path| path.steps.len() == self.taken);
        ended.map(|path| &path.tag)
    }

    /// Whether some path has more steps.
    pub fn goes_on(self) -> bool {
        self.paths.last().and_then(|it| self.next(it)).is_some()
    }

    /// Every way on.
    pub fn forks(self) -> impl Iterator<Item = Fork<'t, T>> {
        let by_step = self.split_by(|a, b| a == b);
        by_step.map(|(step, branch)| Fork {
            step,
            branch: Branch {
                taken: branch.taken + 1,
                ..branch
            },
        })
    }

    /// The paths whose next step names a field, with that step still before them.
    pub fn before_fields(self) -> Option<Self> {
        self.part(split_while(self.unended(), |path| self.is_before_field(path)).0)
    }

    /// The paths whose next step pairs a list, by how it does, with that step still before them.
    pub fn before_items(self) -> impl Iterator<Item = (Pairing, Self)> {
        let pair_alike = |a: &Step, b: &Step| match (a, b) {
            (Step::Keyed(a), Step::Keyed(b)) => a.fields == b.fields,
            (a, b) => a.pairing() == b.pairing(),
        };
        let by_pairing = self.without_fields().split_by(pair_alike);
        by_pairing.filter_map(|(step, branch)| Some((step.pairing()?, branch)))
    }

    /// Every way on whose step may go into a list's item.
    pub fn forks_into_items(self) -> impl Iterator<Item = Fork<'t, T>> {
        self.without_fields().forks()
    }

    /// The ways on into the member of a map that has this key.
    pub fn forks_for_key(self, key: &str, visit: &mut dyn FnMut(Fork<'t, T>)) {
        let head = |path: &Tagged<'t, T>| -> &'t [u8] {
            match self.next(path) {
                Some(Step::Field(glob)) => glob.head().as_bytes(),
                _ => &[],
            }
        };
        let fields = self.before_fields().map_or(&[][..], |it| it.paths);
        prefixes_of(key.as_bytes(), fields, head, |paths| {
            for fork in (Branch { paths, ..self }).forks() {
                if matches!(fork.step, Step::Field(glob) if glob.matches(key)) {
                    visit(fork);
                }
            }
        });
        // Fields come first, so if the last path is before one, no path is before a `*`.
        if !self.paths.last().is_some_and(|it| self.is_before_field(it)) {
            self.fork_at(&Step::Every).into_iter().for_each(visit);
        }
    }

    /// The ways on into a list's item. A field step is not among them: it waits for the item.
    pub fn forks_for_item(
        self,
        position: usize,
        own_text: &OwnText<'_, '_>,
        key_text: &KeyText<'_, '_>,
        visit: &mut dyn FnMut(Fork<'t, T>),
    ) {
        for (pairing, branch) in self.before_items() {
            let steps: &[Step] = match pairing {
                Pairing::Position => &[Step::Every, Step::Position(position)],
                Pairing::Value => {
                    branch.forks_for_scalar(own_text, visit);
                    &[Step::Set]
                }
                Pairing::Keys(fields) => {
                    branch.forks_for_keys(&fields, key_text, visit);
                    continue;
                }
            };
            let forks = steps.iter().filter_map(|step| branch.fork_at(step));
            forks.for_each(&mut *visit);
        }
    }

    /// For paths whose next steps pair by value. Of those, `[=*]` comes first.
    fn forks_for_scalar(self, own_text: &OwnText<'_, '_>, visit: &mut dyn FnMut(Fork<'t, T>)) {
        let head = |path: &Tagged<'t, T>| -> &'t [u8] {
            match self.next(path) {
                Some(Step::Scalars(glob)) => glob.head().as_bytes(),
                _ => &[],
            }
        };
        let (_, with_text) = split_while(self.paths, |path| self.next(path) == Some(&Step::Set));
        let Some(text) = (!with_text.is_empty()).then(own_text).flatten() else {
            return;
        };
        prefixes_of(text.as_bytes(), with_text, head, |paths| {
            for fork in (Branch { paths, ..self }).forks() {
                if matches!(fork.step, Step::Scalars(glob) if glob.matches(&text)) {
                    visit(fork);
                }
            }
        });
    }

    /// Narrows keyed steps down, one key field at a time. `fields` are those still to be tested.
    pub(super) fn forks_for_keys(
        self,
        fields: &[String],
        key_text: &KeyText<'_, '_>,
        visit: &mut dyn FnMut(Fork<'t, T>),
    ) {
        let Some((field, later_fields)) = fields.split_first() else {
            return self.forks().for_each(visit);
        };
        let wanted = |path: &Tagged<'t, T>| match self.next(path) {
            Some(Step::Keyed(Keys { wanted, .. })) => {
                let index = wanted.len().checked_sub(fields.len())?;
                wanted.get(index)?.as_deref()
            }
            _ => None,
        };
        let (stars, literals) = split_while(self.paths, |path| wanted(path).is_none());
        let text = (!literals.is_empty()).then(|| key_text(field)).flatten();
        let equal = text.map_or(&[][..], |text| {
            let (among, bytes) = (literals.len(), text.len());
            budget::spend(Work::Searched { among, bytes });
            equal_range(literals, |path| wanted(path).cmp(&Some(&text)))
        });
        for branch in [stars, equal].into_iter().filter_map(|it| self.part(it)) {
            if budget::affords(Work::Match) {
                branch.forks_for_keys(later_fields, key_text, visit);
            }
        }
    }

    fn fork_at(self, step: &Step) -> Option<Fork<'t, T>> {
        let paths = equal_range(self.paths, |path| self.next(path).cmp(&Some(step)));
        self.part(paths)?.forks().next()
    }

    /// The paths that go on, in runs whose next steps are alike, each with the first of those.
    fn split_by(
        self,
        are_alike: fn(&Step, &Step) -> bool,
    ) -> impl Iterator<Item = (&'t Step, Self)> {
        let mut rest = self.unended();
        std::iter::from_fn(move || {
            let (first, others) = rest.split_first()?;
            let step = self.next(first)?;
            let is_alike = |path: &Tagged<'t, T>| {
                budget::spend(Work::Read(step.size()));
                self.next(path).is_some_and(|it| are_alike(step, it))
            };
            let paths;
            (paths, rest) = rest.split_at_checked(1 + split_while(others, is_alike).0.len())?;
            budget::affords(Work::Match).then_some((step, Branch { paths, ..self }))
        })
    }

    fn without_fields(self) -> Self {
        let (_, paths) = split_while(self.unended(), |path| self.is_before_field(path));
        Branch { paths, ..self }
    }

    fn is_before_field(self, path: &Tagged<'t, T>) -> bool {
        matches!(self.next(path), Some(Step::Field(_)))
    }

    fn unended(self) -> &'t [Tagged<'t, T>] {
        split_while(self.paths, |path| self.next(path).is_none()).1
    }

    fn part(self, paths: &'t [Tagged<'t, T>]) -> Option<Self> {
        (!paths.is_empty()).then_some(Branch { paths, ..self })
    }

    fn next(self, path: &Tagged<'t, T>) -> Option<&'t Step> {
        path.steps.get(self.taken)
    }
}
