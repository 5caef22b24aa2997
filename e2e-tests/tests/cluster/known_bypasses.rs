//! Bypasses that no policy can stop. Each scenario shows that one works, and that `lint` reports
//! it.

use field_guard_e2e::command::{has_finding, lint, manifest};
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::{autoscaler_v1, deployment, object, pod, schemaless_crd, team_label};
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a takeover from an owner in another version", other_version),
    Scenario::new("reverting a first serviceAccountName", account_alias),
    Scenario::new("an eviction deletes a protected Pod", eviction),
    Scenario::new("a binding writes a Pod's node and annotations", binding),
    Scenario::new("deleting a CRD deletes its protected objects", crd_deletion),
    Scenario::new("webhook configurations are never sent", exempt_kinds),
    Scenario::new("kubectl scale under forbidden and ownership", scale),
];

/// Generates the rules' policies. It first asserts that `lint` has a finding with `word` for each
/// rule, both in the settings and in the policies.
#[track_caller]
fn with_findings(rules: &[Value], word: &str) -> Vec<Value> {
    let settings = json!({"rules": rules});
    let policies = manifest("bypassed", &settings, &[]);
    for findings in [lint(&[settings], &[]), lint(&policies, &[])] {
        for name in rules.iter().map(|rule| rule["name"].as_str().unwrap()) {
            let is_found = has_finding(&findings, name, word);
            assert!(
                is_found,
                "no finding for {name} has {word:?}: {findings:#?}"
            );
        }
    }
    policies
}

fn other_version(cluster: &TestCluster) {
    let rule = json!({"name": "owned", "apiGroups": "autoscaling", "kinds": "HorizontalPodAutoscaler", "ownership": "spec.metrics"});
    let apply = |manager: &str, autoscaler: &Value| {
        let command = format!("apply --server-side --force-conflicts --field-manager={manager}");
        cluster.user.send(&command, autoscaler)
    };
    let in_v2 = |utilization: u8| {
        let target = json!({"type": "Utilization", "averageUtilization": utilization});
        let spec = json!({"metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": target}}]});
        object("autoscaling/v2", "HorizontalPodAutoscaler", "owned", spec)
    };
    apply("first", &autoscaler_v1("owned", 50)).succeeds();
    cluster.with_policies(&with_findings(&[rule], "ownership-across-versions"), || {
        apply("second", &in_v2(60)).succeeds_silently();
        apply("third", &in_v2(70)).is_denied(r#"spec.metrics is owned by "second""#);
    });
}

/// The API server fills the reverted field again from its old name, `serviceAccount`.
fn account_alias(cluster: &TestCluster) {
    let path = "spec.template.spec.serviceAccountName";
    let rule = json!({"name": "account", "apiGroups": "apps", "kinds": "Deployment", "createOnly": path, "action": "revert"});
    cluster
        .user
        .send("create", &deployment("aliased", "app:1"))
        .succeeds();
    let patch = json!({"spec": {"template": {"spec": {"serviceAccountName": "other"}}}});
    cluster.with_policies(&with_findings(&[rule], "service-account-alias"), || {
        cluster
            .user
            .patch("deployment aliased", &patch)
            .is_denied(&format!("account: {path}"));
    });
}

fn eviction(cluster: &TestCluster) {
    let rule = json!({"name": "kept", "apiGroups": "", "kinds": "Pod", "denyDelete": true});
    let user = &cluster.user;
    user.send("create", &pod("evicted")).succeeds();
    cluster.with_policies(&with_findings(&[rule], "open-eviction"), || {
        user.run("delete pod evicted")
            .is_denied("this object is protected");
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "evicted"}});
        user.send(
            "create --raw /api/v1/namespaces/dev/pods/evicted/eviction",
            &eviction,
        )
        .succeeds_silently();
    });
    assert!(user.run("get pod evicted").stderr.contains("NotFound"));
}

fn binding(cluster: &TestCluster) {
    let rules = [
        json!({"name": "node", "apiGroups": "", "kinds": "Pod", "forbidden": "spec.nodeName"}),
        json!({"name": "notes", "apiGroups": "", "kinds": "Pod", "createOnly": "metadata.annotations"}),
    ];
    let user = &cluster.user;
    let mut placed = pod("bound");
    placed["spec"]["nodeName"] = json!("node-1");
    cluster.with_policies(&with_findings(&rules, "open-binding"), || {
        user.send("create", &placed).is_denied("spec.nodeName");
        user.send("create", &pod("bound")).succeeds_silently();
        user.run("annotate pod bound note=a").is_denied("metadata.annotations");
        let metadata = json!({"name": "bound", "annotations": {"note": "a"}});
        let binding = json!({"apiVersion": "v1", "kind": "Binding", "metadata": metadata, "target": {"name": "node-1"}});
        user.send("create --raw /api/v1/namespaces/dev/pods/bound/binding", &binding).succeeds_silently();
    });
    let stored = user.get("pod bound");
    assert_eq!(stored["spec"]["nodeName"], "node-1");
    assert_eq!(stored["metadata"]["annotations"]["note"], "a");
}

fn crd_deletion(cluster: &TestCluster) {
    let rule =
        json!({"name": "kept", "apiGroups": "example.com", "kinds": "Relic", "denyDelete": true});
    let (user, crd) = (&cluster.user, schemaless_crd("Relic").to_string());
    cluster.install_crds(&crd);
    user.send(
        "create",
        &object("example.com/v1", "Relic", "kept", json!({})),
    )
    .succeeds();
    cluster.with_policies(&with_findings(&[rule], "crd-deletion"), || {
        user.run("delete relic kept")
            .is_denied("this object is protected");
        user.run("delete crd relics.example.com")
            .succeeds_silently();
    });
    cluster.install_crds(&crd);
    assert_eq!(user.run("get relics --output=name").succeeds().stdout, "");
}

fn exempt_kinds(cluster: &TestCluster) {
    const GROUP: &str = "admissionregistration.k8s.io";
    let kinds = [
        "MutatingWebhookConfiguration",
        "ValidatingWebhookConfiguration",
    ];
    let rule = json!({"name": "team", "apiGroups": GROUP, "kinds": kinds, "createOnly": "metadata.labels.team"});
    let mut policies = with_findings(&[rule], "exempt-kind");
    // The policy asks for all of the group, so that only the API server keeps the writes from it.
    for policy in &mut policies {
        policy["spec"]["rules"] = json!([{"apiGroups": [GROUP], "apiVersions": ["*"], "resources": ["*"], "operations": ["*"]}]);
        policy["spec"]["matchConditions"] = json!([]);
    }
    cluster.during_outage(&policies, || {
        for kind in kinds {
            let empty = json!({"apiVersion": format!("{GROUP}/v1"), "kind": kind, "metadata": {"name": "exempt"}});
            cluster.user.send("create", &empty).succeeds_silently();
            cluster.user.patch(&format!("{kind} exempt"), &team_label("a")).succeeds_silently();
        }
    });
}

fn scale(cluster: &TestCluster) {
    let user = &cluster.user;
    for check in ["forbidden", "ownership"] {
        let rule = json!({"name": "count", "apiGroups": "apps", "kinds": "Deployment", check: "spec.replicas"});
        let target = format!("deployment {check}");
        user.send(
            "apply --server-side --field-manager=owner",
            &deployment(check, "app:1"),
        )
        .succeeds();
        cluster.with_policies(&with_findings(&[rule], "open-scale"), || {
            user.patch(&target, &json!({"spec": {"replicas": 5}}))
                .is_denied("spec.replicas");
            user.run(&format!("scale {target} --replicas=5"))
                .succeeds_silently();
        });
        assert_eq!(user.get(&target)["spec"]["replicas"], 5);
    }
}
