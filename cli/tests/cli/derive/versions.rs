//! Derived settings deny nothing that any served version admits, nor what CEL takes for unchanged.

use field_guard_testkit::crd_cases::sample;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Derived, crd};

/// The CRD of `Sample`, with these fields of `spec` in v1 and in v2.
fn in_two_versions(v1: Value, v2: Value) -> Value {
    let mut both = crd(&json!({"spec": v1}));
    let mut second = crd(&json!({"spec": v2}))["spec"]["versions"][0].take();
    (second["name"], second["storage"]) = ("v2".into(), false.into());
    both["spec"]["versions"]
        .as_array_mut()
        .unwrap()
        .push(second);
    both
}

fn ruled(rule: &str) -> Value {
    json!({"type": "integer", "rule": rule})
}

fn frozen() -> Value {
    ruled("self == oldSelf")
}

/// Whether the installed settings admit a change of `spec`, in v1 and in v2.
fn admits(derived: &Derived, old: &Value, new: &Value) -> [bool; 2] {
    let dir = &derived.dir;
    let installed = dir
        .run("manifest policy.yaml --module m --crd crd.json")
        .exits_with(0);
    dir.write("installed.yaml", installed.stdout);
    ["v1", "v2"].map(|version| {
        for (file, spec) in [("old.yaml", old), ("new.yaml", new)] {
            let mut object = sample("s", spec.clone());
            object["apiVersion"] = format!("example.com/{version}").into();
            dir.write(file, object.to_string());
        }
        dir.run("check installed.yaml --crd crd.json --old old.yaml --new new.yaml")
            .code
            == 0
    })
}

#[test]
fn only_what_every_version_refuses_is_refused() {
    let v1 = json!({"properties": {"same": frozen(), "freed": frozen(), "relaxed": frozen(), "later": "integer"}});
    let v2 = json!({"properties": {"same": frozen(), "freed": "integer", "relaxed": ruled("self >= oldSelf"), "later": frozen()}});
    let derived = Derived::from(&in_two_versions(v1, v2), "");
    for (field, new, is_admitted) in [
        ("same", 2, false),
        ("freed", 2, true),
        ("later", 2, true),
        ("relaxed", 2, true),
        ("relaxed", 0, false),
    ] {
        let verdicts = admits(&derived, &json!({field: 1}), &json!({field: new}));
        assert_eq!(verdicts, [is_admitted; 2], "{field}: {new}");
    }
    assert_eq!(derived.findings(), json!([]));
    assert_snapshot!(derived.run, @"
    exit_code: 0
    ----- stdout -----
    rules:
      # From the CRD samples.example.com.
      # Not translated, at spec.freed: it is a rule of v1, and v2 may admit what it refuses; a policy
      # checks writes in every version.
      #   self == oldSelf
      # Not translated, at spec.relaxed: it is a rule of v1, and v2 may admit what it refuses; a policy
      # checks writes in every version.
      #   self == oldSelf
      # Not translated, at spec.later: it is a rule of v2, and v1 may admit what it refuses; a policy
      # checks writes in every version.
      #   self == oldSelf
      - name: sample
        apiGroups: [example.com]
        kinds: [Sample]
        createOnly:
          - path: spec.same
            allow: [set, unset]

      # These paths overlap those above, or could not share their rule. Only one entry of a rule applies
      # to each field.
      - name: sample-2
        apiGroups: [example.com]
        kinds: [Sample]
        createOnly:
          - path: spec.relaxed
            allow: [set, unset, increase]
    ----- stderr -----
    note: 3 rules of the CRDs could not be fully translated; see the comments in the output
    ");
}

#[test]
fn versions_that_agree_share_one_rule() {
    let spec = json!({"properties": {"a": frozen()}});
    let derived = Derived::from(&in_two_versions(spec.clone(), spec), "");
    let entry = json!({"path": "spec.a", "allow": ["set", "unset"]});
    assert_eq!(derived.checks(), [json!({"createOnly": [entry]})]);
    assert_eq!(derived.run.stderr, "");
}

#[test]
fn a_frozen_parent_in_one_version_covers_a_frozen_field_in_another() {
    let v1 = json!({"properties": {"a": "integer", "b": "integer"}, "rule": "self == oldSelf"});
    let v2 = json!({"properties": {"a": frozen(), "b": "integer"}});
    let derived = Derived::from(&in_two_versions(v1, v2), "");
    assert_eq!(
        admits(&derived, &json!({"a": 1}), &json!({"a": 2})),
        [false; 2]
    );
    assert_eq!(
        admits(&derived, &json!({"b": 1}), &json!({"b": 2})),
        [true; 2]
    );
}

#[test]
fn a_field_that_a_version_lacks_stays_guarded_unless_a_webhook_converts_it() {
    let mut crd = in_two_versions(
        json!({"properties": {"old": "integer"}}),
        json!({"properties": {"new": frozen()}}),
    );
    let derived = Derived::from(&crd, "");
    assert_eq!(
        admits(&derived, &json!({"new": 1}), &json!({"new": 2})),
        [true, false]
    );

    crd["spec"]["conversion"] = json!({"strategy": "Webhook"});
    let run = Derived::from(&crd, "").run;
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
      # From the CRD samples.example.com.
      # Not translated, at spec.new: it is a rule of v2, and v1 may admit what it refuses; a policy
      # checks writes in every version.
      #   self == oldSelf
    ----- stderr -----
    note: 1 rule of the CRDs could not be fully translated; see the comments in the output
    note: found no rules to print; name a built-in kind, or give CRDs that have transition rules
    ");
    crd["spec"]["versions"][0]["served"] = false.into();
    assert_snapshot!(Derived::from(&crd, "").run, @"
    exit_code: 0
    ----- stdout -----
    rules:
      # From the CRD samples.example.com.
      - name: sample
        apiGroups: [example.com]
        kinds: [Sample]
        createOnly:
          - path: spec.new
            allow: [set, unset]
    ");
}

#[test]
fn undeclared_fields_are_compared_as_the_api_server_compares_them() {
    let open =
        json!({"x-kubernetes-preserve-unknown-fields": true, "properties": {"known": "integer"}});
    let resource =
        json!({"x-kubernetes-embedded-resource": true, "properties": {"known": "integer"}});
    let list = json!({"type": "array", "x-kubernetes-preserve-unknown-fields": true, "items": {"properties": {"known": "integer"}}});
    let spec = json!({"properties": {"open": open, "resource": resource, "list": list, "id": "integer"}, "rule": "self == oldSelf"});
    let derived = Derived::from_spec(spec, "");
    let with_metadata =
        |metadata: Value| json!({"apiVersion": "v1", "kind": "A", "metadata": metadata});
    for (field, old, new, verdict) in [
        ("open", json!({"a": 1}), json!({"b": 2}), "allow"),
        ("open", json!({"known": 1}), json!({"b": 2}), "allow"),
        (
            "open",
            json!({"a": {"b": 1}}),
            json!({"a": {"c": 1}}),
            "deny",
        ),
        ("open", json!({"known": 1}), json!({"known": 2}), "deny"),
        ("list", json!([{"a": 1}]), json!([{"b": 1}]), "allow"),
        ("list", json!([{"a": 1}]), json!([{"a": 2}]), "deny"),
        (
            "resource",
            with_metadata(json!({"labels": {"a": "b"}})),
            with_metadata(json!({"annotations": {"a": "b"}})),
            "allow",
        ),
        (
            "resource",
            with_metadata(json!({"name": "a"})),
            with_metadata(json!({"name": "b"})),
            "deny",
        ),
        ("id", json!(1), json!(2), "deny"),
    ] {
        let ours = derived.verdict(json!({field: old}), json!({field: new}));
        let theirs = derived
            .dir
            .run("check --crd crd.json --old old.yaml --new new.yaml -o json");
        assert_eq!(
            [&ours, &theirs.json()["results"][0]["verdict"]],
            [verdict; 2],
            "{field}: {old} to {new}"
        );
    }
    assert_eq!(derived.findings(), json!([]));
    assert_snapshot!(derived.run, @r#"
    exit_code: 0
    ----- stdout -----
    rules:
      # From the CRD samples.example.com.
      # Translated in part, at spec: the API server compares an undeclared field only if both objects
      # have it, so the settings allow adding and removing the fields of that object.
      #   self == oldSelf
      - name: sample
        apiGroups: [example.com]
        kinds: [Sample]
        # Unlike the CRD, this treats a nested empty list as unset.
        createOnly:
          - path: spec
            allow: [set, unset]
          - path:
              - "spec.list[*].*"
              - "spec.open.*"
              - "spec.resource.metadata.*"
            allow: [add, remove]
    ----- stderr -----
    note: 1 rule of the CRDs could not be fully translated; see the comments in the output
    "#);
}

#[test]
fn strict_freezes_undeclared_fields_too() {
    let open = json!({"x-kubernetes-preserve-unknown-fields": true, "rule": "self == oldSelf"});
    let spec = json!({"properties": {"open": open}});
    let verdict = |flags| {
        Derived::from_spec(spec.clone(), flags)
            .verdict(json!({"open": {"a": 1}}), json!({"open": {"b": 1}}))
    };
    assert_eq!([verdict(""), verdict("--strict")], ["allow", "deny"]);
}
