//! `forbidden`: fields that may not be set or changed.

use super::{Found, Problem, Task, Violation};
use crate::json::Node;
use crate::value::Equivalence;
use crate::walk::{Sides, Spot, Visibility};

pub fn check<'a>(task: &Task<'a>, found: &mut Found<'_, 'a>) {
    visit(&task.root(), found);
}

fn visit<'a>(spot: &Spot<'a, '_>, found: &mut Found<'_, 'a>) {
    let Some(incoming) = spot.place.values().new else {
        return;
    };
    let exact = Equivalence::default();
    if spot.decisive().is_some() && spot.counts_as_set(incoming, exact) && spot.differs(exact) {
        report(spot, found);
    } else {
        spot.follow_changes(&mut |child| visit(child, found));
    }
}

/// A violation is about the whole value, unless a message would then show what is not judged.
fn report<'a>(spot: &Spot<'a, '_>, found: &mut Found<'_, 'a>) {
    let Sides { old, new } = spot.place.values();
    let mut members = old.into_iter().chain(new).flat_map(Node::members);
    if members.all(|(key, _)| spot.visibility_of(key) == Visibility::Open) {
        found(Violation::new(&spot.place, Problem::Forbidden));
    } else {
        spot.differences(Equivalence::default(), |place, _| {
            found(Violation::new(place, Problem::Forbidden));
        });
    }
}
