//! Conditions that read another object.

use serde_json::{Value, json};

use super::{finds, finds_in, for_kind, labelled, settings};

const ENV: &str = "metadata.labels.env";

fn core(kind: &str, name: Value) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "name": name})
}

fn depending_on(object: Value, path: &str) -> Value {
    json!({"createOnly": "spec.disk", "when": [{"object": object, "path": path, "in": "prod"}]})
}

fn own_namespace() -> Value {
    core("Namespace", json!({"path": "metadata.namespace"}))
}

#[test]
fn the_path_is_held_against_the_other_objects_schema() {
    let map = || core("ConfigMap", json!("a"));
    finds(depending_on(map(), "data.env"), 0, &[]);
    finds(depending_on(map(), "dta.env"), 1, &["unknown-path"])
        .gives(1, &["schema of ConfigMap", "did you mean data.env?"]);
    finds(depending_on(map(), "immutable"), 1, &["wrong-type"]);
    let misnamed = core("ConfigMap", json!({"path": "status.adress"}));
    finds(depending_on(misnamed, "data.env"), 1, &["unknown-path"])
        .gives(1, &["when[0].object.name: ", "schema of Widget"]);
    let unknown = json!({"apiVersion": "other.example/v1", "kind": "Thing", "name": "a"});
    finds(depending_on(unknown, "spec.any"), 0, &[]);
}

#[test]
fn the_kind_must_exist_and_be_granted() {
    let rule = |kind| depending_on(core(kind, json!("a")), "data.env");
    finds(rule("ConfigMaps"), 1, &["unknown-target"]).gives(1, &["when[0].object: "]);
    let mut policy = labelled("p", None, &[rule("ConfigMap")]);
    finds_in(policy.clone(), 1, &["not-granted"]);
    policy["spec"]["contextAwareResources"] = json!([{"apiVersion": "v1", "kind": "ConfigMap"}]);
    finds_in(policy, 0, &[]);
}

#[test]
fn a_guarded_name_is_probably_meant_as_it_comes_in() {
    let named_by = |name: Value| depending_on(core("ConfigMap", name), "data.env");
    finds(named_by(json!({"path": "spec.disk"})), 0, &["stored-name"])
        .gives(0, &["from: incoming"]);
    for name in [
        json!({"path": "spec.disk", "from": "incoming"}),
        json!({"path": "spec.disk", "from": "stored"}),
        json!({"path": "status.address"}),
    ] {
        finds(named_by(name), 0, &[]);
    }
}

#[test]
fn a_name_from_the_request_can_test_objects_elsewhere() {
    let address = || json!({"path": "status.address"});
    let mut elsewhere = core("ConfigMap", address());
    elsewhere["namespace"] = "kube-system".into();
    for object in [
        core("Node", address()),
        core("Namespace", address()),
        elsewhere,
    ] {
        finds(depending_on(object, ENV), 0, &["open-lookup"]);
    }
    finds(depending_on(core("Node", json!("a")), ENV), 0, &[]);
    finds(depending_on(own_namespace(), "status.phase"), 0, &[]);
}

#[test]
fn a_namespaces_label_wants_a_rule_that_keeps_it() {
    let rule = depending_on(own_namespace(), ENV);
    let advice = &["liftable-namespace-label"];
    finds(rule.clone(), 0, advice).gives(0, &["kinds: [Namespace]"]);
    for (key, value, codes) in [
        ("action", json!("deny"), &[][..]),
        ("when", json!([{"path": ENV, "in": "prod"}]), &[]),
        (
            "when",
            json!([{"path": "status.phase", "in": "Active"}]),
            advice,
        ),
        ("names", json!("one"), advice),
        ("action", json!("warn"), advice),
    ] {
        let guard = for_kind(
            "",
            "Namespace",
            json!({"name": "env", "createOnly": ENV, key: value}),
        );
        finds_in(settings(&[rule.clone(), guard]), 0, codes);
    }
    let by_name = r#"metadata.labels["kubernetes.io/metadata.name"]"#;
    finds(depending_on(own_namespace(), by_name), 0, &[]);
}

#[test]
fn a_rule_for_namespaces_protects_those_that_its_when_mirrors() {
    let controller = json!({"name": "e", "users": "system:serviceaccount:kube-system:namespace-controller", "action": "allow"});
    let in_prod = json!({"object": own_namespace(), "path": ENV, "in": "prod"});
    let secrets = json!({"denyDelete": true, "when": [in_prod], "exceptions": [controller]});
    let beside = |env: &str| {
        let namespaces =
            json!({"name": "namespaces", "denyDelete": true, "when": [{"path": ENV, "in": env}]});
        settings(&[
            for_kind("", "Secret", secrets.clone()),
            for_kind("", "Namespace", namespaces),
            for_kind("", "Namespace", json!({"name": "env", "createOnly": ENV})),
        ])
    };
    finds_in(beside("prod"), 0, &[]);
    finds_in(beside("stage"), 0, &["namespace-deletion"]);
}
