//! Reverts that go through a list whose items are paired by position.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{for_kind, settings};
use crate::support::{Table, TestDir};

/// A CRD for Widgets with one list of each type.
fn crd() -> Value {
    let text = json!({"type": "string"});
    let item = json!({"type": "object", "properties": {"id": text, "bus": text, "size": text}});
    let keyed = json!({"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id", "bus"]});
    let spec = json!({"type": "object", "properties": {
        "disks": keyed,
        "nics": {"type": "array", "items": item},
        "zones": {"type": "array", "items": text, "x-kubernetes-list-type": "set"},
        "pools": {"type": "object", "additionalProperties": {"type": "object", "properties": {"size": text, "disks": keyed}}},
    }});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({"kind": "CustomResourceDefinition", "spec": {
        "group": "example.com",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "schema": schema}],
    }})
}

/// The fix of each `revert-by-position` finding, which is a warning and does not fail the run.
#[track_caller]
fn fixes_in(settings: &Value) -> Vec<String> {
    let dir = TestDir::empty();
    dir.write("p.yaml", settings.to_string());
    dir.write("crd.json", crd().to_string());
    let run = dir.run("lint p.yaml --crd crd.json -o json").exits_with(0);
    (run.json()["findings"].as_array().unwrap().iter())
        .filter(|finding| finding["code"] == "revert-by-position")
        .map(|finding| finding["fix"].as_str().unwrap().to_owned())
        .collect()
}

#[track_caller]
fn fixes(mut rule: Value) -> Vec<String> {
    rule["action"] = "revert".into();
    fixes_in(&settings(&[rule]))
}

fn for_deployments(rule: Value) -> Value {
    for_kind("apps", "Deployment", rule)
}

/// Asserts that there is one fix, and that it ends with `path`.
#[track_caller]
fn assert_suggests(fixes: &[String], path: &str) {
    assert!(
        matches!(fixes, [fix] if fix.ends_with(&format!(" {path}"))),
        "{fixes:?}"
    );
}

#[test]
fn the_fix_is_the_path_with_the_keys_of_a_built_in_kind() {
    for (written, keyed) in [
        ("containers.resources", "containers[name=*].resources"),
        ("containers[*].resources", "containers[name=*].resources"),
        (
            "containers.env.value",
            "containers[name=*].env[name=*].value",
        ),
        (
            "containers[name=app].ports.hostPort",
            "containers[name=app].ports[containerPort=*,protocol=*].hostPort",
        ),
    ] {
        let [written, keyed] = [written, keyed].map(|path| format!("spec.template.spec.{path}"));
        let frozen = |path: &str| fixes(for_deployments(json!({"createOnly": path})));
        assert_suggests(&frozen(&written), &keyed);
        assert_eq!(frozen(&keyed), [""; 0]);
    }
}

#[test]
fn the_fix_has_the_keys_of_a_crd() {
    for (rule, keyed) in [
        (
            json!({"createOnly": "spec.disks.size"}),
            "spec.disks[bus=*,id=*].size",
        ),
        (
            json!({"createOnly": "spec", "mutable": "spec.disks.size"}),
            "spec.disks[bus=*,id=*].size",
        ),
        (
            json!({"createOnly": "spec.pools.*.disks.size"}),
            "spec.pools[*].disks[bus=*,id=*].size",
        ),
        (
            json!({"createOnly": [{"path": "spec.zones[*]", "allow": ["add"]}]}),
            "spec.zones[=*]",
        ),
        (
            json!({"createOnly": "metadata.ownerReferences.name"}),
            "metadata.ownerReferences[uid=*].name",
        ),
    ] {
        assert_suggests(&fixes(rule), keyed);
    }
    let fixes = fixes(json!({"createOnly": "spec.disks.size"}));
    assert_snapshot!(fixes.join("\n"), @"pair them as the schema does, and write spec.disks[bus=*,id=*].size");
}

#[test]
fn a_key_that_the_schema_does_not_declare_is_only_suggested() {
    let mut table = Table::default();
    for rule in [
        json!({"createOnly": "spec.nics.size"}),
        json!({"ownership": "spec.nics.size"}),
        json!({"kinds": "Gadget", "createOnly": "spec.parts[0].size"}),
    ] {
        table.add(rule.to_string(), fixes(rule).join("\n"));
    }
    assert_snapshot!(table);
}

#[test]
fn an_exception_that_reverts_counts_as_well() {
    let put_back = json!([{"name": "put-back", "users": ["tool"], "action": "revert"}]);
    let mut denying = settings(&[json!({"createOnly": "spec.disks.size"})]);
    assert_eq!(fixes_in(&denying), [""; 0]);
    let mut own = denying.clone();
    own["rules"][0]["exceptions"] = put_back.clone();
    assert_eq!(fixes_in(&own).len(), 1);
    denying["exceptions"] = put_back;
    assert_eq!(fixes_in(&denying).len(), 1);
}

#[test]
fn a_list_that_is_paired_by_key_or_restored_whole_is_clean() {
    for rule in [
        json!({"createOnly": "spec.disks"}),
        json!({"createOnly": "spec.disks[*]"}),
        json!({"createOnly": "spec.pools.*.size"}),
        json!({"createOnly": ["spec.disks.size", "spec.disks[id=*].bus"]}),
        json!({"createOnly": "spec.zones", "forbidden": "spec.disks.size"}),
        json!({"ownership": "spec.disks.size"}),
    ] {
        assert_eq!(fixes(rule.clone()), [""; 0], "{rule}");
    }
}

#[test]
fn a_path_pairs_a_list_only_in_the_items_that_it_selects() {
    let paths = ["[name=*].env.value", "[name=app].env[name=*].valueFrom"];
    let paths = paths.map(|path| format!("spec.template.spec.containers{path}"));
    assert_suggests(
        &fixes(for_deployments(json!({"createOnly": paths}))),
        "spec.template.spec.containers[name=*].env[name=*].value",
    );
}
