//! Deletions that `denyDelete` does not stop.

use serde_json::{Value, json};

use super::{finds, finds_in, for_kind, settings};

const NAMESPACE_CONTROLLER: &str = "system:serviceaccount:kube-system:namespace-controller";
const GARBAGE_COLLECTOR: &str = "system:serviceaccount:kube-system:generic-garbage-collector";

/// A rule that protects a kind, with some more keys.
fn protecting(group: &str, kind: &str, mut keys: Value) -> Value {
    (keys["name"], keys["denyDelete"]) = (kind.into(), true.into());
    for_kind(group, kind, keys)
}

fn excepting(kind: &str, mut exception: Value) -> Value {
    exception["name"] = "cleanup".into();
    protecting("", kind, json!({"exceptions": [exception]}))
}

#[test]
fn an_eviction_deletes_a_pod() {
    finds(protecting("", "Pod", json!({})), 1, &["open-eviction"])
        .gives(1, &["PodDisruptionBudget"]);
    finds(protecting("", "PodTemplate", json!({})), 0, &[]);
    finds(protecting("apps", "Deployment", json!({})), 0, &[]);
}

#[test]
fn a_custom_kind_goes_with_its_crd() {
    let widgets = || protecting("example.com", "Widget", json!({}));
    let gadgets = || protecting("example.org", "Gadget", json!({}));
    let crds = |keys| protecting("apiextensions.k8s.io", "CustomResourceDefinition", keys);
    finds(widgets(), 0, &["crd-deletion"]).gives(0, &[r#"names: ["widgets.example.com"]"#]);
    finds(gadgets(), 0, &["no-schema", "crd-deletion"]).gives(0, &["gadgets.example.org"]);
    finds_in(
        settings(&[gadgets(), crds(json!({"names": "gadgets.example.org"}))]),
        0,
        &["no-schema"],
    );
    for keys in [
        json!({}),
        json!({"names": "widgets.example.com"}),
        json!({"names": "*.example.com"}),
    ] {
        finds_in(settings(&[widgets(), crds(keys)]), 0, &[]);
    }
    for keys in [
        json!({"names": "others.example.com"}),
        json!({"action": "warn"}),
        json!({"exceptions": [{"name": "all", "users": "*", "action": "allow"}]}),
    ] {
        finds_in(settings(&[widgets(), crds(keys)]), 0, &["crd-deletion"]);
    }

    let whole_group = || protecting("example.com", "*", json!({}));
    finds(whole_group(), 0, &["crd-deletion"]).gives(0, &[r#"names: ["*.example.com"]"#]);
    finds_in(
        settings(&[whole_group(), crds(json!({"names": "*.example.com"}))]),
        0,
        &[],
    );
    finds(protecting("*", "Secret", json!({})), 0, &[]);
}

#[test]
fn an_exception_for_a_controller_lets_a_deletion_cascade() {
    let secrets = |exception| excepting("Secret", exception);
    let (namespace, owner) = ("namespace-deletion", "owner-deletion");
    finds(
        secrets(json!({"users": NAMESPACE_CONTROLLER, "action": "allow"})),
        0,
        &[namespace],
    );
    finds(
        secrets(json!({"users": GARBAGE_COLLECTOR, "action": "warn"})),
        0,
        &[owner],
    );
    finds(
        secrets(json!({"users": "system:serviceaccount:kube-system:*", "action": "allow"})),
        0,
        &[namespace, owner],
    );
    finds(
        secrets(json!({"groups": "system:serviceaccounts:kube-system", "action": "allow"})),
        0,
        &[namespace, owner],
    );
    for exception in [
        json!({"users": "system:serviceaccount:velero:*", "action": "allow"}),
        json!({"users": NAMESPACE_CONTROLLER, "action": "deny"}),
        json!({"dryRun": true, "action": "allow"}),
        json!({"users": "*", "annotations": {"may-delete": "true"}, "action": "allow"}),
    ] {
        finds(secrets(exception), 0, &[]);
    }
    finds(
        excepting(
            "PersistentVolume",
            json!({"users": NAMESPACE_CONTROLLER, "action": "allow"}),
        ),
        0,
        &[],
    );
}

#[test]
fn protecting_the_namespaces_too_stops_the_cascade() {
    let mut secrets = excepting(
        "Secret",
        json!({"users": NAMESPACE_CONTROLLER, "action": "allow"}),
    );
    secrets["namespaces"] = "prod-*".into();
    let with = |keys| settings(&[secrets.clone(), protecting("", "Namespace", keys)]);
    for keys in [
        json!({}),
        json!({"names": "prod-*"}),
        json!({"namespaces": "prod*"}),
    ] {
        finds_in(with(keys), 0, &[]);
    }
    finds_in(
        with(json!({"names": "prod-eu"})),
        0,
        &["namespace-deletion"],
    );
}
