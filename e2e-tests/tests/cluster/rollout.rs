//! A write that both the old and the new policies forbid is denied at every moment of a change.

use field_guard_e2e::command::{manifest, regenerate_manifest};
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::autoscaler_v1;
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a rollout that adds a rule for another version", new_rule),
    Scenario::new("a rollout that upgrades from format 2", upgrade),
];

/// The sets of policies that are in force between the apply and the pruning, in the order in which
/// Kubewarden's controller brings them about.
fn intermediate_states(before: &[Value], after: &[Value]) -> [Vec<Value>; 2] {
    let named_like = |all: &[Value], policy: &Value| {
        let has_same_name =
            |other: &&Value| other["metadata"]["name"] == policy["metadata"]["name"];
        all.iter().find(has_same_name).cloned()
    };
    // An installed policy gets its new webhook at once, while policy-server has its old settings.
    let before_the_restart = before.iter().map(|old| {
        let mut policy = named_like(after, old).unwrap_or_else(|| old.clone());
        policy["spec"]["settings"] = old["spec"]["settings"].clone();
        policy
    });
    let left_over = before.iter().filter(|old| named_like(after, old).is_none());
    [
        before_the_restart.collect(),
        after.iter().chain(left_over).cloned().collect(),
    ]
}

fn new_rule(cluster: &TestCluster) {
    let rule = |name, version, path| json!({"name": name, "apiGroups": "autoscaling", "apiVersions": version, "kinds": "HorizontalPodAutoscaler", "createOnly": path});
    let max = rule("max", "v2", "spec.maxReplicas");
    let cpu = rule("cpu", "v1", "spec.targetCPUUtilizationPercentage");
    let before = manifest("rollout", &json!({"rules": [max]}), &[]);
    let after = manifest("rollout", &json!({"rules": [max, cpu]}), &[]);

    cluster
        .user
        .send("create", &autoscaler_v1("rolled", 50))
        .succeeds();
    for policies in intermediate_states(&before, &after) {
        cluster.with_policies(&policies, || {
            let raise = json!({"spec": {"maxReplicas": 9}});
            cluster
                .user
                .patch("hpa rolled", &raise)
                .is_denied("max: spec.maxReplicas");
        });
    }
}

fn upgrade(cluster: &TestCluster) {
    let before = files::yaml_documents(&files::read("tests/stored/format-2/frozen-labels.yaml"));
    let after = regenerate_manifest("frozen-labels", &before, &[]);
    let label = |owner: &str| {
        let command = format!("label --overwrite namespace upgraded example.com/owner={owner}");
        cluster.user.run(&command)
    };
    cluster.api.create_namespace("upgraded");
    label("a").succeeds();
    for policies in intermediate_states(&before, &after)
        .into_iter()
        .chain([after])
    {
        cluster.with_policies(&policies, || {
            drop(label("b").is_denied("example.com/owner"))
        });
    }
}
