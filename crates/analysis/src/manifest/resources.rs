//! The resources, versions and operations that one policy receives, and the webhook rules for them.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::settings::Operation;

use super::documents::WebhookRuleDocument;
use crate::webhook_rules::{ApiVersions, RequiredRequest, with_subresource};

/// A resource or a subresource, as a webhook rule names it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ResourceName {
    /// The API group, or `*`.
    pub group: String,
    /// The plural name, or `*`.
    pub resource: String,
    /// The subresource, or `""` for the resource itself.
    pub subresource: &'static str,
}

/// The requests that a policy receives for one resource.
#[derive(Clone)]
pub struct ResourceMatch {
    /// The versions in which they arrive.
    pub versions: ApiVersions,
    /// Their operations.
    pub operations: BTreeSet<Operation>,
}

impl ResourceMatch {
    /// Returns whether CREATE is one of the operations.
    pub fn has_create(&self) -> bool {
        self.operations.contains(&Operation::Create)
    }
}

/// All the requests that a policy receives, by resource.
pub type MatchedResources = BTreeMap<ResourceName, ResourceMatch>;

/// Adds a request, which must list the same versions as those added before it.
pub fn add_request(resources: &mut MatchedResources, request: &RequiredRequest) {
    let name = ResourceName {
        group: request.group.literal().unwrap_or("*").to_owned(),
        resource: request.plural_or_wildcard().to_owned(),
        subresource: request.subresource,
    };
    let matched = resources.entry(name).or_insert_with(|| ResourceMatch {
        versions: request.versions.clone(),
        operations: BTreeSet::new(),
    });
    matched.versions.known = &matched.versions.known & &request.versions.known;
    matched.operations.insert(request.operation);
}

/// Returns the fewest webhook rules that match these requests.
pub fn webhook_rules(matches: &[(ResourceName, ResourceMatch)]) -> Vec<WebhookRuleDocument> {
    let mut grouped: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (name, matched) in matches {
        let key = (&name.group, &matched.versions.listed, &matched.operations);
        let resource = with_subresource(&name.resource, name.subresource);
        grouped.entry(key).or_default().push(resource);
    }
    let mut rules = Vec::new();
    for ((group, versions, operations), resources) in grouped {
        rules.push(WebhookRuleDocument {
            api_groups: [group.clone()],
            api_versions: versions.clone(),
            resources: without_overlap(&resources),
            operations: operations.iter().copied().map(Operation::name).collect(),
        });
    }
    rules
}

/// Drops the resources that a wildcard in the list covers. The API server rejects a list that has both
/// `*` and `pods`, or both `*/status` and `pods/status`.
fn without_overlap(resources: &[String]) -> Vec<String> {
    let is_kept = |resource: &&String| {
        let (_, subresource) = resource.split_once('/').unwrap_or_default();
        let wildcard = with_subresource("*", subresource);
        **resource == wildcard || !resources.contains(&wildcard)
    };
    resources.iter().filter(is_kept).cloned().collect()
}
