//! The RBAC that lets policy-server look up other objects for a policy.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::notes::Notes;
use field_guard_policy::settings::Settings;
use k8s_openapi::Resource;
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::names;
use super::notes::about_guessed_plural;
use super::options::ResolvedOptions;
use crate::policy::INSTALLATION_LABEL;
use crate::rule_facts::{LIST_VERBS, distinct_targets, listed_targets, read_targets};

/// Returns a ClusterRole and its binding, or nothing if the settings look nothing up.
pub fn for_lookups(
    settings: &Settings,
    options: &ResolvedOptions,
    catalog: &Catalog,
    notes: &mut Notes,
) -> Option<(ClusterRole, ClusterRoleBinding)> {
    let mut verbs_by_resource: BTreeMap<(&str, String), BTreeSet<&str>> = BTreeMap::new();
    let needs = [
        (distinct_targets(settings, read_targets), &["get"][..]),
        (distinct_targets(settings, listed_targets), &LIST_VERBS[..]),
    ];
    for (targets, verbs) in needs {
        for target in targets {
            let plural = catalog.plural(target.group(), &target.kind);
            about_guessed_plural(&plural, &target.kind, notes);
            let granted = verbs_by_resource.entry((target.group(), plural.text));
            granted.or_default().extend(verbs);
        }
    }
    if verbs_by_resource.is_empty() {
        return None;
    }
    // Resources share a rule if they have the same group and verbs.
    let mut resources_by_rule: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for ((group, resource), verbs) in verbs_by_resource {
        resources_by_rule
            .entry((group, verbs))
            .or_default()
            .push(resource);
    }
    let rules = resources_by_rule
        .into_iter()
        .map(|((group, verbs), resources)| PolicyRule {
            api_groups: Some(vec![group.to_owned()]),
            resources: Some(resources),
            verbs: verbs.into_iter().map(str::to_owned).collect(),
            ..PolicyRule::default()
        });

    let name = format!("{}-lookups", options.name);
    let metadata = ObjectMeta {
        name: Some(name.clone()),
        labels: Some([(INSTALLATION_LABEL.to_owned(), names::label(&options.name))].into()),
        ..ObjectMeta::default()
    };
    let role = ClusterRole {
        metadata: metadata.clone(),
        rules: Some(rules.collect()),
        ..ClusterRole::default()
    };
    let account = Subject {
        kind: ServiceAccount::KIND.to_owned(),
        name: options.service_account.name.clone(),
        namespace: Some(options.service_account.namespace.clone()),
        ..Subject::default()
    };
    let binding = ClusterRoleBinding {
        metadata,
        role_ref: RoleRef {
            api_group: ClusterRole::GROUP.to_owned().into(),
            kind: ClusterRole::KIND.to_owned(),
            name,
        },
        subjects: Some(vec![account]),
    };
    Some((role, binding))
}
