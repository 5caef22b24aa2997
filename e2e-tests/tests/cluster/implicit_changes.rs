//! Writes in which kubectl or the API server changes more than the user did, or something else.

use field_guard_e2e::command::manifest;
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::object;
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("client-side apply under frozen annotations", last_applied),
    Scenario::new("a Secret's stringData under ownership", string_data),
    Scenario::new("scaling an object that has no count", unset_count),
];

fn policies() -> Vec<Value> {
    manifest(
        "implicit",
        &files::yaml(include_str!("implicit_changes.yaml")),
        WITH_CRDS,
    )
}

fn last_applied(cluster: &TestCluster) {
    let config = |owner: &str, data: Value| {
        let metadata = json!({"name": "applied", "annotations": {"owner": owner}});
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
    };
    let (user, tool) = (&cluster.user, &cluster.admin.as_user("tool"));
    cluster.with_policies(&policies(), || {
        user.send("apply", &config("a", json!({"x": "1"})))
            .succeeds_silently();
        user.send("apply", &config("a", json!({"x": "2"})))
            .succeeds_silently();
        user.send("apply", &config("b", json!({"x": "2"})))
            .is_denied("metadata.annotations.owner is create-only");

        // kubectl prunes `y` only if the revert left its record of having applied it.
        tool.send("apply", &config("b", json!({"x": "2", "y": "1"})))
            .warns(r#"(reverted). The exception "tool" applies."#);
        tool.send("apply", &config("a", json!({"x": "2"})))
            .succeeds_silently();
        let stored = user.get("configmap applied");
        assert_eq!(stored["data"], json!({"x": "2"}));
        assert_eq!(stored["metadata"]["annotations"]["owner"], "a");
    });
}

fn string_data(cluster: &TestCluster) {
    let secret = |field: &str, value: &str| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, field: {"pw": value}});
    let as_manager = |manager: &str| format!("apply --server-side --field-manager={manager}");
    let (user, tool) = (&cluster.user, &cluster.admin.as_user("tool"));
    cluster.with_policies(&policies(), || {
        user.send(&as_manager("vault"), &secret("data", "b2xk"))
            .succeeds_silently();
        let stored = user.get("secret s");
        let taking = secret("stringData", "new");
        user.send(&as_manager("other"), &taking)
            .is_denied(r#"data.pw is owned by "vault": "other" cannot take it over"#);
        tool.send(&as_manager("other"), &taking).warns("(reverted)");
        assert_eq!(user.get("secret s"), stored);
    });
}

fn unset_count(cluster: &TestCluster) {
    let widget = object("example.com/v1", "Widget", "unsized", json!({"disk": "a"}));
    cluster.user.send("create", &widget).succeeds();
    let to = |count: u8| format!("scale widget unsized --replicas={count}");
    // The manual's limit: only the mutating policy is told that there is no count, and it never
    // denies. To the validating one the count is 0, so the default of 3 does not apply.
    cluster.with_policies(&policies(), || {
        cluster.user.run(&to(1)).succeeds_silently();
        cluster.user.run(&to(4)).succeeds_silently();
        cluster.user.run(&to(2)).is_denied("cannot change 4 to 2");
        cluster
            .admin
            .as_user("tool")
            .run(&to(2))
            .warns("(reverted)");
    });
    assert_eq!(cluster.user.get("widget unsized")["spec"]["size"], 4);
    cluster.user.run("delete widget unsized").succeeds();
}
