//! `--strict`, `--from-descriptions`, and the manual's exception that reverts.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Derived, crd, shapes};

#[test]
fn strict_refuses_to_remove_a_guarded_field_or_its_parent() {
    let spec = json!({"properties": {"a": {"properties": {"b": {"type": "string", "rule": "self == oldSelf"}}}}});
    let (loose, strict) = (
        Derived::from_spec(spec.clone(), ""),
        Derived::from_spec(spec, "--strict"),
    );
    let stored = json!({"a": {"b": "x"}});
    for removed in [json!({"a": {}}), json!({})] {
        assert_eq!(loose.verdict(stored.clone(), removed.clone()), "allow");
        assert_eq!(strict.verdict(stored.clone(), removed.clone()), "deny");
        assert_eq!(strict.verdict(removed, stored.clone()), "allow");
    }
}

#[test]
fn strict_prevents_bypassing_other_rules_by_removal() {
    let list = json!({"type": "array", "items": "string", "x-kubernetes-list-type": "set"});
    for (mut field, rule, stored) in [
        (json!({"type": "integer"}), "self >= oldSelf", json!(2)),
        (json!({"type": "boolean"}), "!oldSelf || self", json!(true)),
        (
            json!({"type": "string"}),
            "oldSelf != 'x' || self == 'x'",
            json!("x"),
        ),
        (
            json!({"type": "string"}),
            "oldSelf == '' || self == oldSelf",
            json!("x"),
        ),
        (list.clone(), "oldSelf.all(x, x in self)", json!(["x"])),
        (list, "self.all(x, x in oldSelf)", json!(["x"])),
        (
            json!({"properties": {"b": "string"}}),
            "!has(oldSelf.b) || has(self.b)",
            json!({"b": "x"}),
        ),
        (
            json!({"properties": {"b": "string"}}),
            "has(oldSelf.b) || !has(self.b)",
            json!({}),
        ),
    ] {
        field["rule"] = rule.into();
        let strict = Derived::from_spec(json!({"properties": {"a": field}}), "--strict");
        assert_eq!(
            strict.verdict(json!({"a": stored}), json!({})),
            "deny",
            "{rule}\n{}",
            strict.run.stdout
        );
        assert_eq!(
            strict.verdict(json!({}), json!({"a": stored})),
            "allow",
            "{rule}"
        );
    }
}

#[test]
fn every_shape_is_lint_clean_under_strict() {
    for shape in shapes() {
        let derived = Derived::from(&crd(&shape), "--strict");
        assert_eq!(derived.findings(), json!([]), "{}", derived.run.stdout);
    }
}

#[test]
fn fields_that_are_only_described_as_immutable_warn() {
    let described = |text: &str| json!({"type": "integer", "description": text});
    let mut ruled = described("Immutable.");
    ruled["rule"] = "self >= oldSelf".into();
    let spec = json!({"properties": {
        "a": described("Immutable. The zone to run in."),
        "b": described("The size.\nThis field cannot be\nchanged."),
        "c": described("Once set, c is immutable."),
        "hedged": described("This field is immutable if the disk is attached."),
        "negated": described("This field is not immutable."),
        "other": described("Names a snapshot. Snapshots are immutable."),
        "pod": {"properties": {"containers": described("Cannot be updated."), "hostNetwork": "boolean"}},
        "ruled": ruled,
    }});
    assert_eq!(Derived::from_spec(spec.clone(), "").rules().len(), 1);

    let derived = Derived::from_spec(spec, "--from-descriptions");
    let entry = json!({"path": ["spec.a", "spec.b", "spec.c"], "allow": ["set", "unset"]});
    assert_eq!(
        derived.checks()[1..],
        [json!({"createOnly": [entry], "action": "warn"})]
    );
    assert_eq!(derived.verdict(json!({"a": 1}), json!({"a": 2})), "warn");
    assert_eq!(derived.findings(), json!([]));
}

#[test]
fn the_manuals_exception_turns_refusals_into_reverts() {
    let manual = field_guard_testkit::files::read("docs/commands/derive.md");
    let exception = manual
        .lines()
        .find(|line| line.starts_with("exceptions: "))
        .unwrap();
    let derived = Derived::from_spec(
        json!({"properties": {"a": {"type": "integer", "rule": "self == oldSelf"}}}),
        "",
    );
    derived.dir.write(
        "policy.yaml",
        format!("{}{exception}\n", derived.run.stdout),
    );
    assert_eq!(derived.verdict(json!({"a": 1}), json!({"a": 2})), "revert");
    assert_eq!(derived.findings(), Value::Array(Vec::new()));
    let run = derived.dir.check("--crd crd.json --server-rules");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    reverted UPDATE Sample dev/s (new.yaml:1)
      revert: sample: spec.a is restricted: cannot change 1 to 2 (it may only be set or be unset)
        puts back spec.a: 1
      exception: sample/put-back
    1 request: 1 reverted
    ");
}
