//! The rules that are installed together, any of which may close a way round another.

use crate::settings::{Exception, Rule, Settings};

/// One policy's settings, and those of the policies that are in force wherever it is. Each question
/// is about a rule of the first.
pub struct Peers<'s> {
    pub(super) own: &'s Settings,
    others: Vec<&'s Settings>,
}

/// A rule, with the settings whose shared exceptions apply to it.
#[derive(Clone, Copy)]
pub(super) struct Peer<'s> {
    pub settings: &'s Settings,
    pub rule: &'s Rule,
}

impl<'s> Peers<'s> {
    pub fn new(own: &'s Settings, others: Vec<&'s Settings>) -> Self {
        Peers { own, others }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Peer<'s>> {
        let all = [self.own].into_iter().chain(self.others.iter().copied());
        all.flat_map(|settings| (settings.rules.iter()).map(move |rule| Peer { settings, rule }))
    }

    /// The exceptions by which anyone gets past a peer, but not past the rule that relies on it.
    pub(super) fn openings_in(&self, peer: Peer<'s>, rule: &Rule) -> Vec<&'s Exception> {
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
