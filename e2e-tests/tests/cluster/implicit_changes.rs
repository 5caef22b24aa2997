//! Where kubectl or the API server writes something else than the user did.

use field_guard_e2e::command::manifest;
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::objects::object;
use crate::stage::{Scenario, Stage, WITH_CRDS};

pub const ALL: &[Scenario] = &[
    ("client-side apply under frozen annotations", last_applied),
    ("a Secret's stringData under ownership", string_data),
    ("scaling an object that has no count", unset_count),
    ("a request over the budget", over_budget),
];

fn policies() -> Vec<Value> {
    manifest(
        "quirks",
        &files::yaml(include_str!("quirks.yaml")),
        WITH_CRDS,
    )
}

fn last_applied(stage: &Stage) {
    let config = |owner: &str, data: Value| {
        let metadata = json!({"name": "applied", "annotations": {"owner": owner}});
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
    };
    let (person, tool) = (&stage.person, &stage.admin.as_user("tool"));
    stage.under(&policies(), || {
        person
            .send("apply", &config("a", json!({"x": "1"})))
            .succeeds_silently();
        person
            .send("apply", &config("a", json!({"x": "2"})))
            .succeeds_silently();
        person
            .send("apply", &config("b", json!({"x": "2"})))
            .is_denied("metadata.annotations.owner is create-only");

        // kubectl prunes `y` only if the revert left its record of having applied it.
        tool.send("apply", &config("b", json!({"x": "2", "y": "1"})))
            .warns(r#"(reverted). The exception "tool" applies."#);
        tool.send("apply", &config("a", json!({"x": "2"})))
            .succeeds_silently();
        let stored = person.get("configmap applied");
        assert_eq!(stored["data"], json!({"x": "2"}));
        assert_eq!(stored["metadata"]["annotations"]["owner"], "a");
    });
}

fn string_data(stage: &Stage) {
    let secret = |field: &str, value: &str| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, field: {"pw": value}});
    let as_manager = |manager: &str| format!("apply --server-side --field-manager={manager}");
    let (person, tool) = (&stage.person, &stage.admin.as_user("tool"));
    stage.under(&policies(), || {
        person
            .send(&as_manager("vault"), &secret("data", "b2xk"))
            .succeeds_silently();
        let stored = person.get("secret s");
        let taking = secret("stringData", "new");
        person
            .send(&as_manager("other"), &taking)
            .is_denied(r#"data.pw is owned by "vault": "other" cannot take it over"#);
        tool.send(&as_manager("other"), &taking).warns("(reverted)");
        assert_eq!(person.get("secret s"), stored);
    });
}

fn unset_count(stage: &Stage) {
    let widget = object("example.com/v1", "Widget", "unsized", json!({"disk": "a"}));
    stage.person.send("create", &widget).succeeds();
    let to = |count: u8| format!("scale widget unsized --replicas={count}");
    // The manual's limit: only the mutating policy is told that there is no count, and it never
    // denies. To the validating one the count is 0, so the default of 3 does not apply.
    stage.under(&policies(), || {
        stage.person.run(&to(1)).succeeds_silently();
        stage.person.run(&to(4)).succeeds_silently();
        stage.person.run(&to(2)).is_denied("cannot change 4 to 2");
        stage.admin.as_user("tool").run(&to(2)).warns("(reverted)");
    });
    assert_eq!(stage.person.get("widget unsized")["spec"]["size"], 4);
    stage.person.run("delete widget unsized").succeeds();
}

/// Each of the rules reads half a megabyte letter by letter.
fn expensive_settings() -> Value {
    let rule = |n| {
        let entry = json!({"path": "data", "compare": "ignoreCase"});
        json!({"name": format!("r{n}"), "apiGroups": "", "kinds": "ConfigMap", "createOnly": [entry]})
    };
    json!({"rules": (0..100).map(rule).collect::<Value>()})
}

fn over_budget(stage: &Stage) {
    let data = |letter: &str| json!({"data": {"text": letter.repeat(500_000)}});
    let mut config = data("a");
    (config["apiVersion"], config["kind"]) = (json!("v1"), json!("ConfigMap"));
    config["metadata"] = json!({"name": "large"});
    stage.person.send("create", &config).succeeds();
    stage.under(&manifest("expensive", &expensive_settings(), &[]), || {
        let label = json!({"metadata": {"labels": {"a": "b"}}});
        stage
            .person
            .patch("configmap large", &label)
            .succeeds_silently();
        stage
            .person
            .patch("configmap large", &data("A"))
            .is_denied("over the work budget");
    });
}
