//! Conditions that read another object than the request's own.

use field_guard_analysis::questions::prelude::*;
use field_guard_policy::settings::Target;

use super::Review;
use super::problem::OtherObjectProblem as Problem;

pub fn review(review: &mut Review<'_>) {
    let Review {
        peers,
        rule,
        catalog,
        ..
    } = *review;
    for (place, label) in peers.namespace_switches_of(rule) {
        review.report(place, Problem::LiftableNamespaceLabel(label));
    }
    for (place, name) in rule.names_read_before_the_change() {
        review.report(place, Problem::StoredName(name.clone()));
    }
    let is_cluster_scoped = |target: &Target| {
        (catalog.find(target.group(), &target.kind)).is_some_and(|it| !it.is_namespaced)
    };
    for (place, target) in rule.lookups_beyond_the_namespace(is_cluster_scoped) {
        let kind = target.kind.clone();
        review.report(place, Problem::OpenLookup { kind });
    }
}
