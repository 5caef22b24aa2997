//! Indexes over all the policies that are linted together. They are built once, for all rules.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::settings::{PolicyRole, Rule};

use super::rule_index::RuleIndex;
use super::webhook_index::WebhookIndex;
use crate::policy::{Installation, Policy};
use crate::rule_facts::may_revert;

/// All the policies that are linted together. Each is identified by its position in the input.
#[derive(Default)]
pub struct PolicyIndex<'p> {
    /// The policies.
    pub policies: &'p [Policy],
    /// The policies that enforce a rule on Namespaces, and are sent the edits of their labels.
    pub namespace_policies: Vec<&'p Policy>,
    /// The rules of each group: the policies that share a `field-guard/installation` label, or one
    /// policy that has none.
    pub groups: Vec<RuleIndex<'p>>,
    /// For each policy, the position of its group in `groups`.
    pub group_ids: Vec<usize>,
    /// For each policy, its webhook rules. `None` for plain settings.
    pub webhooks: Vec<Option<WebhookIndex<'p>>>,
    /// The names of the rules by which some policy denies or warns.
    pub validated_rules: BTreeSet<&'p str>,
    /// The names of the rules by which some mutating policy reverts.
    pub reverted_rules: BTreeSet<&'p str>,
}

impl<'p> PolicyIndex<'p> {
    /// Builds the indexes.
    pub fn new(policies: &'p [Policy]) -> Self {
        let mut index = PolicyIndex {
            policies,
            ..PolicyIndex::default()
        };
        let mut ids_by_label = BTreeMap::new();
        for (position, policy) in policies.iter().enumerate() {
            let (settings, installation) = (&policy.settings, policy.installation.as_ref());
            let id = match installation.and_then(Installation::label) {
                Some(label) => *ids_by_label.entry(label).or_insert(index.groups.len()),
                None => index.groups.len(),
            };
            if id == index.groups.len() {
                index.groups.push(RuleIndex::default());
            }
            index.groups[id].add(position, settings);
            index.group_ids.push(id);
            index.webhooks.push(installation.map(WebhookIndex::new));
            if guards_namespaces(policy) {
                index.namespace_policies.push(policy);
            }
            // A policy with `role: validate` is meant to deny what its mutating twin did not revert.
            let can_revert = policy.is_mutating() && settings.role != Some(PolicyRole::Validate);
            for rule in &settings.rules {
                if settings.role != Some(PolicyRole::Revert) {
                    index.validated_rules.insert(&rule.name);
                }
                if can_revert && may_revert(settings, rule) {
                    index.reverted_rules.insert(&rule.name);
                }
            }
        }
        index
    }
}

/// Whether a policy enforces a rule on Namespaces, and is sent the edits of their labels.
///
/// A `namespaceSelector` tests a Namespace's incoming labels, so a policy that has one is not sent the
/// very edit that takes a Namespace out of it. `manifest` moves the selector into `objectSelector`,
/// which tests the stored labels too.
fn guards_namespaces(policy: &Policy) -> bool {
    let sees_label_edits = |installation: &Installation| {
        installation.namespace.is_none()
            && installation.spec.namespace_selector.is_none()
            && installation.chosen.object_selector.is_none()
            && !installation.only_monitors()
    };
    let is_for_namespaces = |rule: &Rule| rule.selects_kind("", "v1", "Namespace");
    policy.installation.as_ref().is_some_and(sees_label_edits)
        && policy.settings.rules.iter().any(is_for_namespaces)
}
