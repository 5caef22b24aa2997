//! Tests of [`DeploymentCheck`], through files.

use std::fs;
use std::path::PathBuf;

use field_guard_analysis::policy;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{AdmissionDecision, AdmissionResult, DeploymentCheck};

/// A check whose files are in a temporary folder.
struct Harness {
    folder: TempDir,
    check: DeploymentCheck,
}

impl Harness {
    /// A check against one rule for ConfigMaps, which has these further keys.
    fn with_rule(mut rule: Value) -> Self {
        let mut harness = Harness {
            folder: TempDir::new().unwrap(),
            check: DeploymentCheck::default(),
        };
        json_patch::merge(
            &mut rule,
            &json!({"name": "r", "apiGroups": [""], "kinds": ["ConfigMap"]}),
        );
        let path = harness.write("policy.json", &[json!({"rules": [rule]})]);
        harness.check.policies = policy::read(&path).unwrap();
        harness
    }

    fn write(&self, name: &str, documents: &[Value]) -> PathBuf {
        let path = self.folder.path().join(name);
        let documents: Vec<_> = documents.iter().map(Value::to_string).collect();
        fs::write(&path, documents.join("\n")).unwrap();
        path
    }

    fn deploy(&mut self, old: &[Value], new: &[Value]) -> Result<Vec<AdmissionResult>> {
        self.check.files.old = Some(self.write("old.json", old).into());
        self.check.files.new = Some(self.write("new.json", new).into());
        let mut results = Vec::new();
        self.check
            .run_offline(&mut Notes::default(), |result, _| results.push(result))?;
        Ok(results)
    }

    fn replay(&self, request: &Value) -> Result<AdmissionResult> {
        let path = self.write("review.json", &[json!({"request": request})]);
        let mut results = Vec::new();
        self.check
            .run_recorded(&path, &mut Notes::default(), |result, _| {
                results.push(result)
            })?;
        Ok(results.remove(0))
    }
}

fn config_map(name: &str, zone: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"zone": zone}})
}

fn summary(results: &[AdmissionResult]) -> Vec<String> {
    let line =
        |result: &AdmissionResult| format!("{} {}", result.decision.as_str(), result.title());
    results.iter().map(line).collect()
}

#[test]
fn objects_are_paired_into_updates_creates_and_deletes() {
    let old = [config_map("dropped", "a"), config_map("kept", "a")];
    let new = [config_map("kept", "b"), config_map("added", "a")];
    let results = Harness::with_rule(json!({"createOnly": "data.zone"})).deploy(&old, &new);
    assert_eq!(
        summary(&results.unwrap()),
        [
            "deny UPDATE ConfigMap default/kept",
            "allow CREATE ConfigMap default/added",
            "allow DELETE ConfigMap default/dropped",
        ]
    );
}

#[test]
fn a_helm_hook_is_deleted_and_created_again() {
    let mut hook = config_map("hook", "a");
    hook["metadata"]["annotations"] = json!({"helm.sh/hook": "pre-upgrade"});
    let hook = [hook];
    let results = Harness::with_rule(json!({"denyDelete": true})).deploy(&hook, &hook);
    assert_eq!(
        summary(&results.unwrap()),
        [
            "deny DELETE ConfigMap default/hook",
            "allow CREATE ConfigMap default/hook"
        ]
    );
}

#[test]
fn an_inconclusive_result_is_denied_unless_that_is_allowed() {
    let mut harness = Harness::with_rule(json!({"ownership": "data.zone"}));
    let (old, new) = ([config_map("c", "a")], [config_map("c", "b")]);
    for (allow, expected) in [
        (false, AdmissionDecision::Deny),
        (true, AdmissionDecision::Allow),
    ] {
        harness.check.options.allow_inconclusive = allow;
        let results = harness.deploy(&old, &new).unwrap();
        assert_eq!(
            (results[0].decision, results[0].inconclusive.len()),
            (expected, 1)
        );
    }
}

#[test]
fn an_empty_deployment_is_an_error_unless_that_is_allowed() {
    let mut harness = Harness::with_rule(json!({"createOnly": "data.zone"}));
    let old = [config_map("c", "a")];
    let error = harness.deploy(&old, &[]).err().unwrap();
    assert!(error.to_string().contains("--allow-empty"), "{error}");
    harness.check.files.allow_empty = true;
    let results = harness.deploy(&old, &[]).unwrap();
    assert_eq!(summary(&results), ["allow DELETE ConfigMap default/c"]);
}

#[test]
fn a_recorded_request_may_be_incomplete_and_have_invalid_objects() {
    let object = |size: i64| json!({"metadata": {"labels": 5, "size": size}});
    let request = json!({
        "operation": "UPDATE",
        "kind": {"kind": "ConfigMap"},
        "oldObject": object(i64::MAX),
        "object": object(i64::MAX - 1),
    });
    let result = Harness::with_rule(json!({"createOnly": "metadata.size"})).replay(&request);
    assert_eq!(result.unwrap().violations[0].path, "metadata.size");
}

#[test]
fn a_recorded_field_of_the_wrong_type_is_an_error_only_if_rules_read_it() {
    let mut harness = Harness::with_rule(json!({"createOnly": "data.zone"}));
    let request =
        json!({"operation": "CREATE", "kind": {"kind": "ConfigMap"}, "namespace": 5, "object": {}});
    let error = harness.replay(&request).err().unwrap().to_string();
    assert!(
        error.ends_with("request.namespace is not a string"),
        "{error}"
    );
    harness.check.policies.clear();
    assert_eq!(
        harness.replay(&request).unwrap().decision,
        AdmissionDecision::Allow
    );

    let mut update = request;
    json_patch::merge(
        &mut update,
        &json!({"operation": "UPDATE", "kind": {"version": "v1"}, "oldObject": {}}),
    );
    assert!(harness.replay(&update).is_err());
}
