//! Tests of the violation record. The tests of the module check that it logs this same record.

use field_guard_testkit::case::all_cases;
use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, Native, outcome, payload, record_in};
use field_guard_testkit::generate;
use field_guard_testkit::request::{one_rule, request, update, widget_rule};
use proptest::prelude::*;
use serde_json::{Value, json};

fn change_of_spec(old: Value, new: Value) -> Value {
    update(json!({"spec": old}), json!({"spec": new}))
}

/// Settings in which the fields `a`, `b` and `c` each have a rule, with a different action.
fn three_actions() -> Value {
    let rule = |(name, action)| {
        widget_rule(json!({"name": name, "createOnly": format!("spec.{name}"), "action": action}))
    };
    let rules = [("a", "warn"), ("b", "revert"), ("c", "deny")].map(rule);
    json!({"rules": rules})
}

/// The rule and the action of each item in a request's record.
fn actions(settings: &Value, request: &Value) -> Vec<String> {
    let record = record_in(&Native.judge(settings, request)).unwrap_or_default();
    let violations = record["violations"].as_array().into_iter().flatten();
    let action = |own: &Value| format!("{} {}", own["rule"], own["action"]).replace('"', "");
    violations.map(action).collect()
}

#[test]
fn a_record_says_who_did_what_under_which_rule() {
    let exception = json!({"name": "devs", "users": "dev-*", "action": "warn"});
    let settings = one_rule(
        json!({"createOnly": ["spec.disks[name=*].size", "spec.zones[=*]"], "exceptions": [exception]}),
    );
    let spec = |size: u8, zone: &str| json!({"disks": [{"name": "a", "size": size}, {"name": "b", "size": size}], "zones": [zone]});
    let mut request = change_of_spec(spec(1, "x"), spec(2, "y"));
    request["dryRun"] = json!(true);
    let expected = json!({
        "uid": request["uid"],
        "trial": false,
        "dryRun": true,
        "operation": "UPDATE",
        "user": "dev-user",
        "object": {"group": "example.com", "kind": "Widget", "resource": "widgets", "subresource": "", "namespace": "dev", "name": "w"},
        "violations": [{"rule": "r", "action": "warn", "exception": "devs", "paths": ["spec.disks[name=*].size", "spec.zones[=*]"]}],
        "omitted": 0,
    });
    assert_eq!(
        record_in(&Native.judge(&settings, &request)),
        Some(expected)
    );
}

#[test]
fn every_case_has_a_record_unless_it_is_admitted_silently() {
    for case in all_cases().iter().filter(|case| case.expect != "invalid") {
        let response = Native.validate(&payload(&case.settings(), &case.request()), &case.cluster);
        let (record, outcome) = (record_in(&response), outcome(&response));
        assert_eq!(record.is_none(), outcome == "allow", "{}", case.name);
        if let Some(record) = record.filter(|record| record["trial"] == false) {
            assert_eq!(record["violations"][0]["action"], outcome, "{}", case.name);
        }
    }
}

#[test]
fn a_denial_hides_the_other_actions_except_in_a_trial() {
    let mut settings = three_actions();
    let denied = change_of_spec(json!({}), json!({"a": 1, "b": 1, "c": 1}));
    assert_eq!(actions(&settings, &denied), ["c deny"]);
    let admitted = change_of_spec(json!({}), json!({"a": 1, "b": 1}));
    assert_eq!(actions(&settings, &admitted), ["b revert", "a warn"]);
    settings["trial"] = json!(true);
    assert_eq!(
        actions(&settings, &denied),
        ["c deny", "b revert", "a warn"]
    );
}

#[test]
fn only_one_of_the_two_policies_records_a_revert() {
    let with = |role: &str, is_trial: bool| {
        let mut settings = three_actions();
        (settings["role"], settings["trial"]) = (json!(role), json!(is_trial));
        settings
    };
    let mut request = change_of_spec(json!({}), json!({"a": 1, "b": 1}));
    assert!(actions(&with("revert", true), &request).is_empty());
    assert_eq!(
        actions(&with("validate", true), &request),
        ["b revert", "a warn"]
    );

    assert_eq!(actions(&with("revert", false), &request), ["b revert"]);
    request["object"] = Native.judge(&with("revert", false), &request)["mutated_object"].take();
    assert_eq!(actions(&with("validate", false), &request), ["a warn"]);
}

#[test]
fn a_denial_for_a_failure_says_so() {
    let error_of = |response: Value| record_in(&response).unwrap()["violations"][0]["error"].take();
    let deletion = request(Some(json!({})), None);
    let other = json!({"apiVersion": "v1", "kind": "Namespace", "name": "dev"});
    let settings = one_rule(
        json!({"denyDelete": true, "when": [{"object": other, "path": "spec.a", "exists": true}]}),
    );
    let down =
        FakeCluster::default().failing("v1/Namespace", "ServiceError: client error (Connect)");
    assert_eq!(
        error_of(Native.validate(&payload(&settings, &deletion), &down)),
        "lookup failed"
    );
    assert_eq!(
        error_of(Native.judge(&json!({"rules": 1}), &deletion)),
        "invalid settings"
    );
    assert_eq!(
        error_of(Native.judge(&settings, &json!({}))),
        "invalid request"
    );
}

#[test]
fn a_record_is_one_short_line_whatever_the_request_holds() {
    let hostile = "\"\\\n\r\u{1b}[2J\u{85}\u{2028}".repeat(2_000);
    let rule =
        |n: usize| widget_rule(json!({"name": format!("{n}{hostile}"), "createOnly": "spec.*"}));
    let settings = json!({"rules": (0..20).map(rule).collect::<Value>()});
    let spec: Value = (0..20)
        .map(|n| (format!("{n}{hostile}"), json!(1)))
        .collect();
    let mut request = change_of_spec(json!({}), spec);
    request["object"]["metadata"]["name"] = json!(hostile);
    request["userInfo"]["username"] = json!(hostile);
    (request["uid"], request["namespace"]) = (json!(hostile), json!(hostile));

    let record = record_in(&Native.judge(&settings, &request)).unwrap();
    let text = record.to_string();
    assert!(text.len() <= 8_000, "{} bytes", text.len());
    let is_safe = |character: char| character == '…' || (' '..='~').contains(&character);
    assert!(text.chars().all(is_safe), "{text}");
    assert!(record["user"].as_str().unwrap().chars().all(is_safe));
    let kept = record["violations"].as_array().unwrap().len();
    assert!((1..20).contains(&kept), "{kept}");
    assert_eq!(record["omitted"], 20 * (20 - kept));
}

#[test]
fn many_warnings_do_not_crowd_a_denial_out_of_a_trials_record() {
    let rule = |n: usize| {
        let action = if n < 100 { "warn" } else { "deny" };
        widget_rule(json!({"name": format!("r{n}"), "createOnly": "spec.a", "action": action}))
    };
    let settings = json!({"trial": true, "rules": (0..=100).map(rule).collect::<Value>()});
    let request = change_of_spec(json!({}), json!({"a": 1}));
    assert_eq!(actions(&settings, &request)[0], "r100 deny");
}

/// Replaces every string and number in a value with one that is easy to find.
fn marked(value: &Value) -> Value {
    match value {
        Value::String(text) => json!(format!("hunter2{text}")),
        Value::Number(number) => json!(987_650.0 + number.as_f64().unwrap()),
        Value::Array(items) => items.iter().map(marked).collect(),
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| (key.clone(), marked(value)))
            .collect(),
        other => other.clone(),
    }
}

proptest! {
    #![proptest_config(generate::seeded(1000))]

    #[test]
    fn a_record_has_no_value_even_without_redact(rule in generate::rule(), (mut old, mut new) in generate::owned_update()) {
        (old["spec"], new["spec"]) = (marked(&old["spec"]), marked(&new["spec"]));
        let record = record_in(&Native.judge(&one_rule(rule), &update(old, new)));
        let text = record.unwrap_or_default().to_string();
        prop_assert!(!text.contains("hunter2") && !text.contains("98765"), "{}", text);
    }
}
