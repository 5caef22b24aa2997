//! What the policies under review hold between them, worked out once for all of their rules.

use field_guard_analysis::questions::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

use field_guard_analysis::questions::RuleIndex;
use field_guard_policy::settings::PolicyRole;
use field_guard_policy::settings::Rule;

use super::webhook_index::WebhookIndex;
use field_guard_analysis::policy::{Installation, Policy};

/// All policies under review. Each is known by its position in the input.
pub struct Policies<'p> {
    pub all: &'p [Policy],
    groups: Vec<Group<'p>>,
    /// For each policy, its position in `groups`.
    group_of: Vec<usize>,
    /// For each policy. `None` for bare settings.
    webhooks: Vec<Option<WebhookIndex<'p>>>,
    /// The names of the rules that some policy denies or warns by.
    validated: BTreeSet<&'p str>,
    /// The names of the rules that some mutating policy reverts by.
    reverted: BTreeSet<&'p str>,
    /// The policies that enforce a rule on Namespaces, and are sent the edits of their labels.
    pub namespace_guards: Vec<&'p Policy>,
}

/// The policies with one `field-guard/installation` label, or one policy that has none.
pub struct Group<'p> {
    /// In the order in which `rules` has them.
    members: Vec<usize>,
    pub rules: RuleIndex<'p>,
}

impl<'p> Policies<'p> {
    pub fn new(all: &'p [Policy]) -> Self {
        let (mut members, mut group_of) = (Vec::<Vec<usize>>::new(), Vec::new());
        let mut by_label = BTreeMap::new();
        for (position, policy) in all.iter().enumerate() {
            let group = match policy.installation.as_ref().and_then(Installation::label) {
                Some(label) => *by_label.entry(label).or_insert(members.len()),
                None => members.len(),
            };
            if group == members.len() {
                members.push(Vec::new());
            }
            members[group].push(position);
            group_of.push(group);
        }
        let group = |members: Vec<usize>| Group {
            rules: RuleIndex::new(members.iter().map(|member| &all[*member].settings)),
            members,
        };
        Policies {
            all,
            groups: members.into_iter().map(group).collect(),
            group_of,
            webhooks: (all.iter())
                .map(|policy| policy.installation.as_ref().map(WebhookIndex::new))
                .collect(),
            validated: rule_names(all, |policy, _| {
                policy.settings.role != Some(PolicyRole::Revert)
            }),
            // A validating twin is meant to refuse what its mutating policy did not put back.
            reverted: rule_names(all, |policy, rule| {
                policy.is_mutating()
                    && policy.settings.role != Some(PolicyRole::Validate)
                    && policy.settings.may_revert(rule)
            }),
            namespace_guards: all
                .iter()
                .filter(|policy| guards_namespaces(policy))
                .collect(),
        }
    }

    /// A number that the policies of one installation share.
    pub fn installation_of(&self, policy: usize) -> usize {
        self.group_of[policy]
    }

    pub fn group(&self, policy: usize) -> &Group<'p> {
        &self.groups[self.group_of[policy]]
    }

    pub fn is_validated(&self, rule: &Rule) -> bool {
        self.validated.contains(rule.name())
    }

    pub fn is_reverted(&self, rule: &Rule) -> bool {
        self.reverted.contains(rule.name())
    }

    /// Whether the rules of a member of a policy's group hold wherever that policy's do. A mutating
    /// policy guarantees nothing, since a later webhook may undo its work.
    pub fn is_in_force_beside(&self, policy: usize, member: usize) -> bool {
        let other = &self.all[self.group(policy).members[member]];
        let installations =
            (other.installation.as_ref()).zip(self.all[policy].installation.as_ref());
        !other.is_mutating()
            && installations.is_some_and(|(theirs, own)| is_in_force_wherever(theirs, own))
    }

    /// The policies that share a rule's work with this one, and mutate only if it does. One may get
    /// the rule's kinds in one version, and another in another.
    pub fn holders_of(&self, rule: &Rule, policy: usize) -> Vec<&WebhookIndex<'p>> {
        let group = self.group(policy);
        (group.rules.policies_with_rule(rule.name()))
            .map(|member| group.members[member])
            .filter(|other| self.all[*other].is_mutating() == self.all[policy].is_mutating())
            .filter_map(|other| self.webhooks[other].as_ref())
            .collect()
    }
}

fn rule_names(all: &[Policy], is_wanted: fn(&Policy, &Rule) -> bool) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for policy in all {
        let rules = policy.settings.rules().iter();
        names.extend(rules.filter(|rule| is_wanted(policy, rule)).map(Rule::name));
    }
    names
}

/// A namespaceSelector tests a Namespace's incoming labels, so a policy that has one is not sent the
/// very edit that takes a Namespace out of it. `manifest` moves it into the objectSelector, which tests
/// the stored labels too.
fn guards_namespaces(policy: &Policy) -> bool {
    let sees_label_edits = |installation: &Installation| {
        installation.namespace.is_none()
            && installation.spec.namespace_selector.is_none()
            && installation.chosen.object_selector.is_none()
            && !installation.only_monitors()
    };
    let mut rules = policy.settings.rules().iter();
    (policy.installation.as_ref()).is_some_and(sees_label_edits)
        && rules.any(|rule| rule.selects_kind("", "v1", "Namespace"))
}

fn is_in_force_wherever(one: &Installation, other: &Installation) -> bool {
    fn narrows_no_more<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
        one.is_none() || one == other
    }
    narrows_no_more(&one.namespace, &other.namespace)
        && narrows_no_more(
            &one.chosen.namespace_selector,
            &other.chosen.namespace_selector,
        )
        && narrows_no_more(&one.chosen.object_selector, &other.chosen.object_selector)
        && (!one.only_monitors() || other.only_monitors())
}
