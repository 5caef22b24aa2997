//! Accepting findings, by flag and by annotation.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{for_kind, policy_in_installation, settings};
use crate::support::{Run, Table, TestDir};

/// A rule that has the finding `open-eviction`.
fn pods(name: &str) -> Value {
    for_kind("", "Pod", json!({"name": name, "denyDelete": true}))
}

fn lint(policy: &Value, flags: &str) -> Run {
    TestDir::empty()
        .write("p.yaml", policy.to_string())
        .run(&format!("lint p.yaml {flags}"))
}

fn annotated(mut policy: Value, ignored: &str) -> Value {
    policy["metadata"]["annotations"] = json!({"field-guard/ignore": ignored});
    policy
}

#[test]
fn an_ignored_error_passes_with_a_note() {
    let policy = settings(&[pods("team:a"), pods("b")]);
    assert_snapshot!(lint(&policy, "--ignore open-eviction:team:a"), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[1].denyDelete: an eviction, as in kubectl drain, deletes a Pod without a DELETE request that a policy could check [open-eviction]
          1 | {"rules":[{"apiGroups":"","denyDelete":true,"kinds":"Pod","name":"team:a"},{"apiGroups":"","denyDelete":true,"kinds":"Pod","name":"b"}]}
        fix: cover the Pods with a PodDisruptionBudget that allows no disruption, and then use --ignore open-eviction
    1 finding.
    ----- stderr -----
    note: p.yaml:1: ignored open-eviction:team:a
    "#);

    let mut table = Table::default();
    for flags in [
        "--ignore open-eviction",
        "--ignore open-eviction:team:a --ignore open-eviction:b",
    ] {
        table.add(flags.to_string(), lint(&policy, flags).exits_with(0));
    }
    assert_snapshot!("ignored_error", table);
    let report = lint(&policy, "--ignore open-eviction -o json")
        .exits_with(0)
        .json();
    assert_eq!(report["passed"], true);
    assert_eq!(report["findings"][1]["ignored"], true);
}

#[test]
fn an_ignored_warning_is_silent() {
    let policy = settings(&[json!({"createOnly": "spec.disk"})]);
    assert_snapshot!(lint(&policy, ""), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].kinds: no schema for Widget in example.com, so the paths of rule r are not checked; --crd adds schemas [no-schema]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.disk","kinds":["Widget"],"name":"r"}]}
    "#);
    assert_eq!(lint(&policy, "--ignore no-schema").stderr, "");
}

#[test]
fn an_invalid_or_unused_flag_is_reported() {
    let policy = settings(&[pods("a")]);
    assert_snapshot!(lint(&policy, "--ignore open-evicton:a"), @r#"
    exit_code: 2
    ----- stderr -----
    error: invalid value 'open-evicton:a' for '--ignore <CODE[:RULE]>': there is no finding with the code "open-evicton"; did you mean open-eviction?

    For more information, try '--help'.
    "#);
    assert_snapshot!(lint(&policy, "--ignore open-eviction:"), @"
    exit_code: 2
    ----- stderr -----
    error: invalid value 'open-eviction:' for '--ignore <CODE[:RULE]>': no rule follows the colon after open-eviction

    For more information, try '--help'.
    ");
    assert_snapshot!(lint(&policy, "--ignore open-eviction:b"), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].denyDelete: an eviction, as in kubectl drain, deletes a Pod without a DELETE request that a policy could check [open-eviction]
          1 | {"rules":[{"apiGroups":"","denyDelete":true,"kinds":"Pod","name":"a"}]}
        fix: cover the Pods with a PodDisruptionBudget that allows no disruption, and then use --ignore open-eviction
    1 finding.
    ----- stderr -----
    note: --ignore open-eviction:b matches no finding
    "#);
}

#[test]
fn an_annotation_lists_what_the_flag_takes() {
    let policy = |ignored| {
        annotated(
            policy_in_installation("p", None, &[pods("a"), pods("b")]),
            ignored,
        )
    };
    assert_snapshot!(lint(&policy("open-eviction:a, open-eviction:b,"), ""), @"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: ignored open-eviction:a
    note: p.yaml:1: ignored open-eviction:b
    ");
    assert_snapshot!(lint(&policy("open-eviction:a"), ""), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[1].denyDelete: an eviction, as in kubectl drain, deletes a Pod without a DELETE request that a policy could check [open-eviction]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"annotations":{"field-guard/ignore":"open-eviction:a"},"labels":{"field-gu…
        fix: cover the Pods with a PodDisruptionBudget that allows no disruption, and then use --ignore open-eviction
    1 finding.
    ----- stderr -----
    note: p.yaml:1: ignored open-eviction:a
    "#);
    lint(&policy("open-eviction:a"), "--ignore open-eviction:b").exits_with(0);
    assert_snapshot!(lint(&policy("open-eviction,open-scale"), ""), @"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: open-scale in field-guard/ignore matches no finding
    note: p.yaml:1: ignored open-eviction:a
    note: p.yaml:1: ignored open-eviction:b
    ");
    assert_snapshot!(lint(&policy("open-scal"), ""), @r#"
    exit_code: 2
    ----- stderr -----
    error: p.yaml:1: in the annotation field-guard/ignore: there is no finding with the code "open-scal"; did you mean open-scale?
    "#);
}

#[test]
fn an_annotation_covers_its_installation_and_no_other_policy() {
    let both = |own, other, other_rule| {
        let first = annotated(
            policy_in_installation("one", own, &[pods("a")]),
            "open-eviction",
        );
        json!([
            first,
            policy_in_installation("two", other, &[pods(other_rule)])
        ])
    };
    let mut table = Table::default();
    for rule in ["a", "b"] {
        lint(&both(Some("ours"), Some("ours"), rule), "").exits_with(0);
        table.add(
            format!("another installation, rule {rule}"),
            lint(&both(Some("ours"), Some("theirs"), rule), "").exits_with(1),
        );
        table.add(
            format!("no installation, rule {rule}"),
            lint(&both(None, None, rule), "").exits_with(1),
        );
    }
    assert_snapshot!(table);
}
