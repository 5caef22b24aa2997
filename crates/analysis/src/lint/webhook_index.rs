//! An index of a policy's webhook rules by group and resource. One policy may list thousands.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::glob::Glob;
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

use crate::policy::Installation;

/// For each resource, the subresources that webhook rules list, each with its rule's position.
type ByResource<'p> = BTreeMap<&'p str, Vec<(&'p str, usize)>>;

/// The webhook rules of one policy.
pub struct WebhookIndex<'p> {
    /// The policy document.
    pub installation: &'p Installation,
    /// A group or a resource may be `*`.
    by_group: BTreeMap<&'p str, ByResource<'p>>,
}

impl<'p> WebhookIndex<'p> {
    /// Indexes a policy's `spec.rules`.
    pub fn new(installation: &'p Installation) -> Self {
        let mut by_group: BTreeMap<&str, ByResource<'_>> = BTreeMap::new();
        for (position, rule) in installation.webhook_rules().iter().enumerate() {
            for group in rule.api_groups.iter().flatten() {
                let by_resource = by_group.entry(group).or_default();
                for listed in rule.resources.iter().flatten() {
                    let (resource, subresource) = listed.split_once('/').unwrap_or((listed, ""));
                    let subresources = by_resource.entry(resource).or_default();
                    subresources.push((subresource, position));
                }
            }
        }
        WebhookIndex {
            installation,
            by_group,
        }
    }

    /// The webhook rules that list one of the groups with one of the resources, in the policy's order.
    /// `subresource` is empty for the resource itself.
    pub fn rules_for(
        &self,
        groups: &[Glob],
        resources: &[Glob],
        subresource: &str,
    ) -> Vec<&'p RuleWithOperations> {
        let positions: BTreeSet<usize> = matching(&self.by_group, groups)
            .into_iter()
            .flat_map(|by_resource| matching(by_resource, resources))
            .flatten()
            .filter(|(listed, _)| *listed == "*" || *listed == subresource)
            .map(|(_, position)| *position)
            .collect();
        let rules = self.installation.webhook_rules();
        positions.iter().map(|position| &rules[*position]).collect()
    }
}

/// The values under `*`, and under each key that a glob matches.
fn matching<'m, T>(map: &'m BTreeMap<&str, T>, globs: &[Glob]) -> Vec<&'m T> {
    let mut values: Vec<&T> = map.get("*").into_iter().collect();
    for glob in globs {
        if let Some(key) = glob.literal() {
            values.extend(map.get(key));
        } else {
            let matched = map.iter().filter(|(key, _)| glob.matches(key));
            values.extend(matched.map(|(_, value)| value));
        }
    }
    values
}
