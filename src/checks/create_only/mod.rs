//! `createOnly`: fields that an update may not change, or only in the ways allowed.
//!
//! This file finds the fields that each entry applies to. `entry.rs` finds what changes there, and
//! `checks/change.rs` says whether that is allowed.

mod entry;

use std::slice;

use super::CheckContext;
use super::change::{Modification, Permissions, ValueChange};
use super::violation::OnViolation;
use crate::json::JsonRef;
use crate::path::{Path, Step};
use crate::request::Request;
use crate::settings::CreateOnly;
use crate::sorted::sorted_by_string;
use crate::value::{Compare, Equivalence};
use crate::walk::{OldNew, PathMatch, Scope, WalkNode, WalkPaths};
use entry::{Denial, EntryChecker};

/// Reports each change that its most specific entry does not allow.
pub fn check<'a>(
    context: &CheckContext<'a, '_>,
    entries: &'a [CreateOnly],
    on_violation: &mut OnViolation<'_, 'a>,
) {
    CreateOnlyWalk::new(&context.request, entries, on_violation)
        .visit(&context.root(), Above::Nothing);
}

/// Whether an entry with this path, and no option but `compare`, would find a violation.
pub fn finds_a_change(
    values: OldNew<JsonRef<'_>>,
    scope: Scope,
    path: &Path,
    compare: Compare,
) -> bool {
    let bare = [CreateOnly {
        compare,
        ..CreateOnly::default()
    }];
    let paths = WalkPaths::single(path, Equivalence::of(compare));
    let mut has_found = false;
    CreateOnlyWalk::new(&Request::update(values), &bare, &mut |_| has_found = true)
        .visit(&WalkNode::root(values, scope, &paths), Above::Nothing);
    has_found
}

/// Whether an entry that may apply to an incoming value at `depth` distinguishes an unset value
/// from 0.
pub fn distinguishes_unset_from_zero(
    root: &WalkNode<'_, '_>,
    entries: &[CreateOnly],
    depth: usize,
) -> bool {
    let distinguishes = |entry: &CreateOnly| {
        let allows_set = Permissions::of(entry).permits(ValueChange::Set).is_ok();
        allows_set || entry.default.is_some() || entry.default_from.is_some()
    };
    let mut is_found = false;
    root.select(&mut |node| {
        let candidates = node.candidates().filter(|_| node.field.depth() == depth);
        is_found |= candidates
            .filter_map(|path_match| entries.get(path_match.entry()?))
            .any(distinguishes);
    });
    is_found
}

/// What the nearest path that ends above a node means for it.
#[derive(Clone, Copy, PartialEq)]
enum Above {
    /// An entry checks the node as part of a larger value.
    Entry,
    /// There is no such path, or it is or may be a `mutable` path.
    Nothing,
}

/// A walk that finds the fields where entries apply.
struct CreateOnlyWalk<'w, 'f, 'a> {
    request: &'w Request<'a>,
    checkers: Vec<EntryChecker<'a>>,
    /// The keys in the paths of the entries that are checked even where both objects are unset.
    keys_checked_when_unset: Vec<&'a str>,
    /// A cache. Thousands of items may repeat one key, and the item that they duplicate is searched
    /// once for them all.
    last_duplicate: Option<CheckedDuplicate<'a>>,
    on_violation: &'w mut OnViolation<'f, 'a>,
}

/// The result of searching a duplicated item for guarded values.
#[derive(Clone, Copy)]
struct CheckedDuplicate<'a> {
    id: usize,
    denial: Option<Denial<'a>>,
}

impl<'w, 'f, 'a> CreateOnlyWalk<'w, 'f, 'a> {
    /// Prepares a walk for these entries.
    fn new(
        request: &'w Request<'a>,
        entries: &'a [CreateOnly],
        on_violation: &'w mut OnViolation<'f, 'a>,
    ) -> Self {
        let entries_for_unset = entries.iter().filter(|entry| entry.runs_when_unset());
        let steps = entries_for_unset
            .flat_map(|entry| &entry.path)
            .flat_map(Path::steps);
        let keys: Vec<&str> = steps.filter_map(Step::literal_key).collect();
        let mut keys_checked_when_unset = sorted_by_string(&keys, |key| key);
        keys_checked_when_unset.dedup();
        CreateOnlyWalk {
            request,
            checkers: entries.iter().map(EntryChecker::of).collect(),
            keys_checked_when_unset,
            last_duplicate: None,
            on_violation,
        }
    }

    /// Checks the nodes at or under this one where an entry applies.
    fn visit(&mut self, node: &WalkNode<'a, '_>, above: Above) {
        let best_match = node.best_match();
        let is_part_of_an_entry_above =
            above == Above::Entry && best_match.is_none() && !node.must_be_named;
        let is_left_to_the_entry_above =
            is_part_of_an_entry_above && node.candidates().next().is_none();
        let may_be_mutable = node
            .candidates()
            .any(|path_match| path_match.entry().is_none());
        let is_covered = (best_match.is_some() || is_part_of_an_entry_above) && !may_be_mutable;

        // An added or removed item is checked once: by the entry at or above it, if there is one.
        if node.is_unpaired_item && is_left_to_the_entry_above {
            return;
        }
        if let Some(duplicate_of) = node.duplicate_of {
            return self.check_duplicate(node, duplicate_of, is_covered);
        }
        for path_match in node.candidates() {
            if let Some(checker) = self.checker_for(path_match) {
                checker.check(self.request, node, path_match, self.on_violation);
            }
        }
        if node.is_unpaired_item && is_covered {
            return;
        }
        let above = if is_covered {
            Above::Entry
        } else {
            Above::Nothing
        };
        if node.has_path_checked_when_unset() {
            self.visit_even_unset(node, above);
        } else {
            node.follow_changes(&mut |child| self.visit(child, above));
        }
    }

    /// Visits a node's changed children, and those that lead to a field which is checked even if it
    /// is unset.
    #[inline(never)]
    fn visit_even_unset(&mut self, node: &WalkNode<'a, '_>, above: Above) {
        let absent = node.absent_fields(&self.keys_checked_when_unset);
        node.follow_changes_and_unset(&mut |child| self.visit(child, above));
        absent.iter().for_each(|child| self.visit(child, above));
    }

    fn checker_for(&self, path_match: PathMatch) -> Option<EntryChecker<'a>> {
        self.checkers.get(path_match.entry()?).copied()
    }

    /// Checks an item that repeats a list key. It can override the item that it duplicates, so a
    /// guarded value in either is at stake.
    #[inline(never)]
    fn check_duplicate(
        &mut self,
        node: &WalkNode<'a, '_>,
        duplicate_of: JsonRef<'a>,
        is_covered: bool,
    ) {
        let mut denial = self.denial_of_duplicate(node);
        if !is_covered {
            denial = denial
                .or_else(|| self.denial_within(node, node.field.values().new_or_old()?))
                .or_else(|| self.denial_within_duplicated(node, duplicate_of));
        }
        if let Some(denial) = denial {
            let field = &node.field;
            (self.on_violation)(denial.violation(field, field, slice::from_ref(field)));
        }
    }

    /// Like [`Self::denial_within`] for the item that a node duplicates, but cached.
    fn denial_within_duplicated(
        &mut self,
        node: &WalkNode<'a, '_>,
        item: JsonRef<'a>,
    ) -> Option<Denial<'a>> {
        // A condition also reads the added item, which is different each time.
        let known = self
            .last_duplicate
            .filter(|last| last.id == item.id() && !node.has_conditions());
        let checked = known.unwrap_or_else(|| CheckedDuplicate {
            id: item.id(),
            denial: self.denial_within(node, item),
        });
        self.last_duplicate.insert(checked).denial
    }

    /// The first entry that protects a value in the item from being overridden by a duplicate.
    fn denial_within(&self, node: &WalkNode<'a, '_>, item: JsonRef<'a>) -> Option<Denial<'a>> {
        let mut denial = None;
        node.with_values(None, Some(item)).select(&mut |inner| {
            denial = denial.or_else(|| self.denial_of_duplicate(inner));
        });
        denial
    }

    /// The first entry that may apply at a node and does not allow a duplicate key.
    fn denial_of_duplicate(&self, node: &WalkNode<'a, '_>) -> Option<Denial<'a>> {
        let duplicate = ValueChange::Modified(Modification::DuplicateKey);
        node.candidates()
            .find_map(|path_match| self.checker_for(path_match)?.denial(node, duplicate))
    }
}
