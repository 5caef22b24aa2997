//! Where the two sides of a spot differ, leaving out what more specific paths have taken.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::{Paths, Reach, Scope, Sides, Spot, Truth, Unchanged};
use crate::json::Node;
use crate::value::{Equivalence, is_zero_scalar};

/// Gets each spot that differs and, for two scalars with an order, how the old compares to the new.
type Visit<'v, 'a> = dyn FnMut(&Spot<'a, '_>, Option<Ordering>) -> ControlFlow<()> + 'v;

/// Whether two values are equal as a whole, with no path to say how their lists pair.
pub fn are_equal(values: Sides<Node<'_>>, scope: Scope) -> bool {
    !Spot::root(values, scope, &Paths::none()).differs(Equivalence::default())
}

impl<'a> Spot<'a, '_> {
    /// Visits the deepest places that differ. A list item that comes or goes is one place.
    pub fn differences(
        &self,
        equivalence: Equivalence,
        mut visit: impl FnMut(&Spot<'a, '_>, Option<Ordering>),
    ) {
        let _ = Comparison::run(self, equivalence, &mut |spot, order| {
            visit(spot, order);
            ControlFlow::Continue(())
        });
    }

    pub fn differs(&self, equivalence: Equivalence) -> bool {
        Comparison::run(self, equivalence, &mut |_, _| ControlFlow::Break(())).is_break()
    }

    /// Whether anything is left of a value here, once the more specific and unset parts are out. A part
    /// whose path is undecided is not taken out.
    pub fn counts_as_set(&self, value: Node<'a>, equivalence: Equivalence) -> bool {
        self.is_set(value, equivalence) != Truth::Fails
    }

    /// Like [`Spot::counts_as_set`], but undecided where only such parts are left.
    pub fn is_set(&self, value: Node<'a>, equivalence: Equivalence) -> Truth {
        if value.is_scalar() {
            Truth::of(!(equivalence.zero_is_unset && is_zero_scalar(value)))
        } else if self.has_gates() && self.side_of(value).latest().is_some() {
            self.has_something_left_in(value, equivalence)
        } else {
            // What differs from nothing is something.
            Truth::of(self.holding(None, Some(value)).differs(equivalence))
        }
    }

    /// The value, on the side or sides that have this very one here.
    fn side_of(&self, value: Node<'a>) -> Sides<Node<'a>> {
        self.place.values().filter(|it| it.id() == value.id())
    }

    /// As a comparison with nothing would find. That would hide the other object from the gates on
    /// the way, which may read both.
    fn has_something_left_in(&self, container: Node<'a>, equivalence: Equivalence) -> Truth {
        let side = self.side_of(container);
        let mut found = Truth::Fails;
        let _ = self.children(Reach::Covered, Unchanged::Visit, &mut |child| {
            let values = child.place.values();
            let value = side.old.and(values.old).or(side.new.and(values.new));
            if let Some(value) = value.filter(|_| child.decisive().is_none()) {
                let stays = match child.in_line().next().and(child.doubt()) {
                    Some(doubt) => Truth::Undecided(doubt),
                    None => Truth::Holds,
                };
                let is_set = match child.place.is_item() {
                    true => Truth::Holds,
                    false => child.is_set(value, equivalence),
                };
                found = found.or(stays.and(is_set));
            }
            match found {
                Truth::Holds => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        });
        match found == Truth::Holds || equivalence.zero_is_unset {
            true => found,
            false => found.or(self.is_a_value_when_empty(container)),
        }
    }

    /// `emptyDir: {}` is a value. A map that is there for a more specific path's sake is not.
    fn is_a_value_when_empty(&self, value: Node<'a>) -> Truth {
        match &self.gating {
            _ if !value.is_map() || self.place.is_label_map() => Truth::Fails,
            Some(gating) => gating.has_path_ahead(&self.cursors).negated(),
            None => Truth::of(!self.leads_deeper()),
        }
    }
}

struct Comparison<'v, 'a> {
    equivalence: Equivalence,
    visit: &'v mut Visit<'v, 'a>,
    found: usize,
}

/// What `""`, `0`, `false` and a map of only those are at one spot.
#[derive(Clone, Copy, PartialEq)]
enum Zero {
    IsAValue,
    IsUnset,
}

impl<'v, 'a> Comparison<'v, 'a> {
    fn run(
        spot: &Spot<'a, '_>,
        equivalence: Equivalence,
        visit: &'v mut Visit<'v, 'a>,
    ) -> ControlFlow<()> {
        if spot.place.values().are_spelt_alike() {
            return ControlFlow::Continue(());
        }
        let mut comparison = Comparison {
            equivalence,
            visit,
            found: 0,
        };
        comparison.compare(spot, comparison.usual_zero())
    }

    fn usual_zero(&self) -> Zero {
        match self.equivalence.zero_is_unset {
            true => Zero::IsUnset,
            false => Zero::IsAValue,
        }
    }

    fn compare(&mut self, spot: &Spot<'a, '_>, zero: Zero) -> ControlFlow<()> {
        let is_a_value = |it: &Node<'a>| zero == Zero::IsAValue || !is_zero_scalar(*it);
        let Sides { old, new } = spot.place.values().filter(is_a_value);
        match (old, new) {
            (None, None) => ControlFlow::Continue(()),
            (Some(old), Some(new)) if old.is_scalar() && new.is_scalar() => {
                let order = self.equivalence.order(old, new);
                self.report_if(order != Some(Ordering::Equal), spot, order)
            }
            (Some(old), Some(new)) if old.has_shape_of(new) => self.compare_children(spot),
            (Some(old), Some(new)) => {
                let either_is_set = self.is_set(spot, old, zero) || self.is_set(spot, new, zero);
                self.report_if(either_is_set, spot, None)
            }
            (Some(only), None) | (None, Some(only)) => self.compare_with_nothing(spot, only, zero),
        }
    }

    /// For a value that only one of the objects has.
    fn compare_with_nothing(
        &mut self,
        spot: &Spot<'a, '_>,
        value: Node<'a>,
        zero: Zero,
    ) -> ControlFlow<()> {
        if value.is_scalar() || spot.is_unpaired_item {
            let is_all_zero =
                zero == Zero::IsUnset && self.equivalence.fingerprint(value).is_empty();
            return self.report_if(!is_all_zero, spot, None);
        }
        let found_before = self.found;
        self.compare_children(spot)?;
        let has_nothing_in_it = self.found == found_before;
        let is_a_value = has_nothing_in_it
            && zero == Zero::IsAValue
            && spot.is_a_value_when_empty(value) != Truth::Fails;
        self.report_if(is_a_value, spot, None)
    }

    fn compare_children(&mut self, spot: &Spot<'a, '_>) -> ControlFlow<()> {
        spot.children(Reach::Covered, Unchanged::Skip, &mut |child| {
            if child.decisive().is_some() {
                // It belongs to a more specific path.
                ControlFlow::Continue(())
            } else if child.place.is_item() {
                // A zero in a list holds a position.
                self.compare(child, Zero::IsAValue)
            } else {
                self.compare(child, self.usual_zero())
            }
        })
    }

    fn is_set(&self, spot: &Spot<'a, '_>, value: Node<'a>, zero: Zero) -> bool {
        let holds_a_position = zero != self.usual_zero();
        holds_a_position || spot.counts_as_set(value, self.equivalence)
    }

    fn report_if(
        &mut self,
        differs: bool,
        spot: &Spot<'a, '_>,
        order: Option<Ordering>,
    ) -> ControlFlow<()> {
        if !differs {
            return ControlFlow::Continue(());
        }
        self.found += 1;
        (self.visit)(spot, order)
    }
}
