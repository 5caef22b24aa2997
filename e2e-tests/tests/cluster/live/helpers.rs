//! What the scenarios for `--live` share.

use std::fs;

use field_guard_e2e::command::{as_stream, in_cluster};
use serde_json::{Value, json};

use crate::test_cluster::TestCluster;

/// Runs the command, asserts its exit code and that it prints each text, and returns all its
/// output.
#[track_caller]
pub fn run(cluster: &TestCluster, arguments: &str, code: i32, texts: &[&str]) -> String {
    let output = in_cluster(&cluster.api, arguments);
    let all = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let is_right =
        output.status.code() == Some(code) && texts.iter().all(|text| all.contains(text));
    assert!(
        is_right,
        "{arguments}: expected {code} and {texts:?}, got {}:\n{all}",
        output.status
    );
    all
}

/// Runs `check --live` on some manifests, with the assertions of [`run`].
#[track_caller]
pub fn check(
    cluster: &TestCluster,
    incoming: &[Value],
    flags: &str,
    code: i32,
    texts: &[&str],
) -> String {
    fs::write(cluster.api.folder().join("new.yaml"), as_stream(incoming)).unwrap();
    run(
        cluster,
        &format!("check --live --new new.yaml {flags}"),
        code,
        texts,
    )
}

/// Writes `policy.yaml`, with one rule `r` for a kind, and returns its settings.
pub fn policy(cluster: &TestCluster, group: &str, kind: &str, rule: Value) -> Value {
    let rule = with(
        json!({"name": "r", "apiGroups": group, "kinds": kind}),
        rule,
    );
    let settings = json!({"rules": [rule]});
    fs::write(
        cluster.api.folder().join("policy.yaml"),
        settings.to_string(),
    )
    .unwrap();
    settings
}

/// Merges maps at any depth.
pub fn with(mut value: Value, more: Value) -> Value {
    let Value::Object(members) = more else {
        return more;
    };
    for (key, member) in members {
        value[&key] = with(value[&key].take(), member);
    }
    value
}

/// Applies an object server-side, as this field manager.
pub fn apply(cluster: &TestCluster, manager: &str, object: &Value) {
    let arguments = format!("apply --server-side --field-manager={manager}");
    cluster.admin.send(&arguments, object).succeeds();
}
