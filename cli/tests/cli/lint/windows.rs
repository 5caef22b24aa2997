//! `during`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_lints, assert_policy_lints, settings};

fn until(year: u32) -> Value {
    json!({"until": format!("{year}-01-01T00:00:00Z")})
}

#[test]
fn a_window_that_has_ended_gets_a_warning() {
    let frozen = |windows: Value| json!({"createOnly": "spec.disk", "during": windows});
    assert_lints(frozen(json!([until(2999), {"days": "Sat"}])), 0, &[]);
    assert_snapshot!(assert_lints(frozen(json!([until(2020)])), 0, &["ended-window"]), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].during[0]: this window ended at 2020-01-01T00:00:00Z, and no other is left, so the rule never applies again; give it new times, or remove the whole rule; without during it would always apply [ended-window]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.disk","during":[{"until":"2020-01-01T00:00:00Z"}],"kinds":["Widget"],"name":"r"}]}
    "#);
    let run = assert_lints(
        frozen(json!([until(2999), until(2020)])),
        0,
        &["ended-window"],
    );
    assert!(
        run.stderr.contains("during[1]") && run.stderr.contains("Z; remove it ["),
        "{run}"
    );

    let exception =
        json!({"name": "e", "groups": "sre", "during": [until(2020)], "action": "warn"});
    let mut both = settings(&[json!({"createOnly": "spec.disk", "exceptions": [exception]})]);
    both["exceptions"] = json!([exception]);
    assert_policy_lints(both, 0, &["ended-window"; 2]);
}

#[test]
fn a_rule_with_a_window_closes_a_gap_only_for_a_rule_with_the_same_window() {
    let mut relying = json!({"createOnly": "spec.disk", "when": [{"path": "metadata.labels.tier", "in": ["gold"]}]});
    let guard =
        json!({"name": "guard", "createOnly": "metadata.labels.tier", "during": [until(2999)]});
    assert_policy_lints(
        settings(&[relying.clone(), guard.clone()]),
        1,
        &["liftable-condition"],
    );
    relying["during"] = json!([until(2999)]);
    assert_policy_lints(settings(&[relying, guard]), 0, &[]);
}
