//! A set of updates, given by claims that all hold of them.

use std::collections::BTreeSet;

use super::fact::{Claim, Compare, Fact, Field, Operand, Relation, Scalar, Test};
use super::gap::Gap;

/// A wildcard step stands for one and the same member in all of a case's claims.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Case(BTreeSet<Claim>);

impl FromIterator<Claim> for Case {
    fn from_iter<I: IntoIterator<Item = Claim>>(claims: I) -> Case {
        // That the object itself is there goes without saying.
        let says_something = |claim: &Claim| !matches!(claim.test(), Some((field, Test::Present)) if claim.holds && field.place.is_root());
        Case(claims.into_iter().filter(says_something).collect())
    }
}

impl Case {
    pub fn of(claims: impl IntoIterator<Item = Claim>) -> Case {
        claims.into_iter().collect()
    }

    pub fn unknown(gap: Gap) -> Case {
        Case::of([Fact::Unknown(gap).holds()])
    }

    pub fn claims(&self) -> impl DoubleEndedIterator<Item = &Claim> {
        self.0.iter()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn has(&self, claim: &Claim) -> bool {
        self.0.contains(claim)
    }

    pub fn has_all_of(&self, other: &Case) -> bool {
        self.0.is_superset(&other.0)
    }

    pub fn gap(&self) -> Option<&Gap> {
        self.claims().find_map(|it| match &it.fact {
            Fact::Unknown(gap) => Some(gap),
            _ => None,
        })
    }

    /// All that its claims speak of.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.claims().flat_map(|it| it.fact.fields())
    }

    pub fn reads_a_member(&self) -> bool {
        self.fields().any(|it| it.place.member().is_some())
    }

    pub fn and(&self, other: &Case) -> Case {
        Case(&self.0 | &other.0)
    }

    pub fn with(&self, claim: Claim) -> Case {
        self.claims().cloned().chain([claim]).collect()
    }

    pub fn without(&self, is_dropped: impl Fn(&Claim) -> bool) -> Case {
        Case::of(self.claims().filter(|it| !is_dropped(it)).cloned())
    }

    pub fn implies(&self, claim: &Claim) -> bool {
        self.has(claim) || !self.with(claim.negated()).is_possible()
    }

    pub fn implies_all(&self, other: &Case) -> bool {
        other.claims().all(|it| self.implies(it))
    }

    /// Less the claims that follow from the rest of them, and from what is `given`.
    pub fn without_what_follows(&self, given: &Case) -> Case {
        self.claims().fold(self.clone(), |kept, claim| {
            let rest = kept.without(|it| it == claim);
            match rest.and(given).implies(claim) {
                true => rest,
                false => kept,
            }
        })
    }

    /// It may miss a contradiction, which costs a needless condition. It never finds a false one.
    pub fn is_possible(&self) -> bool {
        let mirrored = self.mirrored();
        let case = match mirrored.0.is_empty() {
            true => self,
            false => &self.and(&mirrored),
        };
        let present = Vec::from_iter(case.facts(true).flat_map(Fact::fields));
        !case.claims().any(|it| case.contradicts(it, &present))
    }

    fn facts(&self, holds: bool) -> impl Iterator<Item = &Fact> {
        let claims = self.claims().filter(move |it| it.holds == holds);
        claims.map(|it| &it.fact)
    }

    /// What holds of a value that stays holds in the other object too.
    fn mirrored(&self) -> Case {
        let staying = self.facts(true).filter_map(|fact| match fact {
            Fact::Stays(place) => Some(place),
            _ => None,
        });
        let mirrors = staying.flat_map(|place| {
            self.claims().filter_map(move |claim| {
                let (field, test) = claim.test().filter(|it| it.0.place.is_within(place))?;
                // Equal times may be spelt in two ways.
                (!matches!(test, Test::Matching(_))).then(|| Claim {
                    fact: Fact::Passes(field.counterpart(), test.clone()),
                    holds: claim.holds,
                })
            })
        });
        mirrors.collect()
    }

    fn contradicts(&self, claim: &Claim, present: &[Field]) -> bool {
        let is_present = |field: &Field| present.iter().any(|it| it.is_within(field));
        let has_its_fields = || claim.fact.fields().iter().all(is_present);
        let is_denied = |fact: Fact| self.has(&fact.holds().negated());
        if self.has(&claim.negated()) {
            return true;
        }
        match (&claim.fact, claim.holds) {
            (Fact::Passes(field, Test::Present), false) => {
                field.place.is_root() || is_present(field)
            }
            (Fact::Passes(list, Test::Filled), false) => {
                let is_item = |it: &Field| it.is_within(list) && it != list;
                let holds_one = |fact: &Fact| matches!(fact, Fact::Passes(it, Test::Holding { .. }) if it == list);
                present.iter().any(is_item) || self.facts(true).any(holds_one)
            }
            (Fact::Passes(field, Test::Equal(value)), true) => {
                self.value_of(field).as_ref() != Some(value)
            }
            (Fact::Differs(place), true) => {
                let values = Vec::from_iter(claim.fact.fields().iter().map(|it| self.value_of(it)));
                let keeps_it = |fact: &Fact| matches!(fact, Fact::Stays(it) if place.is_within(it));
                matches!(&values[..], [Some(old), Some(new)] if old == new)
                    || self.facts(true).any(keeps_it)
            }
            (Fact::Differs(place), false) => {
                let values = Vec::from_iter(claim.fact.fields().iter().map(|it| self.value_of(it)));
                has_its_fields()
                    && (is_denied(Fact::Stays(place.clone()))
                        || matches!(&values[..], [Some(old), Some(new)] if old != new))
            }
            (Fact::Relates(left, Relation::Below, right, compare), holds) => {
                let opposite =
                    Fact::Relates(right.clone(), Relation::AtMost, left.clone(), *compare);
                let is_ordered = *compare == Compare::Exact && has_its_fields();
                match holds {
                    true => self.has(&opposite.holds()) || self.are_one_value(left, right),
                    false => is_ordered && is_denied(opposite),
                }
            }
            (Fact::Relates(left, Relation::Same, right, _), false) => {
                self.are_one_value(left, right)
            }
            _ => false,
        }
    }

    fn are_one_value(&self, left: &Operand, right: &Operand) -> bool {
        matches!((left, right), (Operand::Field(left), Operand::Field(right))
            if left.place == right.place && self.has(&Fact::Stays(left.place.clone()).holds()))
    }

    /// The value that a field has, if it has any.
    fn value_of(&self, field: &Field) -> Option<Scalar> {
        self.claims().find_map(|claim| match claim.test()? {
            (tested, _) if tested != field => None,
            (_, Test::Equal(value)) if claim.holds => Some(value.clone()),
            (_, Test::Equal(Scalar::Boolean(value))) => Some(Scalar::Boolean(!value)),
            _ => None,
        })
    }
}
