//! A set of updates, described by assertions that all hold of them.

use std::collections::BTreeSet;

use field_guard_policy::value::Compare;

use super::fact::{Assertion, Constant, Fact, FieldRef, RelationKind, RelationOperand, ValueTest};
use super::gap::TranslationGap;

/// Assertions joined by "and". A wildcard refers to the same list item or map value in all of them.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Conjunction(BTreeSet<Assertion>);

impl Conjunction {
    /// Joins assertions. It drops any that only says that the object itself is present.
    pub fn of(assertions: impl IntoIterator<Item = Assertion>) -> Conjunction {
        let is_trivial = |assertion: &Assertion| match assertion.as_test() {
            Some((field, ValueTest::Present)) => assertion.holds && field.path.is_root(),
            _ => false,
        };
        let kept = assertions
            .into_iter()
            .filter(|assertion| !is_trivial(assertion));
        Conjunction(kept.collect())
    }

    /// Returns its assertions.
    pub fn iter(&self) -> impl Iterator<Item = &Assertion> {
        self.0.iter()
    }

    /// Returns the number of its assertions.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns whether it has no assertions, and so holds of every update.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether it has exactly this assertion.
    pub fn contains(&self, assertion: &Assertion) -> bool {
        self.0.contains(assertion)
    }

    /// Returns whether it has every assertion of `other`.
    pub fn contains_all(&self, other: &Conjunction) -> bool {
        self.0.is_superset(&other.0)
    }

    /// Returns why a part of it could not be translated, if there is such a part.
    pub fn gap(&self) -> Option<&TranslationGap> {
        self.iter().find_map(|assertion| match &assertion.fact {
            Fact::Unknown(gap) => Some(gap),
            _ => None,
        })
    }

    /// Returns the fields that its assertions mention.
    pub fn fields(&self) -> impl Iterator<Item = FieldRef> {
        self.iter().flat_map(|assertion| assertion.fact.fields())
    }

    /// Returns whether it mentions a field at or below a wildcard.
    pub fn reads_a_member(&self) -> bool {
        self.fields().any(|field| field.path.member().is_some())
    }

    /// Returns the conjunction of both.
    pub fn and(&self, other: &Conjunction) -> Conjunction {
        Conjunction(&self.0 | &other.0)
    }

    /// Returns it with one more assertion.
    pub fn with(&self, assertion: Assertion) -> Conjunction {
        Conjunction::of(self.iter().cloned().chain([assertion]))
    }

    /// Returns it without one assertion.
    pub fn without(&self, dropped: &Assertion) -> Conjunction {
        self.without_any(|assertion| assertion == dropped)
    }

    /// Returns it without the assertions that pass a test.
    pub fn without_any(&self, is_dropped: impl Fn(&Assertion) -> bool) -> Conjunction {
        let kept = self.iter().filter(|assertion| !is_dropped(assertion));
        Conjunction(kept.cloned().collect())
    }

    /// Returns whether an assertion surely holds of all its updates.
    pub fn implies(&self, assertion: &Assertion) -> bool {
        self.contains(assertion) || !self.with(assertion.negated()).is_satisfiable()
    }

    /// Returns whether all of `other` surely holds of all its updates.
    pub fn implies_all(&self, other: &Conjunction) -> bool {
        other.iter().all(|assertion| self.implies(assertion))
    }

    /// Returns it without the assertions that follow from the others and from `given`.
    pub fn without_redundant(&self, given: &Conjunction) -> Conjunction {
        let mut kept = self.clone();
        for assertion in self.iter() {
            let rest = kept.without(assertion);
            if rest.and(given).implies(assertion) {
                kept = rest;
            }
        }
        kept
    }

    /// Returns whether some update may satisfy it.
    ///
    /// This can miss a contradiction, which only costs a needless condition. It never finds a false one.
    pub fn is_satisfiable(&self) -> bool {
        let mirrored = self.mirrored();
        let extended = if mirrored.is_empty() {
            self
        } else {
            &self.and(&mirrored)
        };
        let present: Vec<FieldRef> = extended.true_facts().flat_map(Fact::fields).collect();
        !extended
            .iter()
            .any(|assertion| extended.contradicts(assertion, &present))
    }

    fn true_facts(&self) -> impl Iterator<Item = &Fact> {
        self.iter()
            .filter(|assertion| assertion.holds)
            .map(|assertion| &assertion.fact)
    }

    /// Returns what follows for the other object from the tests of values that are unchanged.
    fn mirrored(&self) -> Conjunction {
        let unchanged = self.true_facts().filter_map(|fact| match fact {
            Fact::Unchanged(path) => Some(path),
            _ => None,
        });
        Conjunction::of(unchanged.flat_map(|path| {
            self.iter().filter_map(move |assertion| {
                let (field, test) = assertion.as_test()?;
                // Equal timestamps may be written differently, so a glob does not carry over.
                let carries_over =
                    field.path.is_within(path) && !matches!(test, ValueTest::Matches(_));
                carries_over.then(|| {
                    field
                        .counterpart()
                        .is(test.clone())
                        .with_outcome(assertion.holds)
                })
            })
        }))
    }

    /// Returns whether the others contradict one assertion. `present` are the fields known to be present.
    fn contradicts(&self, assertion: &Assertion, present: &[FieldRef]) -> bool {
        let is_present = |field: &FieldRef| present.iter().any(|known| known.is_within(field));
        let has_its_fields = || assertion.fact.fields().iter().all(is_present);
        let is_false = |fact: Fact| self.contains(&fact.holds().negated());
        let values_at = |path| FieldRef::both(path).map(|field| self.value_of(&field));
        if self.contains(&assertion.negated()) {
            return true;
        }
        match (&assertion.fact, assertion.holds) {
            (Fact::Passes(field, ValueTest::Present), false) => {
                field.path.is_root() || is_present(field)
            }
            (Fact::Passes(list, ValueTest::NonEmpty), false) => {
                let is_in_list = |field: &FieldRef| field.is_within(list) && field != list;
                let finds_an_item = |fact: &Fact| matches!(fact, Fact::Passes(field, ValueTest::HasItem { .. }) if field == list);
                present.iter().any(is_in_list) || self.true_facts().any(finds_an_item)
            }
            (Fact::Passes(field, ValueTest::Equal(value)), true) => {
                self.value_of(field).as_ref() != Some(value)
            }
            (Fact::Changed(path), true) => {
                let keeps_it =
                    |fact: &Fact| matches!(fact, Fact::Unchanged(parent) if path.is_within(parent));
                matches!(values_at(path), [Some(old), Some(new)] if old == new)
                    || self.true_facts().any(keeps_it)
            }
            (Fact::Changed(path), false) => {
                has_its_fields()
                    && (is_false(Fact::Unchanged(path.clone()))
                        || matches!(values_at(path), [Some(old), Some(new)] if old != new))
            }
            (Fact::Related(left, RelationKind::Less, right, compare), holds) => {
                let opposite = Fact::Related(
                    right.clone(),
                    RelationKind::LessOrEqual,
                    left.clone(),
                    *compare,
                );
                if holds {
                    self.contains(&opposite.holds()) || self.are_same_value(left, right)
                } else {
                    *compare == Compare::Exact && has_its_fields() && is_false(opposite)
                }
            }
            (Fact::Related(left, RelationKind::Equal, right, _), false) => {
                self.are_same_value(left, right)
            }
            _ => false,
        }
    }

    /// Returns whether two operands are one field that is known to be unchanged.
    fn are_same_value(&self, left: &RelationOperand, right: &RelationOperand) -> bool {
        let (RelationOperand::Field(left), RelationOperand::Field(right)) = (left, right) else {
            return false;
        };
        left.path == right.path && self.contains(&Fact::Unchanged(left.path.clone()).holds())
    }

    /// Returns the value that a field must have if it is present.
    fn value_of(&self, field: &FieldRef) -> Option<Constant> {
        self.iter()
            .find_map(|assertion| match assertion.as_test()? {
                (tested, _) if tested != field => None,
                (_, ValueTest::Equal(value)) if assertion.holds => Some(value.clone()),
                (_, ValueTest::Equal(Constant::Boolean(value))) => Some(Constant::Boolean(!value)),
                _ => None,
            })
    }
}
