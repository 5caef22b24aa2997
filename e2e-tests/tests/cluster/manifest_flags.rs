//! The flags of `manifest` that choose how strictly, and where, settings are enforced.

use base64::prelude::{BASE64_STANDARD, Engine};
use field_guard_e2e::cluster::Webhook;
use field_guard_e2e::command::{manifest, manifest_again};
use serde_json::{Value, json};

use crate::objects::widget;
use crate::stage::{Scenario, Stage, WITH_CRDS};

pub const ALL: &[Scenario] = &[
    ("--trial on, off and on again", trial),
    ("--trial refuses no write", harmless_trial),
    ("--mode monitor", monitor),
    ("--mode monitor logs no Secret", monitored_secret),
    ("--namespace-selector, and a rule on Namespaces", relabelled),
    (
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

fn trial(stage: &Stage) {
    stage.person.send("create", &widget("tried")).succeeds();
    let change = |spec: Value| stage.person.patch("widget tried", &json!({"spec": spec}));
    let stored = || stage.admin.get("widget tried")["spec"].take();
    let only_warns = |disk: &str, size: u8| {
        change(json!({"disk": disk})).warns("(admitted)");
        change(json!({"size": size})).warns("(admitted)");
        assert_eq!(stored(), json!({"disk": disk, "size": size}));
    };
    let sides = |policies: &[Value]| {
        let side = |it: &Value| json!([it["metadata"]["name"], it["spec"]["mutating"]]);
        Vec::from_iter(policies.iter().map(side))
    };

    let on = policies(&["--trial"]);
    stage.under(&on, || only_warns("b", 3));

    let off = policies(&[]);
    assert_eq!(sides(&off), sides(&on));
    stage.under(&off, || {
        change(json!({"disk": "c"})).is_denied("spec.disk");
        change(json!({"size": 4})).warns("(reverted)");
        assert_eq!(stored(), json!({"disk": "b", "size": 3}));
    });

    let on_again = manifest_again("flags", &off, &[WITH_CRDS, &["--trial"]].concat());
    assert_eq!(sides(&on_again), sides(&on));
    stage.under(&on_again, || only_warns("c", 4));
}

fn reverting_passwords(flags: &[&str]) -> Vec<Value> {
    let rule = json!({"name": "kept", "apiGroups": "", "kinds": "Secret", "createOnly": "data.password", "action": "revert"});
    manifest("passwords", &json!({"rules": [rule]}), flags)
}

fn secret(name: &str, password: &str) -> Value {
    let data = json!({"password": BASE64_STANDARD.encode(password)});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data})
}

fn harmless_trial(stage: &Stage) {
    // Both objects together are over policy-server's limit for a request.
    let large = |letter: &str| secret("large", &letter.repeat(800_000));
    stage.person.send("create", &large("a")).succeeds();
    let mut webhook = Webhook::install(&stage.api, &reverting_passwords(&["--trial"])).unwrap();
    stage.person.send("replace", &large("b")).succeeds();
    webhook.stop();
    stage
        .person
        .send("replace", &secret("large", "c"))
        .succeeds();
}

fn monitored_secret(stage: &Stage) {
    stage
        .person
        .send("create", &secret("logged", "stored-password"))
        .succeeds();
    let webhook = Webhook::install(&stage.api, &reverting_passwords(&["--mode=monitor"])).unwrap();
    // A client hears of every patch, even one that monitor mode drops.
    stage
        .person
        .send("replace", &secret("logged", "other"))
        .succeeds_silently();
    if let Some(log) = webhook.log() {
        assert!(log.contains("data.password is create-only"), "{log}");
        assert!(!log.contains("patch: Some"), "{log}");
    }
}

fn relabelled(stage: &Stage) {
    let rule = json!({"name": "env", "apiGroups": "", "kinds": "Namespace", "createOnly": "metadata.labels.env"});
    let policies = manifest(
        "env",
        &json!({"rules": [rule]}),
        &["--namespace-selector=env=prod"],
    );
    let label = |arguments: &str| {
        stage
            .person
            .run(&format!("label --overwrite namespace {arguments}"))
    };
    for (namespace, env) in [("selected", "prod"), ("unselected", "dev")] {
        stage.api.create_namespace(namespace);
        label(&format!("{namespace} env={env}")).succeeds();
    }
    stage.under(&policies, || {
        label("selected env-").is_denied("metadata.labels.env");
        label("selected env=dev").is_denied("metadata.labels.env");
        label("unselected env=test").succeeds_silently();
    });
}

fn monitor(stage: &Stage) {
    stage.person.send("create", &widget("watched")).succeeds();
    let change = |spec: Value| stage.person.patch("widget watched", &json!({"spec": spec}));
    stage.under(&policies(&["--mode=monitor"]), || {
        change(json!({"disk": "b"})).succeeds_silently();
        change(json!({"size": 3})).succeeds();
        change(json!({"zones": ["a"]})).warns("spec.zones");
    });
    let stored = stage.admin.get("widget watched");
    assert_eq!(
        stored["spec"],
        json!({"disk": "b", "size": 3, "zones": ["a"]})
    );
}

fn namespaces(stage: &Stage) {
    stage.api.create_namespace("shop");
    stage
        .admin
        .run("label namespace shop kubewarden env=prod")
        .succeeds();
    for namespace in ["shop", "dev", "kubewarden"] {
        stage
            .person
            .send(&format!("create -n {namespace}"), &widget("placed"))
            .succeeds();
    }
    let change_in = |namespace: &str| {
        let target = format!("widget placed -n {namespace} --dry-run=server");
        stage
            .person
            .patch(&target, &json!({"spec": {"disk": "b", "size": 3}}))
    };
    stage.under(&policies(&["--namespace-selector=env in (prod)"]), || {
        change_in("shop").is_denied("spec.disk");
        change_in("dev").succeeds_silently();
        change_in("kubewarden").succeeds_silently();
    });
    stage.during_outage(&policies(&[]), || {
        change_in("dev").fails_to_call();
        change_in("kubewarden").succeeds_silently();
    });
}
