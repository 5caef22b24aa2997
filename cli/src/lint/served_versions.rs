//! API versions that a rule names, and that its kinds or its targets are not served in.

use field_guard_analysis::questions::prelude::*;
use std::collections::BTreeSet;
use std::slice;

use field_guard_policy::glob::Glob;
use field_guard_policy::names::{is_label, split_api_version};

use super::problem::{KindHint, NameProblem};
use super::{Review, key};
use field_guard_apiserver::kinds::Kind;

/// Reports each of the rule's kinds that is served in none of its `apiVersions`, and returns their
/// positions in `kinds`.
pub fn unselected_kinds(review: &mut Review<'_>) -> BTreeSet<usize> {
    let Review { rule, catalog, .. } = *review;
    let mut reported = BTreeSet::new();
    // A pattern that no version can match has a finding of its own.
    let is_possible = |version: &Glob| is_label(&version.to_string().replace('*', "a"));
    let Some(versions) = rule
        .versions()
        .filter(|globs| globs.iter().all(is_possible))
    else {
        return reported;
    };
    for (index, name) in rule.kinds().iter().enumerate() {
        for group in rule.groups().iter() {
            let mut known = catalog.matching(slice::from_ref(group), slice::from_ref(name));
            known.retain(|kind| name.matches(&kind.name));
            let is_selected = |kind: &&Kind| kind.is_served && versions.matches(&kind.version);
            // A group with no CRD here may have a kind with the name of a built-in one.
            let may_mean_another =
                group.literal().is_none() && known.iter().any(|kind| kind.is_built_in());
            if known.is_empty() || known.iter().any(is_selected) || may_mean_another {
                continue;
            }
            let problem = NameProblem::NotServed {
                kind: name.to_string(),
                is_built_in: known.iter().all(|kind| kind.is_built_in()),
                versions: versions.iter().map(Glob::to_string).collect(),
                served: served(&known),
            };
            review.report(key("kinds").index(index), problem);
            reported.insert(index);
        }
    }
    reported
}

/// Reports each exact version in `apiVersions` that none of the rule's kinds is served in. A glob
/// beside other versions is left alone, since that is how a rule covers later releases.
pub fn unused_versions(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    let names = rule.scaled_resources().into_iter().chain([rule.kinds()]);
    let known: Vec<&Kind> =
        (names.flat_map(|names| catalog.matching(rule.groups(), names))).collect();
    let served = served(&known);
    let versions = rule.versions().into_iter().flat_map(|globs| globs.iter());
    for (index, version) in versions.enumerate() {
        if let Some(version) = version.literal()
            && is_label(version)
            && !served.contains(version)
        {
            let problem = NameProblem::UnknownVersion {
                version: version.to_owned(),
                served: served.clone(),
            };
            review.report(key("apiVersions").index(index), problem);
        }
    }
}

/// Reports each target whose kind is known, and is not served in the target's version.
pub fn targets(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    for (place, target) in rule.targets() {
        let (group, version) = split_api_version(&target.api_version);
        let known = catalog.versions(group, &target.kind);
        let served = served(&known);
        if !known.is_empty() && !served.contains(version) {
            let (target, hint) = (target.clone(), KindHint::Versions(served));
            review.report(place, NameProblem::UnknownTarget { target, hint });
        }
    }
}

fn served(kinds: &[&Kind]) -> BTreeSet<String> {
    let served = kinds.iter().filter(|kind| kind.is_served);
    served.map(|kind| kind.version.clone()).collect()
}
