//! `forbidden`: fields that may not be set or changed.

use super::{Found, Problem, Task, Violation};
use crate::value::Equivalence;
use crate::walk::Spot;

pub fn check<'a>(task: &Task<'a>, found: &mut Found<'_, 'a>) {
    visit(&task.root(), found);
}

fn visit<'a>(spot: &Spot<'a, '_>, found: &mut Found<'_, 'a>) {
    let Some(incoming) = spot.place.values().new else {
        return;
    };
    let exact = Equivalence::default();
    if spot.decisive().is_some() && spot.counts_as_set(incoming, exact) && spot.differs(exact) {
        found(Violation::new(&spot.place, Problem::Forbidden));
    } else {
        spot.follow_changes(&mut |child| visit(child, found));
    }
}
