//! Conditions that read another object.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_lints, assert_policy_lints, for_kind, policy_in_installation, settings};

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
fn the_path_is_checked_against_the_other_objects_schema() {
    let map = || core("ConfigMap", json!("a"));
    assert_lints(depending_on(map(), "data.env"), 0, &[]);
    assert_snapshot!(assert_lints(depending_on(map(), "dta.env"), 1, &["unknown-path"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0]: dta.env is not in the schema of ConfigMap: the top level has no field dta [unknown-path]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.disk","kinds":["Widget"],"name":"r","when":[{"in":"prod","object":{"apiVersion":"v1","kind":"ConfigMap…
        fix: did you mean data.env?
    1 finding.
    "#);
    assert_lints(depending_on(map(), "immutable"), 1, &["wrong-type"]);
    let misnamed = core("ConfigMap", json!({"path": "status.adress"}));
    assert_snapshot!(assert_lints(depending_on(misnamed, "data.env"), 1, &["unknown-path"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0].object.name: status.adress is not in the schema of Widget: status has no field adress [unknown-path]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.disk","kinds":["Widget"],"name":"r","when":[{"in":"prod","object":{"apiVersion":"v1","kind":"ConfigMap…
        fix: did you mean status.address?
    1 finding.
    "#);
    let unknown = json!({"apiVersion": "other.example/v1", "kind": "Thing", "name": "a"});
    assert_lints(depending_on(unknown, "spec.any"), 0, &[]);
}

#[test]
fn the_kind_must_exist_and_be_granted() {
    let rule = |kind| depending_on(core(kind, json!("a")), "data.env");
    assert_snapshot!(assert_lints(rule("ConfigMaps"), 1, &["unknown-target"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0].object: v1 has no kind ConfigMaps [unknown-target]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.disk","kinds":["Widget"],"name":"r","when":[{"in":"prod","object":{"apiVersion":"v1","kind":"ConfigMap…
        fix: did you mean ConfigMap?
    1 finding.
    "#);
    let mut policy = policy_in_installation("p", None, &[rule("ConfigMap")]);
    assert_policy_lints(policy.clone(), 1, &["not-granted"]);
    policy["spec"]["contextAwareResources"] = json!([{"apiVersion": "v1", "kind": "ConfigMap"}]);
    assert_policy_lints(policy, 0, &[]);
}

#[test]
fn a_lookup_by_a_guarded_field_probably_means_its_incoming_value() {
    let named_by = |name: Value| depending_on(core("ConfigMap", name), "data.env");
    assert_snapshot!(assert_lints(named_by(json!({"path": "spec.disk"})), 0, &["stored-name"]), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].when[0].object.name: the rule guards spec.disk, but tests the object that its stored value names, and not the one that the new value names; add from: incoming to the name, or from: stored if that is intended [stored-name]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.disk","kinds":["Widget"],"name":"r","when":[{"in":"prod","object":{"apiVersion":"v1","kind":"ConfigMap…
    "#);
    for name in [
        json!({"path": "spec.disk", "from": "incoming"}),
        json!({"path": "spec.disk", "from": "stored"}),
        json!({"path": "status.address"}),
    ] {
        assert_lints(named_by(name), 0, &[]);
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
        assert_lints(depending_on(object, ENV), 0, &["open-lookup"]);
    }
    assert_lints(depending_on(core("Node", json!("a")), ENV), 0, &[]);
    assert_lints(depending_on(own_namespace(), "status.phase"), 0, &[]);
}

#[test]
fn a_namespace_label_needs_a_rule_that_freezes_it() {
    let rule = depending_on(own_namespace(), ENV);
    let warning = &["liftable-namespace-label"];
    assert_snapshot!(assert_lints(rule.clone(), 0, warning), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].when[0]: anyone who may update the Namespace can edit its metadata.labels.env, which this condition depends on; add a rule with apiGroups: [""], kinds: [Namespace] and metadata.labels.env in createOnly [liftable-namespace-label]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.disk","kinds":["Widget"],"name":"r","when":[{"in":"prod","object":{"apiVersion":"v1","kind":"Namespace…
    "#);
    for (key, value, codes) in [
        ("action", json!("deny"), &[][..]),
        ("when", json!([{"path": ENV, "in": "prod"}]), &[]),
        (
            "when",
            json!([{"path": "status.phase", "in": "Active"}]),
            warning,
        ),
        ("names", json!("one"), warning),
        ("action", json!("warn"), warning),
    ] {
        let guard = for_kind(
            "",
            "Namespace",
            json!({"name": "env", "createOnly": ENV, key: value}),
        );
        assert_policy_lints(settings(&[rule.clone(), guard]), 0, codes);
    }
    let by_name = r#"metadata.labels["kubernetes.io/metadata.name"]"#;
    assert_lints(depending_on(own_namespace(), by_name), 0, &[]);
}

#[test]
fn a_namespace_rule_with_the_same_condition_stops_the_cascade() {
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
    assert_policy_lints(beside("prod"), 0, &[]);
    assert_policy_lints(beside("stage"), 0, &["namespace-deletion"]);
}
