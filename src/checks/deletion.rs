//! `denyDelete`.

use super::{Found, Problem, Violation};
use crate::request::{Operation, Request};
use crate::settings::Rule;
use crate::walk::Place;

pub fn check<'a>(request: &Request<'a>, rule: &'a Rule, found: &mut Found<'_, 'a>) {
    if rule.deny_delete && request.operation == Operation::Delete && !request.is_terminating() {
        found(Violation::new(
            &Place::root(request.objects),
            Problem::Deleted,
        ));
    }
}
