//! A revert undoes the violations and nothing else, under client-side and server-side apply.

use field_guard_e2e::command::manifest;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::deployment;
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a reverted limit leaves the new image", limit_and_image),
    Scenario::new("containers that may have moved are not reverted", moved),
    Scenario::new("a reverted password leaves a deleted token deleted", secret),
];

/// A name for the object, and the kubectl command that writes it.
const APPLIES: [(&str, &str); 2] = [("client", "apply"), ("server", "apply --server-side")];

fn reverting(group: &str, kind: &str, path: &str) -> Vec<Value> {
    let rule = json!({"name": "kept", "apiGroups": group, "kinds": kind, "createOnly": path, "action": "revert"});
    manifest("reverts", &json!({"rules": [rule]}), &[])
}

/// A Deployment whose containers have these names, images and CPU limits.
fn running(name: &str, containers: &[[&str; 3]]) -> Value {
    let containers = containers.iter().map(|[name, image, cpu]| json!({"name": name, "image": image, "resources": {"limits": {"cpu": cpu}}}));
    let mut object = deployment(name, "");
    object["spec"]["template"]["spec"]["containers"] = containers.collect();
    object
}

fn stored_containers(cluster: &TestCluster, name: &str) -> Value {
    let stored = cluster.admin.get(&format!("deployment {name}"));
    let containers = stored["spec"]["template"]["spec"]["containers"].as_array();
    let summary = |container: &Value| {
        json!([
            container["name"],
            container["image"],
            container["resources"]["limits"]["cpu"]
        ])
    };
    containers.unwrap().iter().map(summary).collect()
}

fn limit_and_image(cluster: &TestCluster) {
    let path = "spec.template.spec.containers.resources";
    cluster.with_policies(&reverting("apps", "Deployment", path), || {
        for (side, apply) in APPLIES {
            let name = format!("limited-{side}");
            let send = |app| {
                cluster
                    .user
                    .send(apply, &running(&name, &[app, ["log", "log:1", "1"]]))
            };
            send(["app", "app:1", "1"]).succeeds_silently();
            send(["app", "app:2", "2"]).warns("limits.cpu is create-only");
            assert_eq!(
                stored_containers(cluster, &name),
                json!([["app", "app:2", "1"], ["log", "log:1", "1"]])
            );
        }
    });
}

fn moved(cluster: &TestCluster) {
    let before = [["app", "app:1", "1"], ["log", "log:1", "2"]];
    let after = [["log", "log:2", "3"], ["app", "app:2", "1"]];
    let send = |(side, apply), containers: &[[&str; 3]]| {
        cluster
            .user
            .send(apply, &running(&format!("moved-{side}"), containers))
    };
    let guarding = |containers| {
        reverting(
            "apps",
            "Deployment",
            &format!("spec.template.spec.{containers}.resources"),
        )
    };
    cluster.with_policies(&guarding("containers"), || {
        for apply in APPLIES {
            send(apply, &before).succeeds_silently();
            send(apply, &after).is_denied("pair that list by a key");
        }
    });
    cluster.with_policies(&guarding("containers[name=*]"), || {
        for apply in APPLIES {
            send(apply, &after).warns("(reverted)");
            assert_eq!(
                stored_containers(cluster, &format!("moved-{}", apply.0)),
                json!([["log", "log:2", "2"], ["app", "app:2", "1"]])
            );
        }
    });
}

fn secret(cluster: &TestCluster) {
    cluster.with_policies(&reverting("", "Secret", "data.password"), || {
        for (side, apply) in APPLIES {
            let target = format!("secret login-{side}");
            let bare = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": format!("login-{side}")}, "type": "Opaque"});
            let mut full = bare.clone();
            full["data"] = json!({"password": "YQ==", "token": "Yg=="});
            cluster.user.send(apply, &full).succeeds_silently();
            cluster.user.send(apply, &bare).warns("data.password");

            let stored = cluster.admin.get(&target);
            assert_eq!(stored["data"], json!({"password": "YQ=="}));
            let owners = stored["metadata"]["managedFields"].to_string();
            assert!(owners.contains("f:password") && !owners.contains("f:token"), "{owners}");
            cluster.assert_writes_nothing(&target, || drop(cluster.user.send(apply, &bare).succeeds()));
        }
    });
}
