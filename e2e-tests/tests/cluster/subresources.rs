//! Writes through the scale and status subresources, and deleting a collection.

use field_guard_e2e::command::manifest;
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::{deployment, widget};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("kubectl scale", scale),
    Scenario::new(
        "a status write, a stale PUT and deleting a collection",
        widgets,
    ),
];

fn subresource_policies() -> Vec<Value> {
    let settings = files::yaml(include_str!("subresources.yaml"));
    manifest("subresources", &settings, WITH_CRDS)
}

fn scale(cluster: &TestCluster) {
    // Applied, not created: even with no webhook, a scale that changes nothing makes the API server
    // rewrite the entry of a manager that owns the count through an Update.
    cluster
        .user
        .send("apply --server-side", &deployment("fixed", "app:1"))
        .succeeds();
    cluster.with_policies(&subresource_policies(), || {
        let to = |count: u8| format!("scale deployment fixed --replicas={count}");
        cluster.assert_writes_nothing("deployment fixed", || {
            cluster
                .user
                .run(&to(0))
                .is_denied("spec.replicas is create-only: cannot change 2 to 0");
            cluster.user.run(&to(2)).succeeds_silently();
            for count in [0, 5] {
                cluster
                    .admin
                    .as_user("scaler")
                    .run(&to(count))
                    .warns("(reverted)");
            }
        });
    });
}

fn widgets(cluster: &TestCluster) {
    let user = &cluster.user;
    for name in ["kept-1", "spare-1"] {
        user.send("create", &widget(name)).succeeds();
    }
    cluster.with_policies(&subresource_policies(), || {
        let mut stale = user.get("widget kept-1");
        user.run("scale widget kept-1 --replicas=3")
            .succeeds_silently();
        user.run("scale widget kept-1 --replicas=1")
            .is_denied("spec.size is restricted: cannot change 3 to 1");

        let status = |patch: Value| user.patch("widget kept-1 --subresource=status", &patch);
        status(json!({"status": {"address": "a"}, "spec": {"disk": "ignored"}}))
            .succeeds_silently();
        status(json!({"status": {"address": "b"}})).is_denied("status.address");
        assert_eq!(
            user.get("widget kept-1")["spec"],
            json!({"size": 3, "disk": "a"})
        );

        stale["spec"]["disk"] = json!("b");
        let outcome = user.send("replace --v=6", &stale);
        assert!(
            !outcome.succeeded && outcome.stderr.contains("409 Conflict"),
            "{outcome:?}"
        );

        let collection = "delete --raw /apis/example.com/v1/namespaces/dev/widgets";
        user.run(&format!("{collection}?fieldSelector=metadata.name=spare-1"))
            .succeeds_silently();
        user.run(collection)
            .is_denied("kept-widgets: this object is protected");
        assert_eq!(
            user.run("get widgets --output=name").stdout,
            "widget.example.com/kept-1\n"
        );
    });
}
