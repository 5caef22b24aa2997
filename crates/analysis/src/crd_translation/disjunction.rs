//! A set of updates in disjunctive normal form.

use super::budget::WorkBudget;
use super::conjunction::Conjunction;
use super::fact::{Assertion, Fact};
use super::gap::TranslationGap;

const MAX_CONJUNCTIONS: usize = 200;
const MAX_ASSERTIONS_PER_CONJUNCTION: usize = 100;

/// Conjunctions joined by "or". The default has none, and so describes no update.
#[derive(Clone, Default)]
pub struct Disjunction(Vec<Conjunction>);

impl From<Conjunction> for Disjunction {
    fn from(conjunction: Conjunction) -> Disjunction {
        Disjunction(vec![conjunction])
    }
}

impl From<Assertion> for Disjunction {
    fn from(assertion: Assertion) -> Disjunction {
        Conjunction::of([assertion]).into()
    }
}

impl From<TranslationGap> for Disjunction {
    fn from(gap: TranslationGap) -> Disjunction {
        Fact::Unknown(gap).holds().into()
    }
}

impl Disjunction {
    /// Describes every update if `value` is true, and otherwise none.
    pub fn constant(value: bool) -> Disjunction {
        Disjunction(value.then(Conjunction::default).into_iter().collect())
    }

    /// Returns its conjunctions.
    pub fn iter(&self) -> impl Iterator<Item = &Conjunction> {
        self.0.iter()
    }

    /// Returns the union of both.
    pub fn or(mut self, other: Disjunction) -> Disjunction {
        for conjunction in other.0 {
            self.add(conjunction);
        }
        self
    }

    /// Returns the intersection of both.
    pub fn and(&self, other: &Disjunction, budget: &WorkBudget) -> Disjunction {
        let mut product = Disjunction::default();
        for left in self.iter() {
            for right in other.iter() {
                let both = left.and(right);
                if !budget.spend_on(&both) || !budget.spend(product.0.len()) {
                    return TranslationGap::TooComplex.into();
                }
                if both.is_satisfiable() {
                    product.add(both);
                }
            }
        }
        product
    }

    /// Adds a conjunction, unless a wider one is there. It removes those that are narrower.
    fn add(&mut self, mut added: Conjunction) {
        if self.0.len() >= MAX_CONJUNCTIONS || added.len() > MAX_ASSERTIONS_PER_CONJUNCTION {
            added = Conjunction::of([Fact::Unknown(TranslationGap::TooComplex).holds()]);
        }
        if !self.iter().any(|existing| added.contains_all(existing)) {
            self.0.retain(|existing| !existing.contains_all(&added));
            self.0.push(added);
        }
    }

    /// Describes the same updates with fewer and wider conjunctions. A guard such as `has(a) && …`
    /// disappears if another conjunction covers the updates that it excludes.
    pub fn simplified(self, budget: &WorkBudget) -> Disjunction {
        let (mut unknown, mut known): (Vec<_>, Vec<_>) = self
            .0
            .into_iter()
            .partition(|conjunction| conjunction.gap().is_some());
        for index in 0..known.len() {
            for assertion in known[index].clone().iter() {
                let wider = known[index].without(assertion);
                if covers(&known, &wider.with(assertion.negated()), budget) {
                    known[index] = wider;
                }
            }
        }
        // The narrowest are tried first, so that the widest are kept.
        known.sort_by_key(Conjunction::len);
        for index in (0..known.len()).rev() {
            let candidate = known.remove(index);
            if !covers(&known, &candidate, budget) {
                known.insert(index, candidate);
            }
        }
        unknown.retain(|conjunction| !covers(&known, conjunction, budget));
        known.append(&mut unknown);
        Disjunction(known)
    }
}

/// Returns whether every update in `updates` is surely in one of `others`.
fn covers(others: &[Conjunction], updates: &Conjunction, budget: &WorkBudget) -> bool {
    if !budget.spend_on(updates) {
        return false;
    }
    if !updates.is_satisfiable() || others.iter().any(|other| updates.contains_all(other)) {
        return true;
    }
    let overlaps = |other: &Conjunction| {
        let both = other.and(updates);
        budget.spend_on(&both) && both.is_satisfiable()
    };
    let Some(first) = others.iter().position(overlaps) else {
        return false;
    };
    // Each way of falling outside the first overlapping one must be covered by the rest.
    let rest = &others[first + 1..];
    others[first]
        .iter()
        .filter(|assertion| !updates.contains(assertion))
        .all(|assertion| covers(rest, &updates.with(assertion.negated()), budget))
}
