//! Compares `check` with no policy against the API server's own answers to thousands of small
//! edits.

use std::collections::BTreeSet;

use field_guard_e2e::cluster::{Client, Reply};
use field_guard_e2e::command::check_pairs;
use field_guard_e2e::programs::wait_until;
use serde_json::json;

use crate::harness::Scenario;
use crate::mutations::{self, Mutation, MutationEdit};
use crate::samples::{self, Sample};
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[Scenario::new(
    "the built-in rules",
    the_built_in_rules_are_the_api_servers,
)];

const MAX_MISSED_PERCENT: usize = 2;

/// One update, with the server's answer.
struct AttemptedUpdate {
    description: String,
    old: Sample,
    new: Sample,
    refusal: Option<String>,
}

fn the_built_in_rules_are_the_api_servers(cluster: &TestCluster) {
    let client = &cluster.api.client();
    let updates: Vec<_> = samples::all(client)
        .iter()
        .flat_map(|sample| updates_of(client, sample))
        .collect();
    let pairs = updates
        .iter()
        .map(|update| (update.old.manifest.clone(), update.new.manifest.clone()));
    let version = samples::kube_version_flag(client);
    let flags = [&version, "--tool=kubectl-server-side", "--force-conflicts"];
    let results = check_pairs(pairs, &flags);

    let (mut false_denials, mut missed, mut refusing_rules) =
        (Vec::new(), Vec::new(), BTreeSet::new());
    for (update, result) in updates.iter().zip(&results) {
        match (&update.refusal, result["allowed"] == true) {
            (None, false) => {
                false_denials.push(format!("{}: {}", update.description, result["message"]))
            }
            (Some(refusal), true) => missed.push(format!("{}: {refusal}", update.description)),
            _ => {}
        }
        let violations = result["violations"].as_array().unwrap();
        refusing_rules.extend(
            violations
                .iter()
                .map(|violation| violation["rule"].as_str().unwrap()),
        );
    }
    let refused = updates
        .iter()
        .filter(|update| update.refusal.is_some())
        .count();

    eprintln!(
        "server_rules: with {version}, {} updates, of which the server refused {refused}: {} missed, {} false denials, by {} rules",
        updates.len(),
        missed.len(),
        false_denials.len(),
        refusing_rules.len(),
    );
    assert!(refused > 0, "the server refused nothing");
    assert!(
        false_denials.is_empty(),
        "false denials:\n{}",
        false_denials.join("\n")
    );
    assert!(
        missed.len() * 100 <= refused * MAX_MISSED_PERCENT,
        "missed:\n{}",
        missed.join("\n")
    );
}

/// Tries each mutation of a sample as an update. A manifest that could not even be created says
/// nothing about what may change, and is left out.
fn updates_of(client: &Client, sample: &Sample) -> Vec<AttemptedUpdate> {
    let mut mutations = mutations::of(client, &sample.manifest);
    mutations.retain(|mutation| {
        sample
            .with(mutation.manifest.clone())
            .can_be_created(client)
    });
    let mut updates = Vec::new();
    let mut try_update =
        |old: Sample, new: Sample, Mutation { edit, pointer, .. }: &Mutation, direction| {
            updates.push(AttemptedUpdate {
                description: format!(
                    "{} {}, {pointer}: {edit:?}{direction}",
                    sample.kind(),
                    sample.name()
                ),
                refusal: refusal(&new.dry_run(client)),
                old,
                new,
            });
        };

    assert!(
        create(client, sample),
        "{}",
        sample.dry_run(client).summary()
    );
    for mutation in &mutations {
        try_update(
            sample.clone(),
            sample.with(mutation.manifest.clone()),
            mutation,
            "",
        );
    }
    // Undoing a removal adds a real value, where the made-up ones are often invalid.
    for (index, removal) in mutations
        .iter()
        .filter(|mutation| mutation.edit == MutationEdit::Remove)
        .enumerate()
    {
        let name = format!("{}-{index}", sample.name());
        let old = sample.with(removal.manifest.clone()).named(&name);
        let new = sample.named(&name);
        if new.can_be_created(client) && create(client, &old) {
            try_update(old, new, removal, ", taken back");
        }
    }
    updates
}

/// Creates the object, and brings it into the state that the rules assume.
fn create(client: &Client, sample: &Sample) -> bool {
    let reply = sample.apply(client);
    if reply.is_success() && sample.kind() == "PersistentVolumeClaim" {
        bind_claim(client, sample, &reply);
    }
    if reply.is_success() && sample.kind() == "Pod" {
        schedule(client, sample);
    }
    if reply.is_success() && sample.kind() == "CustomResourceDefinition" {
        wait_until_established(client, sample);
    }
    reply.is_success()
}

/// Binds a Pod to a node, as the scheduler would.
fn schedule(client: &Client, pod: &Sample) {
    let spec = &pod.manifest["spec"];
    if spec["nodeName"].is_null() && spec["schedulingGates"][0].is_null() {
        let binding = json!({"metadata": {"name": pod.name()}, "target": {"name": "scheduled"}});
        client
            .post(&format!("{}/binding", pod.path()), &binding)
            .succeeds();
    }
}

/// Binds a claim, as the volume controller would.
fn bind_claim(client: &Client, claim: &Sample, created: &Reply) {
    let spec = &created.json()["spec"];
    if spec["volumeName"].is_null() {
        client
            .merge_patch(
                &claim.path(),
                &json!({"spec": {"volumeName": "provisioned"}}),
            )
            .succeeds();
    }
    let status = json!({"status": {
        "phase": "Bound",
        "capacity": spec["resources"]["requests"],
        "currentVolumeAttributesClassName": spec["volumeAttributesClassName"],
    }});
    client
        .merge_patch(&format!("{}/status", claim.path()), &status)
        .succeeds();
}

fn wait_until_established(client: &Client, crd: &Sample) {
    let is_established = || {
        let stored = client.get(&crd.path()).succeeds();
        let mut conditions = stored["status"]["conditions"]
            .as_array()
            .into_iter()
            .flatten();
        conditions
            .any(|condition| condition["type"] == "Established" && condition["status"] == "True")
    };
    wait_until("the CRD is established", || Ok(is_established())).unwrap();
}

fn refusal(reply: &Reply) -> Option<String> {
    let message = || {
        reply.json()["message"]
            .as_str()
            .unwrap_or_default()
            .replace('\n', " ")
    };
    (!reply.is_success()).then(|| message().chars().take(300).collect())
}
