//! Judges a `scale` request as the change that it would make to its parent.

use crate::checks::create_only::tells_unset_from_zero;
use crate::checks::stand_in::StandIn;
use crate::checks::{Asking, Task};
use crate::json::{Node, Token};
use crate::lookup::Ask;
use crate::request::Request;
use crate::settings::{Check, Rule, Scale};
use crate::walk::{Place, Sides};

/// Runs `judge` on the check's task for a parent that holds nothing but its name and the count.
pub fn on_parent(
    request: &Request<'_>,
    rule: &Rule,
    check: Check<'_>,
    lookups: &dyn Ask,
    asking: Asking,
    judge: impl for<'p> FnOnce(&Task<'p, '_>, &'p Rule),
) {
    let counts = count_in(request).values();
    let Some(path) = rule.scale.as_ref().map(Scale::replicas_path) else {
        return;
    };
    let keys = path.plain_keys().unwrap_or_default();
    let parent =
        |count: Option<&str>| StandIn::new(&keys, count).named(request.name(), request.namespace());
    let (old, new, unset) = (
        parent(Some(&count_as_json(counts.old))),
        parent(Some(&count_as_json(counts.new))),
        parent(None),
    );
    // A count is a scalar, so these fail only once the budget is spent.
    let (Ok(old), Ok(new), Ok(unset)) = (old.tokens(), new.tokens(), unset.tokens()) else {
        return;
    };
    let task_from = |old| {
        let objects = Sides::of(Some(old), Some(new.root()));
        Task::new(&request.with_objects(objects), rule, check, lookups, asking)
    };

    let from_count = task_from(old.root());
    let gets_first_count = is_unset(counts.old) && !is_unset(counts.new);
    if gets_first_count && tells_unset_from_zero(&from_count, keys.len()) {
        judge(&task_from(unset.root()), rule);
    } else {
        judge(&from_count, rule);
    }
}

/// Where the Scale itself has its count, which is what a revert puts back.
pub fn count_in<'a>(request: &Request<'a>) -> Place<'a> {
    Place::root(request.objects).at(&Scale::REPLICAS)
}

/// Whether a revert would leave the Scale with no count, which the API server refuses with a message
/// that names no rule.
pub fn has_no_count_to_go_back_to(request: &Request<'_>) -> bool {
    request.is_scale() && is_unset(count_in(request).values().old)
}

/// The API server gives a parent that has no count a negative one.
fn is_unset(count: Option<Node<'_>>) -> bool {
    count.is_some_and(|it| matches!(it.token(), Token::Number(number) if number.as_f64() < 0.0))
}

/// Go leaves a 0 out, and to most entries an unset count is 0 too.
fn count_as_json(count: Option<Node<'_>>) -> String {
    let json = count
        .filter(|_| !is_unset(count))
        .and_then(|it| serde_json::to_string(&it).ok());
    json.unwrap_or_else(|| "0".to_owned())
}
