//! `forbidden`: fields that may not be set or changed.

use super::{Found, Problem, Violation, start};
use crate::request::Request;
use crate::settings::{Check, Rule};
use crate::value::Equivalence;
use crate::walk::Spot;

pub fn check<'a>(request: &Request<'a>, rule: &'a Rule, found: &mut Found<'_, 'a>) {
    if !rule.forbidden.is_empty() {
        visit(
            &start(request, request.objects, rule, Check::Forbidden),
            found,
        );
    }
}

fn visit<'a>(spot: &Spot<'a>, found: &mut Found<'_, 'a>) {
    let (exact, new) = (Equivalence::default(), spot.place.values().new);
    if new.is_none() || spot.place.values().are_spelt_alike() {
        return;
    }
    if spot.decisive().is_some() && spot.counts_as_set(new, exact) && spot.differs(exact) {
        found(Violation::new(&spot.place, Problem::Forbidden));
    } else {
        spot.follow_paths(&mut |child| visit(child, found));
    }
}
