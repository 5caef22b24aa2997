//! The role that lets policy-server make a policy's look-ups.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::settings::Target;
use k8s_openapi::Resource;
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::args::Account;
use super::documents::Printed;
use super::options::Options;
use super::{names, notes};
use crate::output::Output;
use field_guard_analysis::policy::LABEL;
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::input::Document;

/// A ClusterRole, and its binding.
pub fn for_look_ups(
    options: &Options,
    targets: &BTreeSet<&Target>,
    catalog: &Catalog,
    output: &mut Output,
) -> [Printed; 2] {
    let mut resources_by_group: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for target in targets {
        let plural = catalog.plural(target.group(), &target.kind);
        notes::if_guessed(&plural, &target.kind, output);
        let resources = resources_by_group.entry(target.group()).or_default();
        resources.insert(plural.text);
    }
    let rules = resources_by_group
        .into_iter()
        .map(|(group, resources)| PolicyRule {
            api_groups: Some(vec![group.to_owned()]),
            resources: Some(resources.into_iter().collect()),
            verbs: vec!["get".to_owned()],
            ..PolicyRule::default()
        });

    let name = format!("{}-lookups", options.name);
    let metadata = ObjectMeta {
        name: Some(name.clone()),
        labels: Some([(LABEL.to_owned(), names::label(&options.name))].into()),
        ..ObjectMeta::default()
    };
    let role = ClusterRole {
        metadata: metadata.clone(),
        rules: Some(rules.collect()),
        ..ClusterRole::default()
    };
    let account = Subject {
        kind: ServiceAccount::KIND.to_owned(),
        name: options.account.name.clone(),
        namespace: Some(options.account.namespace.clone()),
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
    [Printed::Role(role.into()), Printed::Binding(binding.into())]
}

/// The account of a binding that [`for_look_ups`] has made.
pub fn account_in(documents: &[Document]) -> Option<Account> {
    let binding = documents.iter().find(|it| {
        it.text("kind") == Some(ClusterRoleBinding::KIND)
            && it.at(&["metadata", "labels", LABEL]).is_some()
    })?;
    let subject = binding.items_of("subjects").into_iter().next()?;
    Some(Account {
        namespace: subject.text("namespace")?.to_owned(),
        name: subject.text("name")?.to_owned(),
    })
}
