//! Conditions that read another object, installed from `manifest`'s output.

use std::time::Duration;

use field_guard_e2e::cluster::Relay;
use field_guard_e2e::command::{manifest, regenerate_manifest};
use serde_json::{Value, json};

use crate::harness::{Prerequisite, Scenario};
use crate::objects::{deployment, object, widget};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a namespace's label as a condition", namespace_label),
    Scenario::new(
        "a condition on an object that may be missing",
        missing_object,
    ),
    Scenario::new("a namespace's new label counts at once", new_label),
    Scenario::new("a slow lookup in a trial", slow_lookup)
        .needs(Prerequisite::Program("policy-server")),
    Scenario::new("RBAC that forbids a condition's read", forbidden_read),
    Scenario::new("a revert under a condition on another object", revert),
    Scenario::new(
        "a scale request that reads its parent's labels",
        parent_labels,
    ),
];

/// The policies have no filter, whose `namespaceSelector` would decide some conditions for the module.
fn policies(name: &str, mut rule: Value) -> Vec<Value> {
    rule["name"] = name.into();
    let flags = [WITH_CRDS, &["--no-filter"]].concat();
    manifest(name, &json!({"rules": [rule]}), &flags)
}

fn disk_is_frozen_when(condition: Value, action: &str) -> Value {
    json!({"apiGroups": "example.com", "kinds": "Widget", "when": [condition], "createOnly": "spec.disk", "action": action})
}

fn new_disk() -> Value {
    json!({"spec": {"disk": "b", "size": 3}})
}

/// Creates a namespace with the label `env`, and in it the Widget `w`. Returns the Widget as a
/// kubectl target.
fn widget_in(cluster: &TestCluster, namespace: &str, env: &str) -> String {
    cluster.api.create_namespace(namespace);
    let label = format!("label namespace {namespace} example.com/env={env}");
    cluster.admin.run(&label).succeeds();
    let create = format!("create --namespace={namespace}");
    cluster.admin.send(&create, &widget("w")).succeeds();
    format!("widget w --namespace={namespace}")
}

fn is_in_production() -> Value {
    let namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
    json!({"object": namespace, "path": "metadata.labels[\"example.com/env\"]", "in": ["live"]})
}

fn new_label(cluster: &TestCluster) {
    let target = widget_in(cluster, "promoted", "trial") + " --dry-run=server";
    let documents = policies("promoted", disk_is_frozen_when(is_in_production(), "deny"));
    let label = |env: &str| {
        let command = format!("label --overwrite namespace promoted example.com/env={env}");
        cluster.admin.run(&command).succeeds();
    };
    let change = || cluster.user.patch(&target, &new_disk());
    cluster.with_rbac(&documents, "namespaces", || {
        cluster.with_policies(&documents, || {
            change().succeeds_silently();
            label("live");
            change().is_denied("spec.disk");
            label("trial");
            change().succeeds_silently();
        });
    });
}

/// Only the real policy-server has a time-out, so the adapter cannot run this.
fn slow_lookup(cluster: &TestCluster) {
    let target = widget_in(cluster, "slow", "live") + " --dry-run=server";
    let enforced = policies("slow", disk_is_frozen_when(is_in_production(), "deny"));
    let trial = |flags: &[&str]| {
        regenerate_manifest(
            "slow",
            &enforced,
            &[WITH_CRDS, &["--trial"], flags].concat(),
        )
    };
    let relay = Relay::start(&cluster.api).unwrap();
    let slow_change = || {
        relay.delay_next_request(Duration::from_secs(4));
        cluster.user.patch(&target, &new_disk())
    };
    cluster.with_rbac(&enforced, "namespaces", || {
        // The lookup outlasts policy-server's default time-out.
        cluster.with_policies(&enforced, || {
            slow_change().is_denied("execution time");
        });
        cluster.with_policies(&trial(&[]), || {
            slow_change().warns("spec.disk is create-only");
        });
        // It outlasts the API server's time-out too.
        cluster.with_policies(&trial(&["--timeout=2"]), || {
            slow_change().succeeds_silently();
        });
    });
}

fn namespace_label(cluster: &TestCluster) {
    let live = widget_in(cluster, "label-a", "live");
    let trial = widget_in(cluster, "label-b", "trial");
    let mut rule = disk_is_frozen_when(is_in_production(), "deny");
    rule["denyDelete"] = true.into();
    let (documents, user) = (policies("by-label", rule), &cluster.user);
    cluster.with_rbac(&documents, "namespaces", || {
        cluster.with_policies(&documents, || {
            let denial = user
                .patch(&live, &new_disk())
                .is_denied("spec.disk is create-only");
            assert!(
                !denial.contains("live") && !denial.contains("decided"),
                "{denial}"
            );
            user.run(&format!("delete {live}")).is_denied("protected");
            user.patch(&trial, &new_disk()).succeeds_silently();
            user.run(&format!("delete {trial}")).succeeds_silently();
        });
    });
}

/// The condition reads outside `metadata`, where the field masks apply, and by an item's key.
fn missing_object(cluster: &TestCluster) {
    let target = widget_in(cluster, "missing", "trial");
    let service = json!({"apiVersion": "v1", "kind": "Service", "name": "lock"});
    let condition = json!({"object": service, "path": "spec.ports[name=web].port", "above": 79});
    let documents = policies("by-service", disk_is_frozen_when(condition, "deny"));
    let TestCluster { admin, user, .. } = cluster;
    cluster.with_rbac(&documents, "services", || {
        cluster.with_policies(&documents, || {
            user.patch(&target, &new_disk()).succeeds_silently();
            let ports = json!({"ports": [{"name": "web", "port": 80}]});
            let lock = object("v1", "Service", "lock", ports);
            admin.send("create --namespace=missing", &lock).succeeds();
            let back = user.patch(&target, &json!({"spec": {"disk": "a"}}));
            let denial = back.is_denied("spec.disk is create-only");
            assert!(!denial.contains("decided"), "{denial}");
        });
    });
}

fn forbidden_read(cluster: &TestCluster) {
    let target = widget_in(cluster, "unread", "trial");
    let documents = policies("unread", disk_is_frozen_when(is_in_production(), "revert"));
    cluster.with_policies(&documents, || {
        let path = "/apis/example.com/v1/namespaces/unread/widgets/w";
        let reply = cluster.api.client().merge_patch(path, &new_disk());
        let summary = reply.summary();
        assert!(reply.is_denial() && reply.code == 500, "{summary}");
        let message = reply.json()["message"].take();
        for words in ["could not be decided", r#"needs the RBAC verb "get""#] {
            assert!(message.as_str().unwrap().contains(words), "{summary}");
        }
        let harmless = json!({"spec": {"size": 4}});
        cluster.user.patch(&target, &harmless).succeeds_silently();

        cluster.with_rbac(&documents, "namespaces", || {
            cluster.user.patch(&target, &new_disk()).succeeds_silently();
        });
    });
}

fn revert(cluster: &TestCluster) {
    let live = widget_in(cluster, "revert-a", "live");
    let trial = widget_in(cluster, "revert-b", "trial");
    let documents = policies(
        "put-back",
        disk_is_frozen_when(is_in_production(), "revert"),
    );
    let user = &cluster.user;
    cluster.with_rbac(&documents, "namespaces", || {
        cluster.with_policies(&documents, || {
            user.patch(&live, &new_disk()).warns("(reverted)");
            user.patch(&trial, &new_disk()).succeeds_silently();
        });
    });
    for (target, disk) in [(live, "a"), (trial, "b")] {
        let spec = user.get(&target)["spec"].take();
        assert_eq!((&spec["disk"], &spec["size"]), (&json!(disk), &json!(3)));
    }
}

fn parent_labels(cluster: &TestCluster) {
    let user = &cluster.user;
    for size in ["pinned", "elastic"] {
        let mut parent = deployment(size, "app:1");
        parent["metadata"]["labels"] = json!({"size": size});
        user.send("create", &parent).succeeds();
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
    cluster.with_rbac(&documents, "deployments", || {
        cluster.with_policies(&documents, || {
            let scale = |name| user.run(&format!("scale deployment {name} --replicas=5"));
            let denial = scale("pinned").is_denied("cannot change 2 to 5");
            assert!(!denial.contains("decided"), "{denial}");
            scale("elastic").succeeds_silently();
        });
    });
}
