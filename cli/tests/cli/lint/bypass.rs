//! Exceptions that a bypass hides.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_policy_lints, settings};
use crate::support::{Table, TestDir, lint_codes};

const CAPV: &str = "system:serviceaccount:capv:manager";

/// Two settings with a bypass and an exception: one has it in the rule, and one at the top level.
fn settings_with(bypass: &Value, mut exception: Value) -> [Value; 2] {
    exception["name"] = "break-glass".into();
    exception["action"] = "warn".into();
    let mut shared = settings(&[json!({"createOnly": "spec.disk"})]);
    shared["bypass"] = bypass.clone();
    let mut own = shared.clone();
    own["rules"][0]["exceptions"] = json!([exception]);
    shared["exceptions"] = json!([exception]);
    [own, shared]
}

#[test]
fn an_exception_for_bypassed_users_is_an_error() {
    let mut table = Table::default();
    for (bypass, exception) in [
        (
            json!({"groups": ["sre"]}),
            json!({"groups": ["dev", "sre"]}),
        ),
        (json!({"groups": ["sre-eu"]}), json!({"groups": "sre-*"})),
        (
            json!({"groups": ["sre"]}),
            json!({"users": "kim", "groups": "sre"}),
        ),
        (
            json!({"users": ["kim"]}),
            json!({"users": "kim", "groups": "sre"}),
        ),
        (json!({"users": ["ops-kim"]}), json!({"users": "ops-*"})),
        (
            json!({"groups": ["system:serviceaccounts:capv"]}),
            json!({"users": CAPV}),
        ),
        (
            json!({"groups": ["system:serviceaccounts"]}),
            json!({"users": CAPV}),
        ),
        (
            json!({"users": [CAPV]}),
            json!({"groups": "system:serviceaccounts:capv"}),
        ),
        (
            json!({"groups": ["system:authenticated"]}),
            json!({"users": "kim"}),
        ),
    ] {
        let label = format!("bypass {bypass}, exception {exception}");
        let [own, shared] = settings_with(&bypass, exception);
        table.add(
            format!("in the rule: {label}"),
            assert_policy_lints(own, 1, &["hidden-exception"]),
        );
        table.add(
            format!("at the top level: {label}"),
            assert_policy_lints(shared, 1, &["hidden-exception"]),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn an_exception_for_others_or_for_anyone_is_clean() {
    let bypass = json!({"users": ["kim"], "groups": ["outage", "system:serviceaccounts:flux"]});
    for exception in [
        json!({"groups": "sre"}),
        json!({"groups": "kim"}),
        json!({"users": "outage"}),
        json!({"users": CAPV, "groups": "system:serviceaccounts"}),
        json!({"users": "*", "annotations": {"ticket": "*"}}),
        json!({"groups": "system:authenticated", "annotations": {"ticket": "*"}}),
        json!({"dryRun": true}),
    ] {
        for settings in settings_with(&bypass, exception) {
            assert_policy_lints(settings, 0, &[]);
        }
    }
}

#[test]
fn a_bypass_from_a_flag_of_manifest_is_found_once_for_all_policies() {
    let [_, mut shared] = settings_with(&json!({}), json!({"groups": "sre"}));
    shared["rules"][0]["action"] = "revert".into();
    let dir = TestDir::empty();
    let manifest = "manifest - --module field-guard --bypass-group sre --crd @/tests/crds";
    let policies = dir.run_with_input(manifest, &shared.to_string()).stdout;
    let lint =
        |flags: &str| dir.run_with_input(&format!("lint - --crd @/tests/crds {flags}"), &policies);
    let report = lint("-o json").exits_with(1).json();
    assert_snapshot!(report["findings"][0]["message"].as_str().unwrap(), @r#"the bypass for the group "sre" hides the exception "break-glass": those requests are admitted before any exception is tried, with no warning and no audit annotation"#);
    assert_eq!(lint_codes(&report), ["hidden-exception"]);
    assert_eq!(report["findings"][0]["place"], "exceptions[0]");
    lint("--ignore hidden-exception").exits_with(0);
}
