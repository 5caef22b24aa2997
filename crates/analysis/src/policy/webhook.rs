//! Matches requests against a webhook rule, as the API server does.

use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

/// Returns whether one of a webhook rule's lists contains `value` or `*`.
pub fn lists(list: &Option<Vec<String>>, value: &str) -> bool {
    lists_any(list, |listed| listed == value)
}

/// Returns whether one of a webhook rule's lists contains `*` or a value that passes a test.
pub(crate) fn lists_any(list: &Option<Vec<String>>, test: impl Fn(&str) -> bool) -> bool {
    list.iter()
        .flatten()
        .any(|listed| listed == "*" || test(listed))
}

/// Returns whether a webhook rule's `scope` includes namespaced, or cluster-scoped, resources.
pub fn has_scope(rule: &RuleWithOperations, is_namespaced: bool) -> bool {
    let other_scope = if is_namespaced {
        "Cluster"
    } else {
        "Namespaced"
    };
    rule.scope.as_deref() != Some(other_scope)
}

/// Returns whether a webhook rule's `resources` match. `subresource` is empty for the resource itself.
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
