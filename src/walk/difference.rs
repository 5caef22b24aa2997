//! Where the two sides of a spot differ, leaving out what more specific paths have taken.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::{Place, Reach, Scope, Sides, Spot};
use crate::json::Node;
use crate::value::{Equivalence, is_zero_scalar};

/// Gets each place that differs and, for two scalars with an order, how the old compares to the new.
type Visit<'v, 'a> = dyn FnMut(&Place<'a>, Option<Ordering>) -> ControlFlow<()> + 'v;

/// Whether two values are equal as a whole, with no path to say how their lists pair.
pub fn are_equal(values: Sides<Node<'_>>) -> bool {
    !Spot::root(values, Scope::Everything, Vec::new()).differs(Equivalence::default())
}

impl<'a> Spot<'a> {
    /// Visits the deepest places that differ. A list item that comes or goes is one place.
    pub fn differences(
        &self,
        equivalence: Equivalence,
        mut visit: impl FnMut(&Place<'a>, Option<Ordering>),
    ) {
        let _ = Comparison::run(self, equivalence, &mut |place, order| {
            visit(place, order);
            ControlFlow::Continue(())
        });
    }

    pub fn differs(&self, equivalence: Equivalence) -> bool {
        Comparison::run(self, equivalence, &mut |_, _| ControlFlow::Break(())).is_break()
    }

    /// Whether anything is left of a value here, once the more specific and unset parts are out.
    pub fn counts_as_set(&self, value: Option<Node<'a>>, equivalence: Equivalence) -> bool {
        value.is_some_and(|it| match it.is_scalar() {
            true => !(equivalence.zero_is_unset && is_zero_scalar(it)),
            false => self.holding(None, value).differs(equivalence),
        })
    }
}

struct Comparison<'v, 'a> {
    equivalence: Equivalence,
    visit: &'v mut Visit<'v, 'a>,
    found: usize,
}

impl<'v, 'a> Comparison<'v, 'a> {
    fn run(
        spot: &Spot<'a>,
        equivalence: Equivalence,
        visit: &'v mut Visit<'v, 'a>,
    ) -> ControlFlow<()> {
        let mut comparison = Comparison {
            equivalence,
            visit,
            found: 0,
        };
        comparison.compare(spot, equivalence.zero_is_unset)
    }

    /// `drop_zero` says whether a zero is unset at this very spot: it is not in a list.
    fn compare(&mut self, spot: &Spot<'a>, drop_zero: bool) -> ControlFlow<()> {
        if spot.place.values().are_spelt_alike() {
            return ControlFlow::Continue(());
        }
        let counts = |value: &Node<'a>| !(drop_zero && is_zero_scalar(*value));
        let values = spot
            .place
            .values()
            .and_then(|value| Some(value).filter(counts));
        let mut order = None;
        let differs_here = match (values.old, values.new) {
            (None, None) => false,
            (Some(old), Some(new)) if old.is_scalar() && new.is_scalar() => {
                order = self.equivalence.compare.order(old, new);
                order != Some(Ordering::Equal)
            }
            (Some(old), Some(new)) if old.has_shape_of(new) => return self.compare_children(spot),
            (Some(old), Some(new)) => {
                self.is_set(spot, old, drop_zero) || self.is_set(spot, new, drop_zero)
            }
            (Some(only), None) | (None, Some(only)) if spot.is_lone_item || only.is_scalar() => {
                !(drop_zero && self.equivalence.fingerprint(only).is_empty())
            }
            (Some(only), None) | (None, Some(only)) => {
                let found_before = self.found;
                self.compare_children(spot)?;
                let is_left_empty = self.found == found_before;
                is_left_empty && only.is_map() && !drop_zero && !spot.leads_deeper()
            }
        };
        if !differs_here {
            return ControlFlow::Continue(());
        }
        self.found += 1;
        (self.visit)(&spot.place, order)
    }

    fn compare_children(&mut self, spot: &Spot<'a>) -> ControlFlow<()> {
        spot.children(Reach::Covered, &mut |child| match child.decisive() {
            Some(_) => ControlFlow::Continue(()),
            None => self.compare(
                child,
                self.equivalence.zero_is_unset && !child.place.is_item(),
            ),
        })
    }

    fn is_set(&self, spot: &Spot<'a>, value: Node<'a>, drop_zero: bool) -> bool {
        let zero_counts = self.equivalence.zero_is_unset && !drop_zero;
        zero_counts || spot.counts_as_set(Some(value), self.equivalence)
    }
}
