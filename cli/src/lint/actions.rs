//! Actions and exceptions that cannot do their work: a revert that has to deny, and an exception that
//! a bypass hides.

use super::Review;
use super::problem::ActionProblem;
use field_guard_analysis::questions::prelude::*;
use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::stored::Layout;

pub fn review(review: &mut Review<'_>) {
    if review.policy.settings.may_revert(review.rule) {
        reverts_by_position(review);
    }
    for (place, hidden) in review.policy.settings.hidden_exceptions_of(review.rule) {
        review.report(place, ActionProblem::HiddenException(hidden));
    }
}

fn reverts_by_position(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    let mut kinds: Vec<Option<&Kind>> = catalog.selected_by(rule).into_iter().map(Some).collect();
    if kinds.is_empty() {
        kinds.push(None);
    }
    for kind in kinds {
        let declared_keys = |fields: &[&str]| match Layout::declared(fields, kind)? {
            Layout::Items(keys) => Some(keys),
            Layout::Whole | Layout::Members => None,
        };
        for (place, list) in rule.lists_reverted_by_position(kind.map(Kind::schema), &declared_keys)
        {
            review.report(place, ActionProblem::RevertByPosition(list));
        }
    }
}
