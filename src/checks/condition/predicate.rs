//! The operators of conditions: whether some selected value passes, before any negation.

use std::cmp::Ordering;

use super::values::{Values, is_a_set};
use super::{ConditionEvaluator, UndecidedReason};
use crate::budget::{self, MemoryReservation, Work};
use crate::checks::operand::OperandReader;
use crate::glob::Globs;
use crate::json::JsonRef;
use crate::settings::{Condition, LiteralOrOperand, Predicate, Relation};
use crate::sorted::{SortedStrings, StringPool};
use crate::value::{Equivalence, OrderedValue};

/// The memory for one range of [`Bounds`].
const BYTES_PER_RANGE: usize = 160;

/// A condition's predicate with its operand read, so that it can test many subjects.
pub struct PreparedTest<'c> {
    test: Test<'c>,
    equivalence: Equivalence,
}

/// What a subject must do to pass.
enum Test<'c> {
    /// Have a value with one of these canonical forms.
    OneOf(SortedStrings),
    /// Have exactly the values with these canonical forms.
    SameSet(SortedStrings),
    Matches(&'c Globs),
    Exists,
    Ordered(Relation, Bounds),
    /// Nothing passes.
    Never,
}

impl<'a> ConditionEvaluator<'a, '_> {
    /// Whether the subject of a condition passes its predicate.
    pub(super) fn passes_predicate(
        &self,
        condition: &'a Condition,
        reader: OperandReader<'_, 'a>,
    ) -> Result<bool, UndecidedReason> {
        let subject = self.values_of(&condition.subject, reader)?;
        match condition.operand() {
            // An unset subject fails whatever it is compared with. That saves a lookup, and the filter
            // relies on it.
            Some(operand)
                if (operand.needs_lookup() || operand.same_key.is_some())
                    && !compares_sets(condition)
                    && !subject.has_any(|_| true) =>
            {
                Ok(false)
            }
            _ => self.prepare(condition, reader)?.is_passed_by(&subject),
        }
    }

    /// Reads what a condition compares its subject with.
    pub(super) fn prepare(
        &self,
        condition: &'a Condition,
        reader: OperandReader<'_, 'a>,
    ) -> Result<PreparedTest<'a>, UndecidedReason> {
        let equivalence = Equivalence::of(condition.compare.unwrap_or_default());
        let test = match &condition.predicate {
            Predicate::In(listed) => Test::OneOf(listed.canonical_forms(equivalence)),
            Predicate::Matches(globs) => Test::Matches(globs),
            Predicate::Exists => Test::Exists,
            // Only the request's own object can change.
            Predicate::Changed => Test::Never,
            Predicate::SameAs(operand) => {
                let forms = canonical_forms(&self.values_of(operand, reader)?, equivalence);
                if compares_sets(condition) {
                    Test::SameSet(forms)
                } else {
                    Test::OneOf(forms)
                }
            }
            Predicate::Ordered(relation, bound) => {
                let mut bounds = Bounds::default();
                let mut add = |value: JsonRef<'_>| bounds.add(equivalence.parse_ordered(value));
                match &**bound {
                    LiteralOrOperand::Literal(literal) => add(literal.root()),
                    LiteralOrOperand::Operand(operand) => {
                        self.values_of(operand, reader)?.for_each(&mut add)
                    }
                }
                Test::Ordered(*relation, bounds)
            }
        };
        Ok(PreparedTest { test, equivalence })
    }
}

impl PreparedTest<'_> {
    /// Whether a subject's values pass.
    pub fn is_passed_by(&self, subject: &Values<'_>) -> Result<bool, UndecidedReason> {
        let equivalence = self.equivalence;
        Ok(match &self.test {
            Test::OneOf(forms) => subject.has_any(equivalence.membership(forms)),
            Test::SameSet(forms) => {
                deduplicated(&canonical_forms(subject, equivalence)).eq(deduplicated(forms))
            }
            Test::Matches(globs) => {
                subject.has_any(|value| value.as_str().is_some_and(|text| globs.matches(text)))
            }
            Test::Exists => subject.has_any(|_| true),
            Test::Ordered(relation, bounds) => {
                return bounds.are_met_by(subject, *relation, equivalence);
            }
            Test::Never => false,
        })
    }

    /// Whether no subject can pass, because the operand is unset.
    pub fn always_fails(&self) -> bool {
        match &self.test {
            Test::OneOf(forms) => forms.iter().next().is_none(),
            Test::Ordered(_, bounds) => bounds.ranges.is_empty() && !bounds.has_unordered,
            Test::Never => true,
            Test::SameSet(_) | Test::Matches(_) | Test::Exists => false,
        }
    }
}

/// Whether a condition is a `sameAs` of two whole sets.
fn compares_sets(condition: &Condition) -> bool {
    matches!(&condition.predicate, Predicate::SameAs(operand) if is_a_set(operand))
        && is_a_set(&condition.subject)
}

fn canonical_forms(values: &Values<'_>, equivalence: Equivalence) -> SortedStrings {
    let mut all = StringPool::default();
    values.for_each(&mut |value| {
        all.push(|out| equivalence.write_canonical_form(value, out));
    });
    all.sorted()
}

fn deduplicated(texts: &SortedStrings) -> impl Iterator<Item = &[u8]> {
    let mut last = None;
    let texts = texts.iter().map(|(text, _)| text);
    texts.filter(move |text| {
        budget::try_spend(Work::Read(4 + text.len())) && last.replace(*text) != Some(*text)
    })
}

/// The bounds that a subject is compared with. For each type of value, only the least and the
/// greatest matter. Address ranges are the exception, since they have no total order.
#[derive(Default)]
struct Bounds {
    ranges: Vec<[OrderedValue; 2]>,
    has_unordered: bool,
    memory: MemoryReservation,
}

impl Bounds {
    /// Adds a bound. `None` is one that has no order.
    fn add(&mut self, ordered: Option<OrderedValue>) {
        budget::spend(Work::Visit);
        let Some(ordered) = ordered else {
            self.has_unordered = true;
            return;
        };
        if matches!(ordered, OrderedValue::Network(_)) {
            if self
                .memory
                .try_reserve(&mut self.ranges, 1, BYTES_PER_RANGE)
            {
                self.ranges.push([ordered.clone(), ordered]);
            }
            return;
        }
        budget::spend(Work::Values(self.ranges.len()));
        let same_type = self
            .ranges
            .iter_mut()
            .find(|[least, _]| ordered.order(least).is_some());
        match same_type {
            None => self.ranges.push([ordered.clone(), ordered]),
            Some([least, _]) if ordered.order(least).is_some_and(Ordering::is_lt) => {
                *least = ordered
            }
            Some([_, greatest]) if ordered.order(greatest).is_some_and(Ordering::is_gt) => {
                *greatest = ordered
            }
            Some(_) => {}
        }
    }

    /// Whether some value is in `relation` to some bound. If none is, and some pair has no order,
    /// the condition is undecided.
    fn are_met_by(
        &self,
        subject: &Values<'_>,
        relation: Relation,
        equivalence: Equivalence,
    ) -> Result<bool, UndecidedReason> {
        let mut has_unordered_pair = false;
        let is_met = subject.has_any(|value| {
            if !budget::try_spend(Work::Values(16 + 8 * self.ranges.len())) {
                return false;
            }
            let ordered = equivalence.parse_ordered(value);
            has_unordered_pair |= self.has_unordered;
            self.ranges.iter().flatten().any(|bound| {
                let order = ordered.as_ref().and_then(|ordered| ordered.order(bound));
                has_unordered_pair |= order.is_none();
                order.is_some_and(|order| relation.holds_for(order))
            })
        });
        if is_met || !has_unordered_pair {
            Ok(is_met)
        } else {
            Err(UndecidedReason::NoOrder)
        }
    }
}
