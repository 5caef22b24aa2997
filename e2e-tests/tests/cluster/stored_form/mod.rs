//! What `check` makes of manifests, held against what the API server stores for them.
//!
//! Under a policy that freezes everything, the violations are the differences between two objects.

mod dropped_fields;

use std::collections::BTreeSet;

use field_guard_e2e::cluster::Client;
use field_guard_e2e::command::{check_pairs, file_of};
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::mutations::{self, Edit, Mutation};
use crate::samples::{self, Sample};
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[Scenario::new(
    "the stored form",
    manifests_are_compared_as_the_api_server_stores_them,
)];

/// Two inputs of the command.
struct Trial {
    description: String,
    old: Value,
    new: Value,
}

/// An edit of a sample that the server accepts, with the object before and after it.
struct Accepted {
    description: String,
    manifests: [Value; 2],
    stored: [Value; 2],
}

fn manifests_are_compared_as_the_api_server_stores_them(cluster: &TestCluster) {
    let client = &cluster.api.client();
    let minimal = files::yaml_documents(include_str!("minimal.yaml"));
    let mut samples = samples::all(client);
    samples.extend(minimal.into_iter().map(|it| Sample::new(client, it)));

    let mut unchanged = applied_by_kubectl(cluster, &samples);
    let mut accepted = Vec::new();
    for sample in &samples {
        let mut mutations = mutations::of(client, &sample.manifest);
        mutations.retain(|it| !dropped_fields::has_one(&it.manifest));
        unchanged.extend(creations(client, sample, &mutations));
        accepted.extend(updates(client, sample, mutations));
    }
    let mut failures = differences_from_own_manifests(&unchanged);
    failures.extend(differences_from_the_server(&accepted));
    eprintln!(
        "  {} samples: {} comparisons of an object with its own manifest, and {} updates",
        samples.len(),
        unchanged.len(),
        accepted.len(),
    );
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn describe(sample: &Sample, Mutation { edit, place, .. }: &Mutation) -> String {
    format!("{} {}, {place}: {edit:?}", sample.kind(), sample.name())
}

/// A client-side apply leaves its annotation, and `managedFields` that own the defaults too.
fn applied_by_kubectl(cluster: &TestCluster, samples: &[Sample]) -> Vec<Trial> {
    let manifests: Vec<_> = samples.iter().map(|it| &it.manifest).collect();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": manifests});
    let apply = "apply --dry-run=server --validate=false --show-managed-fields -o json";
    let outcome = cluster.admin.send(apply, &list).succeeds();
    let created: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let created = created["items"].as_array().unwrap();
    assert_eq!(created.len(), samples.len());
    let mut trials = Vec::new();
    for (sample, annotated) in samples.iter().zip(created) {
        let annotated = once_ready(annotated.clone());
        let mut managed = annotated.clone();
        let annotations = managed["metadata"]["annotations"].as_object_mut().unwrap();
        annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        for (record, live) in [("annotation", annotated), ("manager", managed)] {
            trials.push(Trial {
                description: format!("{} {}, by kubectl's {record}", sample.kind(), sample.name()),
                old: live,
                new: sample.manifest.clone(),
            });
        }
    }
    trials
}

/// Each manifest beside the object that it would create.
fn creations(client: &Client, sample: &Sample, mutations: &[Mutation]) -> Vec<Trial> {
    let mut trials = Vec::new();
    for mutation in mutations {
        let manifest = &mutation.manifest;
        let Some(live) = sample.with(manifest.clone()).try_dry_run(client) else {
            continue;
        };
        let live = once_ready(live);
        let bare = without_managed_fields(&live);
        for (form, old, new) in [
            ("managed", &live, manifest),
            ("bare", &bare, manifest),
            ("as --new", manifest, &bare),
        ] {
            trials.push(Trial {
                description: format!("{}, {form}", describe(sample, mutation)),
                old: old.clone(),
                new: new.clone(),
            });
        }
    }
    trials
}

fn updates(client: &Client, sample: &Sample, mutations: Vec<Mutation>) -> Vec<Accepted> {
    sample.apply(client).succeeds();
    let before = client.get(&sample.path()).succeeds();
    let try_it = |mutation: Mutation| {
        let after = sample.with(mutation.manifest.clone()).try_dry_run(client)?;
        if loses_an_emptied_parent(&mutation, &after) {
            return None;
        }
        Some(Accepted {
            description: describe(sample, &mutation),
            manifests: [sample.manifest.clone(), mutation.manifest],
            stored: [before.clone(), after].map(once_ready),
        })
    };
    mutations.into_iter().filter_map(try_it).collect()
}

/// A server-side apply removes a map with its last member, even if the manifest still has it as `{}`.
/// Other tools do not, and neither does the command.
fn loses_an_emptied_parent(mutation: &Mutation, after: &Value) -> bool {
    let (parent, _) = mutation.place.rsplit_once('/').unwrap();
    let is_emptied = mutation.manifest.pointer(parent) == Some(&json!({}));
    mutation.edit == Edit::Remove && is_emptied && after.pointer(parent).is_none()
}

/// Admission taints a new Node, and there is no controller here to take that back.
fn once_ready(mut live: Value) -> Value {
    if let Some(Value::Array(taints)) = live.pointer_mut("/spec/taints") {
        taints.retain(|it| it["key"] != "node.kubernetes.io/not-ready");
    }
    live
}

fn without_managed_fields(live: &Value) -> Value {
    let mut bare = live.clone();
    let metadata = bare["metadata"].as_object_mut().unwrap();
    metadata.remove("managedFields");
    bare
}

fn differences_from_own_manifests(trials: &[Trial]) -> Vec<String> {
    let found = differences(trials.iter().map(|it| (it.old.clone(), it.new.clone())));
    let faulty = trials.iter().zip(found).filter(|(_, it)| !it.is_empty());
    let failures = faulty.map(|(trial, found)| format!("{}: {found:?}", trial.description));
    failures.collect()
}

fn differences_from_the_server(updates: &[Accepted]) -> Vec<String> {
    let of_each = |pair: fn(&Accepted) -> (Value, Value)| differences(updates.iter().map(pair));
    let expected = of_each(|it| (disguised(&it.stored[0]), disguised(&it.stored[1])));
    assert!(expected.iter().any(BTreeSet::is_empty));
    assert!(expected.iter().any(|it| !it.is_empty()));
    let from_manifest = of_each(|it| (it.manifests[0].clone(), it.manifests[1].clone()));
    let from_live = of_each(|it| (it.stored[0].clone(), it.manifests[1].clone()));
    let mut failures = Vec::new();
    for (old, found) in [("manifest", from_manifest), ("live object", from_live)] {
        for ((update, expected), found) in updates.iter().zip(&expected).zip(found) {
            let (allocated, missed): (Vec<_>, Vec<_>) = expected
                .difference(&found)
                .partition(|it| names_an_allocation(it));
            let mut made_up: Vec<_> = found.difference(expected).collect();
            made_up.retain(|it| allocated.iter().all(|other| path_of(other) != path_of(it)));
            if !missed.is_empty() || !made_up.is_empty() {
                let description = &update.description;
                failures.push(format!(
                    "{description}, from the {old}: missed {missed:?}, made up {made_up:?}"
                ));
            }
        }
    }
    failures
}

/// The command cannot know which address or port the server picks, but must make none up.
fn names_an_allocation(difference: &str) -> bool {
    let fields = ["clusterIP", "healthCheckNodePort", "nodePort"];
    fields.iter().any(|it| difference.contains(it))
}

fn path_of(difference: &str) -> Option<&str> {
    difference.split(' ').next()
}

/// Go writes `null` for some unset fields.
fn remove_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        Value::Object(members) => {
            members.retain(|_, it| !it.is_null());
            members.values_mut().for_each(remove_nulls);
        }
        _ => {}
    }
}

/// In a version that it does not know, the command takes an object as it is.
fn disguised(object: &Value) -> Value {
    let mut object = without_managed_fields(object);
    object["apiVersion"] = format!("{}0", object["apiVersion"].as_str().unwrap()).into();
    object.as_object_mut().unwrap().remove("status");
    remove_nulls(&mut object);
    object
}

fn differences(pairs: impl Iterator<Item = (Value, Value)>) -> Vec<BTreeSet<String>> {
    let rule = json!({
        "name": "frozen",
        "apiGroups": "*",
        "kinds": "*",
        "createOnly": ["*", "metadata.finalizers"],
    });
    // Sent every version, so that each object is judged as it is written and not converted.
    let everything =
        json!({"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["*"]});
    let spec =
        json!({"module": "field-guard", "rules": [everything], "settings": {"rules": [rule]}});
    let policy = json!({"kind": "ClusterAdmissionPolicy", "metadata": {"name": "p"}, "spec": spec});
    let policy = file_of(&policy.to_string());
    let texts = |result: &Value| {
        let violations = result["violations"].as_array().unwrap().iter();
        violations
            .map(|it| it["text"].as_str().unwrap().to_owned())
            .collect()
    };
    let results = check_pairs(pairs, &[policy.path().to_str().unwrap()]);
    results.iter().map(texts).collect()
}
