//! Walks the stored and the incoming object together, along all of a check's paths at once.
//!
//! Every check is a short recursion over `WalkNode`s. This module pairs list items, tracks which
//! paths match where, evaluates the entries' conditions, and finds differences.

mod children;
mod conditions;
mod difference;
mod field;
mod matching;
mod old_new;
pub(crate) mod pair;
mod scope;
mod value_set;

use std::ops::ControlFlow;
use std::rc::Rc;

use crate::budget::{self, Work};
use crate::json::JsonRef;
use crate::path::{Pairing, Path};
use crate::sorted::heap_sorted;
use crate::value::Equivalence;
use children::Unchanged;
use conditions::ConditionState;
use matching::PartialMatch;

pub(crate) use children::Descend;
pub use conditions::Truth;
pub(crate) use conditions::{Dependencies, EntryConditions, Undecided, WalkMode};
pub(crate) use difference::are_equal;
pub(crate) use field::{IncomingItem, ObjectField, Segment};
pub(crate) use matching::{PathMatch, PathOptions, PathPurpose, WalkPaths, WalkPathsBuilder};
pub use old_new::OldNew;
pub use scope::{Area, Scope, Visibility};
pub(crate) use value_set::ValueSet;

/// One node of a walk: a field of both objects, and the paths that have matched the way to it.
///
/// `'a` is the lifetime of the objects, and `'p` that of the paths.
pub(crate) struct WalkNode<'a, 'p> {
    /// The field, with its stored and incoming values.
    pub field: ObjectField<'a>,
    /// Whether this is a list item that only one of the objects has.
    pub is_unpaired_item: bool,
    /// If this unpaired item repeats a list key, the paired item with that key.
    pub duplicate_of: Option<JsonRef<'a>>,
    /// Whether only a path that names this key literally applies here, and not an entry above.
    pub must_be_named: bool,
    partial_matches: Vec<PartialMatch<'p>>,
    /// `None` in a walk whose paths have no conditions.
    condition_state: Option<Rc<ConditionState<'a, 'p>>>,
    scope: Scope,
    area: Area,
}

/// Visits the values that one path selects under a value.
pub(crate) fn select_values<'a>(
    from: JsonRef<'a>,
    path: &Path,
    visit: &mut dyn FnMut(JsonRef<'a>),
) {
    let paths = WalkPaths::single(path, Equivalence::default());
    let root = WalkNode::root(OldNew::of(None, Some(from)), Scope::Everything, &paths);
    root.select(&mut |node| node.field.values().new.into_iter().for_each(&mut *visit));
}

impl<'a, 'p> WalkNode<'a, 'p> {
    /// The node at the top of both objects.
    pub fn root(objects: OldNew<JsonRef<'a>>, scope: Scope, paths: &'p WalkPaths<'_>) -> Self {
        WalkNode {
            field: ObjectField::root(objects),
            is_unpaired_item: false,
            duplicate_of: None,
            must_be_named: false,
            partial_matches: paths.partial_matches(),
            condition_state: None,
            scope,
            area: Area::Top,
        }
    }

    /// Makes a root node evaluate its paths' conditions with `conditions`.
    pub fn with_conditions(self, conditions: &'p dyn EntryConditions<'a>, mode: WalkMode) -> Self {
        let condition_state = Some(ConditionState::at_root(conditions, mode));
        WalkNode {
            condition_state,
            ..self
        }
    }

    /// Whether any path of the walk has a condition.
    pub fn has_conditions(&self) -> bool {
        self.condition_state.is_some()
    }

    /// The same node with other values.
    pub fn with_values(&self, old: Option<JsonRef<'a>>, new: Option<JsonRef<'a>>) -> Self {
        budget::spend(Work::Values(8 + self.partial_matches.len()));
        WalkNode {
            field: self.field.with_values(OldNew::of(old, new)),
            partial_matches: self.partial_matches.clone(),
            condition_state: self.condition_state.clone(),
            ..*self
        }
    }

    /// The indices of the entries that have a path which ends here and may apply, in order.
    pub fn entries(&self) -> Vec<usize> {
        self.entries_of(|_| true)
    }

    /// Those of [`WalkNode::entries`] that no other path certainly overrides.
    ///
    /// Two entries for `spec.a` both apply, and override one for `spec.*`. A `mutable` path overrides
    /// every entry that comes after it in the order of [`PathMatch`].
    pub fn most_specific_entries(&self) -> Vec<usize> {
        let best = self.best_match();
        let state = self.condition_state.as_ref();
        let first_mutable = state.and_then(|state| {
            state
                .certain_matches()
                .find(|found| found.entry().is_none())
        });
        self.entries_of(|path_match| {
            best.is_none_or(|best| *path_match <= best || path_match.is_as_specific_as(&best))
                && first_mutable.is_none_or(|mutable| *path_match < mutable)
        })
    }

    /// The sorted indices of the entries that have a wanted path which ends here and may apply.
    fn entries_of(&self, is_wanted: impl FnMut(&PathMatch) -> bool) -> Vec<usize> {
        budget::spend(Work::Allocation);
        let conditional = self
            .condition_state
            .iter()
            .flat_map(|state| &state.matches)
            .map(|(path_match, _)| *path_match);
        let unconditional = self
            .partial_matches
            .iter()
            .filter(|_| !self.has_conditions());
        let path_matches = conditional.chain(unconditional.flat_map(PartialMatch::path_matches));
        let wanted = path_matches
            .inspect(|_| budget::spend(Work::Values(2)))
            .filter(is_wanted);
        let mut entries = heap_sorted(wanted.filter_map(|path_match| path_match.entry()).collect());
        entries.dedup();
        entries
    }

    /// The most specific path that ends here and certainly applies.
    pub fn best_match(&self) -> Option<PathMatch> {
        match &self.condition_state {
            Some(condition_state) => condition_state.best_match(),
            None => self
                .partial_matches
                .iter()
                .filter_map(|partial| partial.path_matches().next())
                .min(),
        }
    }

    /// The paths that may apply here: those with undecided conditions, and then the best match.
    pub fn candidates(&self) -> impl Iterator<Item = PathMatch> {
        let states = self.condition_state.iter();
        let undecided = states.flat_map(|state| state.undecided_matches());
        undecided
            .map(|(path_match, _)| path_match)
            .chain(self.best_match())
    }

    /// The undecided condition, if any, that makes it uncertain which path applies. It belongs to a
    /// path that ends here, or else to the nearest path above.
    pub fn undecided(&self) -> Option<Undecided> {
        self.condition_state.as_ref()?.undecided
    }

    /// The conditions that make the most specific path apply here.
    pub fn dependencies(&self) -> Dependencies {
        Dependencies {
            undecided: self.undecided(),
            holding: self
                .condition_state
                .as_ref()
                .and_then(|state| state.holding),
        }
    }

    /// The conditions that make one of [`WalkNode::entries`] apply here.
    pub fn dependencies_of(&self, entry: usize) -> Dependencies {
        let (mut applies, mut holding) = (Truth::Fails, None);
        for (path_match, truth) in self.condition_state.iter().flat_map(|state| &state.matches) {
            budget::spend(Work::Values(1));
            if path_match.entry() == Some(entry) {
                applies = applies.or(*truth);
                holding = holding.or(path_match.when().filter(|_| *truth == Truth::Holds));
            }
        }
        let undecided = applies.undecided();
        Dependencies { undecided, holding }
    }

    /// Whether a more specific path continues below this node.
    pub fn has_paths_below(&self) -> bool {
        self.partial_matches
            .iter()
            .any(PartialMatch::has_paths_below)
    }

    /// How the rule pairs the list here. `None` means by position.
    pub fn pairing(&self) -> Option<Pairing> {
        matching::pairing(&self.partial_matches)
    }

    /// Whether a key of the map here is in the walk's scope.
    pub fn visibility_of(&self, key: &str) -> Visibility {
        self.scope.visibility(self.area, key)
    }

    /// Visits every node at or under this one where a path ends and the incoming object has a
    /// value.
    pub fn select(&self, visit: &mut dyn FnMut(&WalkNode<'a, 'p>)) {
        if self.field.values().new.is_none() {
            return;
        }
        if self.candidates().next().is_some() {
            visit(self);
        }
        self.follow_paths(&mut |child| child.select(visit));
    }

    /// Visits the children that a path leads into.
    pub fn follow_paths(&self, visit: &mut dyn FnMut(&WalkNode<'a, 'p>)) {
        self.follow(Unchanged::Visit, visit);
    }

    /// Like [`WalkNode::follow_paths`], but skips children that are identical in both objects.
    pub fn follow_changes(&self, visit: &mut dyn FnMut(&WalkNode<'a, 'p>)) {
        self.follow(Unchanged::Skip, visit);
    }

    /// Whether a path ends at or below this node that is checked even where both objects are unset.
    pub fn has_path_checked_when_unset(&self) -> bool {
        self.partial_matches
            .iter()
            .any(PartialMatch::runs_when_unset)
    }

    /// Like [`WalkNode::follow_changes`], but also visits every child that [leads to an unset
    /// field](WalkNode::has_path_checked_when_unset).
    pub fn follow_changes_and_unset(&self, visit: &mut dyn FnMut(&WalkNode<'a, 'p>)) {
        self.follow(Unchanged::VisitEvenUnset, &mut |child| {
            if child.has_path_checked_when_unset() || !child.field.values().are_identical() {
                visit(child);
            }
        });
    }

    /// The children under those of `keys` that neither object has, and that [lead to an unset
    /// field](WalkNode::has_path_checked_when_unset).
    pub fn absent_fields(&self, keys: &[&'a str]) -> Vec<WalkNode<'a, 'p>> {
        let values = self.field.values();
        if !self.has_paths_below() || values.filter(|value| value.is_list()).has_any() {
            return Vec::new();
        }
        let is_absent = |key: &&str| values.and_then(|value| value.get(key)).is_empty();
        let absent = budget::until_exhausted(keys).copied().filter(is_absent);
        let nodes =
            absent.filter_map(|key| self.child_field(Descend::AlongPaths, key, OldNew::EMPTY));
        nodes
            .filter(WalkNode::has_path_checked_when_unset)
            .collect()
    }

    /// Visits the children that a path leads into. `unchanged` says whether to skip identical ones.
    fn follow(&self, unchanged: Unchanged, visit: &mut dyn FnMut(&WalkNode<'a, 'p>)) {
        if self.has_paths_below() {
            let _ = self.children(Descend::AlongPaths, unchanged, &mut |child| {
                visit(child);
                ControlFlow::Continue(())
            });
        }
    }
}
