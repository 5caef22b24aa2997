//! What happens when a request's budget runs out. `e2e-tests` runs every hostile request on the module.

use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{
    Engine, Native, payload, record_in, verdict_for_the_command, words,
};
use field_guard_testkit::hostile::{self, OVER_BUDGET, answer_to};
use field_guard_testkit::request::{one_rule, update};
use serde_json::{Value, json};

fn hostile(name: &str) -> (Value, Value) {
    let case = hostile::named(name);
    case.parts(case.full_count)
}

fn out_of_memory() -> (Value, Value) {
    hostile("memory: a long exception's name for each rule")
}

#[test]
fn the_denial_says_why_and_where_and_the_command_agrees() {
    let (settings, request) = hostile("letter case");
    let response = Native.judge(&settings, &request);
    assert_eq!(response["code"], 500);
    let message = words(&response);
    let opening = "field-guard cannot judge this request: it is over the work budget for one \
                   request, which ran out in the rule r";
    assert!(message.starts_with(opening), "{message}");
    // Both name the same rule, so both have counted alike.
    let verdict = verdict_for_the_command(&settings, &request);
    assert_eq!(verdict.response.message, Some(message));
    assert!(verdict.violations.is_empty());
}

#[test]
fn it_is_denied_although_every_rule_only_warns_and_the_next_request_starts_afresh() {
    let (settings, request) = out_of_memory();
    let response = Native.judge(&settings, &request);
    assert_eq!(answer_to(&response), OVER_BUDGET);
    assert!(words(&response).contains("memory"), "{response}");
    let keys: Vec<&String> = response.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["accepted", "audit_annotations", "code", "message"]);
    assert_eq!(response["audit_annotations"].as_object().unwrap().len(), 1);
    assert_eq!(
        record_in(&response).unwrap()["violations"],
        json!([{"rule": "", "action": "deny", "error": "over the work budget", "paths": []}])
    );

    let rule = one_rule(json!({"createOnly": "spec", "action": "warn"}));
    assert_eq!(answer_to(&Native.judge(&rule, &request)), "warn");
}

#[test]
fn an_update_that_changes_nothing_is_admitted_all_the_same() {
    let (settings, _) = out_of_memory();
    let request = update(json!({"spec": 1}), json!({"spec": 1}));
    assert_eq!(Native.judge(&settings, &request), json!({"accepted": true}));
}

#[test]
fn nothing_is_looked_up_once_it_has_run_out() {
    let (mut settings, request) = out_of_memory();
    let targets = json!([{"apiVersion": "v1", "kind": "Secret"}]);
    settings["rules"][0]["references"] = json!([{"path": "kind", "targets": targets}]);
    let mut request = request;
    request["oldObject"]["kind"] = json!("Other");
    let cluster = FakeCluster::default();
    Native.validate(&payload(&settings, &request), &cluster);
    assert!(cluster.take_lookups().is_empty());

    settings["exceptions"] = json!([]);
    Native.validate(&payload(&settings, &request), &cluster);
    assert_eq!(cluster.take_lookups().len(), 1);
}
