//! Valid rules that never match a request.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_lints, for_kind};
use crate::support::Table;

fn when(condition: Value) -> Value {
    json!({"createOnly": ["spec.disk", "metadata.labels"], "when": [condition]})
}

#[test]
fn a_regular_expression_in_place_of_a_glob_is_found() {
    let mut table = Table::default();
    for condition in [
        json!({"path": "spec.disk", "matches": "^pg:.*$"}),
        json!({"path": "spec.disk", "notMatches": ["a*", "^pg:"]}),
        json!({"path": "metadata.labels.tier", "matches": "gold|silver"}),
    ] {
        table.add(
            condition.to_string(),
            assert_lints(when(condition), 1, &["regex-glob"]),
        );
    }
    assert_snapshot!(table);
    for condition in [
        json!({"path": "spec.disk", "matches": ["pg:*", "pg:15.*", "^1.*", "*$", "$(*)"]}),
        json!({"path": "spec.options.regex", "matches": "^pg:.*$"}),
    ] {
        assert_lints(when(condition), 0, &[]);
    }
}

#[test]
fn an_image_never_equals_a_bare_version() {
    let listing = |compare: &str, value: &str| {
        when(json!({"path": "spec.disk", "compare": compare, "in": value}))
    };
    assert_snapshot!(assert_lints(listing("imageVersion", "15.4"), 1, &["image-version"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0]: "15.4" is a version, not an image, so no image at spec.disk equals it [image-version]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":["spec.disk","metadata.labels"],"kinds":["Widget"],"name":"r","when":[{"compare":"imageVersion","in":"15.4",…
        fix: write it as an image, as in "app:15.4"; the name is not compared
    1 finding.
    "#);
    assert_lints(listing("imageVersion", "app:15.4"), 0, &[]);
    assert_lints(listing("imageVersion", "app:latest"), 0, &[]);
    assert_lints(listing("version", "15.4"), 0, &[]);
}

#[test]
fn a_list_of_maps_has_no_scalars() {
    let run = assert_lints(
        json!({"createOnly": "spec.parts[=a]"}),
        1,
        &["unknown-path"],
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].createOnly[0]: spec.parts[=a] is not in the schema of Widget: the items of spec.parts are maps, and [=text] selects only scalars [unknown-path]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.parts[=a]","kinds":["Widget"],"name":"r"}]}
        fix: select an item by one of its fields, as in spec.parts[KEY=text]
    1 finding.
    "#);
    for path in ["spec.parts[id=a]", "spec.parts[=*]", "spec.zones[=a]"] {
        assert_lints(json!({"createOnly": path}), 0, &[]);
    }
}

#[test]
fn a_deletion_changes_nothing() {
    let rule = |changed: bool| {
        let when = json!([{"path": "metadata.labels.tier", "changed": changed}]);
        for_kind("", "ConfigMap", json!({"denyDelete": true, "when": when}))
    };
    assert_lints(rule(true), 1, &["never-changed"]);
    assert_lints(rule(false), 0, &[]);
    let mut judging_updates = rule(true);
    judging_updates["createOnly"] = "data".into();
    assert_lints(judging_updates, 0, &[]);
}

#[test]
fn a_namespace_is_in_no_namespace_to_look_up() {
    let rule = |kind: &str| {
        let object = json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
        let when = json!([{"object": object, "path": "status.phase", "in": "Active"}]);
        for_kind(
            "",
            kind,
            json!({"createOnly": "metadata.labels", "when": when}),
        )
    };
    assert_snapshot!(assert_lints(rule("Namespace"), 1, &["no-namespace"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0]: a Namespace has no metadata.namespace, so for that kind nothing is looked up, and the path is always unset [no-namespace]
          1 | {"rules":[{"apiGroups":"","createOnly":"metadata.labels","kinds":"Namespace","name":"r","when":[{"in":"Active","object":{"apiVersion":"v1","kind":"Namespace","n…
        fix: write a separate rule for Namespaces, whose condition has no object
    1 finding.
    "#);
    assert_lints(rule("ConfigMap"), 0, &[]);
    let mut direct = rule("Namespace");
    direct["when"] = json!([{"path": "status.phase", "in": "Active"}]);
    assert_lints(direct, 0, &[]);
}
