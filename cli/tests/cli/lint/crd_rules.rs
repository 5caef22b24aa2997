//! An exception that a CRD's own rule defeats.

use serde_json::{Value, json};

use super::{codes_of, for_kind, settings};
use crate::derive::crd;
use crate::{Desk, Run};

fn desk(settings: &Value) -> Desk {
    let frozen = json!({"type": "string", "rule": "self == oldSelf"});
    let disk = json!({"properties": {"name": "string", "class": frozen, "note": "string"}});
    let fields = json!({
        "zone": frozen,
        "free": "string",
        "size": {"type": "integer", "rule": "self >= oldSelf"},
        "net": {"properties": {"id": "string"}, "rule": "self == oldSelf"},
        "disks": {"type": "array", "items": disk, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
    });
    let desk = Desk::empty();
    desk.put(
        "crd.json",
        crd(&json!({"spec": {"properties": fields}})).to_string(),
    )
    .put("p.yaml", settings.to_string());
    desk
}

fn excepting(rule: Value, action: &str) -> Value {
    let mut settings = settings(&[for_kind("example.com", "Sample", rule)]);
    settings["exceptions"] = json!([{"name": "admin", "users": ["kim"], "action": action}]);
    settings
}

fn lint(settings: &Value, flags: &str) -> Run {
    desk(settings).run(&format!("lint p.yaml --crd crd.json {flags}"))
}

fn is_found(settings: &Value) -> bool {
    codes_of(&lint(settings, "-o json").json()).contains(&"crd-refuses")
}

#[test]
fn it_names_the_entry_the_exception_and_the_crds_rule() {
    let settings = excepting(json!({"createOnly": ["spec.free", "spec.zone"]}), "allow");
    let text = r#"rules[0].createOnly[1]: the exception "admin" admits changes of spec.zone that the CRD of Sample still refuses, by its rule "self == oldSelf"; take that rule out of the CRD"#;
    lint(&settings, "").gives(0, &[text, "[crd-refuses]"]);
}

#[test]
fn a_wide_entry_gets_one_finding() {
    let settings = excepting(json!({"createOnly": "spec"}), "allow");
    assert_eq!(
        codes_of(&lint(&settings, "-o json").json()),
        ["crd-refuses"]
    );
    lint(&settings, "").gives(0, &["the same goes for 3 other fields"]);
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
