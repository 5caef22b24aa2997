//! What a kind's other API versions let past a rule, however it is installed.

use super::problem::VersionProblem;
use super::{Review, key};
use field_guard_analysis::needs;
use field_guard_analysis::questions::prelude::*;
use field_guard_apiserver::kinds::Kind;

pub fn review(review: &mut Review<'_>) {
    subresources(review);
    pruning(review);
    ownership(review);
}

/// A write to a subresource can be converted only to a version that has that subresource too.
fn subresources(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    for need in needs::of(rule, catalog) {
        let (subresource, will_do) = (need.door.subresource, &need.versions.known);
        let having =
            || (catalog.all()).filter(|it| need.is_for(it) && it.has_subresource(subresource));
        if !will_do.is_empty()
            && !having().any(|it| will_do.contains(&it.version))
            && let Some(open) = having().find(|it| it.is_served)
        {
            let problem = VersionProblem::NoSuchSubresource {
                resource: need.resource(),
                written: open.version.clone(),
            };
            review.report(key("apiVersions"), problem);
        }
    }
}

/// The API server prunes both objects to the version that a client uses, before it converts them for
/// a policy. So it does not matter which versions the rule selects.
fn pruning(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    let is_meant = |it: &Kind| rule.groups().matches(&it.group) && rule.kinds().matches(&it.name);
    for versions in catalog.versions_by_kind(is_meant) {
        let schemas: Vec<_> = versions
            .iter()
            .filter_map(|it| it.pruning_schema())
            .collect();
        if !versions.iter().any(|it| rule.selects_version(&it.version)) {
            continue;
        }
        for (version, schema) in versions.iter().zip(&schemas).filter(|(it, _)| it.is_served) {
            for (place, field) in rule.fields_pruned_by(*schema, &schemas) {
                let problem = VersionProblem::Pruned {
                    field,
                    kind: version.name.clone(),
                    written: version.version.clone(),
                };
                review.report(place, problem);
            }
        }
    }
}

/// Each entry of `managedFields` has the paths of the version that its manager wrote.
fn ownership(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    let is_meant = |it: &Kind| rule.groups().matches(&it.group) && rule.kinds().matches(&it.name);
    for mut versions in catalog.versions_by_kind(is_meant) {
        versions.retain(|it| it.is_surely_served());
        let schemas: Vec<_> = versions.iter().map(|it| it.schema()).collect();
        if let Some((place, path)) = rule.ownership_that_differs(&schemas) {
            let problem = VersionProblem::OwnersInOtherVersions {
                path: path.clone(),
                kind: versions[0].name.clone(),
                versions: versions.iter().map(|it| it.version.clone()).collect(),
            };
            review.report(place, problem);
        }
    }
}
