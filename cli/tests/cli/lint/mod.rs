//! `field-guard lint`.

mod api_server;
mod bypass;
mod conditions;
mod crd_rules;
mod deletion;
mod entries;
mod generated_policies;
mod ignore;
mod label_conditions;
mod lists;
mod lookups;
mod many_rules;
mod names;
mod never_applies;
mod output;
mod paths;
mod policies;
mod pruning;
mod reverts;
mod scale;
mod versions;
mod windows;

use field_guard_testkit::request::widget_rule;
use serde_json::{Value, json};

use crate::support::{Run, TestDir, lint_codes, policy_document};

fn lint(rule: Value) -> Run {
    TestDir::with_rule(rule).run("lint policy.yaml --crd @/tests/crds")
}

fn lint_kind(group: &str, kinds: Value, mut rule: Value) -> Run {
    (rule["apiGroups"], rule["kinds"]) = (group.into(), kinds);
    lint(rule)
}

fn lint_deployment(rule: Value) -> Run {
    lint_kind("apps", "Deployment".into(), rule)
}

fn lint_policy(rule: Value, spec: Value) -> Run {
    TestDir::empty()
        .write("p.yaml", policy_document(rule, spec).to_string())
        .run("lint p.yaml --crd @/tests/crds")
}

fn for_kind(group: &str, kind: &str, mut rule: Value) -> Value {
    (rule["apiGroups"], rule["kinds"]) = (group.into(), kind.into());
    rule
}

/// Settings with these rules, which are for Widgets by default.
fn settings(rules: &[Value]) -> Value {
    json!({"rules": rules.iter().cloned().map(widget_rule).collect::<Value>()})
}

/// A policy that is sent every request, with an optional installation label.
fn policy_in_installation(name: &str, label: Option<&str>, rules: &[Value]) -> Value {
    let everything = json!({"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*/*"], "operations": ["*"]});
    let mut policy = policy_document(
        json!({}),
        json!({"rules": [everything], "settings": settings(rules), "backgroundAudit": false}),
    );
    policy["metadata"] = json!({"name": name, "labels": {"field-guard/installation": label}});
    policy
}

#[track_caller]
fn assert_lints(rule: Value, exit_code: i32, codes: &[&str]) -> Run {
    assert_policy_lints(settings(&[rule]), exit_code, codes)
}

/// Asserts the exit code, and the code of every finding in order. Returns the run that prints text.
#[track_caller]
fn assert_policy_lints(policy: Value, exit_code: i32, codes: &[&str]) -> Run {
    let dir = TestDir::empty();
    dir.write("p.yaml", policy.to_string());
    let command = "lint p.yaml --crd @/tests/crds";
    let report = dir.run(&format!("{command} -o json")).json();
    assert_eq!(lint_codes(&report), codes, "{policy}: {report:#}");
    dir.run(command).exits_with(exit_code)
}

#[test]
fn released_codes_keep_their_names() {
    let codes = "unknown-path unknown-key-field server-written string-data no-order untouched-kind \
        unknown-group unknown-kind unknown-target unknown-resource cluster-scoped open-scale idle-scale \
        liftable-condition unquoted-value never-sent outside-namespace cannot-mutate not-granted \
        dropped-match-labels no-schema open-subresource";
    let flags: Vec<String> = codes
        .split(' ')
        .map(|code| format!("--ignore {code}"))
        .collect();
    assert_eq!(flags.len(), 22);
    TestDir::with_rule(json!({"createOnly": "spec.disk"}))
        .run(&format!("lint policy.yaml {}", flags.join(" ")))
        .exits_with(0);
}
