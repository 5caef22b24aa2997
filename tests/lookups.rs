//! Lookups that a case file cannot express: very many, or through another `Cluster` than the fake
//! one.

use field_guard_policy::{Cluster, ObjectRef};
use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, Native, outcome, payload, words};
use field_guard_testkit::request::{one_rule, request};
use serde_json::{Value, json};

const MAX_LOOKUPS: usize = 32;
const UNDECIDED: &str = "could not be decided";

fn has_a_flag(name: Value) -> Value {
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name});
    json!([{"object": object, "path": "data.flag", "exists": true}])
}

/// Creates an object that refers to some Secrets, and whose items each name a missing ConfigMap.
fn answer_and_lookups(references: usize, conditions: usize) -> (Value, usize) {
    let targets = json!([{"apiVersion": "v1", "kind": "Secret"}]);
    let rule = json!({
        "references": [{"path": "spec.secrets", "targets": targets, "required": true}],
        "forbidden": [{"path": "spec.items[*]", "when": has_a_flag(json!({"item": "name"}))}],
    });
    let names = |count| (0..count).map(|n| format!("n{n}"));
    let secret = |name| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}});
    let cluster = FakeCluster::holding(names(references).map(secret).collect());
    let items: Value = names(conditions)
        .map(|name| json!({"name": name}))
        .collect();
    let spec = json!({"secrets": names(references).collect::<Value>(), "items": items});
    let request = request(None, Some(json!({"spec": spec})));
    let response = Native.validate(&payload(&one_rule(rule), &request), &cluster);
    (response, cluster.take_lookups().len())
}

#[test]
fn conditions_and_references_share_one_limit() {
    for references in [0, 20] {
        let (response, lookups) = answer_and_lookups(references, MAX_LOOKUPS - references);
        assert_eq!((outcome(&response), lookups), ("allow", MAX_LOOKUPS));

        let (response, lookups) = answer_and_lookups(references, MAX_LOOKUPS - references + 1);
        assert_eq!((&response["code"], lookups), (&json!(403), MAX_LOOKUPS));
        assert!(words(&response).contains("over the limit"), "{response}");
    }
}

#[test]
fn references_that_only_warn_do_not_use_up_what_a_condition_needs() {
    let targets = json!([{"apiVersion": "v1", "kind": "Secret"}]);
    let rule = json!({
        "references": [{"path": "spec.secrets", "targets": targets}],
        "forbidden": [{"path": "spec.x", "when": has_a_flag(json!("c"))}],
    });
    let secrets: Value = (0..2 * MAX_LOOKUPS).map(|n| format!("n{n}")).collect();
    let request = request(None, Some(json!({"spec": {"secrets": secrets, "x": 1}})));
    assert_eq!(outcome(&Native.judge(&one_rule(rule), &request)), "warn");
}

/// A cluster that answers every lookup with the same string.
struct Answering(String);

impl Cluster for Answering {
    fn get(&mut self, _: &ObjectRef) -> Result<(), String> {
        Ok(())
    }

    fn read(&mut self, _: &ObjectRef, _: &[String]) -> Result<String, String> {
        Ok(self.0.clone())
    }
}

#[test]
fn an_answer_that_cannot_be_read_guards_and_is_not_quoted() {
    let rule = json!({"when": has_a_flag(json!("c")), "forbidden": "spec.x"});
    let request = request(None, Some(json!({"spec": {"x": 1}})));
    let payload = payload(&one_rule(rule), &request);
    let too_deep = format!(r#"{{"hunter2":{}{}}}"#, "[".repeat(200), "]".repeat(200));
    for answer in ["", "hunter2", r#"{"data": {"hunter2""#, &too_deep] {
        let response = field_guard_policy::validate(&payload, &mut Answering(answer.to_owned()));
        let message = response.message.expect(answer);
        assert!(message.contains(UNDECIDED), "{message}");
        assert!(!message.contains("hunter2"), "{message}");
    }
}

#[test]
fn a_reference_and_a_condition_share_one_lookup() {
    let target = json!({"apiVersion": "v1", "kind": "ConfigMap"});
    let rule = json!({
        "references": [{"path": "spec.ref", "targets": [target], "required": true}],
        "forbidden": [{"path": "spec.other", "when": has_a_flag(json!({"path": "spec.ref"}))}],
    });
    let config_map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}});
    let cluster = FakeCluster::holding(vec![config_map]);
    let request = request(None, Some(json!({"spec": {"ref": "c", "other": 1}})));
    let response = Native.validate(&payload(&one_rule(rule), &request), &cluster);
    assert_eq!(outcome(&response), "allow", "{response}");
    assert_eq!(cluster.take_lookups().len(), 1);
}
