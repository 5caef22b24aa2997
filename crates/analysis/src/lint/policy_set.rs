//! The policies that are in force together. A rule in any of them may close a gap in another rule.

use std::collections::BTreeSet;

use field_guard_policy::settings::{Condition, Exception, Rule};

use super::conditions::are_equivalent;
use super::edit::Edit;
use super::exceptions::{open_to_anyone, requires_no_more_than};
use super::policy_index::PolicyIndex;
use super::rule_index::{InstalledRule, RuleIndex, RuleQuery};
use super::scenario::{Scenario, always_refuses, revertible_check, surely_holds};
use super::selection::{is_as_strict, is_as_wide_and_strict, selects_namespace_objects};
use super::webhook_index::WebhookIndex;
use crate::policy::{Installation, Policy};
use crate::rule_facts::may_revert;

/// One policy, and the others of its installation that are in force wherever it is.
///
/// The `rule` that each method takes is a rule of that first policy.
#[derive(Clone, Copy)]
pub struct PolicySet<'p> {
    /// All the policies that are linted, including those of other installations.
    pub index: &'p PolicyIndex<'p>,
    /// The position in the input of the policy that is being checked.
    pub position: usize,
}

impl<'p> PolicySet<'p> {
    /// The policy that is being checked.
    fn own(&self) -> &'p Policy {
        &self.index.policies[self.position]
    }

    /// The rules of all the policies of its installation.
    fn rules(&self) -> &'p RuleIndex<'p> {
        &self.index.groups[self.index.group_ids[self.position]]
    }

    /// The own policy's first rule by which no policy denies or warns.
    pub fn first_unvalidated_rule(&self) -> Option<&'p Rule> {
        let mut rules = self.own().settings.rules.iter();
        rules.find(|rule| !self.index.validated_rules.contains(rule.name.as_str()))
    }

    /// The rule itself in each policy that has it, and the other rules that select every request that
    /// it does and are as strict. Their `when` is not considered.
    pub fn covering(&self, rule: &Rule) -> Vec<InstalledRule<'p>> {
        let mut positions = self.rules().selecting(&RuleQuery::objects_of(rule));
        positions.extend(self.rules().named(&rule.name));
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
        let rules = self.rules();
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
        let mut found = self.in_force(self.rules().selecting(query));
        found.retain(|other| {
            is_as_strict(other.rule, rule) && self.loopholes(*other, rule).is_empty()
        });
        found.iter().map(|other| other.rule).collect()
    }

    /// The [strict candidates](Self::strict_candidates) that select the Namespace objects of all the
    /// rule's namespaces, if their `when` holds.
    pub fn namespace_guards(&self, rule: &Rule) -> Vec<&'p Rule> {
        let mut guards = self.strict_candidates(rule, &RuleQuery::namespaces_of(rule));
        guards.retain(|guard| selects_namespace_objects(guard, rule.namespaces.as_ref()));
        guards
    }

    /// The exceptions by which any user gets past `other`, but not past the `rule` that relies on it.
    pub fn loopholes(&self, other: InstalledRule<'p>, rule: &Rule) -> Vec<&'p Exception> {
        let own = open_to_anyone(&self.own().settings, rule);
        let is_shared = |theirs| own.iter().any(|own| requires_no_more_than(own, theirs));
        let mut loopholes = open_to_anyone(other.settings, other.rule);
        loopholes.retain(|&exception| exception.action != rule.action && !is_shared(exception));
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
        let copies = self.rules().named(&rule.name).iter();
        copies
            .map(|position| self.rules().get(*position).policy)
            .filter(|other| self.index.policies[*other].is_mutating() == self.own().is_mutating())
            .filter_map(|other| self.index.webhooks[other].as_ref())
            .collect()
    }

    /// Those of some indexed rules that are in force, with the own policy's rules first.
    fn in_force(&self, positions: BTreeSet<usize>) -> Vec<InstalledRule<'p>> {
        let get = |position| self.rules().get(position);
        let mut rules: Vec<_> = positions.into_iter().map(get).collect();
        rules.retain(|other| self.is_in_force(other.policy));
        rules.sort_by_key(|other| other.policy != self.position);
        rules
    }

    /// Whether a policy of the installation is enforced wherever the own policy is. Another mutating
    /// policy guarantees nothing, since a later webhook may undo its work.
    fn is_in_force(&self, position: usize) -> bool {
        let other = &self.index.policies[position];
        match (&other.installation, &self.own().installation) {
            _ if position == self.position => true,
            (Some(theirs), Some(own)) => !other.is_mutating() && applies_wherever(theirs, own),
            _ => false,
        }
    }
}

/// Whether a policy is sent all the objects that another is, and is enforced if that one is.
fn applies_wherever(policy: &Installation, other: &Installation) -> bool {
    fn is_no_narrower<T: PartialEq>(limit: &Option<T>, other: &Option<T>) -> bool {
        limit.is_none() || limit == other
    }
    let (theirs, own) = (&policy.chosen, &other.chosen);
    is_no_narrower(&policy.namespace, &other.namespace)
        && is_no_narrower(&theirs.namespace_selector, &own.namespace_selector)
        && is_no_narrower(&theirs.object_selector, &own.object_selector)
        && (!policy.only_monitors() || other.only_monitors())
}
