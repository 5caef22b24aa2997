//! The policies that are in force together. A rule in any of them may close a gap in another rule.

use std::collections::BTreeSet;
use std::ptr;

use field_guard_policy::settings::{Condition, Exception, Rule};

use super::conditions::are_equivalent;
use super::edit::Edit;
use super::exceptions::{open_to_anyone, requires_no_more_than};
use super::policy_index::{PolicyGroup, PolicyIndex};
use super::rule_index::{InstalledRule, RuleQuery};
use super::scenario::{Scenario, always_refuses, revertible_check, surely_holds};
use super::selection::{checks_deletion, is_as_strict, is_as_wide_and_strict};
use super::webhook_index::WebhookIndex;
use crate::policy::{Installation, Policy};
use crate::rule_facts::may_revert;

/// One policy, and the others of its installation that are in force wherever it is.
///
/// The `rule` that each method takes is a rule of that first policy.
pub struct PolicySet<'p> {
    /// The policy that is being checked.
    pub own: &'p Policy,
    /// All the policies that are linted, including those of other installations.
    pub index: &'p PolicyIndex<'p>,
    group: &'p PolicyGroup<'p>,
}

impl<'p> PolicySet<'p> {
    /// The set for the policy at this position in the input.
    pub fn new(index: &'p PolicyIndex<'p>, position: usize) -> Self {
        PolicySet {
            own: &index.policies[position],
            index,
            group: index.group(position),
        }
    }

    /// The rule itself in each policy that has it, and the other rules that select every request that
    /// it does and are as strict. Their `when` is not considered.
    pub fn covering(&self, rule: &Rule) -> Vec<InstalledRule<'p>> {
        let mut positions = self.group.rules.selecting(&RuleQuery::objects_of(rule));
        positions.extend(self.group.rules.named(&rule.name));
        let mut covering = self.in_force(positions);
        covering.retain(|other| {
            other.is_copy_of(rule)
                || (is_as_wide_and_strict(other.rule, rule) && other.rule.kinds.covers(&rule.kinds))
        });
        covering
    }

    /// The rule itself, and the rules that may check the `scale` requests of its objects, whose
    /// resource has one of these names. The caller has to test each.
    pub fn scale_candidates(&self, rule: &Rule, resources: &[String]) -> Vec<InstalledRule<'p>> {
        let rules = &self.group.rules;
        let mut positions: BTreeSet<usize> = rules.named(&rule.name).iter().copied().collect();
        for resource in resources {
            positions.extend(rules.scaling(&RuleQuery {
                kinds: vec![resource.clone()],
                ..RuleQuery::objects_of(rule)
            }));
        }
        self.in_force(positions)
    }

    /// The rules that may select all the objects of a query, are as strict as `rule`, and have no
    /// [loophole](Self::loopholes). The caller has to test what each selects.
    pub fn strict_candidates(&self, rule: &Rule, query: &RuleQuery) -> Vec<&'p Rule> {
        self.in_force(self.group.rules.selecting(query))
            .into_iter()
            .filter(|other| {
                is_as_strict(other.rule, rule) && self.loopholes(*other, rule).is_empty()
            })
            .map(|other| other.rule)
            .collect()
    }

    /// Those of the [strict candidates](Self::strict_candidates) that check deletions.
    pub fn deletion_guards(&self, rule: &Rule, query: &RuleQuery) -> Vec<&'p Rule> {
        let mut guards = self.strict_candidates(rule, query);
        guards.retain(|guard| checks_deletion(guard));
        guards
    }

    /// The exceptions by which any user gets past `other`, but not past the `rule` that relies on it.
    pub fn loopholes(&self, other: InstalledRule<'p>, rule: &Rule) -> Vec<&'p Exception> {
        let own_exceptions = open_to_anyone(&self.own.settings, rule);
        let mut loopholes = open_to_anyone(other.settings, other.rule);
        loopholes.retain(|exception| {
            exception.action != rule.action
                && !own_exceptions
                    .iter()
                    .any(|own| requires_no_more_than(own, exception))
        });
        loopholes
    }

    /// Whether another rule is sure to revert an edit, in one scenario of a rule.
    pub fn another_rule_reverts(&self, scenario: &Scenario<'_>, edit: &Edit<'_>) -> bool {
        let known = |theirs: &Condition| scenario.decides(|own| are_equivalent(own, theirs));
        self.covering(scenario.rule).iter().any(|other| {
            !other.is_copy_of(scenario.rule)
                && may_revert(other.settings, other.rule)
                && surely_holds(&other.rule.when, &known)
                && always_refuses(other.rule, edit, revertible_check, &known)
        })
    }

    /// The webhook rules of each policy that has this rule, and that mutates only if the own policy
    /// does. They share the work: one may be sent a kind in one version, and another in another.
    pub fn webhooks_for(&self, rule: &Rule) -> Vec<&'p WebhookIndex<'p>> {
        let copies = self.group.rules.named(&rule.name).iter();
        copies
            .map(|position| self.group.members[self.group.rules.get(*position).policy])
            .filter(|other| self.index.policies[*other].is_mutating() == self.own.is_mutating())
            .filter_map(|other| self.index.webhooks(other))
            .collect()
    }

    /// Those of some indexed rules that are in force, with the own policy's rules first.
    fn in_force(&self, positions: BTreeSet<usize>) -> Vec<InstalledRule<'p>> {
        let is_own = |other: &InstalledRule<'_>| ptr::eq(other.settings, &self.own.settings);
        let mut rules: Vec<InstalledRule<'p>> = positions
            .into_iter()
            .map(|position| self.group.rules.get(position))
            .filter(|other| is_own(other) || self.is_in_force(other.policy))
            .collect();
        rules.sort_by_key(|other| !is_own(other));
        rules
    }

    /// Whether a member of the group is enforced wherever the own policy is. A mutating policy
    /// guarantees nothing, since a later webhook may undo its work.
    fn is_in_force(&self, member: usize) -> bool {
        let other = &self.index.policies[self.group.members[member]];
        match (&other.installation, &self.own.installation) {
            (Some(theirs), Some(own)) => !other.is_mutating() && applies_wherever(theirs, own),
            _ => false,
        }
    }
}

fn applies_wherever(policy: &Installation, other: &Installation) -> bool {
    fn is_no_narrower<T: PartialEq>(limit: &Option<T>, other: &Option<T>) -> bool {
        limit.is_none() || limit == other
    }
    is_no_narrower(&policy.namespace, &other.namespace)
        && is_no_narrower(
            &policy.chosen.namespace_selector,
            &other.chosen.namespace_selector,
        )
        && is_no_narrower(
            &policy.chosen.object_selector,
            &other.chosen.object_selector,
        )
        && (!policy.only_monitors() || other.only_monitors())
}
