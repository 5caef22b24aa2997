//! Moving from a node of the walk to its children.

use std::cell::LazyCell;
use std::ops::ControlFlow;

use super::matching::{self, PartialMatch};
use super::pair::{self, Item, ItemPair};
use super::{Area, OldNew, Segment, Visibility, WalkNode};
use crate::budget::{self, Work};
use crate::json::JsonRef;
use crate::path::Pairing;
use crate::value::Equivalence;

/// Which children of a node a walk enters.
#[derive(Clone, Copy, PartialEq)]
pub enum Descend {
    /// Only those that a path leads into.
    AlongPaths,
    /// All of them, because an entry at or above the node covers them.
    Everywhere,
}

/// Whether a walk enters children that are identical in both objects.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unchanged {
    Visit,
    Skip,
    /// Visit them, and also those that are written as `null` or `[]`.
    VisitEvenUnset,
}

impl Unchanged {
    fn skips(self, values: OldNew<JsonRef<'_>>) -> bool {
        self == Unchanged::Skip && values.are_identical()
    }
}

/// Receives each child of a node, and may stop the walk.
type Visit<'v, 'a, 'p> = dyn FnMut(&WalkNode<'a, 'p>) -> ControlFlow<()> + 'v;

impl<'a, 'p> WalkNode<'a, 'p> {
    /// Visits the children that are set in either object. A value that is a map in one object and a
    /// list in the other has both kinds of children.
    pub(super) fn children(
        &self,
        descend: Descend,
        unchanged: Unchanged,
        visit: &mut Visit<'_, 'a, 'p>,
    ) -> ControlFlow<()> {
        let values = self.field.values();
        if values.filter(|value| value.is_map()).has_any() {
            self.members(descend, unchanged, visit)?;
        }
        let lists = values.filter(|value| value.is_list());
        if lists.has_any() {
            self.items(lists, descend, unchanged, visit)?;
        }
        ControlFlow::Continue(())
    }

    /// Visits the values of a map, in key order.
    fn members(
        &self,
        descend: Descend,
        unchanged: Unchanged,
        visit: &mut Visit<'_, 'a, 'p>,
    ) -> ControlFlow<()> {
        for (key, values) in pair::members(self.field.values()) {
            // Comparing the values may be slow, so the paths are tried first.
            let partial_matches = self.matches_for_field(descend, key);
            let Some(partial_matches) = partial_matches.filter(|_| !unchanged.skips(values)) else {
                continue;
            };
            let child = self.field_with(partial_matches, key, values);
            let is_entered = descend == Descend::AlongPaths || !child.must_be_named;
            if is_entered && child.is_to_be_visited(unchanged) {
                visit(&child)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits the items of a list, in the order of [`pair::items`].
    // Its stack frame is large. Inlined, it would make the walk through maps take another page of
    // stack.
    #[inline(never)]
    fn items(
        &self,
        lists: OldNew<JsonRef<'a>>,
        descend: Descend,
        unchanged: Unchanged,
        visit: &mut Visit<'_, 'a, 'p>,
    ) -> ControlFlow<()> {
        let pairing = self.pairing().unwrap_or(Pairing::Position);
        // Unless a step selects particular items, the same paths enter every item.
        let is_same_for_all = !self.partial_matches.iter().any(PartialMatch::picks_items);
        let equivalence = LazyCell::new(|| matching::equivalence_of_items(&self.partial_matches));
        let push_key = |item, out: &mut String| {
            pair::push_key(item, &pairing, *equivalence, out);
            // An item that is rewritten to an equal value must not leave a `[=text]` unnoticed.
            if !is_same_for_all
                && pairing == Pairing::Value
                && *equivalence != Equivalence::default()
            {
                for partial in &self.partial_matches {
                    partial.push_globs_for(item, out);
                }
            }
        };
        let mut for_all = None;
        pair::items(lists, &pairing, &push_key, |pair| {
            if unchanged.skips(pair.item.map(|item| item.value)) {
                return ControlFlow::Continue(());
            }
            let for_this = || self.matches_for_item(descend, pair.item);
            let partial_matches = if is_same_for_all {
                for_all.get_or_insert_with(for_this).clone()
            } else {
                for_this()
            };
            match partial_matches.map(|matches| self.item_with(matches, pair, &pairing)) {
                Some(child) if child.is_to_be_visited(unchanged) => visit(&child),
                _ => ControlFlow::Continue(()),
            }
        })
    }

    fn is_to_be_visited(&self, unchanged: Unchanged) -> bool {
        self.field.values().has_any() || unchanged == Unchanged::VisitEvenUnset
    }

    /// The child under a map key, unless it is out of scope or `descend` does not enter it.
    pub fn child_field(
        &self,
        descend: Descend,
        key: &'a str,
        values: OldNew<JsonRef<'a>>,
    ) -> Option<Self> {
        Some(self.field_with(self.matches_for_field(descend, key)?, key, values))
    }

    /// The partial matches under a map key, unless it is out of scope or `descend` does not enter
    /// it.
    fn matches_for_field(&self, descend: Descend, key: &str) -> Option<Vec<PartialMatch<'p>>> {
        let must_be_named = match self.visibility_of(key) {
            Visibility::Open => false,
            Visibility::IfNamed => true,
            Visibility::Hidden => return None,
        };
        let depth = self.field.depth() + 1;
        self.matches_for_child(descend, |partial, out| {
            partial.enter_field(key, depth, must_be_named, out);
        })
    }

    /// The child under a map key, given its partial matches.
    fn field_with(
        &self,
        partial_matches: Vec<PartialMatch<'p>>,
        key: &'a str,
        values: OldNew<JsonRef<'a>>,
    ) -> Self {
        let field = self.field.child(Segment::Key(key), values);
        WalkNode {
            condition_state: self
                .condition_state
                .as_ref()
                .map(|state| state.of_child(&field, &partial_matches, None)),
            field,
            is_unpaired_item: false,
            duplicate_of: None,
            must_be_named: self.visibility_of(key) == Visibility::IfNamed,
            partial_matches,
            scope: self.scope,
            area: self.area.under(key),
        }
    }

    /// The child for a list item, unless `descend` does not enter it.
    pub fn child_item(
        &self,
        descend: Descend,
        item: OldNew<Item<'a>>,
        pairing: &Pairing,
    ) -> Option<Self> {
        let (partial_matches, duplicate_of) = (self.matches_for_item(descend, item)?, None);
        Some(self.item_with(partial_matches, ItemPair { item, duplicate_of }, pairing))
    }

    /// The partial matches of a list item, unless `descend` does not enter it.
    fn matches_for_item(
        &self,
        descend: Descend,
        item: OldNew<Item<'a>>,
    ) -> Option<Vec<PartialMatch<'p>>> {
        let depth = self.field.depth() + 1;
        self.matches_for_child(descend, |partial, out| partial.enter_item(item, depth, out))
    }

    /// The child for a list item, given its partial matches.
    fn item_with(
        &self,
        partial_matches: Vec<PartialMatch<'p>>,
        ItemPair { item, duplicate_of }: ItemPair<'a>,
        pairing: &Pairing,
    ) -> Self {
        budget::spend(Work::Values(4 + 2 * partial_matches.len()));
        let segment = Segment::Item {
            positions: item.map(|item| item.position),
            pairing: pairing.clone(),
        };
        let field = self.field.child(segment, item.map(|item| item.value));
        WalkNode {
            is_unpaired_item: field.values().has_only_one(),
            condition_state: self
                .condition_state
                .as_ref()
                .map(|state| state.of_child(&field, &partial_matches, duplicate_of)),
            field,
            duplicate_of: duplicate_of.and_then(OldNew::new_or_old),
            must_be_named: false,
            partial_matches,
            scope: self.scope,
            area: Area::Elsewhere,
        }
    }

    /// The partial matches of a child, unless `descend` does not enter it.
    fn matches_for_child(
        &self,
        descend: Descend,
        enter: impl Fn(&PartialMatch<'p>, &mut Vec<PartialMatch<'p>>),
    ) -> Option<Vec<PartialMatch<'p>>> {
        let mut partial_matches = Vec::new();
        for partial in &self.partial_matches {
            if partial.has_more_steps() {
                budget::spend(Work::Match);
                enter(partial, &mut partial_matches);
            }
        }
        budget::spend(Work::Values(1 + self.partial_matches.len()));
        (descend == Descend::Everywhere || partial_matches.iter().any(PartialMatch::is_checked))
            .then_some(partial_matches)
    }
}
