//! Custom kinds under `check --crd`. The cluster tests hold the API server to the same cases.

use field_guard_testkit::crd_cases::{self, crd_with_spec, sample};
use serde_json::{Value, json};

use crate::{Desk, Run};

pub const CHECK: &str = "check --crd crd.json --old old.json --new new.json";

fn desk(crd: &Value, old: &[Value], new: &[Value]) -> Desk {
    let desk = Desk::empty();
    desk.put("crd.json", crd.to_string())
        .put("old.json", json!(old).to_string())
        .put("new.json", json!(new).to_string());
    desk
}

/// A change of one Sample's `spec`, under a CRD that gives it this schema.
pub fn change(schema: Value, old: Value, new: Value) -> Desk {
    desk(
        &crd_with_spec(schema),
        &[sample("s", old)],
        &[sample("s", new)],
    )
}

pub fn with_rules(mut schema: Value, rules: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let rules = rules.into_iter().map(|it| json!({"rule": it.as_ref()}));
    schema["x-kubernetes-validations"] = rules.collect();
    schema
}

/// Changes `spec` from "a" to "b".
pub fn under_rule(rule: &str) -> Run {
    let schema = with_rules(json!({"type": "string"}), [rule]);
    change(schema, json!("a"), json!("b")).run(CHECK)
}

fn results_of(crd: &Value, old: &[Value], new: &[Value]) -> Vec<Value> {
    let report = desk(crd, old, new).run(&format!("{CHECK} -o json")).json();
    let results = report["results"].as_array().unwrap().clone();
    assert_eq!(results.len(), new.len());
    results
}

#[test]
fn transition_rules_get_the_api_servers_verdict() {
    let (crd, writes) = crd_cases::transitions();
    let old = Vec::from_iter(writes.iter().filter_map(|it| it.stored.clone()));
    let new = Vec::from_iter(writes.iter().map(|it| it.incoming.clone()));
    let mut faults = Vec::new();
    for (write, result) in writes.iter().zip(results_of(&crd, &old, &new)) {
        let is_unchecked = result["notes"].to_string().contains("not checked");
        if result["allowed"] != write.is_admitted || is_unchecked {
            faults.push(format!("{}\n  {result}", write.description));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_manifest_is_no_change_from_what_it_would_store() {
    let (mut crd, cases) = crd_cases::storing();
    let spec = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    *spec = with_rules(spec.take(), ["self == oldSelf"]);
    let live = Vec::from_iter(cases.iter().map(|case| {
        let mut object = case.manifest.clone();
        object["spec"] = case.stored_spec.clone();
        object["metadata"]["uid"] = "1".into();
        let applied = case.manifest.to_string();
        object["metadata"]["annotations"] =
            json!({"kubectl.kubernetes.io/last-applied-configuration": applied});
        object
    }));
    let manifests = Vec::from_iter(cases.into_iter().map(|it| it.manifest));
    for result in results_of(&crd, &live, &manifests) {
        assert!(
            result["operation"] == "UPDATE" && result["allowed"] == true,
            "{result}"
        );
    }
}

#[test]
fn a_default_and_an_undeclared_field_are_no_change_to_a_policy() {
    let schema =
        json!({"type": "object", "properties": {"tier": {"type": "string", "default": "gold"}}});
    let policy = json!({"rules": [{"name": "r", "kinds": ["Sample"], "apiGroups": ["example.com"], "createOnly": "spec"}]});
    let check = |old: Value, new: Value| {
        let desk = change(schema.clone(), old, new);
        desk.put("policy.yaml", policy.to_string());
        desk.run(&format!("{CHECK} policy.yaml"))
    };
    check(json!({"tier": "gold"}), json!({"teir": "tin"}))
        .gives(0, &["the CRD does not declare spec.teir"]);
    check(json!({}), json!({"tier": "tin"})).gives(1, &[r#""gold" to "tin""#]);
}

#[test]
fn a_status_write_changes_only_the_status_and_no_other_write_does() {
    let (crd, manifest, writes) = crd_cases::status_writes();
    for write in writes {
        let desk = desk(&crd, &[], &[]);
        let mut stored = manifest.clone();
        stored.as_object_mut().unwrap().remove("status");
        desk.put("request.json", write.request(&stored).to_string());
        let report = desk.run("check --crd crd.json --request request.json -o json");
        write.assert_is_answered_by(&report.json()["results"][0]);
    }
}

#[test]
fn a_refusal_names_the_field_with_both_values_and_says_what_to_do() {
    let size = json!({"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "is\nimmutable"}]});
    let disk = json!({"type": "object", "properties": {"name": {"type": "string"}, "size": size}});
    let disks = json!({"type": "array", "items": disk, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]});
    let with_size = |size: &str| json!([{"name": "data", "size": size}]);
    change(disks, with_size("1Gi"), with_size("2Gi")).run(CHECK).gives(1, &[
        r#"spec[name=data].size: cannot change "1Gi" to "2Gi" (the CRD says: is\nimmutable)"#,
        "remedy: Keep the stored value, or delete the Sample and create it again.",
    ]);

    let number = json!({"type": "integer"});
    let pair = json!({"type": "object", "properties": {"a": number, "b": number}});
    let pair = with_rules(pair, ["self.a == oldSelf.a"]);
    let check = |new: Value| change(pair.clone(), json!({"a": 1, "b": 1}), new).run(CHECK);
    check(json!({"a": 2, "b": 2})).gives(
        1,
        &[r#"spec: cannot change spec.a from 1 to 2 (the CRD requires "self.a == oldSelf.a")"#],
    );
    check(json!({"b": 1})).gives(
        1,
        &[
            "cannot remove spec.a, which is 1",
            "ends in an error: no such key: a",
            "remedy: Give the rule the values that it reads.",
        ],
    );
}

/// The API server evaluates these in a stored CRD, but 1.34 admits no new rule that has them.
#[test]
fn the_newer_functions_of_lists_are_evaluated() {
    for expression in [
        "[self, oldSelf, self].distinct().sort() == ['a', 'b']",
        "[[oldSelf], [self]].flatten().reverse().slice(0, 1) == ['b']",
        "['bb', oldSelf].sortBy(x, size(x)) == ['a', 'bb']",
    ] {
        under_rule(&format!("!({expression})")).gives(1, &["the CRD requires"]);
    }
}

#[test]
fn a_rule_that_cannot_be_evaluated_gets_a_note() {
    for (rule, cause) in [
        (
            "self.isNewerThan(oldSelf)",
            "isNewerThan cannot be evaluated offline",
        ),
        ("self == oldSelf ||", "it is not valid CEL"),
        ("self + oldSelf", "its result is not true or false"),
        (
            r"self.matches(oldSelf + r'\C')",
            "its regular expression cannot be evaluated offline",
        ),
    ] {
        under_rule(rule).gives(0, &[&format!("at spec was not checked: {cause}")]);
    }
    // What is not known does not matter where the rest decides.
    under_rule("self.isNewerThan(oldSelf) && self == oldSelf").gives(1, &[]);
}

#[test]
fn a_kind_with_no_crd_or_no_schema_gets_a_note() {
    let (old, new) = ([sample("s", json!(1))], [sample("s", json!(2))]);
    let mut crd = crd_cases::crd(Value::Null);
    desk(&crd, &old, &new)
        .run("check --old old.json --new new.json")
        .gives(0, &["were not checked: give its CRD with --crd"]);
    desk(&crd, &old, &new)
        .run(CHECK)
        .gives(0, &["its CRD has no schema for this version"]);
    crd["spec"]["versions"][0]["name"] = "v2".into();
    desk(&crd, &old, &new)
        .run(CHECK)
        .gives(0, &["this version of the kind is not known"]);
}
