//! The `namespaceSelector` that `manifest` makes of a rule's conditions on its Namespace's labels.

use field_guard_testkit::files::yaml_documents;
use serde_json::{Value, json};

use super::{manifest, manifest_documents};
use crate::support::{TestDir, lint_codes};

/// A condition on the label `env` of the request's Namespace.
fn on_env(mut test: Value) -> Value {
    test["object"] =
        json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
    test["path"] = json!("metadata.labels.env");
    test
}

fn in_production() -> Value {
    on_env(json!({"in": ["production"]}))
}

/// The expressions of each policy's `namespaceSelector`.
fn selectors(rules: Value, flags: &str) -> Vec<Value> {
    let mut documents = manifest_documents(rules, flags);
    documents.retain(|document| document["kind"] == "ClusterAdmissionPolicy");
    let expressions =
        |policy: &Value| policy["spec"]["namespaceSelector"]["matchExpressions"].clone();
    documents.iter().map(expressions).collect()
}

#[test]
fn a_selector_passes_every_namespace_in_which_the_rule_can_apply() {
    let requires = |operator: &str| json!([{"key": "env", "operator": operator}]);
    let lists =
        |operator: &str| json!([{"key": "env", "operator": operator, "values": ["a", "b"]}]);
    for (test, expected) in [
        (json!({"in": ["b", "a"]}), lists("In")),
        (json!({"notIn": ["a", "b"]}), lists("NotIn")),
        (json!({"matches": ["a", "b"]}), lists("In")),
        (json!({"exists": true}), requires("Exists")),
        (json!({"exists": false}), requires("DoesNotExist")),
        (json!({"matches": "prod*"}), requires("Exists")),
        (
            json!({"in": ["a"], "compare": "ignoreCase"}),
            requires("Exists"),
        ),
        (json!({"in": ["not a label value"]}), requires("Exists")),
        (json!({"notMatches": "dev*"}), Value::Null),
        (
            json!({"notIn": ["a"], "compare": "ignoreCase"}),
            Value::Null,
        ),
    ] {
        let rule = json!({"denyDelete": true, "when": [on_env(test.clone())]});
        assert_eq!(selectors(json!([rule]), ""), [expected], "{test}");
    }
}

#[test]
fn other_lookups_and_an_entrys_conditions_get_no_selector() {
    let mut other_namespace = in_production();
    other_namespace["object"]["name"] = json!({"path": "spec.target"});
    let mut annotation = in_production();
    annotation["path"] = json!("metadata.annotations.env");
    let rules = json!([
        {"denyDelete": true, "when": [other_namespace]},
        {"denyDelete": true, "when": [annotation]},
        {"createOnly": ["spec.a", {"path": "spec.b", "when": [in_production()]}]},
        // This applies to every Namespace object, whatever its own labels are.
        {"apiGroups": "*", "kinds": "*", "denyDelete": true, "when": [on_env(json!({"exists": false}))]},
    ]);
    assert_eq!(selectors(rules, ""), [Value::Null]);
}

#[test]
fn the_users_selector_is_kept_apart_from_the_rules() {
    let rules = json!([{"denyDelete": true}, {"denyDelete": true, "when": [in_production()]}]);
    let [own, production] = [
        json!({"key": "team", "operator": "Exists"}),
        json!({"key": "env", "operator": "In", "values": ["production"]}),
    ];
    let flag = "--namespace-selector team";
    assert_eq!(
        selectors(rules.clone(), flag),
        [json!([own]), json!([own, production])]
    );
    assert_eq!(
        selectors(rules.clone(), "--no-filter"),
        [Value::Null, Value::Null]
    );
    for flags in ["", flag] {
        let first = manifest(rules.clone(), flags).stdout;
        let again = TestDir::empty().run_with_input("manifest - --module m", &first);
        assert_eq!(again.stdout, first);
    }
}

#[test]
fn a_selector_goes_stale_when_the_condition_changes() {
    let printed = manifest(json!([{"denyDelete": true, "when": [in_production()]}]), "").stdout;
    let mut policy = yaml_documents(&printed).remove(0);
    let is_stale = |policy: &Value| {
        let run = TestDir::empty().run_with_input("lint - -o json", &policy.to_string());
        lint_codes(&run.json()).contains(&"stale-filter")
    };
    assert!(!is_stale(&policy));
    policy["spec"]["settings"]["rules"][0]["when"][0]["in"] = json!(["production", "staging"]);
    assert!(is_stale(&policy));
}

/// Rule `b` denies the change that `a` would revert. In a policy of its own, `a` would hide it.
#[test]
fn a_revert_in_one_policy_hides_no_denial_in_another() {
    let exception = json!({"name": "tool", "users": "tool", "action": "revert"});
    let rules = json!([
        {"createOnly": "spec.a", "action": "revert", "when": [in_production()]},
        {"createOnly": "spec.a", "exceptions": [exception]},
    ]);
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "dev", "labels": {"env": "production"}}});
    let dir = TestDir::empty();
    dir.write("policy.yaml", manifest(rules, "").stdout)
        .write("namespace.yaml", namespace.to_string())
        .write_update(json!({"spec": {"a": 1}}), json!({"spec": {"a": 2}}));
    dir.check("--objects namespace.yaml").exits_with(1);
    let reverted = dir
        .check("--objects namespace.yaml --as tool")
        .exits_with(0);
    assert!(reverted.stdout.starts_with("reverted"), "{reverted}");
}
