//! What `check --live` says is lost, against what a real API server holds and prunes.

use std::fs;

use field_guard_e2e::command::{as_stream, in_cluster};
use field_guard_e2e::programs::wait_until;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::{deployment, object, pod, schemaless_crd};
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a deleted Namespace", namespace),
    Scenario::new("deleted claims and volumes", volumes),
    Scenario::new("a CRD that is deleted, or prunes more", crd),
];

/// Checks a deployment by Flux, and returns the exit code and the violations of the rule `data-loss`.
fn losses(cluster: &TestCluster, old: &[Value], new: &[Value]) -> (i32, Vec<Value>) {
    for (file, objects) in [("old.yaml", old), ("new.yaml", new)] {
        fs::write(cluster.api.folder().join(file), as_stream(objects)).unwrap();
    }
    let arguments = "check --live --tool flux --allow-empty --old old.yaml --new new.yaml -o json";
    let output = in_cluster(&cluster.api, arguments);
    let report: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let results = report["results"].as_array().unwrap().iter();
    let violations = results.flat_map(|result| result["violations"].as_array().unwrap());
    let losses = violations.filter(|violation| violation["rule"] == "data-loss");
    (output.status.code().unwrap(), losses.cloned().collect())
}

/// Asserts that removing `old` is denied with this text, or is admitted if there is none.
#[track_caller]
fn assert_deletion(cluster: &TestCluster, old: &[Value], expected: Option<&str>) {
    let (code, losses) = losses(cluster, old, &[]);
    let texts: Vec<_> = losses
        .iter()
        .filter_map(|loss| loss["text"].as_str())
        .collect();
    assert_eq!(
        (code, texts),
        (
            i32::from(expected.is_some()),
            expected.into_iter().collect()
        )
    );
}

fn in_namespace(namespace: &str, mut object: Value) -> Value {
    object["metadata"]["namespace"] = namespace.into();
    object
}

fn owned_by(owner: &Value, mut object: Value) -> Value {
    let metadata = &owner["metadata"];
    let reference = json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": metadata["name"], "uid": metadata["uid"]});
    object["metadata"]["ownerReferences"] = json!([reference]);
    object
}

/// Only what neither Kubernetes made nor the deployment removes counts as a Namespace's content.
fn namespace(cluster: &TestCluster) {
    let client = cluster.api.client();
    let namespace = object("v1", "Namespace", "leaving", json!({}));
    client.post("/api/v1/namespaces", &namespace).succeeds();
    let create = |plural: &str, object: Value| {
        client
            .post(&format!("/api/v1/namespaces/leaving/{plural}"), &object)
            .succeeds()
    };
    create("serviceaccounts", json!({"metadata": {"name": "default"}}));
    create(
        "configmaps",
        json!({"metadata": {"name": "kube-root-ca.crt"}}),
    );
    create(
        "events",
        json!({"metadata": {"name": "e"}, "involvedObject": {"namespace": "leaving"}}),
    );
    let alone = [namespace.clone()];
    assert_deletion(cluster, &alone, None);

    let web = in_namespace("leaving", deployment("web", "app:1"));
    let stored = client
        .post("/apis/apps/v1/namespaces/leaving/deployments", &web)
        .succeeds();
    let stored = create("pods", owned_by(&stored, pod("web-1")));
    create(
        "secrets",
        owned_by(&stored, json!({"metadata": {"name": "of-the-pod"}})),
    );
    let all = "deleting the Namespace deletes 3 objects: Deployment leaving/web, Pod leaving/web-1, Secret leaving/of-the-pod";
    assert_deletion(cluster, &alone, Some(all));
    assert_deletion(cluster, &[namespace, web], None);
}

/// A claim's data is safe if it is not bound, or its volume is retained.
fn volumes(cluster: &TestCluster) {
    let client = cluster.api.client();
    let (claims, volumes) = (
        "/api/v1/namespaces/dev/persistentvolumeclaims",
        "/api/v1/persistentvolumes",
    );
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim = [in_namespace(
        "dev",
        object("v1", "PersistentVolumeClaim", "leaving", spec),
    )];
    let spec = json!({"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/tmp/data"}, "persistentVolumeReclaimPolicy": "Delete"});
    let volume = [object("v1", "PersistentVolume", "leaving", spec)];
    client.post(claims, &claim[0]).succeeds();
    client.post(volumes, &volume[0]).succeeds();
    assert_deletion(cluster, &claim, None);
    assert_deletion(cluster, &volume, None);

    let patch = |path: String, patch: Value| client.merge_patch(&path, &patch).succeeds();
    patch(
        format!("{claims}/leaving"),
        json!({"spec": {"volumeName": "leaving"}}),
    );
    patch(
        format!("{claims}/leaving/status"),
        json!({"status": {"phase": "Bound"}}),
    );
    patch(
        format!("{volumes}/leaving"),
        json!({"spec": {"claimRef": {"namespace": "dev", "name": "leaving"}}}),
    );
    let text = "deleting the claim loses the data in the volume \"leaving\", whose reclaim policy is not Retain";
    assert_deletion(cluster, &claim, Some(text));
    let text = "deleting the volume loses the data of the claim \"dev/leaving\", since its reclaim policy is not Retain";
    assert_deletion(cluster, &volume, Some(text));

    let mut set = in_namespace("dev", deployment("leaving", "app:1"));
    set["kind"] = "StatefulSet".into();
    set["spec"]["volumeClaimTemplates"] =
        json!([{"metadata": {"name": "data"}, "spec": claim[0]["spec"]}]);
    set["spec"]["persistentVolumeClaimRetentionPolicy"] = json!({"whenDeleted": "Delete"});
    let stored = client
        .post("/apis/apps/v1/namespaces/dev/statefulsets", &set)
        .succeeds();
    patch(format!("{claims}/leaving"), owned_by(&stored, json!({})));
    let text = "spec.persistentVolumeClaimRetentionPolicy.whenDeleted is Delete, so deleting the StatefulSet loses the data in 1 claim: \"leaving\"";
    let set = [set];
    assert_deletion(cluster, &set, Some(text));

    patch(
        format!("{volumes}/leaving"),
        json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}),
    );
    for retained in [&claim, &volume, &set] {
        assert_deletion(cluster, retained, None);
    }
}

/// The fields that the command names are exactly those that the API server then prunes.
fn crd(cluster: &TestCluster) {
    let client = cluster.api.client();
    let text = json!({"type": "string"});
    let fields = |properties: Value| json!({"type": "object", "properties": properties});
    let version = |name: &str, is_storage: bool, spec: Value| {
        let schema = fields(json!({"spec": fields(spec)}));
        json!({"name": name, "served": true, "storage": is_storage, "schema": {"openAPIV3Schema": schema}})
    };
    let with_versions = |versions: Value| {
        let mut crd = schemaless_crd("Ledger");
        crd["spec"]["versions"] = versions;
        [crd]
    };
    let (wide, narrow) = (
        fields(json!({"x": text, "y": text})),
        fields(json!({"x": text})),
    );
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let list = |items: &Value| json!({"type": "array", "items": items});
    let map = |values: &Value| json!({"type": "object", "additionalProperties": values});
    let spec = json!({"removed": text, "notInV2": text, "list": list(&wide), "map": map(&wide), "closed": open, "opened": wide});
    let old = with_versions(json!([version("v1", true, spec)]));
    let v2 = json!({"list": list(&narrow), "map": map(&narrow), "closed": narrow, "opened": open});
    let mut v1 = v2.clone();
    v1["notInV2"] = text;
    let new = with_versions(json!([version("v1", false, v1), version("v2", true, v2)]));

    let path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/ledgers.example.com?fieldManager=kustomize-controller";
    let ledgers = |version: &str| format!("/apis/example.com/{version}/namespaces/dev/ledgers");
    let install = |crd: &Value, version: &str| {
        client.apply(path, crd).succeeds();
        wait_until("the CRD is served", || {
            Ok(client.get(&ledgers(version)).is_success())
        })
        .unwrap();
    };
    install(&old[0], "v1");
    assert_deletion(cluster, &old, None);
    assert_eq!(losses(cluster, &old, &new), (0, Vec::new()));

    let both = json!({"x": "1", "y": "2"});
    let spec = json!({"removed": "1", "notInV2": "1", "list": [both], "map": {"k": both}, "closed": both, "opened": both});
    let ledger = in_namespace("dev", object("example.com/v1", "Ledger", "a", spec));
    client.post(&ledgers("v1"), &ledger).succeeds();
    assert_deletion(
        cluster,
        &old,
        Some("deleting the CRD deletes 1 object: Ledger dev/a"),
    );
    assert_deletion(cluster, &[old[0].clone(), ledger], None);
    let (code, lost) = losses(cluster, &old, &new);
    let paths: Vec<_> = lost
        .iter()
        .filter_map(|loss| loss["path"].as_str())
        .collect();
    let expected = [
        "spec.closed.y",
        "spec.list[*].y",
        "spec.map[*].y",
        "spec.notInV2",
        "spec.removed",
    ];
    assert_eq!((code, &paths[..]), (1, &expected[..]));

    install(&new[0], "v2");
    let label = json!({"metadata": {"labels": {"written": "again"}}});
    let written = client
        .merge_patch(&format!("{}/a", ledgers("v1")), &label)
        .succeeds();
    let kept = json!({"list": [{"x": "1"}], "map": {"k": {"x": "1"}}, "closed": {"x": "1"}, "opened": both});
    assert_eq!(written["spec"], kept);
}
