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

#[test]
fn a_field_that_turns_protection_off_wants_a_guard() {
    let on = |path: &str| {
        for_kind(
            "",
            "Service",
            json!({"denyDelete": true, "when": [{"path": path, "exists": true}]}),
        )
    };
    let class = "spec.loadBalancerClass";
    finds(on(class), 0, &["edit-then-delete"]).gives(0, &["add spec.loadBalancerClass to"]);
    for (key, value, codes) in [
        ("createOnly", json!(class), &[][..]),
        ("createOnly", json!("spec"), &[]),
        (
            "createOnly",
            json!([{"path": class, "allow": "change"}]),
            &["edit-then-delete"],
        ),
    ] {
        let mut rule = on(class);
        rule[key] = value.clone();
        finds(rule, 0, codes);
        let guard = for_kind("", "Service", json!({"name": "guard", key: value}));
        finds_in(settings(&[on(class), guard]), 0, codes);
    }
    for path in [
        "status.loadBalancer",
        "metadata.name",
        "metadata.uid",
        "metadata.labels",
    ] {
        finds(on(path), 0, &[]);
    }
    let by_type = json!({"denyDelete": true, "when": [{"path": "type", "in": "Opaque"}]});
    finds(for_kind("", "Secret", by_type), 0, &[]);
}

#[test]
fn a_guarded_finalizer_needs_someone_who_may_remove_it() {
    let own = "metadata.finalizers[=example.com/*]";
    let controller = json!([{"name": "controller", "users": "controller", "action": "allow"}]);
    for entry in [
        json!("metadata.finalizers"),
        json!(own),
        json!({"path": "metadata.finalizers[=*]", "allow": "add"}),
    ] {
        finds(json!({"createOnly": [entry]}), 1, &["stuck-finalizer"]);
        finds(
            json!({"createOnly": [entry], "exceptions": controller}),
            0,
            &[],
        );
    }
    let while_alive = json!([{"path": "metadata.deletionTimestamp", "exists": false}]);
    for rule in [
        json!({"createOnly": "metadata"}),
        json!({"createOnly": own, "action": "warn"}),
        json!({"createOnly": own, "when": while_alive}),
        json!({"createOnly": [{"path": own, "allow": "remove"}]}),
        json!({"createOnly": [{"path": own, "when": [{"path": "status.phase", "notIn": "Done"}]}]}),
        json!({"createOnly": own, "exceptions": [{"name": "e", "terminating": true, "action": "allow"}]}),
        json!({"forbidden": "metadata.finalizers"}),
    ] {
        finds(rule, 0, &[]);
    }
}
