//! What a kind's other API versions let past a rule, however it is installed.

use super::problem::VersionProblem;
use super::{Review, key};
use crate::kinds::Kind;
use crate::needs;

pub fn review(review: &mut Review<'_>) {
    subresources(review);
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
