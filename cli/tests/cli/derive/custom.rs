//! What is printed for a CRD.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Derived, crd, shapes};
use crate::support::Table;

fn frozen() -> Value {
    json!({"type": "integer", "rule": "self == oldSelf"})
}

#[test]
fn each_shape_gives_one_lint_clean_rule() {
    let mut failures = Vec::new();
    for shape in shapes() {
        let derived = Derived::from(&crd(&shape), "");
        let is_right = derived.run.code == 0 && derived.checks() == [shape["gives"].clone()];
        if !is_right || !derived.run.stderr.is_empty() || derived.findings() != json!([]) {
            let (name, run) = (&shape["name"], &derived.run);
            failures.push(format!("{name}:\n{}{}", run.stdout, run.stderr));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_manuals_example_is_what_is_printed() {
    let manual = field_guard_testkit::files::read("docs/commands/derive.md");
    let size = json!({"type": "integer", "rule": {"rule": "self >= oldSelf", "message": "size may only grow"}});
    let zone = json!({"type": "string", "minLength": 1, "rule": {"rule": "self == oldSelf", "message": "zone is immutable"}});
    let image = json!({"type": "string", "rule": "self.startsWith(oldSelf)"});
    let printed = Derived::from_spec(
        json!({"properties": {"size": size, "zone": zone, "image": image}}),
        "",
    )
    .run;
    assert_snapshot!(printed.stderr, @"note: 1 rule of the CRDs could not be fully translated; see the comments in the output");
    let printed = printed.exits_with(0).stdout;
    assert!(
        manual.contains(&format!("```yaml\n{printed}```")),
        "{printed}"
    );
}

#[test]
fn a_rule_that_is_left_out_is_listed_with_the_cause() {
    let mut table = Table::default();
    for (mut field, rule) in [
        (json!({"type": "integer"}), "self <= oldSelf + 1"),
        (json!({"type": "integer"}), "self == oldSelf &&"),
        (
            json!({"type": "string", "format": "duration"}),
            "self == oldSelf",
        ),
        (json!({"properties": {}}), "self.b == oldSelf.b"),
    ] {
        field["rule"] = rule.into();
        let derived = Derived::from_spec(json!({"properties": {"a": field}}), "");
        table.add(rule.to_string(), derived.run.exits_with(1));
    }
    assert_snapshot!(table);
}

#[test]
fn the_rest_of_a_rule_is_kept_where_a_part_is_left_out() {
    let rule = "self.?a == oldSelf.?a && self.b.startsWith(oldSelf.b)";
    let derived = Derived::from_spec(
        json!({"properties": {"a": "string", "b": "string"}, "rule": rule}),
        "",
    );
    assert_eq!(
        derived.verdict(json!({"a": "x", "b": "x"}), json!({"a": "y", "b": "x"})),
        "deny"
    );
    assert_snapshot!(derived.run, @"
    exit_code: 0
    ----- stdout -----
    rules:
      # From the CRD samples.example.com.
      # Translated in part, at spec: the settings have no equivalent of its startsWith().
      #   self.?a == oldSelf.?a && self.b.startsWith(oldSelf.b)
      - name: sample
        apiGroups: [example.com]
        kinds: [Sample]
        createOnly:
          - spec.a
    ----- stderr -----
    note: 1 rule of the CRDs could not be fully translated; see the comments in the output
    ");
}

#[test]
fn a_rule_that_fails_without_a_spec_guards_only_its_own_field() {
    let rule = "!has(oldSelf.status) || !oldSelf.status.?done.orValue(false) || self.spec.?a == oldSelf.spec.?a";
    let shape = json!({"spec": {"properties": {"a": "integer"}}, "status": {"properties": {"done": "boolean"}}, "rule": rule});
    let mut crd = crd(&shape);
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["required"] = json!([]);
    let derived = Derived::from(&crd, "");
    let entry = json!({"path": "spec.a", "when": [{"path": "status.done", "in": [true]}]});
    assert_eq!(derived.checks(), [json!({"createOnly": [entry]})]);
    assert_snapshot!(derived.run, @"
    exit_code: 0
    ----- stdout -----
    rules:
      # From the CRD samples.example.com.
      # Translated in part, at the top level: it also refuses some updates in which one of the objects
      # has no spec.
      #   !has(oldSelf.status) || !oldSelf.status.?done.orValue(false) || self.spec.?a == oldSelf.spec.?a
      - name: sample
        apiGroups: [example.com]
        kinds: [Sample]
        createOnly:
          - path: spec.a
            when: [{path: status.done, in: [true]}]
    ----- stderr -----
    note: 1 rule of the CRDs could not be fully translated; see the comments in the output
    ");
}

#[test]
fn a_crd_with_no_transition_rule_gets_a_hint() {
    let derived = Derived::from_spec(
        json!({"properties": {"a": {"type": "string", "rule": "self != 'oldSelf'"}}}),
        "",
    );
    assert_snapshot!(derived.run, @"
    exit_code: 1
    ----- stderr -----
    note: nothing to derive for Sample.example.com: no rule limits an update; --from-descriptions may find fields that are only described as immutable
    note: found no rules to print; name a built-in kind, or give CRDs that have transition rules
    ");
}

#[test]
fn a_guarded_count_is_guarded_in_scale_requests_too() {
    let size = json!({"type": "integer", "default": 1, "rule": "self >= oldSelf"});
    let mut crd = crd(&json!({"spec": {"properties": {"size": size}}}));
    crd["spec"]["versions"][0]["subresources"]["scale"] =
        json!({"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"});
    let derived = Derived::from(&crd, "");
    assert_eq!(
        derived.rules()[0]["scale"],
        json!({"resources": ["samples"], "replicasPath": "spec.size"})
    );
    assert_eq!(derived.findings(), json!([]));
}

#[test]
fn kinds_are_chosen_by_name_and_equal_names_get_distinct_rules() {
    let one = crd(&json!({"spec": {"properties": {"a": frozen()}}}));
    let mut other = one.clone();
    other["spec"]["group"] = "other.example".into();
    let both = json!([one, other]);
    let printed = |kinds: &str| {
        let rules = Derived::from(&both, kinds).rules();
        rules
            .iter()
            .map(|rule| json!([rule["name"], rule["apiGroups"][0]]))
            .collect::<Value>()
    };
    assert_eq!(
        printed(""),
        json!([["sample", "example.com"], ["sample-2", "other.example"]])
    );
    assert_eq!(
        printed("samples.other.example Deployment"),
        json!([["workload-selector", "apps"], ["sample", "other.example"]])
    );
}
