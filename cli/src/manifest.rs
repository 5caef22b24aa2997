//! `field-guard manifest`: all that is to be applied to install some settings.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::internal::{Action, Glob, Rule, Settings, Target};
use serde::Serialize;
use serde_json::{Value, json};

use crate::args::ManifestArgs;
use crate::error::{Cause, Result};
use crate::input::Tree;
use crate::kinds::{Catalog, Plural};
use crate::lint::{self, Finding};
use crate::needs;
use crate::output::Output;
use crate::policy::{self, Installation, Policy, WebhookRule};

const RBAC: &str = "rbac.authorization.k8s.io";

/// A struct keeps the keys in the order in which people expect them.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Object<T> {
    api_version: String,
    kind: &'static str,
    metadata: Value,
    #[serde(flatten)]
    body: T,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
struct Spec<'a> {
    module: &'a str,
    mutating: bool,
    background_audit: bool,
    match_policy: &'a str,
    rules: &'a [WebhookRule],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    context_aware_resources: &'a [Value],
    settings: &'a Tree,
}

pub fn run(args: &ManifestArgs, output: &mut Output) -> Result<()> {
    let mut policy = only_settings(policy::read(&args.settings)?)?;
    let catalog = Catalog::load(&args.crds.paths)?;
    for key in policy
        .installation
        .take()
        .iter()
        .flat_map(Installation::tuning_keys)
    {
        output.note(format!(
            "only the policy's settings are carried over; add its {key} again"
        ));
    }
    for Finding {
        origin,
        problem,
        fix,
    } in lint::review(std::slice::from_ref(&policy), &catalog).0
    {
        output.note(format!("{origin}: {problem}; fix: {fix}"));
    }
    let Policy {
        settings, source, ..
    } = policy;
    let entries = settings.rules.iter().flat_map(|rule| &rule.references);
    let targets: BTreeSet<&Target> = entries.flat_map(|entry| &entry.targets).collect();
    let granted: Vec<Value> = targets
        .iter()
        .map(|it| json!({"apiVersion": it.api_version, "kind": it.kind}))
        .collect();

    let validating = Spec {
        module: &args.module,
        mutating: false,
        background_audit: settings
            .rules
            .iter()
            .any(|rule| audit_finds_something(&settings, rule)),
        match_policy: "Equivalent",
        rules: &webhook_rules(&settings, &catalog, output),
        context_aware_resources: &granted,
        settings: &source.tree,
    };
    let mut documents = Vec::new();
    let mut add_policy = |name: &str, spec| {
        let body = BTreeMap::from([("spec", spec)]);
        documents.push(yaml(
            "policies.kubewarden.io",
            "ClusterAdmissionPolicy",
            name,
            body,
        ));
    };
    if settings.rules.iter().any(|rule| settings.may_revert(rule)) {
        // A later mutating webhook could change the fields again, so the same settings also validate.
        add_policy(
            &args.name,
            Spec {
                mutating: true,
                background_audit: false,
                ..validating
            },
        );
        add_policy(&format!("{}-validate", args.name), validating);
        if settings
            .rules
            .iter()
            .any(|rule| needs::reads(rule, "status"))
        {
            output.note("a mutating policy sees a status that the API server then drops; install the rules on status from settings of their own, with no revert".into());
        }
    } else {
        add_policy(&args.name, validating);
    }
    if !targets.is_empty() {
        documents.extend(rbac(args, &targets, &catalog, output));
    }
    let documents = documents
        .into_iter()
        .collect::<std::result::Result<Vec<_>, _>>();
    let documents = documents.map_err(|error| {
        source
            .origin
            .error(Cause::Malformed("manifest", error.to_string()))
    })?;
    output.verbatim(&documents.join("---\n"));
    Ok(())
}

/// A policy and its twin hold one set of settings between them.
fn only_settings(mut policies: Vec<Policy>) -> Result<Policy> {
    let first = policies.remove(0);
    match policies
        .iter()
        .find(|it| it.source.tree.to_json() != first.source.tree.to_json())
    {
        Some(other) => Err(other
            .source
            .origin
            .error(Cause::SeveralSettings(first.source.origin))),
        None => Ok(first),
    }
}

type Yaml = std::result::Result<String, serde_saphyr::ser::Error>;

fn yaml(group: &str, kind: &'static str, name: &str, body: impl Serialize) -> Yaml {
    let object = Object {
        api_version: format!("{group}/v1"),
        kind,
        metadata: json!({"name": name}),
        body,
    };
    // Block scalars are where YAML readers disagree the most.
    serde_saphyr::to_string_with_options(
        &object,
        serde_saphyr::ser_options! { prefer_block_scalars: false },
    )
}

/// The audit scanner replays objects as CREATE, and reports only denials.
fn audit_finds_something(settings: &Settings, rule: &Rule) -> bool {
    let mut actions = settings
        .exceptions_of(rule)
        .map(|it| it.action)
        .chain([rule.action]);
    let judges_creation = rule.references.iter().any(|it| it.required)
        || !rule.escape_hatches.is_empty()
        || !rule.forbidden.is_empty();
    judges_creation && actions.any(|it| matches!(it, Action::Deny | Action::Revert))
}

fn webhook_rules(settings: &Settings, catalog: &Catalog, output: &mut Output) -> Vec<WebhookRule> {
    let mut operations: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for rule in &settings.rules {
        let versions = rule
            .api_versions
            .iter()
            .flatten()
            .map(|it| it.literal().map(str::to_owned));
        let versions = versions
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty());
        let versions = versions.unwrap_or_else(|| vec!["*".to_owned()]);
        for need in needs::of(rule, catalog) {
            note_if_widened(&need.group, output);
            match &need.plural {
                Some(plural) => note_if_guessed(plural, &need.subject, output),
                None => note_if_widened(&need.subject.clone().into(), output),
            }
            let group = need.group.literal().unwrap_or("*").to_owned();
            for version in &versions {
                operations
                    .entry((group.clone(), need.resource(), version.clone()))
                    .or_default()
                    .insert(need.operation);
            }
        }
    }

    // Join first the versions, then the resources, that are wanted alike.
    let mut versions: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for ((group, resource, version), operations) in operations {
        versions
            .entry((group, resource, operations))
            .or_default()
            .push(version);
    }
    let mut resources: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for ((group, resource, operations), versions) in versions {
        resources
            .entry((group, without_covered(versions), operations))
            .or_default()
            .push(resource);
    }
    let rule =
        |((group, api_versions, operations), resources): ((_, _, BTreeSet<&str>), _)| WebhookRule {
            api_groups: vec![group],
            api_versions,
            resources: without_covered(resources),
            operations: ["CREATE", "UPDATE", "DELETE"]
                .into_iter()
                .filter(|it| operations.contains(it))
                .map(Into::into)
                .collect(),
            scope: None,
        };
    resources.into_iter().map(rule).collect()
}

/// The API server refuses a list with both `*` and `pods`, or `*/status` and `pods/status`.
fn without_covered(list: Vec<String>) -> Vec<String> {
    let is_kept = |it: &&String| {
        let cover = it
            .split_once('/')
            .map_or("*".to_owned(), |(_, subresource)| {
                format!("*/{subresource}")
            });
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

fn note_if_guessed(plural: &Plural, kind: &str, output: &mut Output) {
    if plural.is_guess() {
        output.note(format!(
            "guessed the plural {} for {kind}; give its CRD with --crd to be sure",
            plural.text
        ));
    }
}

fn rbac(
    args: &ManifestArgs,
    targets: &BTreeSet<&Target>,
    catalog: &Catalog,
    output: &mut Output,
) -> [Yaml; 2] {
    let mut resources: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for target in targets {
        let plural = catalog.plural(target.group(), &target.kind);
        note_if_guessed(&plural, &target.kind, output);
        resources
            .entry(target.group())
            .or_default()
            .insert(plural.text);
    }
    let rules = resources.iter().map(|(group, resources)| json!({"apiGroups": [group], "resources": resources, "verbs": ["get"]}));
    let name = format!("{}-lookups", args.name);
    let (namespace, account) = &args.service_account;
    let binding = json!({
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
        "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": namespace}],
    });
    [
        yaml(
            RBAC,
            "ClusterRole",
            &name,
            json!({"rules": rules.collect::<Value>()}),
        ),
        yaml(RBAC, "ClusterRoleBinding", &name, binding),
    ]
}
