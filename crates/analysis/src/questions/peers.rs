//! The rules that are installed together, any of which may close a way round another.

use super::prelude::*;
use std::collections::BTreeSet;

use super::rule_index::{Query, RuleIndex};
use field_guard_policy::settings::{Exception, Rule, Settings};

/// One policy's settings, and those of the policies that are in force wherever it is. Each question
/// is about a rule of the first.
pub struct Peers<'s> {
    pub own: &'s Settings,
    index: &'s RuleIndex<'s>,
    is_in_force: &'s dyn Fn(usize) -> bool,
}

/// A rule, with the settings whose shared exceptions apply to it.
#[derive(Clone, Copy)]
pub struct Peer<'s> {
    /// The position of its policy in the index.
    pub policy: usize,
    pub settings: &'s Settings,
    pub rule: &'s Rule,
}

impl<'s> Peers<'s> {
    /// `index` has the rules of `own` too. `is_in_force` is asked about the index's other policies.
    pub fn new(
        own: &'s Settings,
        index: &'s RuleIndex<'s>,
        is_in_force: &'s dyn Fn(usize) -> bool,
    ) -> Self {
        Peers {
            own,
            index,
            is_in_force,
        }
    }

    /// The rule itself in each policy that has it, and the rules that [back](Peer::backs) it.
    pub fn covering(&self, rule: &Rule) -> Vec<Peer<'s>> {
        let mut positions = self.index.selecting(&Query::of(rule));
        positions.extend(self.index.named(&rule.name));
        let mut peers = self.at(positions);
        peers.retain(|peer| peer.is(rule) || peer.backs(rule));
        peers
    }

    /// The rules that may select all of some objects. The caller has to test each.
    pub fn candidates_for(&self, query: &Query) -> Vec<Peer<'s>> {
        self.at(self.index.selecting(query))
    }

    /// The rule itself, and the rules that may judge the `scale` requests of its objects, which have
    /// one of these resource names. The caller has to test each.
    pub fn candidates_for_scale(&self, rule: &Rule, resources: &[String]) -> Vec<Peer<'s>> {
        let mut positions: BTreeSet<usize> = self.index.named(&rule.name).iter().copied().collect();
        for resource in resources {
            positions.extend(self.index.scaling(&Query {
                kinds: vec![resource.clone()],
                ..Query::of(rule)
            }));
        }
        self.at(positions)
    }

    /// Those of some rules in the index that are in force, with the policy's own first.
    fn at(&self, positions: BTreeSet<usize>) -> Vec<Peer<'s>> {
        let is_own = |peer: &Peer<'_>| std::ptr::eq(peer.settings, self.own);
        let mut peers: Vec<Peer<'s>> = (positions.into_iter())
            .filter_map(|position| self.index.get(position))
            .filter(|peer| is_own(peer) || (self.is_in_force)(peer.policy))
            .collect();
        peers.sort_by_key(|peer| !is_own(peer));
        peers
    }

    /// The exceptions by which anyone gets past a peer, but not past the rule that relies on it.
    pub fn openings_in(&self, peer: Peer<'s>, rule: &Rule) -> Vec<&'s Exception> {
        let own = self.own.open_exceptions_of(rule);
        let is_shared = |it: &Exception| own.iter().any(|own| own.asks_no_more_than(it));
        let mut openings = peer.settings.open_exceptions_of(peer.rule);
        openings.retain(|it| it.action != rule.action && !is_shared(it));
        openings
    }
}

impl Peer<'_> {
    /// Settings that are split over several policies may have one rule in more than one of them.
    pub fn is(self, rule: &Rule) -> bool {
        self.rule.name == rule.name
    }

    /// Whether it is another rule, which selects every request that `rule` does and is no more lenient.
    /// Its `when` is not looked at.
    pub fn backs(self, rule: &Rule) -> bool {
        !self.is(rule)
            && self.rule.is_as_wide_and_strict_as(rule)
            && self.rule.kinds.covers(&rule.kinds)
    }
}
