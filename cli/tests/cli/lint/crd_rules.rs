//! Exceptions that have no effect, because the CRD's own rule still refuses the change.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{for_kind, settings};
use crate::derive::crd;
use crate::support::{Run, TestDir, lint_codes};

fn dir(settings: &Value) -> TestDir {
    let frozen = json!({"type": "string", "rule": "self == oldSelf"});
    let disk = json!({"properties": {"name": "string", "class": frozen, "note": "string"}});
    let fields = json!({
        "zone": frozen,
        "free": "string",
        "size": {"type": "integer", "rule": "self >= oldSelf"},
        "net": {"properties": {"id": "string"}, "rule": "self == oldSelf"},
        "disks": {"type": "array", "items": disk, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
    });
    let dir = TestDir::empty();
    dir.write(
        "crd.json",
        crd(&json!({"spec": {"properties": fields}})).to_string(),
    )
    .write("p.yaml", settings.to_string());
    dir
}

fn excepting(rule: Value, action: &str) -> Value {
    let mut settings = settings(&[for_kind("example.com", "Sample", rule)]);
    settings["exceptions"] = json!([{"name": "admin", "users": ["kim"], "action": action}]);
    settings
}

fn lint(settings: &Value, flags: &str) -> Run {
    dir(settings).run(&format!("lint p.yaml --crd crd.json {flags}"))
}

fn is_found(settings: &Value) -> bool {
    lint_codes(&lint(settings, "-o json").json()).contains(&"crd-refuses")
}

#[test]
fn the_finding_names_the_entry_the_exception_and_the_crds_rule() {
    let settings = excepting(json!({"createOnly": ["spec.free", "spec.zone"]}), "allow");

    assert_snapshot!(lint(&settings, ""), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].createOnly[1]: the exception "admin" admits changes of spec.zone that the CRD of Sample still refuses, by its rule "self == oldSelf"; remove that rule from the CRD, so that only the policy decides [crd-refuses]
          1 | {"exceptions":[{"action":"allow","name":"admin","users":["kim"]}],"rules":[{"apiGroups":"example.com","createOnly":["spec.free","spec.zone"],"kinds":"Sample","n…
    "#);
}

#[test]
fn a_wide_entry_gets_one_finding() {
    let settings = excepting(json!({"createOnly": "spec"}), "allow");
    assert_eq!(
        lint_codes(&lint(&settings, "-o json").json()),
        ["crd-refuses"]
    );
    assert_snapshot!(lint(&settings, ""), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].createOnly[0]: the exception "admin" admits changes of spec.disks[name=*].class that the CRD of Sample still refuses, by its rule "self == oldSelf"; the same goes for 3 other fields; remove that rule from the CRD, so that only the policy decides [crd-refuses]
          1 | {"exceptions":[{"action":"allow","name":"admin","users":["kim"]}],"rules":[{"apiGroups":"example.com","createOnly":"spec","kinds":"Sample","name":"r"}]}
    "#);
}

#[test]
fn both_must_refuse_the_same_change() {
    for (rule, expected) in [
        (json!({"createOnly": "spec.net.id"}), true),
        (json!({"createOnly": "spec.disks[name=*].class"}), true),
        (json!({"createOnly": "spec.disks"}), true),
        (json!({"forbidden": "spec.zone"}), true),
        (
            json!({"createOnly": [{"path": "spec.size", "allow": ["increase"]}]}),
            true,
        ),
        (
            json!({"createOnly": [{"path": "spec.size", "allow": ["decrease"]}]}),
            false,
        ),
        (
            json!({"createOnly": [{"path": "spec.zone", "allow": ["change"]}]}),
            false,
        ),
        (json!({"createOnly": "spec.free"}), false),
        (json!({"createOnly": "spec.disks[name=*].note"}), false),
        (
            json!({"createOnly": "spec.disks", "mutable": "spec.disks[name=*].class"}),
            false,
        ),
        (json!({"denyDelete": true}), false),
    ] {
        assert_eq!(
            is_found(&excepting(rule.clone(), "allow")),
            expected,
            "{rule}"
        );
    }
}

#[test]
fn only_an_exception_that_admits_counts() {
    for (action, expected) in [
        ("allow", true),
        ("warn", true),
        ("revert", false),
        ("deny", false),
    ] {
        let settings = excepting(json!({"createOnly": "spec.zone"}), action);
        assert_eq!(is_found(&settings), expected, "{action}");
    }
}
