//! A request that costs more than the module's work budget is denied, and does not time out.

use field_guard_e2e::command::manifest;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[Scenario::new("a request over the budget", over_budget)];

/// Settings with 100 rules that each compare a ConfigMap's data letter by letter.
fn expensive_settings() -> Value {
    let rule = |n| {
        let entry = json!({"path": "data", "compare": "ignoreCase"});
        json!({"name": format!("r{n}"), "apiGroups": "", "kinds": "ConfigMap", "createOnly": [entry]})
    };
    json!({"rules": (0..100).map(rule).collect::<Value>()})
}

fn over_budget(cluster: &TestCluster) {
    let data = |letter: &str| json!({"data": {"text": letter.repeat(500_000)}});
    let mut config = data("a");
    (config["apiVersion"], config["kind"]) = (json!("v1"), json!("ConfigMap"));
    config["metadata"] = json!({"name": "large"});
    cluster.user.send("create", &config).succeeds();
    cluster.with_policies(&manifest("expensive", &expensive_settings(), &[]), || {
        let label = json!({"metadata": {"labels": {"a": "b"}}});
        cluster
            .user
            .patch("configmap large", &label)
            .succeeds_silently();
        cluster
            .user
            .patch("configmap large", &data("A"))
            .is_denied("over the work budget");
    });
}
