//! Builds requests and settings around the part that a test is about.

use serde_json::{Value, json};

/// Adds the keys of `defaults` that `value` lacks.
fn completed(mut value: Value, defaults: Value) -> Value {
    for (key, default) in defaults.as_object().expect("defaults are a map") {
        value
            .as_object_mut()
            .expect("a map")
            .entry(key)
            .or_insert(default.clone());
    }
    value
}

/// Settings with one rule, named `r` and for Widgets unless it says otherwise.
pub fn one_rule(rule: Value) -> Value {
    json!({"rules": [widget_rule(rule)]})
}

/// The rule, named `r` and for Widgets unless it says otherwise.
pub fn widget_rule(rule: Value) -> Value {
    completed(
        rule,
        json!({"name": "r", "apiGroups": ["example.com"], "kinds": ["Widget"]}),
    )
}

/// The object as the Widget `dev/w`, unless it says otherwise.
pub fn widget(object: Value) -> Value {
    let mut object = completed(
        object,
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {}}),
    );
    object["metadata"] = completed(
        object["metadata"].take(),
        json!({"name": "w", "namespace": "dev"}),
    );
    object
}

/// `dev-user`'s UPDATE, CREATE or DELETE, as the objects given imply.
pub fn request(old: Option<Value>, new: Option<Value>) -> Value {
    let operation = match (&old, &new) {
        (None, _) => "CREATE",
        (_, None) => "DELETE",
        _ => "UPDATE",
    };
    let (old, new) = (old.map(widget), new.map(widget));
    let object = new.as_ref().or(old.as_ref()).expect("an object");
    let api_version = object["apiVersion"].as_str().expect("an apiVersion");
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind = object["kind"].as_str().expect("a kind");
    json!({
        "uid": "00000000-0000-0000-0000-000000000000",
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": kind.to_lowercase() + "s"},
        "name": object["metadata"]["name"],
        "namespace": object["metadata"]["namespace"],
        "operation": operation,
        "userInfo": {"username": "dev-user", "groups": ["system:authenticated"]},
        "object": new,
        "oldObject": old,
        "dryRun": false,
    })
}

/// `dev-user`'s UPDATE of a Widget.
pub fn update(old: Value, new: Value) -> Value {
    request(Some(old), Some(new))
}

/// A `managedFields` entry.
pub fn managed_by(manager: &str, fields: Value) -> Value {
    json!({"manager": manager, "operation": "Apply", "fieldsType": "FieldsV1", "fieldsV1": fields})
}

/// The `managedFields` members that a manager has in an object, each joined with `/`.
pub fn owned_by(object: &Value, manager: &str) -> Vec<String> {
    fn collect(set: &Value, path: &str, found: &mut Vec<String>) {
        for (name, inner) in set.as_object().into_iter().flatten() {
            found.push(format!("{path}/{name}"));
            collect(inner, &format!("{path}/{name}"), found);
        }
    }
    let mut found = Vec::new();
    let entries = object["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten();
    for entry in entries.filter(|entry| entry["manager"] == manager) {
        collect(&entry["fieldsV1"], "", &mut found);
    }
    found
}
