//! Writes the request that the API server would send.

use serde_json::{Value, json};

use crate::objects::{Identity, Object};
use field_guard_apiserver::kinds::Catalog;

/// Stands for the random `uid` of a request, so that two runs give the same.
const UID: &str = "00000000-0000-0000-0000-000000000000";

/// `subject` names the object, and `old` and `new` are as the server would store them.
pub fn about(
    operation: &str,
    subject: &Object,
    old: Value,
    new: Value,
    catalog: &Catalog,
) -> Value {
    let Identity {
        group,
        kind,
        namespace,
        name,
    } = &subject.identity;
    let version = subject.version();
    // The API server has a Namespace be in itself.
    let namespace = if subject.identity.is_a_namespace() {
        name
    } else {
        namespace
    };
    let mut request = json!({
        "operation": operation,
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": catalog.plural(group, kind).text},
        "namespace": namespace,
        "name": name,
        "userInfo": user_info("", &[]),
    });
    (request["oldObject"], request["object"]) = (old, new);
    request
}

/// Adds the fields that the API server gives every request, where this one lacks them.
pub fn complete(request: &mut Value, catalog: &Catalog) {
    let of_kind = |key: &str| request["kind"][key].as_str().unwrap_or_default();
    let (group, version, kind) = (of_kind("group"), of_kind("version"), of_kind("kind"));
    let resource = match request.get("resource").filter(|given| given.is_object()) {
        Some(given) => given.clone(),
        None => {
            json!({"group": group, "version": version, "resource": catalog.plural(group, kind).text})
        }
    };
    let fields = [
        ("uid", UID.into()),
        (
            "requestKind",
            json!({"group": group, "version": version, "kind": kind}),
        ),
        ("requestResource", resource.clone()),
        ("resource", resource),
        ("requestSubResource", request["subResource"].clone()),
        ("dryRun", false.into()),
        ("options", options_of(request)),
    ];
    for (key, value) in fields {
        if request[key].is_null() && !value.is_null() {
            request[key] = value;
        }
    }
}

/// The options of a client that sets none but `dryRun`. A patch has those of the operation that it makes.
fn options_of(request: &Value) -> Value {
    let kind = match request["operation"].as_str() {
        Some("CREATE") => "CreateOptions",
        Some("UPDATE") => "UpdateOptions",
        Some("DELETE") => "DeleteOptions",
        _ => return Value::Null,
    };
    let mut options = json!({"apiVersion": "meta.k8s.io/v1", "kind": kind});
    if request["dryRun"] == true {
        options["dryRun"] = json!(["All"]);
    }
    options
}

pub fn set_dry_run(request: &mut Value, is_dry_run: bool) {
    request["dryRun"] = is_dry_run.into();
    if let Some(options) = request.get_mut("options").and_then(Value::as_object_mut) {
        if is_dry_run {
            options.insert("dryRun".into(), json!(["All"]));
        } else {
            options.remove("dryRun");
        }
    }
}

/// A deletion has no field manager.
pub fn set_field_manager(request: &mut Value, manager: &str) {
    if request["operation"] != "DELETE" {
        request["options"] = options_of(request);
        request["options"]["fieldManager"] = manager.into();
    }
}

/// The namespace that a request's object is in. Empty for a cluster-scoped one, and so for a Namespace.
pub fn namespace_of(request: &Value) -> &str {
    let group = request["kind"]["group"].as_str().unwrap_or_default();
    if group.is_empty() && request["kind"]["kind"] == "Namespace" {
        return "";
    }
    request["namespace"].as_str().unwrap_or_default()
}

/// The groups that the API server gives an impersonated user.
pub fn user_info(user: &str, groups: &[String]) -> Value {
    let mut groups = groups.to_vec();
    let account = user
        .strip_prefix("system:serviceaccount:")
        .and_then(|it| it.split_once(':'));
    if let Some((namespace, _)) = account.filter(|_| groups.is_empty()) {
        groups = vec![
            "system:serviceaccounts".into(),
            format!("system:serviceaccounts:{namespace}"),
        ];
    }
    groups.push(
        if user == "system:anonymous" {
            "system:unauthenticated"
        } else {
            "system:authenticated"
        }
        .into(),
    );
    json!({"username": user, "groups": groups})
}
