//! What the API server does again to an object that a policy has reverted.

use field_guard_testkit::request::widget;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::manifest::manifest;
use crate::support::{Table, TestDir};

fn service(mut spec: Value) -> Value {
    spec["ports"] = json!([{"port": 80}]);
    json!({"apiVersion": "v1", "kind": "Service", "spec": spec})
}

/// Two directories: one with the rules as plain settings, and one with them as policies.
fn dirs(kind: &str, mut rules: Value) -> [(&'static str, TestDir); 2] {
    for (index, rule) in rules.as_array_mut().unwrap().iter_mut().enumerate() {
        rule["name"] = format!("r{index}").into();
        (rule["apiGroups"], rule["kinds"]) = ("".into(), kind.into());
    }
    [
        ("settings", json!({"rules": rules}).to_string()),
        ("policies", manifest(rules, "").stdout),
    ]
    .map(|(form, policy)| {
        let dir = TestDir::empty();
        dir.write("policy.yaml", policy);
        (form, dir)
    })
}

#[test]
fn reverting_cluster_ip_also_reverts_cluster_ips() {
    let (stored, moved) = (
        json!({"clusterIP": "10.0.0.7"}),
        json!({"clusterIP": "10.0.0.8"}),
    );
    let mut table = Table::default();
    for (form, dir) in dirs(
        "Service",
        json!([{"createOnly": "spec.clusterIP", "action": "revert"}]),
    ) {
        table.add(
            format!("{form}: check clusterIP alone"),
            dir.write_update(service(stored.clone()), service(moved.clone()))
                .check("--server-rules")
                .exits_with(0),
        );
        // The server leaves a list alone that the client has changed itself.
        let with_list = json!({"clusterIP": "10.0.0.8", "clusterIPs": ["10.0.0.8"]});
        table.add(
            format!("{form}: check clusterIP and clusterIPs"),
            dir.write_update(service(stored.clone()), service(with_list))
                .check("--server-rules")
                .exits_with(1),
        );

        let expect = json!({"verdict": "revert", "revertedTo": {"spec.clusterIPs": ["10.0.0.7"]}});
        let case = json!({"name": "c", "stored": widget(service(stored.clone())), "mergePatch": {"spec": moved}, "serverRules": true, "expect": expect});
        dir.write(
            "a.guard-test.yaml",
            json!({"policy": "policy.yaml", "cases": [case]}).to_string(),
        )
        .run("test a.guard-test.yaml")
        .exits_with(0);
    }
    assert_snapshot!(table);
}

#[test]
fn a_reverted_type_keeps_the_fields_that_the_new_type_would_have_lost() {
    let stored = json!({"type": "LoadBalancer", "externalTrafficPolicy": "Local", "loadBalancerClass": "example.com/a"});
    let kept =
        json!({"spec.externalTrafficPolicy": "Local", "spec.loadBalancerClass": "example.com/a"});
    let case = json!({
        "name": "c", "stored": widget(service(stored)), "serverRules": true,
        "mergePatch": {"spec": {"type": "ClusterIP"}},
        "expect": {"verdict": "revert", "revertedTo": kept},
    });
    for (_, dir) in dirs(
        "Service",
        json!([{"createOnly": "spec.type", "action": "revert"}]),
    ) {
        dir.write(
            "a.guard-test.yaml",
            json!({"policy": "policy.yaml", "cases": [case]}).to_string(),
        )
        .run("test a.guard-test.yaml")
        .exits_with(0);
    }
}

#[test]
fn reverting_only_cluster_ips_is_denied() {
    let mut table = Table::default();
    for (form, dir) in dirs(
        "Service",
        json!([{"createOnly": "spec.clusterIPs", "action": "revert"}]),
    ) {
        table.add(
            form.to_string(),
            dir.write_update(
                service(json!({"clusterIP": "10.0.0.7"})),
                service(json!({"clusterIP": "10.0.0.8"})),
            )
            .check("")
            .exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn an_alias_follows_its_reverted_field() {
    let pod = |account: &str| {
        let spec =
            json!({"serviceAccountName": account, "containers": [{"name": "a", "image": "a"}]});
        json!({"apiVersion": "v1", "kind": "Pod", "spec": spec})
    };
    let mut table = Table::default();
    for (form, dir) in dirs(
        "Pod",
        json!([{"createOnly": "spec.serviceAccountName", "action": "revert"}]),
    ) {
        table.add(
            form.to_string(),
            dir.write_update(pod("a"), pod("b"))
                .check("--server-rules")
                .exits_with(0),
        );
    }
    assert_snapshot!(table);
}
