//! Names in a rule that no known kind has: groups, kinds, resources and targets.

use field_guard_policy::internal::{Glob, any_matches, nearest, selects};

use super::{Review, key};
use crate::kinds::{Catalog, Kind};

/// Returns whether every kind that the rule may mean has a schema.
pub fn review(review: &mut Review<'_>, selected: &[&Kind]) -> bool {
    namespaces(review, selected);
    scale_resources(review);
    targets(review);
    // Both run, since each has its own findings.
    groups(review) & kinds(review, selected)
}

fn groups(review: &mut Review<'_>) -> bool {
    let Review { rule, catalog, .. } = *review;
    let mut knows_all = true;
    for (index, group) in rule.api_groups.iter().enumerate() {
        let Some(group) = group.literal().filter(|it| !catalog.has_group(it)) else {
            continue;
        };
        knows_all = false;
        // A custom group's name has a dot.
        let is_meant =
            |it: &&Kind| !group.contains('.') || strsim::osa_distance(&it.group, group) <= 1;
        match catalog
            .all()
            .filter(|it| any_matches(&rule.kinds, &it.name))
            .find(is_meant)
        {
            Some(kind) => {
                let fix = format!("did you mean \"{}\"?", kind.group);
                review.report(
                    key("apiGroups").index(index),
                    format!("there is no group {group}"),
                    fix,
                );
            }
            None => {
                let kinds: Vec<String> = rule.kinds.iter().map(Glob::to_string).collect();
                review.note_no_schema(&format!("{} in {group}", kinds.join(", ")));
            }
        }
    }
    knows_all
}

fn kinds(review: &mut Review<'_>, selected: &[&Kind]) -> bool {
    let Review { rule, catalog, .. } = *review;
    let has_group_glob = rule.api_groups.iter().any(|it| it.literal().is_none());
    let has_unknown_group = rule
        .api_groups
        .iter()
        .filter_map(Glob::literal)
        .any(|it| !catalog.has_group(it));
    let mut knows_all = true;
    for (index, kind) in rule.kinds.iter().enumerate() {
        let is_open_ended = has_group_glob && kind.literal().is_none();
        if !is_open_ended && selected.iter().any(|it| kind.matches(&it.name)) {
            continue;
        }
        knows_all = false;
        let name = kind.to_string();
        match fix_for_kind(catalog, &rule.api_groups, &name) {
            _ if has_unknown_group => {}
            Some(fix) => review.report(
                key("kinds").index(index),
                format!("the rule's groups and versions have no kind {name}"),
                fix,
            ),
            None if rule.api_versions.is_some() => {
                review.note_no_schema(&format!("{name} in these versions"))
            }
            None => review.note_no_schema(&name),
        }
    }
    knows_all
}

/// `None` where the kind may well exist, in a CRD or a version that was not given.
fn fix_for_kind(catalog: &Catalog, groups: &[Glob], name: &str) -> Option<String> {
    let in_groups = || catalog.all().filter(|it| any_matches(groups, &it.group));
    let only_built_in = groups
        .iter()
        .all(|it| it.literal().is_some_and(|it| catalog.is_built_in_group(it)));
    if let Some(kind) = in_groups().find(|it| it.name == name) {
        return only_built_in.then(|| format!("its version is {}", kind.version));
    }
    if let Some(kind) = catalog.all().find(|it| only_built_in && it.name == name) {
        return Some(format!("its group is \"{}\"", kind.group));
    }
    let lower = name.to_lowercase();
    let is_mistyped = |it: &&Kind| {
        it.plural == lower || strsim::osa_distance(&it.name.to_lowercase(), &lower) <= 1
    };
    let near = || nearest(name, in_groups().map(|it| it.name.as_str())).filter(|_| only_built_in);
    let meant = in_groups()
        .find(is_mistyped)
        .map(|it| it.name.as_str())
        .or_else(near)?;
    Some(format!("did you mean {meant}?"))
}

fn namespaces(review: &mut Review<'_>, selected: &[&Kind]) {
    let rule = review.rule;
    let is_named = |kind: &Kind| rule.kinds.iter().any(|it| it.literal() == Some(&kind.name));
    for kind in selected
        .iter()
        .filter(|it| !it.is_namespaced && it.name != "Namespace" && is_named(it))
    {
        if !selects(&rule.namespaces, "") {
            let problem = format!(
                "{} is cluster-scoped, so it is in none of these namespaces",
                kind.name
            );
            review.report(key("namespaces"), problem, "add \"\" to namespaces".into());
        }
    }
}

fn scale_resources(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    let in_groups = || {
        catalog
            .all()
            .filter(|it| any_matches(&rule.api_groups, &it.group))
    };
    for (index, resource) in rule.scale.iter().flat_map(|it| &it.resources).enumerate() {
        let is_mistyped = |it: &&Kind| {
            resource
                .literal()
                .is_some_and(|name| strsim::osa_distance(&it.plural, name) <= 1)
        };
        if !in_groups().any(|it| resource.matches(&it.plural))
            && let Some(meant) = in_groups().find(is_mistyped)
        {
            let place = key("scale").key("resources").index(index);
            review.report(
                place,
                format!("there is no resource {resource}"),
                format!("did you mean {}?", meant.plural),
            );
        }
    }
}

fn targets(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    for (entry_index, entry) in rule.references.iter().enumerate() {
        for (index, target) in entry.targets.iter().enumerate() {
            let group = [Glob::exactly(target.group().to_owned())];
            if catalog.find(target.group(), &target.kind).is_none()
                && let Some(fix) = fix_for_kind(catalog, &group, &target.kind)
            {
                let place = key("references")
                    .index(entry_index)
                    .key("targets")
                    .index(index);
                review.report(
                    place,
                    format!("{} has no kind {}", target.api_version, target.kind),
                    fix,
                );
            }
        }
    }
}
