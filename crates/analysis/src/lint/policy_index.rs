//! Indexes over all the policies that are linted together. They are built once, for all rules.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::settings::{PolicyRole, Rule, Settings};

use super::rule_index::RuleIndex;
use super::webhook_index::WebhookIndex;
use crate::policy::{Installation, Policy};
use crate::rule_facts::may_revert;

/// All the policies that are linted together. Each is identified by its position in the input.
pub struct PolicyIndex<'p> {
    /// The policies.
    pub policies: &'p [Policy],
    /// The policies that enforce a rule on Namespaces, and are sent the edits of their labels.
    pub namespace_guards: Vec<&'p Policy>,
    groups: Vec<PolicyGroup<'p>>,
    /// For each policy, the position of its group in `groups`.
    group_ids: Vec<usize>,
    /// For each policy, its webhook rules. `None` for bare settings.
    webhooks: Vec<Option<WebhookIndex<'p>>>,
    /// The names of the rules by which some policy denies or warns.
    validated_rules: BTreeSet<&'p str>,
    /// The names of the rules by which some mutating policy reverts.
    reverted_rules: BTreeSet<&'p str>,
}

/// The policies that share a `field-guard/installation` label, or one policy that has none.
pub struct PolicyGroup<'p> {
    /// The positions of the policies in the input, in the order in which `rules` numbers them.
    pub members: Vec<usize>,
    /// The rules of those policies.
    pub rules: RuleIndex<'p>,
}

impl<'p> PolicyIndex<'p> {
    /// Builds the indexes.
    pub fn new(policies: &'p [Policy]) -> Self {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut group_ids = Vec::new();
        let mut ids_by_label = BTreeMap::new();
        for (position, policy) in policies.iter().enumerate() {
            let id = match policy.installation.as_ref().and_then(Installation::label) {
                Some(label) => *ids_by_label.entry(label).or_insert(groups.len()),
                None => groups.len(),
            };
            if id == groups.len() {
                groups.push(Vec::new());
            }
            groups[id].push(position);
            group_ids.push(id);
        }
        let index_group = |members: Vec<usize>| PolicyGroup {
            rules: RuleIndex::new(members.iter().map(|member| &policies[*member].settings)),
            members,
        };
        PolicyIndex {
            policies,
            namespace_guards: policies
                .iter()
                .filter(|policy| guards_namespaces(policy))
                .collect(),
            groups: groups.into_iter().map(index_group).collect(),
            group_ids,
            webhooks: policies
                .iter()
                .map(|policy| policy.installation.as_ref().map(WebhookIndex::new))
                .collect(),
            validated_rules: rule_names(policies, |policy, _| {
                policy.settings.role != Some(PolicyRole::Revert)
            }),
            // A policy with `role: validate` is meant to deny what its mutating twin did not revert.
            reverted_rules: rule_names(policies, |policy, rule| {
                policy.is_mutating()
                    && policy.settings.role != Some(PolicyRole::Validate)
                    && may_revert(&policy.settings, rule)
            }),
        }
    }

    /// A number that all the policies of one installation share.
    pub fn group_id(&self, policy: usize) -> usize {
        self.group_ids[policy]
    }

    /// The group that a policy is in.
    pub fn group(&self, policy: usize) -> &PolicyGroup<'p> {
        &self.groups[self.group_id(policy)]
    }

    /// A policy's webhook rules. `None` for bare settings.
    pub fn webhooks(&self, policy: usize) -> Option<&WebhookIndex<'p>> {
        self.webhooks[policy].as_ref()
    }

    /// The first rule of some settings by which no policy denies or warns.
    pub fn first_unvalidated_rule<'s>(&self, settings: &'s Settings) -> Option<&'s Rule> {
        settings
            .rules
            .iter()
            .find(|rule| !self.validated_rules.contains(rule.name.as_str()))
    }

    /// Whether some mutating policy reverts by a rule of this name.
    pub fn is_reverted(&self, rule: &Rule) -> bool {
        self.reverted_rules.contains(rule.name.as_str())
    }
}

fn rule_names(policies: &[Policy], is_wanted: fn(&Policy, &Rule) -> bool) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for policy in policies {
        let wanted = policy
            .settings
            .rules
            .iter()
            .filter(|rule| is_wanted(policy, rule));
        names.extend(wanted.map(|rule| rule.name.as_str()));
    }
    names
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
    policy.installation.as_ref().is_some_and(sees_label_edits)
        && policy
            .settings
            .rules
            .iter()
            .any(|rule| rule.selects_kind("", "v1", "Namespace"))
}
