//! Custom kinds under `check --crd`. The cluster tests run the same cases on a real API server.

use field_guard_testkit::crd_cases::{self, crd_with_spec, sample};
use field_guard_testkit::crd_validation::{LENIENT_PATCH, LENIENT_PUT, with_sync_options};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, Table, TestDir};

/// The command that checks the files of [`with_spec_update`].
pub const CHECK: &str = "check --crd crd.json --old old.json --new new.json";

/// A directory with the files that [`CHECK`] reads.
pub fn dir(crd: &Value, old: &[Value], new: &[Value]) -> TestDir {
    let dir = TestDir::empty();
    dir.write("crd.json", crd.to_string())
        .write("old.json", json!(old).to_string())
        .write("new.json", json!(new).to_string());
    dir
}

/// A directory with an update of one Sample's `spec`, and a CRD that gives `spec` this schema.
pub fn with_spec_update(schema: Value, old: Value, new: Value) -> TestDir {
    dir(
        &crd_with_spec(schema),
        &[sample("s", old)],
        &[sample("s", new)],
    )
}

/// The schema with these CEL validation rules.
pub fn with_rules(mut schema: Value, rules: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let rules = rules.into_iter().map(|rule| json!({"rule": rule.as_ref()}));
    schema["x-kubernetes-validations"] = rules.collect();
    schema
}

/// Checks an update of `spec` from "a" to "b", under a CRD with this rule.
pub fn check_under_rule(rule: &str) -> Run {
    let schema = with_rules(json!({"type": "string"}), [rule]);
    with_spec_update(schema, json!("a"), json!("b")).run(CHECK)
}

fn results_of(crd: &Value, old: &[Value], new: &[Value], sync_options: &str) -> Vec<Value> {
    let dir = dir(crd, old, &with_sync_options(new, sync_options));
    let report = dir.run(&format!("{CHECK} --tool argocd -o json")).json();
    let results = report["results"].as_array().unwrap().clone();
    assert_eq!(results.len(), new.len());
    results
}

#[test]
fn transition_rules_get_the_api_servers_verdict() {
    let (crd, writes) = crd_cases::transitions();
    let old: Vec<_> = writes
        .iter()
        .filter_map(|write| write.stored.clone())
        .collect();
    let new: Vec<_> = writes.iter().map(|write| write.incoming.clone()).collect();
    let mut failures = Vec::new();
    for (write, result) in writes.iter().zip(results_of(&crd, &old, &new, LENIENT_PUT)) {
        let is_unchecked = result.to_string().contains("not checked");
        if result["allowed"] != write.is_admitted || is_unchecked {
            failures.push(format!("{}\n  {result}", write.description));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_manifest_equals_its_stored_form() {
    let (mut crd, cases) = crd_cases::storing();
    let spec = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    *spec = with_rules(spec.take(), ["self == oldSelf"]);
    let live: Vec<_> = cases
        .iter()
        .map(|case| {
            let mut object = case.manifest.clone();
            object["spec"] = case.stored_spec.clone();
            object["metadata"]["uid"] = "1".into();
            let applied = case.manifest.to_string();
            object["metadata"]["annotations"] =
                json!({"kubectl.kubernetes.io/last-applied-configuration": applied});
            object
        })
        .collect();
    let manifests: Vec<_> = cases.into_iter().map(|case| case.manifest).collect();
    for result in results_of(&crd, &live, &manifests, LENIENT_PATCH) {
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
        let dir = with_spec_update(schema.clone(), old, new);
        dir.write("policy.yaml", policy.to_string());
        dir.run(&format!("{CHECK} policy.yaml"))
    };
    assert_snapshot!(check(json!({"tier": "gold"}), json!({"teir": "tin"})), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Sample dev/s (new.json:1)
      note: the CRD does not declare spec.teir: the API server drops such fields, and kubectl refuses them
    1 request: 1 admitted
    ");
    assert_snapshot!(check(json!({}), json!({"tier": "tin"})), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Sample dev/s (new.json:1)
      deny: r: spec.tier is create-only: cannot change "gold" to "tin"
    1 request: 1 denied
    "#);
}

#[test]
fn a_status_write_changes_only_the_status_and_no_other_write_does() {
    let (crd, manifest, writes) = crd_cases::status_writes();
    for write in writes {
        let dir = dir(&crd, &[], &[]);
        let mut stored = manifest.clone();
        stored.as_object_mut().unwrap().remove("status");
        dir.write("request.json", write.request(&stored).to_string());
        let report = dir.run("check --crd crd.json --request request.json -o json");
        write.assert_is_answered_by(&report.json()["results"][0]);
    }
}

#[test]
fn a_refusal_names_the_field_with_both_values_and_says_what_to_do() {
    let size = json!({"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "is\nimmutable"}]});
    let disk = json!({"type": "object", "properties": {"name": {"type": "string"}, "size": size}});
    let disks = json!({"type": "array", "items": disk, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]});
    let with_size = |size: &str| json!([{"name": "data", "size": size}]);
    assert_snapshot!(with_spec_update(disks, with_size("1Gi"), with_size("2Gi")).run(CHECK), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Sample dev/s (new.json:1)
      deny: samples.example.com: spec[name=data].size: cannot change "1Gi" to "2Gi" (the CRD says: is\nimmutable)
      remedy: Keep the stored value, or delete the Sample and create it again.
    1 request: 1 denied
    "#);

    let number = json!({"type": "integer"});
    let pair = json!({"type": "object", "properties": {"a": number, "b": number}});
    let pair = with_rules(pair, ["self.a == oldSelf.a"]);
    let check =
        |new: Value| with_spec_update(pair.clone(), json!({"a": 1, "b": 1}), new).run(CHECK);
    assert_snapshot!(check(json!({"a": 2, "b": 2})), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Sample dev/s (new.json:1)
      deny: samples.example.com: spec: cannot change spec.a from 1 to 2 (the CRD requires "self.a == oldSelf.a")
      remedy: Keep the stored value, or delete the Sample and create it again.
    1 request: 1 denied
    "#);
    assert_snapshot!(check(json!({"b": 1})), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Sample dev/s (new.json:1)
      deny: samples.example.com: spec: cannot remove spec.a, which is 1 (the rule "self.a == oldSelf.a" failed with an error: no such key: a)
      remedy: Set the fields that the rule reads. If the stored Sample lacks them, delete it and create it again.
    1 request: 1 denied
    "#);
}

/// The API server evaluates these in a stored CRD, but 1.34 admits no new rule that has them.
#[test]
fn the_newer_functions_of_lists_are_evaluated() {
    let mut table = Table::default();
    for expression in [
        "[self, oldSelf, self].distinct().sort() == ['a', 'b']",
        "[[oldSelf], [self]].flatten().reverse().slice(0, 1) == ['b']",
        "['bb', oldSelf].sortBy(x, size(x)) == ['a', 'bb']",
    ] {
        table.add(
            expression.to_string(),
            check_under_rule(&format!("!({expression})")).exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_rule_that_cannot_be_evaluated_gets_a_warning() {
    let mut table = Table::default();
    for rule in [
        "self.isNewerThan(oldSelf)",
        "self == oldSelf ||",
        "self + oldSelf",
        r"self.matches(oldSelf + r'\C')",
    ] {
        table.add(rule.to_string(), check_under_rule(rule).exits_with(0));
    }
    assert_snapshot!(table);
    // An unknown function does not matter if the rest of the rule decides.
    check_under_rule("self.isNewerThan(oldSelf) && self == oldSelf").exits_with(1);
}

#[test]
fn a_kind_with_no_crd_or_no_schema_gets_a_note() {
    let (old, new) = ([sample("s", json!(1))], [sample("s", json!(2))]);
    let crd = crd_cases::crd(Value::Null);
    let run = dir(&crd, &old, &new).run("check --old old.json --new new.json");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Sample dev/s (new.json:1)
      note: the API server's own rules were not checked: pass its CRD with --crd
    1 request: 1 admitted
    ");
    let run = dir(&crd, &old, &new).run(CHECK);
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Sample dev/s (new.json:1)
      note: the API server's own rules were not checked: its CRD has no schema for this version
    1 request: 1 admitted
    ");
}
