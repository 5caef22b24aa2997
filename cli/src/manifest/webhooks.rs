//! The fewest webhook rules that send a policy what it needs.

use std::collections::BTreeMap;

use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

use super::routes::Routes;
use crate::policy::webhook::operation_name;

pub fn rules(routes: &Routes) -> Vec<RuleWithOperations> {
    let mut wanted_alike: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (address, route) in &routes.0 {
        let key = (&address.group, &route.versions.listed, &route.operations);
        let resources = wanted_alike.entry(key).or_default();
        resources.push(match address.subresource {
            "" => address.resource.clone(),
            subresource => format!("{}/{subresource}", address.resource),
        });
    }
    let rules = wanted_alike.into_iter().map(|(key, resources)| {
        let (group, versions, operations) = key;
        let operations = operations.iter().map(|it| operation_name(*it).to_owned());
        RuleWithOperations {
            api_groups: Some(vec![group.clone()]),
            api_versions: Some(versions.iter().cloned().collect()),
            resources: Some(without_covered(resources)),
            operations: Some(operations.collect()),
            scope: None,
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
