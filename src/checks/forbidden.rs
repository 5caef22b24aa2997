//! `forbidden`: fields that may not be set or changed.

use super::{Found, Problem, Task, Violation};
use crate::json::Node;
use crate::value::Equivalence;
use crate::walk::{Doubt, Sides, Spot, Visibility};

pub fn check<'a>(task: &Task<'a, '_>, found: &mut Found<'_, 'a>) {
    visit(&task.root(), found);
}

fn visit<'a>(spot: &Spot<'a, '_>, found: &mut Found<'_, 'a>) {
    let Some(incoming) = spot.place.values().new else {
        return;
    };
    let exact = Equivalence::default();
    let is_sure = spot.decisive().is_some();
    let is_violated = spot.in_line().next().is_some()
        && spot.counts_as_set(incoming, exact)
        && spot.differs(exact);
    if is_violated {
        report(spot, spot.doubt().filter(|_| !is_sure), found);
    }
    if !(is_violated && is_sure) {
        spot.follow_changes(&mut |child| visit(child, found));
    }
}

/// A violation is about the whole value, unless a message would then show what is not judged.
fn report<'a>(spot: &Spot<'a, '_>, doubt: Option<Doubt>, found: &mut Found<'_, 'a>) {
    let mut report_at = |spot: &Spot<'a, '_>| {
        found(Violation::new(&spot.place, Problem::Forbidden).resting_on(doubt));
    };
    let Sides { old, new } = spot.place.values();
    let mut members = old.into_iter().chain(new).flat_map(Node::members);
    if members.all(|(key, _)| spot.visibility_of(key) == Visibility::Open) {
        report_at(spot);
    } else {
        spot.differences(Equivalence::default(), |part, _| report_at(part));
    }
}
