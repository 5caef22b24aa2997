//! What a stored object's `managedFields` say of how it is written.

use std::collections::BTreeSet;

use serde_json::Value;

use super::difference::loses_something;
use field_guard_apiserver::stored::{LAST_APPLIED, tool_marks};

/// Flux and Argo CD force every apply.
const ALWAYS_FORCING: [&str; 3] = [
    "kustomize-controller",
    "helm-controller",
    "argocd-controller",
];
/// kubectl takes these managers' fields for its own.
const EARLIER_KUBECTL: [&str; 2] = ["kubectl-client-side-apply", "kubectl-last-applied"];

fn entries(object: &Value) -> impl Iterator<Item = &Value> {
    let list = object["metadata"]["managedFields"].as_array();
    list.into_iter().flatten()
}

fn entry_of<'o>(object: &'o Value, manager: &str, operation: &str) -> Option<&'o Value> {
    entries(object).find(|it| {
        it["manager"] == manager && it["operation"] == operation && it["subresource"].is_null()
    })
}

/// The managers that have applied the object server-side.
pub fn appliers(object: &Value) -> impl Iterator<Item = &str> {
    let is_an_apply = |it: &&Value| it["operation"] == "Apply" && it["subresource"].is_null();
    (entries(object).filter(is_an_apply)).filter_map(|it| it["manager"].as_str())
}

pub fn has_applied(stored: &Value, manager: &str) -> bool {
    entry_of(stored, manager, "Apply").is_some()
}

/// Then the tool itself works out what to remove, or takes those fields over before it applies.
pub fn is_written_client_side(stored: &Value, manager: &str) -> bool {
    let has_kubectls_record = stored["metadata"]["annotations"][LAST_APPLIED].is_string();
    !has_applied(stored, manager)
        && (has_kubectls_record || entry_of(stored, manager, "Update").is_some())
}

/// No rendering shows the marks that the tool adds, so an apply without them would remove them.
pub fn with_tool_marks(mut manifest: Value, stored: &Value, manager: &str) -> Value {
    let Some(applied) = entry_of(stored, manager, "Apply") else {
        return manifest;
    };
    let marks = [
        ("annotations", tool_marks::ANNOTATIONS.to_vec()),
        ("labels", tool_marks::labels_of(stored)),
    ];
    for (part, keys) in marks {
        let owned = &applied["fieldsV1"]["f:metadata"][format!("f:{part}")];
        for key in keys {
            let written = &manifest["metadata"][part];
            let has_room = (written.is_null() || written.is_object()) && written[key].is_null();
            if has_room && owned.get(format!("f:{key}")).is_some() {
                manifest["metadata"][part][key] = stored["metadata"][part][key].clone();
            }
        }
    }
    manifest
}

/// The managers with which the apply would conflict if it were not forced. None if it always is, or
/// if `manager` is not known to apply this object server-side.
pub fn in_conflict<'o>(stored: &'o Value, result: &Value, manager: &str) -> BTreeSet<&'o str> {
    if ALWAYS_FORCING.contains(&manager) || !has_applied(stored, manager) {
        return BTreeSet::new();
    }
    let has_lost_a_field = |before: &&Value| {
        let keys = ["manager", "operation", "subresource", "apiVersion"];
        let after = entries(result).find(|it| keys.iter().all(|key| it[key] == before[key]));
        after.is_none_or(|it| loses_something(&before["fieldsV1"], &it["fieldsV1"]))
    };
    let is_its_own = |it: &&Value| it["manager"] == manager && it["operation"] == "Apply";
    (entries(stored).filter(|it| !is_its_own(it)))
        .filter(has_lost_a_field)
        .filter_map(|it| it["manager"].as_str())
        .filter(|it| !(manager == "kubectl" && EARLIER_KUBECTL.contains(it)))
        .collect()
}
