//! `field-guard manifest`: all that is to be applied to install some settings.

mod args;
mod rbac;
mod webhooks;
mod yaml;

use std::collections::BTreeSet;

use field_guard_policy::internal::{Operation, Target};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kubewarden_policy_sdk::crd::policies::ClusterAdmissionPolicy;
use kubewarden_policy_sdk::crd::policies::cluster_admission_policy::ClusterAdmissionPolicySpec;
use kubewarden_policy_sdk::crd::policies::common::{ContextAwareResource, MatchPolicy};
use serde_json::{Value, json};

use crate::error::{Cause, Result};
use crate::kinds::{Catalog, Plural};
use crate::output::Output;
use crate::policy::{self, Installation, Policy};
use crate::{lint, needs};
pub use args::ManifestArgs;

pub fn run(args: &ManifestArgs, output: &mut Output) -> Result<()> {
    let mut policy = only_settings(policy::read(&args.settings)?)?;
    let catalog = Catalog::load(&args.crds.paths)?;
    let installation = policy.installation.take();
    for key in installation.iter().flat_map(Installation::tuning_keys) {
        output.note(format!(
            "only the policy's settings are carried over; add its {key} again"
        ));
    }
    let findings = lint::review(std::slice::from_ref(&policy), &catalog);
    for finding in findings.iter().filter(|it| it.is_fault()) {
        output.note(format!("{finding}; fix: {}", finding.problem.fix()));
    }

    let rules = policy.settings.rules().iter();
    let targets: BTreeSet<&Target> = rules
        .flat_map(|it| it.targets())
        .map(|(_, it)| it)
        .collect();
    let mut objects = policies(args, &policy, &targets, &catalog, output);
    if !targets.is_empty() {
        objects.extend(rbac::for_look_ups(args, &targets, &catalog, output));
    }
    let text = yaml::documents(&objects, &policy.source.tree).map_err(|error| {
        let cause = Cause::Malformed("manifest", error.to_string());
        policy.source.origin.error(cause)
    })?;
    output.verbatim(&text);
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

/// One validating policy, after a mutating one if a rule can revert.
fn policies(
    args: &ManifestArgs,
    policy: &Policy,
    targets: &BTreeSet<&Target>,
    catalog: &Catalog,
    output: &mut Output,
) -> Vec<Value> {
    let (settings, rules) = (&policy.settings, policy.settings.rules());
    let granted = targets.iter().map(|it| ContextAwareResource {
        api_version: it.api_version.clone(),
        kind: it.kind.clone(),
    });
    let shared = ClusterAdmissionPolicySpec {
        module: args.module.clone(),
        match_policy: Some(MatchPolicy::Equivalent),
        rules: Some(webhooks::rules(settings, catalog, output)),
        context_aware_resources: granted.collect(),
        ..ClusterAdmissionPolicySpec::default()
    };
    let instance = |name: &str, mutating: bool| {
        // The audit scanner replays objects as CREATE, and reports only denials.
        let is_audited = !mutating
            && rules
                .iter()
                .any(|it| settings.may_deny(it, Operation::Create));
        let spec = ClusterAdmissionPolicySpec {
            mutating,
            // The SDK has no other way to make one that is false.
            background_audit: serde_json::from_value(is_audited.into()).ok(),
            ..shared.clone()
        };
        json!(ClusterAdmissionPolicy {
            metadata: named(name),
            spec: Some(spec),
            ..ClusterAdmissionPolicy::default()
        })
    };

    if !rules.iter().any(|rule| settings.may_revert(rule)) {
        return vec![instance(&args.name, false)];
    }
    if rules.iter().any(|rule| needs::minds(rule, "status")) {
        output.note("a mutating policy sees a status that the API server then drops; install the rules on status from settings of their own, with no revert".into());
    }
    // A later mutating webhook could change the fields again, so the same settings also validate.
    let twin = format!("{}-validate", args.name);
    vec![instance(&args.name, true), instance(&twin, false)]
}

fn named(name: &str) -> ObjectMeta {
    ObjectMeta {
        name: Some(name.to_owned()),
        ..ObjectMeta::default()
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
