//! The fewest webhook rules that send a policy what it needs.

use std::collections::BTreeMap;

use super::documents::WebhookRule;
use super::routes::{Address, Route};
use super::yaml::Text;
use field_guard_analysis::policy::webhook::operation_name;

pub fn rules(routes: &[(Address, Route)]) -> Vec<WebhookRule> {
    let mut wanted_alike: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (address, route) in routes {
        let key = (&address.group, &route.versions.listed, &route.operations);
        let resources = wanted_alike.entry(key).or_default();
        resources.push(match address.subresource {
            "" => address.resource.clone(),
            subresource => format!("{}/{subresource}", address.resource),
        });
    }
    let rules = wanted_alike.into_iter().map(|(key, resources)| {
        let (group, versions, operations) = key;
        WebhookRule {
            api_groups: [Text(group.clone())],
            api_versions: versions.iter().cloned().map(Text).collect(),
            resources: without_covered(resources).into_iter().map(Text).collect(),
            operations: operations.iter().copied().map(operation_name).collect(),
        }
    });
    rules.collect()
}

/// The API server refuses a list with both `*` and `pods`, or `*/status` and `pods/status`.
fn without_covered(list: Vec<String>) -> Vec<String> {
    let is_kept = |it: &&String| {
        let cover = match it.split_once('/') {
            Some((_, subresource)) => format!("*/{subresource}"),
            None => "*".to_owned(),
        };
        **it == cover || !list.contains(&cover)
    };
    list.iter().filter(is_kept).cloned().collect()
}
