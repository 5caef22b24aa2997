//! Valid rules that no request ever meets.

use serde_json::{Value, json};

use super::{finds, for_kind};

fn when(condition: Value) -> Value {
    json!({"createOnly": ["spec.disk", "metadata.labels"], "when": [condition]})
}

#[test]
fn a_regular_expression_is_no_glob() {
    for condition in [
        json!({"path": "spec.disk", "matches": "^pg:.*$"}),
        json!({"path": "spec.disk", "notMatches": ["a*", "^pg:"]}),
        json!({"path": "metadata.labels.tier", "matches": "gold|silver"}),
    ] {
        finds(when(condition), 1, &["regex-glob"]).gives(1, &["write a glob"]);
    }
    for condition in [
        json!({"path": "spec.disk", "matches": ["pg:*", "pg:15.*", "^1.*", "*$", "$(*)"]}),
        json!({"path": "spec.options.regex", "matches": "^pg:.*$"}),
    ] {
        finds(when(condition), 0, &[]);
    }
}

#[test]
fn an_image_never_equals_a_bare_version() {
    let listing = |compare: &str, value: &str| {
        when(json!({"path": "spec.disk", "compare": compare, "in": value}))
    };
    finds(listing("imageVersion", "15.4"), 1, &["image-version"]).gives(1, &["app:15.4"]);
    finds(listing("imageVersion", "app:15.4"), 0, &[]);
    finds(listing("imageVersion", "app:latest"), 0, &[]);
    finds(listing("version", "15.4"), 0, &[]);
}

#[test]
fn a_list_of_maps_has_no_scalars() {
    finds(
        json!({"createOnly": "spec.parts[=a]"}),
        1,
        &["unknown-path"],
    )
    .gives(1, &["are maps", "spec.parts[KEY=text]"]);
    for path in ["spec.parts[id=a]", "spec.parts[=*]", "spec.zones[=a]"] {
        finds(json!({"createOnly": path}), 0, &[]);
    }
}

#[test]
fn a_deletion_changes_nothing() {
    let rule = |changed: bool| {
        let when = json!([{"path": "metadata.labels.tier", "changed": changed}]);
        for_kind("", "ConfigMap", json!({"denyDelete": true, "when": when}))
    };
    finds(rule(true), 1, &["never-changed"]);
    finds(rule(false), 0, &[]);
    let mut judging_updates = rule(true);
    judging_updates["createOnly"] = "data".into();
    finds(judging_updates, 0, &[]);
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
    finds(rule("Namespace"), 1, &["no-namespace"]).gives(1, &["has no object"]);
    finds(rule("ConfigMap"), 0, &[]);
    let mut direct = rule("Namespace");
    direct["when"] = json!([{"path": "status.phase", "in": "Active"}]);
    finds(direct, 0, &[]);
}
