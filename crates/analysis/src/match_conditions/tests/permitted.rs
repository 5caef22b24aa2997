//! Tests that the filter keeps the changes which `allow` permits in the API server, and no others.

use std::cell::Cell;

use field_guard_testkit::engine::{Engine, Native, outcome};
use field_guard_testkit::generate::{self, seeded};
use field_guard_testkit::permitted_writes::PermittedWrites;
use field_guard_testkit::request::{one_rule, request};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::{filters, is_decodable, is_sent};

fn update_of_spec(old: &Value, new: &Value) -> Value {
    request(Some(json!({"spec": old})), Some(json!({"spec": new})))
}

fn of_kind(mut request: Value, group: &str, kind: &str) -> Value {
    request["kind"] = json!({"group": group, "version": "v1", "kind": kind});
    request
}

/// Asserts that the policy denies a request, and the filter sends it, exactly if it `violates`.
#[track_caller]
fn assert_sent_only_if(violates: bool, settings: &Value, request: &Value) {
    let describe = || format!("{settings}\n{request}");
    let is_denied = outcome(&Native.judge(settings, request)) == "deny";
    let is_sent = is_sent(&filters(settings), request, violates, &describe);
    assert_eq!((is_denied, is_sent), (violates, violates), "{}", describe());
}

#[test]
fn a_permitted_change_is_not_sent() {
    for writes in PermittedWrites::all() {
        let settings = one_rule(writes.rule.clone());
        for (old, new, violates) in writes.changes() {
            assert_sent_only_if(violates, &settings, &update_of_spec(old, new));
        }
    }
}

#[test]
fn a_new_annotation_is_not_sent_although_kubectl_rewrites_its_own() {
    let settings =
        one_rule(json!({"createOnly": [{"path": "metadata.annotations.*", "allow": ["add"]}]}));
    let applied = |mut annotations: Value| {
        annotations["kubectl.kubernetes.io/last-applied-configuration"] =
            json!(annotations.to_string());
        Some(json!({"metadata": {"annotations": annotations}}))
    };
    for (incoming, violates) in [
        (json!({"a": "x", "b": "x"}), false),
        (json!({"a": "z"}), true),
    ] {
        let request = request(applied(json!({"a": "x"})), applied(incoming));
        assert_sent_only_if(violates, &settings, &request);
    }
}

#[test]
fn scaling_in_a_permitted_direction_is_not_sent() {
    let scaling = |from: Value, to: Value| {
        let update = update_of_spec(&json!({"replicas": from}), &json!({"replicas": to}));
        let mut request = of_kind(update, "autoscaling", "Scale");
        request["resource"] =
            json!({"group": "example.com", "version": "v1", "resource": "widgets"});
        request["subResource"] = json!("scale");
        request
    };
    let rule = |entry: Value| {
        one_rule(
            json!({"createOnly": [entry], "scale": {"resources": "widgets", "replicasPath": "spec.size"}}),
        )
    };
    let growing = rule(json!({"path": "spec.size", "allow": ["increase"]}));
    assert_sent_only_if(false, &growing, &scaling(json!(2), json!(3)));
    assert_sent_only_if(true, &growing, &scaling(json!(3), json!(2)));
    let in_steps = rule(json!({"path": "spec.size", "allow": ["increase"], "maxStep": 1}));
    assert_sent_only_if(true, &in_steps, &scaling(json!(2), json!(4)));
    let set_once = rule(json!({"path": "spec", "allow": ["increase"], "zeroIsUnset": true}));
    assert_sent_only_if(true, &set_once, &scaling(json!(0), json!(2)));
}

/// Runs random rules and updates for a kind, and checks that both sides of `allow` were reached.
fn assert_violations_are_sent(group: &str, kind: &str, is_typed: bool) {
    let [violating, spared, all] = [const { Cell::new(0) }; 3];
    let updates = prop::collection::vec(generate::near_update(is_typed), 150);
    let config = ProptestConfig {
        max_shrink_iters: 0,
        ..seeded(100)
    };
    let cases = (generate::permissive_rule(), updates);
    let result = TestRunner::new(config).run(&cases, |(mut rule, updates)| {
        (rule["apiGroups"], rule["kinds"]) = (json!(group), json!(kind));
        let settings = one_rule(rule.clone());
        let entries = rule["createOnly"].as_array().unwrap().iter();
        rule["createOnly"] = entries
            .map(|entry| json!({"path": entry["path"]}))
            .collect();
        let (filters, without_allow) = (filters(&settings), one_rule(rule));
        for (old, new) in updates {
            let request = of_kind(update_of_spec(&old, &new), group, kind);
            let violates = |settings| outcome(&Native.judge(settings, &request)) != "allow";
            let describe = || format!("{settings}\n{old}\n{new}");
            assert!(
                !is_typed || all.get() % 50 != 0 || is_decodable(&request),
                "{}",
                describe()
            );
            // The other tests have enough updates that no entry is about.
            let is_violating = violates(&settings);
            if !is_violating && !violates(&without_allow) {
                continue;
            }
            let is_sent = is_sent(&filters, &request, is_violating, &describe);
            violating.set(violating.get() + u32::from(is_violating));
            spared.set(spared.get() + u32::from(!is_sent));
            all.set(all.get() + 1);
        }
        Ok(())
    });
    result
        .map_err(|error| error.to_string().chars().take(3000).collect::<String>())
        .unwrap();
    let [violating, spared, all] = [violating, spared, all].map(Cell::into_inner);
    println!(
        "of {all} changes of guarded fields, {violating} had a violation, and `allow` kept {spared} from being sent"
    );
    assert!(violating > all / 2 && spared > all / 40);
}

#[test]
fn every_random_violation_of_a_custom_kind_is_sent() {
    assert_violations_are_sent("example.com", "Widget", false);
}

#[test]
fn every_random_violation_of_a_built_in_kind_is_sent() {
    assert_violations_are_sent("", "Pod", true);
}
