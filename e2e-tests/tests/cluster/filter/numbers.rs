//! An integer cannot be replaced by its nearest float, which CEL takes to be equal to it.

use field_guard_e2e::cluster::Webhook;
use field_guard_e2e::command::manifest;
use field_guard_testkit::request::{one_rule, widget};
use serde_json::{Value, json};

use super::widgets::{WIDGETS, install_schemaless_widgets};
use crate::test_cluster::TestCluster;

/// A guarded path, and a `spec` with a number at or under it.
type NumberAtPath = (&'static str, fn(Value) -> Value);

const PLACEMENTS: [NumberAtPath; 4] = [
    ("spec.id", |number| json!({"id": number})),
    ("spec.map", |number| json!({"map": {"a": {"id": number}}})),
    ("spec.list", |number| json!({"list": [[1, number]]})),
    (
        "spec.items[name=*].id",
        |number| json!({"items": [{"name": "a", "id": number}]}),
    ),
];

/// The filter sends such a change to the policy, wherever the number is.
pub fn an_integer_is_not_its_nearest_float(cluster: &TestCluster) {
    install_schemaless_widgets(cluster);
    let (integer, float) = (
        json!(9_007_199_254_740_993_i64),
        json!(9_007_199_254_740_992.0),
    );
    let client = cluster.api.client();
    let settings = one_rule(json!({"createOnly": PLACEMENTS.map(|(path, _)| path)}));
    let mut webhook = Webhook::install(&cluster.api, &manifest("numbers", &settings, &[])).unwrap();
    let write = |index: usize, spec: Value| {
        client.merge_patch(&format!("{WIDGETS}/w{index}"), &json!({"spec": spec}))
    };
    for (index, (path, spec)) in PLACEMENTS.into_iter().enumerate() {
        let stored =
            json!({"metadata": {"name": format!("w{index}")}, "spec": spec(integer.clone())});
        client.post(WIDGETS, &widget(stored)).succeeds();
        let reply = write(index, spec(float.clone()));
        let is_refused = reply.is_denial() && reply.text.contains("cannot change 9007199254740993");
        assert!(is_refused, "{path}: {}", reply.summary());
    }

    // A write that keeps the integer is still not sent.
    webhook.stop();
    for (index, (_, spec)) in PLACEMENTS.into_iter().enumerate() {
        let mut spec = spec(integer.clone());
        spec["unguarded"] = json!(true);
        write(index, spec).succeeds();
    }
}
