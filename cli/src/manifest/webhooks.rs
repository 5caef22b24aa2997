//! The fewest webhook rules that send a policy what its rules need.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::internal::{Glob, Operation, Rule, Settings};
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

use super::note_if_guessed;
use crate::kinds::Catalog;
use crate::needs;
use crate::output::Output;
use crate::policy::webhook::operation_name;

type Operations = BTreeSet<Operation>;

pub fn rules(
    settings: &Settings,
    catalog: &Catalog,
    output: &mut Output,
) -> Vec<RuleWithOperations> {
    let mut operations: BTreeMap<_, Operations> = BTreeMap::new();
    for rule in settings.rules() {
        for need in needs::of(rule, catalog) {
            note_if_widened(&need.group, output);
            match &need.plural {
                Some(plural) => note_if_guessed(plural, &need.subject.to_string(), output),
                None => note_if_widened(&need.subject, output),
            }
            let group = need.group.literal().unwrap_or("*").to_owned();
            for version in versions_of(rule) {
                let key = (group.clone(), need.resource(), version.to_owned());
                operations
                    .entry(key)
                    .or_default()
                    .insert(need.door.operation);
            }
        }
    }

    // Join first the versions, then the resources, that are wanted alike.
    let mut versions: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for ((group, resource, version), operations) in operations {
        let key = (group, resource, operations);
        versions.entry(key).or_default().push(version);
    }
    let mut resources: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for ((group, resource, operations), versions) in versions {
        let key = (group, without_covered(versions), operations);
        resources.entry(key).or_default().push(resource);
    }
    let rules = resources.into_iter();
    rules
        .map(
            |((group, versions, operations), resources)| RuleWithOperations {
                api_groups: Some(vec![group]),
                api_versions: Some(versions),
                resources: Some(without_covered(resources)),
                operations: Some(
                    operations
                        .into_iter()
                        .map(|it| operation_name(it).to_owned())
                        .collect(),
                ),
                scope: None,
            },
        )
        .collect()
}

/// A webhook rule has no globs, so a rule with one gets every version.
fn versions_of(rule: &Rule) -> Vec<&str> {
    let literals = rule
        .versions()
        .and_then(|it| it.iter().map(Glob::literal).collect());
    literals.unwrap_or_else(|| vec!["*"])
}

/// The API server refuses a list with both `*` and `pods`, or `*/status` and `pods/status`.
fn without_covered(list: Vec<String>) -> Vec<String> {
    let is_kept = |it: &&String| {
        let cover = match it.split_once('/') {
            Some((_, subresource)) => format!("*/{subresource}"),
            None => "*".to_owned(),
        };
        **it == cover || !list.contains(&cover)
    };
    list.iter().filter(is_kept).cloned().collect()
}

fn note_if_widened(glob: &Glob, output: &mut Output) {
    if glob.literal().is_none() && !glob.matches_everything() {
        output.note(format!(
            "webhook rules have no globs, so {glob} became *; name each one to be sent less"
        ));
    }
}
