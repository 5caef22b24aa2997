//! `kubectl apply --server-side` cannot take a client-side apply's fields, and a restore still works.

use field_guard_e2e::cluster::Kubectl;
use field_guard_e2e::command::manifest;
use field_guard_testkit::request::owned_by;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::{autoscaler_v1, deployment};
use crate::test_cluster::TestCluster;

const AS_TOOL: &str = "apply --server-side --field-manager=tool";
const IMAGE: &str = r#"/f:spec/f:template/f:spec/f:containers/k:{"name":"app"}/f:image"#;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a migration is denied", denied),
    Scenario::new("a migration is reverted", reverted),
    Scenario::new("a migration across API versions", across_versions),
    Scenario::new("a migration to kubectl's own manager", to_kubectl),
    Scenario::new("a restore of managedFields", restore),
];

fn policies(action: &str) -> Vec<Value> {
    let rules = json!([
        {"name": "image", "apiGroups": "apps", "kinds": "Deployment", "ownership": "spec.template.spec.containers[name=*].image", "action": action},
        {"name": "limit", "apiGroups": "autoscaling", "kinds": "HorizontalPodAutoscaler", "ownership": [{"path": "spec.maxReplicas", "takenBy": "to*"}], "action": action},
    ]);
    manifest("owned", &json!({"rules": rules}), &[])
}

/// A manifest with a label, and no field that the rules protect.
fn labelled(api_version: &str, kind: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": {"a": "b"}}})
}

#[track_caller]
fn assert_keeps_image(kubectl: &Kubectl, name: &str, manager: &str) {
    let stored = kubectl.get(&format!("deployment {name}"));
    let containers = &stored["spec"]["template"]["spec"]["containers"];
    assert_eq!(containers[0]["image"], "app:1");
    let owns_image = |manager| owned_by(&stored, manager).contains(&IMAGE.to_owned());
    assert!(owns_image(manager) && !owns_image("tool"), "{stored}");
}

fn denied(cluster: &TestCluster) {
    let user = &cluster.user;
    cluster.with_policies(&policies("deny"), || {
        for owner in ["kubectl-client-side-apply", "ci"] {
            let apply = format!("apply --field-manager={owner}");
            user.send(&apply, &deployment(owner, "app:1"))
                .succeeds_silently();
            let refusal = format!(r#"image is owned by "{owner}": "tool" cannot take it over"#);
            // The apply itself is harmless, and kubectl only warns that the migration has failed.
            let outcome = user
                .send(AS_TOOL, &labelled("apps/v1", "Deployment", owner))
                .succeeds();
            assert!(outcome.stderr.contains(&refusal), "{outcome:#?}");
            user.send(
                &format!("{AS_TOOL} --force-conflicts"),
                &deployment(owner, "app:2"),
            )
            .is_denied(&refusal);
            assert_keeps_image(user, owner, owner);
        }
    });
}

fn reverted(cluster: &TestCluster) {
    let user = &cluster.user;
    cluster.with_policies(&policies("revert"), || {
        for owner in ["kubectl-client-side-apply", "ci"] {
            let name = &format!("reverted-{owner}");
            let apply = format!("apply --field-manager={owner}");
            user.send(&apply, &deployment(name, "app:1"))
                .succeeds_silently();

            // Had the tool got the container, this apply would remove it.
            user.send(AS_TOOL, &labelled("apps/v1", "Deployment", name))
                .warns("(reverted)");
            assert_keeps_image(user, name, owner);

            let mut changed = deployment(name, "app:2");
            changed["spec"]["replicas"] = json!(3);
            for _ in 0..2 {
                user.send(&format!("{AS_TOOL} --force-conflicts"), &changed)
                    .warns("(reverted)");
                assert_keeps_image(user, name, owner);
            }
            assert_eq!(
                user.get(&format!("deployment {name}"))["spec"]["replicas"],
                3
            );
        }
    });
}

/// kubectl then removes the client-side entry, and copies none of its fields.
fn across_versions(cluster: &TestCluster) {
    let user = &cluster.user;
    for action in ["deny", "revert"] {
        cluster.with_policies(&policies(action), || {
            user.send("apply", &autoscaler_v1(action, 50)).succeeds();
            let newer = labelled("autoscaling/v2", "HorizontalPodAutoscaler", action);
            let outcome = user.send(AS_TOOL, &newer).succeeds();
            assert!(
                outcome.stderr.contains("spec.maxReplicas is owned by"),
                "{outcome:#?}"
            );
            let stored = user.get(&format!("hpa {action}"));
            let owned = owned_by(&stored, "kubectl-client-side-apply");
            assert!(
                owned.contains(&"/f:spec/f:maxReplicas".to_owned()),
                "{stored}"
            );
        });
    }
}

fn to_kubectl(cluster: &TestCluster) {
    let user = &cluster.user;
    cluster.with_policies(&policies("deny"), || {
        let app = deployment("own", "app:1");
        user.send("apply", &app).succeeds_silently();
        user.send("apply --server-side", &app).succeeds_silently();
        assert_keeps_image(user, "own", "kubectl");
    });
}

/// Velero creates the object, and then sends a merge patch of `managedFields` that names no manager.
fn restore(cluster: &TestCluster) {
    const DEPLOYMENTS: &str = "/apis/apps/v1/namespaces/dev/deployments";
    let (admin, velero) = (&cluster.admin, cluster.api.client());
    let histories = [
        ("client-side", &["apply"][..], "kubectl-client-side-apply"),
        (
            "migrated",
            &["apply", "apply --server-side --field-manager=ci"],
            "ci",
        ),
    ];
    for (name, applies, owner) in histories {
        for apply in applies {
            admin.send(apply, &deployment(name, "app:1")).succeeds();
        }
        let mut backup = admin.get(&format!("deployment {name}"));
        let metadata = backup["metadata"].as_object_mut().unwrap();
        metadata.retain(|key, _| !["uid", "resourceVersion"].contains(&key.as_str()));
        let owners = json!({"metadata": {"managedFields": metadata["managedFields"]}});

        for action in ["deny", "revert"] {
            admin.run(&format!("delete deployment {name}")).succeeds();
            cluster.with_policies(&policies(action), || {
                let create = format!("{DEPLOYMENTS}?fieldManager=velero-server");
                velero.post(&create, &backup).succeeds();
                assert_keeps_image(admin, name, "velero-server");
                let reply = velero.merge_patch(&format!("{DEPLOYMENTS}/{name}"), &owners);
                assert!(
                    reply.is_success() && reply.warnings.is_empty(),
                    "{}",
                    reply.summary()
                );
                assert_keeps_image(admin, name, owner);
            });
        }
    }
}
