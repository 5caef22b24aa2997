//! `--live` and `owners`, against a real API server.

mod access;
mod deploy_tools;
mod dry_run_limits;
mod getting_started;
mod verdicts;

use std::fs;

use field_guard_e2e::command::{as_stream, in_cluster};
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "ownership from owners, tried and then installed",
        verdicts::ownership,
    ),
    Scenario::new("the server's refusals and warnings", verdicts::refusals),
    Scenario::new(
        "dependencies that the deployment creates",
        dry_run_limits::first_deployment,
    ),
    Scenario::new("a CRD that changes", dry_run_limits::changed_crd),
    Scenario::new(
        "hooks, forced objects and generated names",
        dry_run_limits::replaced,
    ),
    Scenario::new("a revert that is installed", verdicts::installed_revert),
    Scenario::new(
        "characters that YAML and JSON read differently",
        verdicts::unusual_characters,
    ),
    Scenario::new("a revert that rescues a write", verdicts::rescue),
    Scenario::new(
        "a binding whose role is missing",
        dry_run_limits::missing_role,
    ),
    Scenario::new(
        "what kubectl has applied client-side",
        deploy_tools::client_side,
    ),
    Scenario::new(
        "what Helm has written client-side",
        deploy_tools::helm_client_side,
    ),
    Scenario::new("the metadata that a tool adds", deploy_tools::tool_metadata),
    Scenario::new(
        "a probe's handler, changed client-side",
        deploy_tools::another_handler,
    ),
    Scenario::new("conflicts", deploy_tools::conflicts),
    Scenario::new("a Secret's values", verdicts::secrets),
    Scenario::new("users and their rights", access::users),
    Scenario::new("CRDs, short names and long lists", access::kinds),
    Scenario::new(
        "the manual's way to enforcement",
        getting_started::every_step,
    ),
];

/// Runs the command, asserts its exit code and that it prints each text, and returns all its
/// output.
#[track_caller]
fn run(cluster: &TestCluster, arguments: &str, code: i32, texts: &[&str]) -> String {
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
fn check(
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
fn policy(cluster: &TestCluster, group: &str, kind: &str, rule: Value) -> Value {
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
fn with(mut value: Value, more: Value) -> Value {
    let Value::Object(members) = more else {
        return more;
    };
    for (key, member) in members {
        value[&key] = with(value[&key].take(), member);
    }
    value
}

fn apply(cluster: &TestCluster, manager: &str, object: &Value) {
    let arguments = format!("apply --server-side --field-manager={manager}");
    cluster.admin.send(&arguments, object).succeeds();
}
