//! What `check` says of the server's own release, whichever that is: its APIs, and the rules that
//! differ between releases.

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::Catalog;
use field_guard_e2e::cluster::Client;
use field_guard_e2e::command::{check, file_of};
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::{deployment, object};
use crate::samples::{self, Sample};
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "the served APIs",
        exactly_the_apis_in_discovery_are_admitted,
    ),
    Scenario::new("updates of live objects", updates_get_the_servers_verdict),
    Scenario::new(
        "leaving rolling updates",
        the_remedy_for_a_kept_rolling_update_works,
    ),
];

/// The results for some manifests, as the samples' forced server-side apply would write them.
fn results(client: &Client, old: &[Value], new: &[Value]) -> Vec<Value> {
    let [old, new] = [old, new].map(|objects| file_of(&json!(objects).to_string()));
    let mut report = check(&[
        &samples::kube_version_flag(client),
        "--tool=kubectl-server-side",
        "--field-manager=samples",
        "--force-conflicts",
        &format!("--old={}", old.path().display()),
        &format!("--new={}", new.path().display()),
    ]);
    serde_json::from_value(report["results"].take()).unwrap()
}

fn exactly_the_apis_in_discovery_are_admitted(cluster: &TestCluster) {
    let client = &cluster.api.client();
    // Every built-in kind, in each version that it has or may have had.
    let catalog = Catalog::built_in();
    let mut apis = BTreeSet::new();
    for kind in catalog.all() {
        for version in [&kind.version, "v1", "v1beta1", "v1beta3"] {
            let api_version = format!("{}/{version}", kind.group);
            apis.insert((api_version.trim_start_matches('/').to_owned(), &kind.name));
        }
    }
    let manifests = apis.iter().enumerate().map(|(index, (api_version, kind))| {
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": format!("x-{index}")}})
    });
    let manifests: Vec<_> = manifests.collect();
    let results = results(client, &[], &manifests);
    assert_eq!(results.len(), manifests.len());
    for result in &results {
        let violations = result["violations"].as_array().unwrap();
        let is_unserved = violations.iter().any(|found| found["path"] == "apiVersion");
        assert_eq!(
            is_unserved,
            samples::discover(client, result).is_none(),
            "{result:#}"
        );
    }
}

/// A manifest, the status that it gets, and a merge patch for the manifest's `spec`.
fn updates() -> Vec<(Value, Value, Value)> {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "c", "image": "a:1"}]});
    let job = object(
        "batch/v1",
        "Job",
        "x",
        json!({"suspend": true, "template": {"spec": pod}}),
    );
    let in_pod = |pod: Value| json!({"template": {"spec": pod}});
    let in_container = |mut container: Value| {
        (container["name"], container["image"]) = ("c".into(), "a:1".into());
        in_pod(json!({"containers": [container]}))
    };
    let job_changes = [
        in_container(json!({"resources": {"requests": {"cpu": "1"}}})),
        in_container(json!({"restartPolicy": "Never"})),
        in_container(
            json!({"resizePolicy": [{"resourceName": "cpu", "restartPolicy": "NotRequired"}]}),
        ),
        in_pod(json!({"hostUsers": false})),
        in_pod(json!({"hostnameOverride": "h"})),
        in_pod(json!({"resources": {"limits": {"cpu": "1"}}})),
        in_pod(json!({"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]})),
        in_pod(json!({"securityContext": {"seLinuxChangePolicy": "Recursive"}})),
        in_pod(json!({"securityContext": {"supplementalGroupsPolicy": "Strict"}})),
        in_pod(json!({"volumes": [{"name": "m", "image": {"reference": "m:1"}}]})),
        json!({"managedBy": "example.com/queue"}),
    ];
    let mut updates: Vec<_> = job_changes
        .map(|change| (job.clone(), Value::Null, change))
        .into();
    let started = json!({
        "startTime": "2026-01-01T00:00:00Z",
        "conditions": [{"type": "Suspended", "status": "True"}],
    });
    updates.push((
        job,
        started,
        in_pod(json!({"nodeSelector": {"disk": "ssd"}})),
    ));

    let size = |size| json!({"resources": {"requests": {"storage": size}}});
    let mut claim = object("v1", "PersistentVolumeClaim", "x", size("9Gi"));
    claim["spec"]["accessModes"] = json!(["ReadWriteOnce"]);
    let bound = json!({"phase": "Bound", "capacity": {"storage": "1Gi"}});
    let attributes = json!({"volumeAttributesClassName": "gold"});
    let mut stateful_set = deployment("x", "a:1");
    stateful_set["kind"] = "StatefulSet".into();
    let driver =
        |count| json!({"drivers": [{"name": "d", "nodeID": "a", "allocatable": {"count": count}}]});
    let headless = object("v1", "Service", "x", json!({"clusterIP": "None"}));
    let selector = json!({"app": "x"});
    updates.extend([
        (headless.clone(), Value::Null, json!({"selector": selector})),
        (
            headless,
            Value::Null,
            json!({"selector": selector, "ipFamilyPolicy": "SingleStack"}),
        ),
        (claim.clone(), bound.clone(), size("10Gi")),
        (claim.clone(), bound, size("2Gi")),
        (claim, Value::Null, attributes),
        (
            stateful_set,
            Value::Null,
            json!({"revisionHistoryLimit": 3}),
        ),
        (
            object("storage.k8s.io/v1", "CSINode", "x", driver(1)),
            Value::Null,
            driver(2),
        ),
    ]);
    updates
}

fn updates_get_the_servers_verdict(cluster: &TestCluster) {
    let client = &cluster.api.client();
    let (mut stored, mut incoming, mut replies) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (manifest, status, change)) in updates().into_iter().enumerate() {
        let mut sample = Sample::new(client, manifest).named(&format!("release-{index}"));
        sample.apply(client).succeeds();
        if !status.is_null() {
            let path = format!("{}/status", sample.path());
            client
                .merge_patch(&path, &json!({"status": status}))
                .succeeds();
        }
        stored.push(client.get(&sample.path()).succeeds());
        json_patch::merge(&mut sample.manifest["spec"], &change);
        replies.push((sample.name().to_owned(), sample.dry_run(client)));
        incoming.push(sample.manifest);
    }
    let results = results(client, &stored, &incoming);
    for (name, reply) in &replies {
        let result = results
            .iter()
            .find(|result| result["name"] == *name)
            .unwrap();
        assert_eq!(
            result["allowed"],
            reply.is_success(),
            "{}\n{result:#}",
            reply.summary()
        );
    }
}

fn the_remedy_for_a_kept_rolling_update_works(cluster: &TestCluster) {
    let client = &cluster.api.client();
    for (kind, field, name) in [
        ("Deployment", "strategy", "Recreate"),
        ("StatefulSet", "updateStrategy", "OnDelete"),
    ] {
        let mut manifest = deployment("switch", "a:1");
        manifest["kind"] = kind.into();
        let mut sample = Sample::new(client, manifest);
        let stored = sample.apply(client).succeeds();
        sample.manifest["spec"][field] = json!({"type": name, "rollingUpdate": null});
        assert!(sample.dry_run(client).summary().contains("rollingUpdate"));

        let results = results(client, &[stored], &[sample.manifest.clone()]);
        let remedy = results[0]["violations"][0]["remedy"].as_str().unwrap();
        let patch = serde_json::from_str(remedy.split('\'').nth(1).unwrap()).unwrap();
        client.merge_patch(&sample.path(), &patch).succeeds();
        sample.manifest["spec"][field] = json!({"type": name});
        let unforced = format!("{}?fieldManager=samples", sample.path());
        client.apply(&unforced, &sample.manifest).succeeds();
    }
}
