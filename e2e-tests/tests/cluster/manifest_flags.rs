//! The flags of `manifest` that choose how strictly, and where, settings are enforced.

use base64::prelude::{BASE64_STANDARD, Engine};
use field_guard_e2e::cluster::Webhook;
use field_guard_e2e::command::{manifest, regenerate_manifest};
use serde_json::{Value, json};

use crate::harness::{Prerequisite, Scenario};
use crate::objects::widget;
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("--trial on, off and on again", trial),
    Scenario::new("--trial refuses no write", harmless_trial),
    Scenario::new("--mode monitor", monitor),
    Scenario::new("--mode monitor sends no patch", monitored_revert),
    Scenario::new("--mode monitor logs no Secret", monitored_secret)
        .needs(Prerequisite::Program("policy-server")),
    Scenario::new("--namespace-selector, and a rule on Namespaces", relabelled),
    Scenario::new(
        "--namespace-selector, and Kubewarden's namespace",
        namespaces,
    ),
];

fn settings() -> Value {
    let rule = |path: &str, action: &str| json!({"name": action, "apiGroups": "example.com", "kinds": "Widget", "createOnly": path, "action": action});
    json!({"rules": [rule("spec.disk", "deny"), rule("spec.size", "revert"), rule("spec.zones", "warn")]})
}

fn policies(flags: &[&str]) -> Vec<Value> {
    manifest("flags", &settings(), &[WITH_CRDS, flags].concat())
}

fn trial(cluster: &TestCluster) {
    cluster.user.send("create", &widget("tried")).succeeds();
    let change = |spec: Value| cluster.user.patch("widget tried", &json!({"spec": spec}));
    let stored = || cluster.admin.get("widget tried")["spec"].take();
    let only_warns = |disk: &str, size: u8| {
        change(json!({"disk": disk})).warns("(admitted)");
        change(json!({"size": size})).warns("(admitted)");
        assert_eq!(stored(), json!({"disk": disk, "size": size}));
    };
    let names_and_roles = |policies: &[Value]| {
        let name_and_role =
            |policy: &Value| json!([policy["metadata"]["name"], policy["spec"]["mutating"]]);
        policies.iter().map(name_and_role).collect::<Vec<_>>()
    };

    let on = policies(&["--trial"]);
    cluster.with_policies(&on, || only_warns("b", 3));

    let off = policies(&[]);
    assert_eq!(names_and_roles(&off), names_and_roles(&on));
    cluster.with_policies(&off, || {
        change(json!({"disk": "c"})).is_denied("spec.disk");
        change(json!({"size": 4})).warns("(reverted)");
        assert_eq!(stored(), json!({"disk": "b", "size": 3}));
    });

    let on_again = regenerate_manifest("flags", &off, &[WITH_CRDS, &["--trial"]].concat());
    assert_eq!(names_and_roles(&on_again), names_and_roles(&on));
    cluster.with_policies(&on_again, || only_warns("c", 4));
}

fn reverting_passwords(flags: &[&str]) -> Vec<Value> {
    let rule = json!({"name": "kept", "apiGroups": "", "kinds": "Secret", "createOnly": "data.password", "action": "revert"});
    manifest("passwords", &json!({"rules": [rule]}), flags)
}

fn secret(name: &str, password: &str) -> Value {
    let data = json!({"password": BASE64_STANDARD.encode(password)});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data})
}

fn harmless_trial(cluster: &TestCluster) {
    // Both objects together are over policy-server's limit for a request.
    let large = |letter: &str| secret("large", &letter.repeat(800_000));
    cluster.user.send("create", &large("a")).succeeds();
    let mut webhook = Webhook::install(&cluster.api, &reverting_passwords(&["--trial"])).unwrap();
    cluster.user.send("replace", &large("b")).succeeds();
    webhook.stop();
    cluster
        .user
        .send("replace", &secret("large", "c"))
        .succeeds();
}

/// Changes a Secret's password under a reverting rule in monitor mode.
fn change_monitored_password(cluster: &TestCluster, name: &str) -> Webhook {
    let user = &cluster.user;
    user.send("create", &secret(name, "stored-password"))
        .succeeds();
    let webhook =
        Webhook::install(&cluster.api, &reverting_passwords(&["--mode=monitor"])).unwrap();
    // A client is warned of every patch, even one that monitor mode drops.
    user.send("replace", &secret(name, "other"))
        .succeeds_silently();
    webhook
}

fn monitored_revert(cluster: &TestCluster) {
    change_monitored_password(cluster, "monitored");
    assert_eq!(
        cluster.admin.get("secret monitored")["data"],
        secret("monitored", "other")["data"]
    );
}

fn monitored_secret(cluster: &TestCluster) {
    let webhook = change_monitored_password(cluster, "logged");
    let log = webhook.log().expect("the real policy-server has a log");
    assert!(log.contains("data.password is create-only"), "{log}");
    assert!(!log.contains("patch: Some"), "{log}");
}

fn relabelled(cluster: &TestCluster) {
    let rule = json!({"name": "env", "apiGroups": "", "kinds": "Namespace", "createOnly": "metadata.labels.env"});
    let policies = manifest(
        "env",
        &json!({"rules": [rule]}),
        &["--namespace-selector=env=prod"],
    );
    let label = |arguments: &str| {
        cluster
            .user
            .run(&format!("label --overwrite namespace {arguments}"))
    };
    for (namespace, env) in [("selected", "prod"), ("unselected", "dev")] {
        cluster.api.create_namespace(namespace);
        label(&format!("{namespace} env={env}")).succeeds();
    }
    cluster.with_policies(&policies, || {
        label("selected env-").is_denied("metadata.labels.env");
        label("selected env=dev").is_denied("metadata.labels.env");
        label("unselected env=test").succeeds_silently();
    });
}

fn monitor(cluster: &TestCluster) {
    cluster.user.send("create", &widget("watched")).succeeds();
    let change = |spec: Value| cluster.user.patch("widget watched", &json!({"spec": spec}));
    cluster.with_policies(&policies(&["--mode=monitor"]), || {
        change(json!({"disk": "b"})).succeeds_silently();
        change(json!({"size": 3})).succeeds();
        change(json!({"zones": ["a"]})).warns("spec.zones");
    });
    let stored = cluster.admin.get("widget watched");
    assert_eq!(
        stored["spec"],
        json!({"disk": "b", "size": 3, "zones": ["a"]})
    );
}

fn namespaces(cluster: &TestCluster) {
    cluster.api.create_namespace("shop");
    cluster
        .admin
        .run("label namespace shop kubewarden env=prod")
        .succeeds();
    for namespace in ["shop", "dev", "kubewarden"] {
        cluster
            .user
            .send(&format!("create -n {namespace}"), &widget("placed"))
            .succeeds();
    }
    let change_in = |namespace: &str| {
        let target = format!("widget placed -n {namespace} --dry-run=server");
        cluster
            .user
            .patch(&target, &json!({"spec": {"disk": "b", "size": 3}}))
    };
    cluster.with_policies(&policies(&["--namespace-selector=env in (prod)"]), || {
        change_in("shop").is_denied("spec.disk");
        change_in("dev").succeeds_silently();
        change_in("kubewarden").succeeds_silently();
    });
    cluster.during_outage(&policies(&[]), || {
        change_in("dev").fails_to_call();
        change_in("kubewarden").succeeds_silently();
    });
}
