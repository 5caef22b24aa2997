//! Writes the request that the API server would send.

use serde_json::{Value, json};

use crate::kinds::Catalog;
use crate::objects::{Identity, Object};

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
