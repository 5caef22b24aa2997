//! Names in a rule that no known kind has: groups, kinds, resources and targets.

use field_guard_analysis::questions::prelude::*;
use std::collections::BTreeSet;

use field_guard_policy::glob::Glob;
use field_guard_policy::quote::nearest;

use super::problem::{KindHint, NameProblem};
use super::{Review, key, served_versions};
use field_guard_apiserver::kinds::{Catalog, Kind};

/// Returns whether every kind that the rule may mean has a schema.
pub fn review(review: &mut Review<'_>, selected: &[&Kind]) -> bool {
    namespaces(review, selected);
    scale_resources(review);
    targets(review);
    served_versions::targets(review);
    let knows_groups = groups(review);
    let unserved = served_versions::unselected_kinds(review);
    let knows_kinds = kinds(review, selected, &unserved);
    if knows_groups && knows_kinds && unserved.is_empty() {
        served_versions::unused_versions(review);
    }
    knows_groups && knows_kinds
}

fn report_no_schema(review: &mut Review<'_>, kinds: String) {
    let rule = review.rule.name().to_owned();
    review.report(key("kinds"), NameProblem::NoSchema { kinds, rule });
}

fn groups(review: &mut Review<'_>) -> bool {
    let Review { rule, catalog, .. } = *review;
    let mut knows_all = true;
    for (index, group) in rule.groups().iter().enumerate() {
        let Some(group) = group.literal().filter(|it| !catalog.has_group(it)) else {
            continue;
        };
        knows_all = false;
        // A custom group's name has a dot.
        let is_meant =
            |it: &&Kind| !group.contains('.') || strsim::osa_distance(&it.group, group) <= 1;
        let namesakes = catalog.matching(&[Glob::from("*")], rule.kinds());
        let mut namesakes = (namesakes.into_iter()).filter(|kind| rule.kinds().matches(&kind.name));
        if let Some(kind) = namesakes.find(is_meant) {
            let problem = NameProblem::UnknownGroup {
                group: group.to_owned(),
                meant: kind.group.clone(),
            };
            review.report(key("apiGroups").index(index), problem);
        } else {
            let kinds: Vec<String> = rule.kinds().iter().map(Glob::to_string).collect();
            report_no_schema(review, format!("{} in {group}", kinds.join(", ")));
        }
    }
    knows_all
}

/// `unserved` has the positions of the kinds that were reported for their versions.
fn kinds(review: &mut Review<'_>, selected: &[&Kind], unserved: &BTreeSet<usize>) -> bool {
    let Review { rule, catalog, .. } = *review;
    let has_group_glob = rule.groups().iter().any(|it| it.literal().is_none());
    let mut literal_groups = rule.groups().iter().filter_map(Glob::literal);
    let has_unknown_group = literal_groups.any(|it| !catalog.has_group(it));
    let mut knows_all = true;
    for (index, kind) in rule.kinds().iter().enumerate() {
        let is_open_ended = has_group_glob && kind.literal().is_none();
        if !is_open_ended && selected.iter().any(|it| kind.matches(&it.name)) {
            continue;
        }
        knows_all = false;
        let kind = kind.to_string();
        match hint_for_kind(catalog, rule.groups(), &kind) {
            // That has been reported already.
            _ if has_unknown_group || unserved.contains(&index) => {}
            Some(hint) => review.report(
                key("kinds").index(index),
                NameProblem::UnknownKind { kind, hint },
            ),
            None if rule.versions().is_some() => {
                report_no_schema(review, format!("{kind} in these versions"))
            }
            None => report_no_schema(review, kind),
        }
    }
    knows_all
}

/// `None` where the kind may well exist, in a CRD or a version that was not given.
fn hint_for_kind(catalog: &Catalog, groups: &[Glob], name: &str) -> Option<KindHint> {
    let in_groups = catalog.matching(groups, &[Glob::from("*")]);
    let in_groups = || in_groups.iter().copied();
    let only_built_in = groups
        .iter()
        .all(|it| it.literal().is_some_and(|it| catalog.is_built_in_group(it)));
    if in_groups().any(|kind| kind.name == name) {
        return None;
    }
    if only_built_in
        && let Some(kind) = (catalog
            .matching(&[Glob::from("*")], &[Glob::exactly(name)])
            .first())
        .filter(|kind| kind.name == name)
    {
        return Some(KindHint::Group(kind.group.clone()));
    }
    let lower = name.to_lowercase();
    let is_mistyped = |it: &&Kind| {
        it.plural == lower || strsim::osa_distance(&it.name.to_lowercase(), &lower) <= 1
    };
    let near = || nearest(name, in_groups().map(|it| it.name.as_str())).filter(|_| only_built_in);
    let mistyped = in_groups().find(is_mistyped).map(|it| it.name.as_str());
    Some(KindHint::Spelling(mistyped.or_else(near)?.to_owned()))
}

fn namespaces(review: &mut Review<'_>, selected: &[&Kind]) {
    let rule = review.rule;
    for kind in selected.iter().filter(|it| !it.is_namespaced) {
        let is_named = rule
            .kinds()
            .iter()
            .any(|it| it.literal() == Some(&kind.name));
        if is_named && !rule.selects_cluster_scoped(&kind.group, &kind.name) {
            review.report(
                key("namespaces"),
                NameProblem::ClusterScoped(kind.name.clone()),
            );
        }
    }
}

fn scale_resources(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    let in_groups = || {
        catalog
            .matching(rule.groups(), &[Glob::from("*")])
            .into_iter()
    };
    let resources = rule.scaled_resources().into_iter().flat_map(|it| it.iter());
    for (index, resource) in resources.enumerate() {
        let is_mistyped = |it: &&Kind| {
            let name = resource.literal();
            name.is_some_and(|name| strsim::osa_distance(&it.plural, name) <= 1)
        };
        let named = catalog.matching(rule.groups(), std::slice::from_ref(resource));
        if !named.iter().any(|kind| resource.matches(&kind.plural))
            && let Some(meant) = in_groups().find(is_mistyped)
        {
            let problem = NameProblem::UnknownResource {
                resource: resource.to_string(),
                meant: meant.plural.clone(),
            };
            review.report(key("scale").key("resources").index(index), problem);
        }
    }
}

fn targets(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    for (place, target) in rule.targets() {
        let group = [Glob::exactly(target.group())];
        if catalog.find(target.group(), &target.kind).is_none()
            && let Some(hint) = hint_for_kind(catalog, &group, &target.kind)
        {
            let target = target.clone();
            review.report(place, NameProblem::UnknownTarget { target, hint });
        }
    }
}
