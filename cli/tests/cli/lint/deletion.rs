//! Deletions that `denyDelete` does not stop.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_lints, assert_policy_lints, for_kind, settings};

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
    assert_snapshot!(assert_lints(protecting("", "Pod", json!({})), 1, &["open-eviction"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].denyDelete: an eviction, as in kubectl drain, deletes a Pod without a DELETE request that a policy could check [open-eviction]
          1 | {"rules":[{"apiGroups":"","denyDelete":true,"kinds":"Pod","name":"Pod"}]}
        fix: cover the Pods with a PodDisruptionBudget that allows no disruption, and then use --ignore open-eviction
    1 finding.
    "#);
    assert_lints(protecting("", "PodTemplate", json!({})), 0, &[]);
    assert_lints(protecting("apps", "Deployment", json!({})), 0, &[]);
}

#[test]
fn a_custom_object_is_deleted_with_its_crd() {
    let widgets = || protecting("example.com", "Widget", json!({}));
    let gadgets = || protecting("example.org", "Gadget", json!({}));
    let crds = |keys| protecting("apiextensions.k8s.io", "CustomResourceDefinition", keys);
    assert_snapshot!(assert_lints(widgets(), 0, &["crd-deletion"]), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].denyDelete: deleting a CustomResourceDefinition deletes its objects, and those deletions are not sent to any policy; add a rule with apiGroups: [apiextensions.k8s.io], kinds: [CustomResourceDefinition], names: ["widgets.example.com"] and denyDelete: true [crd-deletion]
          1 | {"rules":[{"apiGroups":"example.com","denyDelete":true,"kinds":"Widget","name":"Widget"}]}
    "#);
    assert_snapshot!(assert_lints(gadgets(), 0, &["no-schema", "crd-deletion"]), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].kinds: no schema for Gadget in example.org, so the paths of rule Gadget are not checked; --crd adds schemas [no-schema]
          1 | {"rules":[{"apiGroups":"example.org","denyDelete":true,"kinds":"Gadget","name":"Gadget"}]}
    note: p.yaml:1: rules[0].denyDelete: deleting a CustomResourceDefinition deletes its objects, and those deletions are not sent to any policy; add a rule with apiGroups: [apiextensions.k8s.io], kinds: [CustomResourceDefinition], names: ["gadgets.example.org"] and denyDelete: true [crd-deletion]
          1 | {"rules":[{"apiGroups":"example.org","denyDelete":true,"kinds":"Gadget","name":"Gadget"}]}
    "#);
    assert_policy_lints(
        settings(&[gadgets(), crds(json!({"names": "gadgets.example.org"}))]),
        0,
        &["no-schema"],
    );
    for keys in [
        json!({}),
        json!({"names": "widgets.example.com"}),
        json!({"names": "*.example.com"}),
    ] {
        assert_policy_lints(settings(&[widgets(), crds(keys)]), 0, &[]);
    }
    for keys in [
        json!({"names": "others.example.com"}),
        json!({"action": "warn"}),
        json!({"exceptions": [{"name": "all", "users": "*", "action": "allow"}]}),
    ] {
        assert_policy_lints(settings(&[widgets(), crds(keys)]), 0, &["crd-deletion"]);
    }

    let whole_group = || protecting("example.com", "*", json!({}));
    assert_snapshot!(assert_lints(whole_group(), 0, &["crd-deletion"]), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].denyDelete: deleting a CustomResourceDefinition deletes its objects, and those deletions are not sent to any policy; add a rule with apiGroups: [apiextensions.k8s.io], kinds: [CustomResourceDefinition], names: ["*.example.com"] and denyDelete: true [crd-deletion]
          1 | {"rules":[{"apiGroups":"example.com","denyDelete":true,"kinds":"*","name":"*"}]}
    "#);
    assert_policy_lints(
        settings(&[whole_group(), crds(json!({"names": "*.example.com"}))]),
        0,
        &[],
    );
    assert_lints(protecting("*", "Secret", json!({})), 0, &[]);
}

#[test]
fn an_exception_for_a_controller_lets_a_deletion_cascade() {
    let secrets = |exception| excepting("Secret", exception);
    let (namespace, owner) = ("namespace-deletion", "owner-deletion");
    assert_lints(
        secrets(json!({"users": NAMESPACE_CONTROLLER, "action": "allow"})),
        0,
        &[namespace],
    );
    assert_lints(
        secrets(json!({"users": GARBAGE_COLLECTOR, "action": "warn"})),
        0,
        &[owner],
    );
    assert_lints(
        secrets(json!({"users": "system:serviceaccount:kube-system:*", "action": "allow"})),
        0,
        &[namespace, owner],
    );
    assert_lints(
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
        assert_lints(secrets(exception), 0, &[]);
    }
    assert_lints(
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
        assert_policy_lints(with(keys), 0, &[]);
    }
    assert_policy_lints(
        with(json!({"names": "prod-eu"})),
        0,
        &["namespace-deletion"],
    );
}

#[test]
fn a_field_that_turns_protection_off_needs_a_guard() {
    let on = |path: &str| {
        for_kind(
            "",
            "Service",
            json!({"denyDelete": true, "when": [{"path": path, "exists": true}]}),
        )
    };
    let class = "spec.loadBalancerClass";
    assert_snapshot!(assert_lints(on(class), 0, &["edit-then-delete"]), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].when[0]: no rule guards spec.loadBalancerClass, so a user can change it, and then delete the object in a second request; add spec.loadBalancerClass to createOnly, in a rule whose when reads only stored values, or use --ignore edit-then-delete if that is intended [edit-then-delete]
          1 | {"rules":[{"apiGroups":"","denyDelete":true,"kinds":"Service","name":"r","when":[{"exists":true,"path":"spec.loadBalancerClass"}]}]}
    "#);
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
        assert_lints(rule, 0, codes);
        let guard = for_kind("", "Service", json!({"name": "guard", key: value}));
        assert_policy_lints(settings(&[on(class), guard]), 0, codes);
    }
    for path in [
        "status.loadBalancer",
        "metadata.name",
        "metadata.uid",
        "metadata.labels",
    ] {
        assert_lints(on(path), 0, &[]);
    }
    let by_type = json!({"denyDelete": true, "when": [{"path": "type", "in": "Opaque"}]});
    assert_lints(for_kind("", "Secret", by_type), 0, &[]);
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
        assert_lints(json!({"createOnly": [entry]}), 1, &["stuck-finalizer"]);
        assert_lints(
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
        assert_lints(rule, 0, &[]);
    }
}
