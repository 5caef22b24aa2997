//! `--live` and `owners`, against a real API server.

mod access;
mod adopting;
mod tools;
mod untried;
mod verdicts;

use std::fs;

use field_guard_e2e::command::{as_stream, in_cluster};
use serde_json::{Value, json};

use crate::stage::{Scenario, Stage};

pub const ALL: &[Scenario] = &[
    (
        "live: ownership from owners, tried and then installed",
        verdicts::ownership,
    ),
    (
        "live: the server's refusals and warnings",
        verdicts::refusals,
    ),
    (
        "live: what the change itself brings",
        untried::first_deployment,
    ),
    ("live: a CRD that changes", untried::changed_crd),
    (
        "live: hooks, forced objects and generated names",
        untried::replaced,
    ),
    (
        "live: a revert that is installed",
        verdicts::installed_revert,
    ),
    (
        "live: characters that YAML and JSON read differently",
        verdicts::odd_text,
    ),
    ("live: a revert that rescues a write", verdicts::rescue),
    (
        "live: a binding whose role is missing",
        untried::missing_role,
    ),
    (
        "live: what kubectl has applied client-side",
        tools::client_side,
    ),
    (
        "live: what Helm has written client-side",
        tools::without_a_record,
    ),
    ("live: the marks that a tool adds", tools::marks),
    (
        "live: a probe's handler, changed client-side",
        tools::another_handler,
    ),
    ("live: conflicts", tools::conflicts),
    ("live: a Secret's values", verdicts::secrets),
    ("live: users and their rights", access::users),
    ("live: CRDs, short names and long lists", access::kinds),
    (
        "live: the manual's way to enforcement",
        adopting::every_step,
    ),
];

/// Asserts the exit code and some texts, and gives both streams.
#[track_caller]
fn run(stage: &Stage, arguments: &str, code: i32, texts: &[&str]) -> String {
    let output = in_cluster(&stage.api, arguments);
    let all = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let is_right = output.status.code() == Some(code) && texts.iter().all(|it| all.contains(it));
    assert!(
        is_right,
        "{arguments}: expected {code} and {texts:?}, got {}:\n{all}",
        output.status
    );
    all
}

#[track_caller]
fn check(stage: &Stage, incoming: &[Value], flags: &str, code: i32, texts: &[&str]) -> String {
    fs::write(stage.api.folder().join("new.yaml"), as_stream(incoming)).unwrap();
    run(
        stage,
        &format!("check --live --new new.yaml {flags}"),
        code,
        texts,
    )
}

/// Writes `policy.yaml`, with one rule `r` for a kind, and gives its settings.
fn policy(stage: &Stage, group: &str, kind: &str, rule: Value) -> Value {
    let rule = with(
        json!({"name": "r", "apiGroups": group, "kinds": kind}),
        rule,
    );
    let settings = json!({"rules": [rule]});
    fs::write(stage.api.folder().join("policy.yaml"), settings.to_string()).unwrap();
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

fn apply(stage: &Stage, manager: &str, object: &Value) {
    let arguments = format!("apply --server-side --field-manager={manager}");
    stage.admin.send(&arguments, object).succeeds();
}
