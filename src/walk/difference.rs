//! Finds where the stored and incoming values of a node differ, skipping fields that more specific
//! paths match.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::{Descend, OldNew, Scope, Truth, Unchanged, WalkNode, WalkPaths};
use crate::json::JsonRef;
use crate::value::{Equivalence, is_zero_scalar};

/// Receives each node that differs and, for two ordered scalars, how the old compares to the new.
type Visit<'v, 'a> = dyn FnMut(&WalkNode<'a, '_>, Option<Ordering>) -> ControlFlow<()> + 'v;

/// Whether two values are equal, with all lists paired by position.
pub fn are_equal(values: OldNew<JsonRef<'_>>, scope: Scope) -> bool {
    !WalkNode::root(values, scope, &WalkPaths::empty()).differs(Equivalence::default())
}

impl<'a> WalkNode<'a, '_> {
    /// Visits the deepest fields that differ. A list item that is added or removed counts as one
    /// field.
    pub fn differences(
        &self,
        equivalence: Equivalence,
        mut visit: impl FnMut(&WalkNode<'a, '_>, Option<Ordering>),
    ) {
        let _ = DiffWalk::run(self, equivalence, &mut |node, order| {
            visit(node, order);
            ControlFlow::Continue(())
        });
    }

    /// Whether there is any difference.
    pub fn differs(&self, equivalence: Equivalence) -> bool {
        DiffWalk::run(self, equivalence, &mut |_, _| ControlFlow::Break(())).is_break()
    }

    /// Whether anything is left of a value here, ignoring unset parts and those that more specific
    /// paths match. A part whose path has an undecided condition counts as left.
    pub fn counts_as_set(&self, value: JsonRef<'a>, equivalence: Equivalence) -> bool {
        self.is_set(value, equivalence) != Truth::Fails
    }

    /// Like [`WalkNode::counts_as_set`], but undecided if only parts with undecided conditions are
    /// left.
    pub fn is_set(&self, value: JsonRef<'a>, equivalence: Equivalence) -> Truth {
        if value.is_scalar() {
            Truth::of(!(equivalence.zero_is_unset && is_zero_scalar(value)))
        } else if self.has_conditions() && self.in_own_object(value).has_any() {
            self.has_something_left_in(value, equivalence)
        } else {
            // A value is set if it differs from nothing.
            Truth::of(self.with_values(None, Some(value)).differs(equivalence))
        }
    }

    /// The value, in whichever of the objects it belongs to.
    fn in_own_object(&self, value: JsonRef<'a>) -> OldNew<JsonRef<'a>> {
        self.field.values().filter(|own| own.id() == value.id())
    }

    /// Gives the same result as comparing the container with nothing. That would hide the other
    /// object from the conditions on the way, which may read both.
    fn has_something_left_in(&self, container: JsonRef<'a>, equivalence: Equivalence) -> Truth {
        let own = self.in_own_object(container);
        let mut found = Truth::Fails;
        let _ = self.children(Descend::Everywhere, Unchanged::Visit, &mut |child| {
            let values = child.field.values();
            let value = own.old.and(values.old).or(own.new.and(values.new));
            if let Some(value) = value.filter(|_| child.best_match().is_none()) {
                let stays = match child.candidates().next().and(child.undecided()) {
                    Some(undecided) => Truth::Undecided(undecided),
                    None => Truth::Holds,
                };
                let is_set = if child.field.is_item() {
                    Truth::Holds
                } else {
                    child.is_set(value, equivalence)
                };
                found = found.or(stays.and(is_set));
            }
            match found {
                Truth::Holds => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        });
        if found == Truth::Holds || equivalence.zero_is_unset {
            found
        } else {
            found.or(self.is_a_value_when_empty(container))
        }
    }

    /// Whether an empty map counts as a value, as `emptyDir: {}` does. A map that only leads to a
    /// more specific path does not.
    fn is_a_value_when_empty(&self, value: JsonRef<'a>) -> Truth {
        match &self.condition_state {
            _ if !value.is_map() || self.field.is_label_map() => Truth::Fails,
            Some(condition_state) => condition_state
                .has_path_below(&self.partial_matches)
                .negated(),
            None => Truth::of(!self.has_paths_below()),
        }
    }
}

/// One recursive comparison of a node's two values.
struct DiffWalk<'v, 'a> {
    equivalence: Equivalence,
    visit: &'v mut Visit<'v, 'a>,
    found: usize,
}

/// Whether `""`, `0`, `false` and maps of only those count as values at one node.
#[derive(Clone, Copy, PartialEq)]
enum Zero {
    IsAValue,
    IsUnset,
}

impl<'v, 'a> DiffWalk<'v, 'a> {
    /// Visits the differences at and under a node.
    fn run(
        node: &WalkNode<'a, '_>,
        equivalence: Equivalence,
        visit: &'v mut Visit<'v, 'a>,
    ) -> ControlFlow<()> {
        if node.field.values().are_identical() {
            return ControlFlow::Continue(());
        }
        let mut walk = DiffWalk {
            equivalence,
            visit,
            found: 0,
        };
        walk.compare(node, walk.usual_zero())
    }

    fn usual_zero(&self) -> Zero {
        if self.equivalence.zero_is_unset {
            Zero::IsUnset
        } else {
            Zero::IsAValue
        }
    }

    /// Compares the two values of one node.
    fn compare(&mut self, node: &WalkNode<'a, '_>, zero: Zero) -> ControlFlow<()> {
        let is_a_value = |value: &JsonRef<'a>| zero == Zero::IsAValue || !is_zero_scalar(*value);
        let OldNew { old, new } = node.field.values().filter(is_a_value);
        match (old, new) {
            (None, None) => ControlFlow::Continue(()),
            (Some(old), Some(new)) if old.is_scalar() && new.is_scalar() => {
                let order = self.equivalence.order(old, new);
                self.report_if(order != Some(Ordering::Equal), node, order)
            }
            (Some(old), Some(new)) if old.has_shape_of(new) => self.compare_children(node),
            (Some(old), Some(new)) => {
                let either_is_set = self.is_set(node, old, zero) || self.is_set(node, new, zero);
                self.report_if(either_is_set, node, None)
            }
            (Some(only), None) | (None, Some(only)) => self.compare_with_nothing(node, only, zero),
        }
    }

    /// Compares a value that only one of the objects has.
    fn compare_with_nothing(
        &mut self,
        node: &WalkNode<'a, '_>,
        value: JsonRef<'a>,
        zero: Zero,
    ) -> ControlFlow<()> {
        if value.is_scalar() || node.is_unpaired_item {
            let is_all_zero =
                zero == Zero::IsUnset && self.equivalence.canonical_form(value).is_empty();
            return self.report_if(!is_all_zero, node, None);
        }
        let found_before = self.found;
        self.compare_children(node)?;
        let has_nothing_in_it = self.found == found_before;
        let is_a_value = has_nothing_in_it
            && zero == Zero::IsAValue
            && node.is_a_value_when_empty(value) != Truth::Fails;
        self.report_if(is_a_value, node, None)
    }

    /// Compares the children that no more specific path matches.
    fn compare_children(&mut self, node: &WalkNode<'a, '_>) -> ControlFlow<()> {
        node.children(Descend::Everywhere, Unchanged::Skip, &mut |child| {
            if child.best_match().is_some() {
                // It belongs to a more specific path.
                ControlFlow::Continue(())
            } else if child.field.is_item() {
                // A zero in a list is a value, since it occupies a position.
                self.compare(child, Zero::IsAValue)
            } else {
                self.compare(child, self.usual_zero())
            }
        })
    }

    fn is_set(&self, node: &WalkNode<'a, '_>, value: JsonRef<'a>, zero: Zero) -> bool {
        let holds_a_position = zero != self.usual_zero();
        holds_a_position || node.counts_as_set(value, self.equivalence)
    }

    /// Counts and visits a node, if it differs.
    fn report_if(
        &mut self,
        differs: bool,
        node: &WalkNode<'a, '_>,
        order: Option<Ordering>,
    ) -> ControlFlow<()> {
        if !differs {
            return ControlFlow::Continue(());
        }
        self.found += 1;
        (self.visit)(node, order)
    }
}
