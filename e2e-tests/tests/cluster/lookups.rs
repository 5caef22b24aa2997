//! Conditions that read another object, installed from `manifest`'s output.

use std::time::Duration;

use field_guard_e2e::cluster::Relay;
use field_guard_e2e::command::{manifest, manifest_again};
use field_guard_e2e::programs::{announce, find, wait_until};
use serde_json::{Value, json};

use crate::objects::{deployment, object, widget};
use crate::stage::{Scenario, Stage, WITH_CRDS};

pub const ALL: &[Scenario] = &[
    ("a namespace's label as a condition", namespace_label),
    (
        "a condition on an object that may be missing",
        missing_object,
    ),
    ("a namespace's new label counts at once", new_label),
    ("a slow look-up in a trial", slow_look_up),
    ("RBAC that forbids a condition's read", forbidden_read),
    ("a revert under a condition on another object", revert),
    (
        "a scale request that reads its parent's labels",
        parent_labels,
    ),
];

fn policies(name: &str, mut rule: Value) -> Vec<Value> {
    rule["name"] = name.into();
    manifest(name, &json!({"rules": [rule]}), WITH_CRDS)
}

fn disk_is_frozen_when(condition: Value, action: &str) -> Value {
    json!({"apiGroups": "example.com", "kinds": "Widget", "when": [condition], "createOnly": "spec.disk", "action": action})
}

fn new_disk() -> Value {
    json!({"spec": {"disk": "b", "size": 3}})
}

/// Runs `scene` while policy-server has the rights that `manifest` gives it, and takes them back.
fn with_rights(stage: &Stage, documents: &[Value], resource: &str, scene: impl FnOnce()) {
    let set_rights = |verb: &str, may_get: bool| {
        let is_rbac = |it: &&Value| it["kind"] != "ClusterAdmissionPolicy";
        for document in documents.iter().filter(is_rbac) {
            stage.admin.send(verb, document).succeeds();
        }
        let account = stage.api.policy_server_account();
        let question = format!("auth can-i get {resource}");
        let is_in_force = || Ok(account.run(&question).succeeded == may_get);
        wait_until("RBAC is in force", is_in_force).unwrap();
    };
    set_rights("create", true);
    scene();
    set_rights("delete", false);
}

/// Creates a namespace with the label `env`, and in it the Widget `w`. Gives that for kubectl.
fn widget_in(stage: &Stage, namespace: &str, env: &str) -> String {
    stage.api.create_namespace(namespace);
    let label = format!("label namespace {namespace} example.com/env={env}");
    stage.admin.run(&label).succeeds();
    let create = format!("create --namespace={namespace}");
    stage.admin.send(&create, &widget("w")).succeeds();
    format!("widget w --namespace={namespace}")
}

fn is_in_production() -> Value {
    let namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
    json!({"object": namespace, "path": "metadata.labels[\"example.com/env\"]", "in": ["live"]})
}

fn new_label(stage: &Stage) {
    let target = widget_in(stage, "promoted", "trial") + " --dry-run=server";
    let documents = policies("promoted", disk_is_frozen_when(is_in_production(), "deny"));
    let label = |env: &str| {
        let command = format!("label --overwrite namespace promoted example.com/env={env}");
        stage.admin.run(&command).succeeds();
    };
    let change = || stage.person.patch(&target, &new_disk());
    with_rights(stage, &documents, "namespaces", || {
        stage.under(&documents, || {
            change().succeeds_silently();
            label("live");
            change().is_denied("spec.disk");
            label("trial");
            change().succeeds_silently();
        });
    });
}

fn slow_look_up(stage: &Stage) {
    if find("policy-server").is_none() {
        return announce("SKIPPED a slow look-up: only the real policy-server has a time-out");
    }
    let target = widget_in(stage, "slow", "live") + " --dry-run=server";
    let enforced = policies("slow", disk_is_frozen_when(is_in_production(), "deny"));
    let trial = |flags: &[&str]| {
        manifest_again(
            "slow",
            &enforced,
            &[WITH_CRDS, &["--trial"], flags].concat(),
        )
    };
    let relay = Relay::start(&stage.api).unwrap();
    let slow_change = || {
        relay.delay_next_request(Duration::from_secs(4));
        stage.person.patch(&target, &new_disk())
    };
    with_rights(stage, &enforced, "namespaces", || {
        // The look-up outlasts policy-server's default time-out.
        stage.under(&enforced, || {
            slow_change().is_denied("execution time");
        });
        stage.under(&trial(&[]), || {
            slow_change().warns("spec.disk is create-only");
        });
        // It outlasts the API server's time-out too.
        stage.under(&trial(&["--timeout=2"]), || {
            slow_change().succeeds_silently();
        });
    });
}

fn namespace_label(stage: &Stage) {
    let live = widget_in(stage, "label-a", "live");
    let trial = widget_in(stage, "label-b", "trial");
    let mut rule = disk_is_frozen_when(is_in_production(), "deny");
    rule["denyDelete"] = true.into();
    let (documents, person) = (policies("by-label", rule), &stage.person);
    with_rights(stage, &documents, "namespaces", || {
        stage.under(&documents, || {
            let denial = person
                .patch(&live, &new_disk())
                .is_denied("spec.disk is create-only");
            assert!(
                !denial.contains("live") && !denial.contains("decided"),
                "{denial}"
            );
            person.run(&format!("delete {live}")).is_denied("protected");
            person.patch(&trial, &new_disk()).succeeds_silently();
            person.run(&format!("delete {trial}")).succeeds_silently();
        });
    });
}

/// The condition reads outside `metadata`, where the field masks apply, and by an item's key.
fn missing_object(stage: &Stage) {
    let target = widget_in(stage, "missing", "trial");
    let service = json!({"apiVersion": "v1", "kind": "Service", "name": "lock"});
    let condition = json!({"object": service, "path": "spec.ports[name=web].port", "above": 79});
    let documents = policies("by-service", disk_is_frozen_when(condition, "deny"));
    let Stage { admin, person, .. } = stage;
    with_rights(stage, &documents, "services", || {
        stage.under(&documents, || {
            person.patch(&target, &new_disk()).succeeds_silently();
            let ports = json!({"ports": [{"name": "web", "port": 80}]});
            let lock = object("v1", "Service", "lock", ports);
            admin.send("create --namespace=missing", &lock).succeeds();
            let back = person.patch(&target, &json!({"spec": {"disk": "a"}}));
            let denial = back.is_denied("spec.disk is create-only");
            assert!(!denial.contains("decided"), "{denial}");
        });
    });
}

fn forbidden_read(stage: &Stage) {
    let target = widget_in(stage, "unread", "trial");
    let documents = policies("unread", disk_is_frozen_when(is_in_production(), "revert"));
    stage.under(&documents, || {
        let path = "/apis/example.com/v1/namespaces/unread/widgets/w";
        let reply = stage.api.client().merge_patch(path, &new_disk());
        let summary = reply.summary();
        assert!(reply.is_denial() && reply.code == 500, "{summary}");
        let message = reply.json()["message"].take();
        for words in ["could not be decided", r#"needs the RBAC verb "get""#] {
            assert!(message.as_str().unwrap().contains(words), "{summary}");
        }
        let harmless = json!({"spec": {"size": 4}});
        stage.person.patch(&target, &harmless).succeeds_silently();

        with_rights(stage, &documents, "namespaces", || {
            stage.person.patch(&target, &new_disk()).succeeds_silently();
        });
    });
}

fn revert(stage: &Stage) {
    let live = widget_in(stage, "revert-a", "live");
    let trial = widget_in(stage, "revert-b", "trial");
    let documents = policies(
        "put-back",
        disk_is_frozen_when(is_in_production(), "revert"),
    );
    let person = &stage.person;
    with_rights(stage, &documents, "namespaces", || {
        stage.under(&documents, || {
            person.patch(&live, &new_disk()).warns("(reverted)");
            person.patch(&trial, &new_disk()).succeeds_silently();
        });
    });
    for (target, disk) in [(live, "a"), (trial, "b")] {
        let spec = person.get(&target)["spec"].take();
        assert_eq!((&spec["disk"], &spec["size"]), (&json!(disk), &json!(3)));
    }
}

fn parent_labels(stage: &Stage) {
    let person = &stage.person;
    for size in ["pinned", "elastic"] {
        let mut parent = deployment(size, "app:1");
        parent["metadata"]["labels"] = json!({"size": size});
        person.send("create", &parent).succeeds();
    }
    let parent =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": {"path": "metadata.name"}});
    let rule = json!({
        "apiGroups": "apps",
        "kinds": "Deployment",
        "when": [{"object": parent, "path": "metadata.labels.size", "in": ["pinned"]}],
        "createOnly": "spec.replicas",
        "scale": {"resources": "deployments"},
    });
    let documents = policies("by-parent", rule);
    with_rights(stage, &documents, "deployments", || {
        stage.under(&documents, || {
            let scale = |name| person.run(&format!("scale deployment {name} --replicas=5"));
            let denial = scale("pinned").is_denied("cannot change 2 to 5");
            assert!(!denial.contains("decided"), "{denial}");
            scale("elastic").succeeds_silently();
        });
    });
}
