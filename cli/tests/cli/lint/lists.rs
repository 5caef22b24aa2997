//! `anyObject` and `noObject`, `request`, `sameKey`, and operands that read another object.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_lints, assert_policy_lints, for_kind, settings};
use crate::manifest::manifest_documents;
use crate::support::{TestDir, lint_codes};

fn frozen_when(condition: Value) -> Value {
    json!({"createOnly": "spec.disk", "when": [condition]})
}

fn any_pod(clause: Value) -> Value {
    frozen_when(json!({"anyObject": {"apiVersion": "v1", "kind": "Pod", "where": [clause]}}))
}

#[test]
fn a_where_is_checked_against_the_listed_kind() {
    let own_name = json!({"path": "metadata.name"});
    let uses = |path: &str, operand: &Value| any_pod(json!({"path": path, "sameAs": operand}));
    assert_lints(uses("spec.volumes[*].name", &own_name), 0, &[]);
    let run = assert_lints(uses("spec.volume[*].name", &own_name), 1, &["unknown-path"]);
    assert_snapshot!(run.stdout.lines().next().unwrap(), @"finding: p.yaml:1: rules[0].when[0].anyObject.where[0]: spec.volume[*].name is not in the schema of Pod: spec has no field volume [unknown-path]");
    assert_lints(uses("spec.volumes", &own_name), 1, &["wrong-type"]);
    assert_lints(
        uses("spec.nodeName", &json!({"path": "spec.dsk"})),
        1,
        &["unknown-path"],
    );
    assert_lints(
        any_pod(json!({"path": "spec.nodeName", "in": ["a*"]})),
        1,
        &["glob-value"],
    );
    assert_lints(
        any_pod(json!({"path": "metadata.labels.a", "in": [true]})),
        1,
        &["unquoted-value"],
    );
    let misspelled = json!({"noObject": {"apiVersion": "v1", "kind": "Pods"}});
    assert_lints(frozen_when(misspelled), 1, &["unknown-target"]);
}

#[test]
fn a_request_path_is_checked() {
    let request = |path: &str, value: Value| frozen_when(json!({"request": path, "in": [value]}));
    assert_lints(request("userInfo.groups[*]", json!("sre")), 0, &[]);
    assert_lints(request("options.gracePeriodSeconds", json!(0)), 0, &[]);
    assert_lints(request("userInfo.groups", json!("sre")), 1, &["wrong-type"]);
    let run = assert_lints(
        request("userInfo.userName", json!("a")),
        1,
        &["unknown-path"],
    );
    assert_snapshot!(run.stdout.lines().next().unwrap(), @"finding: p.yaml:1: rules[0].when[0]: userInfo.userName is not in the schema of the request: userInfo has no field userName [unknown-path]");
    let as_operand = json!({"path": "spec.disk", "sameAs": {"request": "userInfo.name"}});
    assert_lints(frozen_when(as_operand), 1, &["unknown-path"]);
}

#[test]
fn an_operands_object_is_checked_like_a_conditions() {
    let compared_with = |kind: &str, path: &str| {
        let object = json!({"apiVersion": "v1", "kind": kind, "name": "a"});
        frozen_when(json!({"path": "spec.disk", "sameAs": {"object": object, "path": path}}))
    };
    assert_lints(compared_with("ConfigMap", "data.disk"), 0, &[]);
    assert_lints(compared_with("ConfigMap", "dta.disk"), 1, &["unknown-path"]);
    assert_lints(
        compared_with("ConfigMaps", "data.disk"),
        1,
        &["unknown-target"],
    );
}

#[test]
fn a_namespace_that_the_user_chooses_gets_a_warning() {
    for (path, codes) in [
        ("status.address", &["open-lookup"][..]),
        ("metadata.namespace", &[]),
    ] {
        let mut target =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "namespace": {"path": path}});
        assert_lints(frozen_when(json!({"anyObject": target})), 0, codes);
        target["name"] = "a".into();
        assert_lints(
            frozen_when(json!({"object": target, "path": "data", "exists": true})),
            0,
            codes,
        );
    }
}

#[test]
fn same_key_needs_keys_on_both_sides() {
    let rule = |entry: &str, path: &str| {
        let when = json!([{"path": path, "sameKey": true, "in": [true]}]);
        for_kind(
            "",
            "Pod",
            json!({"createOnly": [{"path": entry, "when": when}]}),
        )
    };
    let (keyed, ready) = (
        "spec.containers[name=*].image",
        "status.containerStatuses[name=*].ready",
    );
    assert_lints(rule(keyed, ready), 0, &[]);
    assert_lints(
        rule(keyed, "status.containerStatuses.*.ready"),
        1,
        &["same-key-on-list"],
    );
    assert_lints(
        rule("spec.containers.*.image", ready),
        1,
        &["same-key-on-list"],
    );
}

#[test]
fn a_crd_is_protected_enough_while_it_has_objects() {
    let with_guard = |query: Value| {
        let guard = json!({"name": "crd", "names": "widgets.example.com", "denyDelete": true, "when": [{"anyObject": query}]});
        settings(&[
            json!({"denyDelete": true}),
            for_kind("apiextensions.k8s.io", "CustomResourceDefinition", guard),
        ])
    };
    let mut widgets = json!({"apiVersion": "example.com/v1", "kind": "Widget"});
    assert_policy_lints(with_guard(widgets.clone()), 0, &[]);
    widgets["namespace"] = "dev".into();
    assert_policy_lints(with_guard(widgets), 0, &["crd-deletion"]);
}

#[test]
fn manifest_grants_each_kind_what_it_needs_and_lint_finds_what_is_missing() {
    let core = |kind: &str| json!({"apiVersion": "v1", "kind": kind});
    let by_name = |kind: &str| json!({"apiVersion": "v1", "kind": kind, "name": "a"});
    let when = json!([
        {"anyObject": core("Pod")},
        {"noObject": core("Service")},
        {"object": by_name("Service"), "path": "spec.type", "sameAs": {"object": by_name("ConfigMap"), "path": "data.a"}},
    ]);
    let documents = manifest_documents(json!([{"createOnly": "spec.disk", "when": when}]), "");
    let position = |kind: &str| {
        documents
            .iter()
            .position(|document| document["kind"] == kind)
            .unwrap()
    };
    let (role, policy) = (position("ClusterRole"), position("ClusterAdmissionPolicy"));
    let rule = |resource: &str, verbs: &[&str]| json!({"apiGroups": [""], "resources": [resource], "verbs": verbs});
    assert_eq!(
        documents[role]["rules"],
        json!([
            rule("configmaps", &["get"]),
            rule("services", &["get", "list", "watch"]),
            rule("pods", &["list", "watch"])
        ])
    );
    let granted = &documents[policy]["spec"]["contextAwareResources"];
    assert_eq!(*granted, json!(["ConfigMap", "Pod", "Service"].map(core)));

    let lint = |edit: &dyn Fn(&mut [Value])| {
        let mut documents = documents.clone();
        edit(&mut documents);
        let stream: Vec<String> = documents.iter().map(Value::to_string).collect();
        let dir = TestDir::empty();
        dir.write("p.yaml", stream.join("\n---\n"));
        dir.run("lint p.yaml --crd @/tests/crds -o json").json()
    };
    assert_eq!(lint_codes(&lint(&|_| {})), [""; 0]);
    let without_watch =
        lint(&|documents| documents[role]["rules"][2]["verbs"] = json!(["get", "list"]));
    assert_eq!(lint_codes(&without_watch), ["not-granted"]);
    assert!(
        without_watch
            .to_string()
            .contains("does not let policy-server watch pods"),
        "{without_watch:#}"
    );
    let without_kinds = lint(&|documents| {
        documents[policy]["spec"]["contextAwareResources"] = json!([core("Service")])
    });
    assert_eq!(lint_codes(&without_kinds), ["not-granted"; 2]);
}

#[test]
fn an_operation_that_no_request_has_is_an_error() {
    let forbidden_when = |condition: Value| json!({"forbidden": "spec.disk", "when": [condition]});
    for wrong in ["create", "PATCH"] {
        let condition = json!({"request": "operation", "notIn": ["UPDATE", wrong]});
        assert_lints(forbidden_when(condition), 1, &["unknown-operation"]);
    }
    for right in [
        json!({"request": "operation", "in": ["CREATE"]}),
        json!({"request": "operation", "in": ["create"], "compare": "ignoreCase"}),
        json!({"request": "userInfo.username", "in": ["create"]}),
    ] {
        assert_lints(forbidden_when(right), 0, &[]);
    }
}
