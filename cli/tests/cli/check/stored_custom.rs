//! Applying a manifest to a live custom object keeps the fields of other managers.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, TestDir, merged};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                zone: {type: string}
                id: {type: string}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    properties:
                      port: {type: integer}
                      protocol: {type: string, default: TCP}
                      address: {type: string}
";

fn manifest() -> Value {
    json!({
        "apiVersion": "example.com/v1",
        "kind": "Widget",
        "metadata": {"name": "w", "labels": {"team": "a"}},
        "spec": {"size": 1, "zone": "a", "ports": [{"port": 80}]},
    })
}

/// Flux has applied the manifest, and an operator has added to it.
fn live() -> Value {
    let web = r#"k:{"port":80,"protocol":"TCP"}"#;
    let metrics = r#"k:{"port":9090,"protocol":"TCP"}"#;
    let applied = json!({
        "f:metadata": {"f:labels": {"f:team": {}, "f:kustomize.toolkit.fluxcd.io/name": {}}},
        "f:spec": {"f:size": {}, "f:zone": {}, "f:ports": {web: {".": {}, "f:port": {}}}},
    });
    let added = json!({
        "f:metadata": {"f:finalizers": {".": {}, r#"v:"example.com/clean-up""#: {}}},
        "f:spec": {"f:id": {}, "f:ports": {
            web: {"f:address": {}},
            metrics: {".": {}, "f:port": {}, "f:protocol": {}},
        }},
    });
    let additions = json!({
        "metadata": {
            "uid": "1",
            "labels": {"kustomize.toolkit.fluxcd.io/name": "apps"},
            "finalizers": ["example.com/clean-up"],
            "managedFields": [
                {"manager": "kustomize-controller", "operation": "Apply", "fieldsV1": applied},
                {"manager": "operator", "operation": "Update", "fieldsV1": added},
            ],
        },
        "spec": {"id": "w-1", "ports": [
            {"port": 80, "protocol": "TCP", "address": "10.0.0.1"},
            {"port": 9090, "protocol": "TCP"},
        ]},
    });
    merged(&manifest(), additions)
}

fn check_frozen(old: &Value, new: &Value) -> Run {
    let rule = json!({"createOnly": ["spec", "metadata.finalizers", "metadata.labels"]});
    TestDir::with_rule(rule)
        .write("crd.yaml", CRD)
        .write("old.yaml", old.to_string())
        .write("new.yaml", new.to_string())
        .check("--crd crd.yaml -o json")
}

fn changed_paths(old: &Value, new: &Value) -> Vec<String> {
    let report = check_frozen(old, new).json();
    let violations = report["results"][0]["violations"].as_array().unwrap();
    let paths = violations
        .iter()
        .map(|violation| violation["path"].as_str().unwrap());
    paths.map(Into::into).collect()
}

#[test]
fn a_live_object_does_not_differ_from_its_own_manifest() {
    let report = check_frozen(&live(), &manifest()).exits_with(0).json();
    assert_eq!(report["results"][0]["notes"], json!([]));
}

#[test]
fn what_the_applier_owns_is_removed() {
    let without = |patch| changed_paths(&live(), &merged(&manifest(), patch));
    assert_eq!(without(json!({"spec": {"zone": null}})), ["spec.zone"]);
    assert_eq!(
        without(json!({"metadata": {"labels": null}})),
        ["metadata.labels.team"]
    );
}

#[test]
fn the_applier_is_known_by_a_map_that_it_owns_as_a_whole() {
    let manifest = merged(&manifest(), json!({"spec": null}));
    let entries = json!([
        {"manager": "kubectl", "operation": "Apply", "fieldsV1": {"f:metadata": {"f:labels": {}}}},
        {"manager": "operator", "operation": "Update", "fieldsV1": {"f:spec": {"f:id": {}}}},
    ]);
    let additions =
        json!({"metadata": {"uid": "1", "managedFields": entries}, "spec": {"id": "w-1"}});
    check_frozen(&merged(&manifest, additions), &manifest).exits_with(0);
}

#[test]
fn an_edited_export_replaces_the_stored_object() {
    let edited = merged(&live(), json!({"spec": {"id": null}}));
    assert_eq!(changed_paths(&live(), &edited), ["spec.id"]);
}

#[test]
fn without_managed_fields_a_note_says_that_removals_are_a_guess() {
    let plain = merged(&live(), json!({"metadata": {"managedFields": null}}));
    let report = check_frozen(&plain, &manifest()).exits_with(1).json();
    assert_snapshot!(report["results"][0]["notes"], @r#"["the stored object does not say which fields were applied, so those that the manifest omits are treated as removed; export it with --show-managed-fields"]"#);
    let paths = changed_paths(&plain, &manifest());
    assert!(
        paths.iter().all(|path| path.starts_with("spec.")),
        "{paths:?}"
    );
}

#[test]
fn fields_missing_from_the_last_applied_annotation_are_kept() {
    let manifest = merged(&manifest(), json!({"spec": {"ports": null}}));
    let record = json!({"kubectl.kubernetes.io/last-applied-configuration": manifest.to_string()});
    let live = merged(
        &live(),
        json!({"metadata": {"managedFields": null, "annotations": record}}),
    );
    let report = check_frozen(&live, &manifest).exits_with(0).json();
    assert_eq!(report["results"][0]["notes"], json!([]));
}
