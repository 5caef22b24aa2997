//! A policy's webhook rules by group and resource, since one policy may list thousands of resources.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::glob::Glob;
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

use field_guard_analysis::policy::Installation;

/// The subresource that a webhook rule lists for a resource, and the position of that rule.
type Entry<'p> = (&'p str, usize);

pub struct WebhookIndex<'p> {
    pub installation: &'p Installation,
    /// By group, and then by resource. Either may be `*`.
    entries: BTreeMap<&'p str, BTreeMap<&'p str, Vec<Entry<'p>>>>,
}

impl<'p> WebhookIndex<'p> {
    pub fn new(installation: &'p Installation) -> Self {
        let mut entries: BTreeMap<&str, BTreeMap<&str, Vec<Entry<'_>>>> = BTreeMap::new();
        for (position, rule) in installation.webhook_rules().iter().enumerate() {
            for group in rule.api_groups.iter().flatten() {
                let resources = entries.entry(group).or_default();
                for listed in rule.resources.iter().flatten() {
                    let (resource, subresource) = listed.split_once('/').unwrap_or((listed, ""));
                    let entry = (subresource, position);
                    resources.entry(resource).or_default().push(entry);
                }
            }
        }
        WebhookIndex {
            installation,
            entries,
        }
    }

    /// The webhook rules that list one of the groups with one of the resources, in their own order.
    /// `subresource` is empty for the resource itself.
    pub fn listing(
        &self,
        groups: &[Glob],
        resources: &[Glob],
        subresource: &str,
    ) -> Vec<&'p RuleWithOperations> {
        let positions: BTreeSet<usize> = (matching(&self.entries, groups).into_iter())
            .flat_map(|in_group| matching(in_group, resources))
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
