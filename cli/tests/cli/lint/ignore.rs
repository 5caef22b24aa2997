//! Accepting findings, by flag and by annotation.

use serde_json::{Value, json};

use super::{for_kind, labelled, settings};
use crate::{Desk, Run};

/// It has the finding `open-eviction`.
fn pods(name: &str) -> Value {
    for_kind("", "Pod", json!({"name": name, "denyDelete": true}))
}

fn lint(policy: &Value, flags: &str) -> Run {
    Desk::empty()
        .put("p.yaml", policy.to_string())
        .run(&format!("lint p.yaml {flags}"))
}

fn annotated(mut policy: Value, ignored: &str) -> Value {
    policy["metadata"]["annotations"] = json!({"field-guard/ignore": ignored});
    policy
}

#[test]
fn an_ignored_fault_passes_with_a_note() {
    let policy = settings(&[pods("team:a"), pods("b")]);
    let one = lint(&policy, "--ignore open-eviction:team:a").gives(1, &["rules[1]", "1 finding."]);
    assert_eq!(one.stderr, "note: p.yaml:1: ignored open-eviction:team:a\n");
    for flags in [
        "--ignore open-eviction",
        "--ignore open-eviction:team:a --ignore open-eviction:b",
    ] {
        let all = lint(&policy, flags).gives(0, &["ignored open-eviction:b"]);
        assert_eq!(all.stdout, "No findings.\n");
    }
    let report = lint(&policy, "--ignore open-eviction -o json")
        .gives(0, &[])
        .json();
    assert_eq!(report["passed"], true);
    assert_eq!(report["findings"][1]["ignored"], true);
}

#[test]
fn ignored_advice_is_silent() {
    let policy = settings(&[json!({"createOnly": "spec.disk"})]);
    lint(&policy, "").gives(0, &["[no-schema]"]);
    assert_eq!(lint(&policy, "--ignore no-schema").stderr, "");
}

#[test]
fn a_flag_that_is_wrong_or_idle_is_pointed_out() {
    let policy = settings(&[pods("a")]);
    lint(&policy, "--ignore open-evicton:a").gives(2, &["did you mean open-eviction?"]);
    lint(&policy, "--ignore open-eviction:").gives(2, &["no rule follows"]);
    lint(&policy, "--ignore open-eviction:b")
        .gives(1, &["note: --ignore open-eviction:b matches no finding"]);
}

#[test]
fn an_annotation_lists_what_the_flag_takes() {
    let policy = |ignored| annotated(labelled("p", None, &[pods("a"), pods("b")]), ignored);
    lint(&policy("open-eviction:a, open-eviction:b,"), "").gives(0, &["ignored open-eviction:a"]);
    lint(&policy("open-eviction:a"), "").gives(1, &["1 finding."]);
    lint(&policy("open-eviction:a"), "--ignore open-eviction:b").gives(0, &[]);
    lint(&policy("open-eviction,open-scale"), "").gives(
        0,
        &["p.yaml:1: open-scale in field-guard/ignore matches no finding"],
    );
    lint(&policy("open-scal"), "").gives(
        2,
        &[
            "p.yaml:1: ",
            "field-guard/ignore",
            "did you mean open-scale?",
        ],
    );
}

#[test]
fn an_annotation_covers_its_installation_and_no_other_policy() {
    let both = |own, other, other_rule| {
        let first = annotated(labelled("one", own, &[pods("a")]), "open-eviction");
        json!([first, labelled("two", other, &[pods(other_rule)])])
    };
    for rule in ["a", "b"] {
        lint(&both(Some("ours"), Some("ours"), rule), "").gives(0, &[]);
        lint(&both(Some("ours"), Some("theirs"), rule), "").gives(1, &["1 finding."]);
        lint(&both(None, None, rule), "").gives(1, &["1 finding."]);
    }
}
