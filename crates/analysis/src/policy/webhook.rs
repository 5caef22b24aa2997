//! Which requests a webhook rule matches, as the API server reads it.

use field_guard_policy::settings::Operation;
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

/// As admission requests and webhook rules spell it.
pub fn operation_name(operation: Operation) -> &'static str {
    match operation {
        Operation::Create => "CREATE",
        Operation::Update => "UPDATE",
        Operation::Delete => "DELETE",
    }
}

/// Whether one of a webhook rule's lists has a value, or `*`.
pub fn lists(list: &Option<Vec<String>>, value: &str) -> bool {
    lists_any(list, |it| it == value)
}

/// Whether one of a webhook rule's lists has a value that passes a test, or `*`.
pub fn lists_any(list: &Option<Vec<String>>, test: impl Fn(&str) -> bool) -> bool {
    list.iter().flatten().any(|it| it == "*" || test(it))
}

pub fn has_scope(rule: &RuleWithOperations, is_namespaced: bool) -> bool {
    let other_scope = if is_namespaced {
        "Cluster"
    } else {
        "Namespaced"
    };
    rule.scope.as_deref() != Some(other_scope)
}

/// `subresource` is empty for the resource itself.
pub fn has_resource(
    rule: &RuleWithOperations,
    is_resource: impl Fn(&str) -> bool,
    subresource: &str,
) -> bool {
    rule.resources.iter().flatten().any(|listed| {
        let (resource, listed_subresource) = listed.split_once('/').unwrap_or((listed, ""));
        (resource == "*" || is_resource(resource))
            && (listed_subresource == "*" || listed_subresource == subresource)
    })
}
