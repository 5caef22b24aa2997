//! Compares what `check` predicts that the API server stores for a manifest with what it does
//! store.
//!
//! Under a policy that freezes everything, the violations are the differences between two objects.

mod dropped_fields;

use std::collections::BTreeSet;

use field_guard_e2e::cluster::Client;
use field_guard_e2e::command::{check_pairs, file_of};
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::mutations::{self, Mutation, MutationEdit};
use crate::samples::{self, Sample};
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "manifests are compared as the API server stores them",
        manifests_are_compared_as_the_api_server_stores_them,
    ),
    Scenario::new(
        "a Job's empty selector cannot be applied twice",
        empty_job_selector,
    ),
];

/// The `--old` and `--new` of one comparison.
struct ObjectPair {
    description: String,
    old: Value,
    new: Value,
}

/// An edit of a sample that the server accepts, with the object before and after it.
struct AcceptedUpdate {
    description: String,
    manifests: [Value; 2],
    stored: [Value; 2],
}

fn manifests_are_compared_as_the_api_server_stores_them(cluster: &TestCluster) {
    let client = &cluster.api.client();
    let minimal = files::yaml_documents(include_str!("minimal.yaml"));
    let mut samples = samples::all(client);
    samples.extend(
        minimal
            .into_iter()
            .map(|manifest| Sample::new(client, manifest)),
    );

    let mut unchanged = applied_by_kubectl(cluster, &samples);
    let mut accepted = Vec::new();
    for sample in &samples {
        let mut mutations = mutations::of(client, &sample.manifest);
        mutations.retain(|mutation| !dropped_fields::has_dropped_field(&mutation.manifest));
        unchanged.extend(creations(client, sample, &mutations));
        accepted.extend(updates(client, sample, mutations));
    }
    let mut failures = differences_from_own_manifests(&unchanged);
    failures.extend(differences_from_the_server(&accepted));
    eprintln!(
        "stored_form: {} samples: {} comparisons of an object with its own manifest, and {} updates",
        samples.len(),
        unchanged.len(),
        accepted.len(),
    );
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A selector is atomic, so the second server-side apply of `selector: {}` would remove what the API
/// server has generated in it.
fn empty_job_selector(cluster: &TestCluster) {
    let client = &cluster.api.client();
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "c", "image": "i"}]});
    let job = Sample::new(
        client,
        json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": {"name": "empty-selector"},
            "spec": {"selector": {}, "template": {"spec": pod}},
        }),
    );
    let live = job.apply(client).succeeds();

    let refusal = job.dry_run(client);
    assert!(
        refusal.code == 422 && refusal.text.contains("spec.selector"),
        "{}",
        refusal.text
    );
    let predicted = &check_pairs([(live, job.manifest)], &[])[0];
    let path = predicted["violations"][0]["path"].as_str();
    assert!(
        path.is_some_and(|path| path.starts_with("spec.selector")),
        "{predicted}"
    );
}

fn describe(sample: &Sample, Mutation { edit, pointer, .. }: &Mutation) -> String {
    format!("{} {}, {pointer}: {edit:?}", sample.kind(), sample.name())
}

/// Each sample beside the object that a client-side apply creates. That has kubectl's annotation,
/// and `managedFields` that own the defaults too.
fn applied_by_kubectl(cluster: &TestCluster, samples: &[Sample]) -> Vec<ObjectPair> {
    let manifests: Vec<_> = samples.iter().map(|sample| &sample.manifest).collect();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": manifests});
    let apply = "apply --dry-run=server --validate=false --show-managed-fields -o json";
    let outcome = cluster.admin.send(apply, &list).succeeds();
    let created: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let created = created["items"].as_array().unwrap();
    assert_eq!(created.len(), samples.len());
    let mut pairs = Vec::new();
    for (sample, annotated) in samples.iter().zip(created) {
        let annotated = without_not_ready_taint(annotated.clone());
        let mut managed = annotated.clone();
        let annotations = managed["metadata"]["annotations"].as_object_mut().unwrap();
        annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        for (record, live) in [("annotation", annotated), ("manager", managed)] {
            pairs.push(ObjectPair {
                description: format!("{} {}, by kubectl's {record}", sample.kind(), sample.name()),
                old: live,
                new: sample.manifest.clone(),
            });
        }
    }
    pairs
}

/// Each manifest beside the object that it would create.
fn creations(client: &Client, sample: &Sample, mutations: &[Mutation]) -> Vec<ObjectPair> {
    let mut pairs = Vec::new();
    for mutation in mutations {
        let manifest = &mutation.manifest;
        let Some(live) = sample.with(manifest.clone()).try_dry_run(client) else {
            continue;
        };
        let live = without_not_ready_taint(live);
        let bare = without_managed_fields(&live);
        for (form, old, new) in [
            ("managed", &live, manifest),
            ("bare", &bare, manifest),
            ("as --new", manifest, &bare),
        ] {
            // Applying this manifest again is a change, as `empty_job_selector` shows.
            if form != "as --new"
                && sample.kind() == "Job"
                && manifest["spec"]["selector"] == json!({})
            {
                continue;
            }
            pairs.push(ObjectPair {
                description: format!("{}, {form}", describe(sample, mutation)),
                old: old.clone(),
                new: new.clone(),
            });
        }
    }
    pairs
}

fn updates(client: &Client, sample: &Sample, mutations: Vec<Mutation>) -> Vec<AcceptedUpdate> {
    sample.apply(client).succeeds();
    let before = client.get(&sample.path()).succeeds();
    let try_it = |mutation: Mutation| {
        if clears_an_assignment(&mutation) {
            return None;
        }
        let after = sample.with(mutation.manifest.clone()).try_dry_run(client)?;
        if loses_an_emptied_parent(&mutation, &after) {
            return None;
        }
        Some(AcceptedUpdate {
            description: describe(sample, &mutation),
            manifests: [sample.manifest.clone(), mutation.manifest],
            stored: [before.clone(), after].map(without_not_ready_taint),
        })
    };
    mutations.into_iter().filter_map(try_it).collect()
}

/// Whether an edit empties a Pod's node or a claim's volume. The command assumes that a scheduler and
/// a volume controller have set those, and this server runs neither.
fn clears_an_assignment(mutation: &Mutation) -> bool {
    ["/spec/nodeName", "/spec/volumeName"].contains(&&*mutation.pointer)
        && mutation.edit == MutationEdit::Add("".into())
}

/// Whether the server removed a map together with its last member, although the manifest still has
/// it as `{}`. Only a server-side apply does that, and the command does not.
fn loses_an_emptied_parent(mutation: &Mutation, after: &Value) -> bool {
    let (parent, _) = mutation.pointer.rsplit_once('/').unwrap();
    let is_emptied = mutation.manifest.pointer(parent) == Some(&json!({}));
    mutation.edit == MutationEdit::Remove && is_emptied && after.pointer(parent).is_none()
}

/// The object without the taint that admission gives a new Node. No controller runs here to remove
/// it.
fn without_not_ready_taint(mut live: Value) -> Value {
    if let Some(Value::Array(taints)) = live.pointer_mut("/spec/taints") {
        taints.retain(|taint| taint["key"] != "node.kubernetes.io/not-ready");
    }
    live
}

fn without_managed_fields(live: &Value) -> Value {
    let mut bare = live.clone();
    let metadata = bare["metadata"].as_object_mut().unwrap();
    metadata.remove("managedFields");
    bare
}

fn differences_from_own_manifests(pairs: &[ObjectPair]) -> Vec<String> {
    let found = differences(
        pairs
            .iter()
            .map(|pair| (pair.old.clone(), pair.new.clone())),
    );
    let differing = pairs
        .iter()
        .zip(found)
        .filter(|(_, found)| !found.is_empty());
    let failures = differing.map(|(pair, found)| format!("{}: {found:?}", pair.description));
    failures.collect()
}

fn differences_from_the_server(updates: &[AcceptedUpdate]) -> Vec<String> {
    let of_each =
        |pair: fn(&AcceptedUpdate) -> (Value, Value)| differences(updates.iter().map(pair));
    let expected = of_each(|update| {
        (
            in_unknown_version(&update.stored[0]),
            in_unknown_version(&update.stored[1]),
        )
    });
    assert!(expected.iter().any(BTreeSet::is_empty));
    assert!(expected.iter().any(|differences| !differences.is_empty()));
    let from_manifest =
        of_each(|update| (update.manifests[0].clone(), update.manifests[1].clone()));
    let from_live = of_each(|update| (update.stored[0].clone(), update.manifests[1].clone()));
    let mut failures = Vec::new();
    for (old, found) in [("manifest", from_manifest), ("live object", from_live)] {
        for ((update, expected), found) in updates.iter().zip(&expected).zip(found) {
            let (allocated, missed): (Vec<_>, Vec<_>) = expected
                .difference(&found)
                .partition(|difference| names_an_allocation(difference));
            let mut invented: Vec<_> = found.difference(expected).collect();
            invented.retain(|difference| {
                allocated
                    .iter()
                    .all(|other| path_of(other) != path_of(difference))
            });
            if !missed.is_empty() || !invented.is_empty() {
                let description = &update.description;
                failures.push(format!(
                    "{description}, from the {old}: missed {missed:?}, made up {invented:?}"
                ));
            }
        }
    }
    failures
}

/// Whether a difference is in an address or port that the server picks. The command cannot know
/// those, but must invent none.
fn names_an_allocation(difference: &str) -> bool {
    let fields = ["clusterIP", "healthCheckNodePort", "nodePort"];
    fields.iter().any(|field| difference.contains(field))
}

fn path_of(difference: &str) -> Option<&str> {
    difference.split(' ').next()
}

/// Removes null members, which Go writes for some unset fields.
fn remove_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(remove_nulls);
        }
        _ => {}
    }
}

/// The object in a version that the command does not know, so that it applies no defaults.
fn in_unknown_version(object: &Value) -> Value {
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
            .map(|violation| violation["text"].as_str().unwrap().to_owned())
            .collect()
    };
    let results = check_pairs(pairs, &[policy.path().to_str().unwrap()]);
    results.iter().map(texts).collect()
}
