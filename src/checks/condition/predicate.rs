//! The operators of conditions: whether some selected value passes, before any negation.

use std::cmp::Ordering;

use super::UndecidedReason;
use crate::budget::{self, Work};
use crate::checks::create_only;
use crate::checks::operand::{OperandReader, select, with_managed_fields_parsed};
use crate::json::JsonRef;
use crate::path::{Path, Step};
use crate::request::Request;
use crate::settings::{Condition, LiteralOrOperand, OperandStart, Operation, Predicate, Relation};
use crate::sorted::{SortedStrings, StringPool};
use crate::value::{Equivalence, OrderedValue};
use crate::walk::Scope;

/// The values that a condition tests.
struct SelectedValues<'s> {
    start: Option<JsonRef<'s>>,
    path: &'s Path,
}

impl SelectedValues<'_> {
    fn has_any(&self, mut passes: impl FnMut(JsonRef<'_>) -> bool) -> bool {
        let mut is_found = false;
        select(self.start, self.path, &mut |value| {
            is_found = is_found || passes(value);
        });
        is_found
    }

    fn canonical_forms(&self, equivalence: Equivalence) -> SortedStrings {
        let mut all = StringPool::default();
        select(self.start, self.path, &mut |value| {
            all.push(|out| equivalence.write_canonical_form(value, out));
        });
        all.sorted()
    }

    fn is_a_set(&self) -> bool {
        self.path.steps().last() == Some(&Step::Set)
    }
}

/// Whether a condition's predicate holds. `start` is the value where the subject's path starts, if
/// there is one.
pub fn holds(
    condition: &Condition,
    start: Option<JsonRef<'_>>,
    reader: &OperandReader<'_>,
) -> Result<bool, UndecidedReason> {
    let path = &condition.subject.path;
    let subject = SelectedValues { start, path };
    let equivalence = Equivalence::of(condition.compare.unwrap_or_default());
    Ok(match &condition.predicate {
        Predicate::In(listed) => subject.has_any(listed.membership(equivalence)),
        Predicate::Matches(globs) => {
            subject.has_any(|value| value.as_str().is_some_and(|text| globs.matches(text)))
        }
        Predicate::Exists => subject.has_any(|_| true),
        // Only the request's own object can change.
        Predicate::Changed => false,
        Predicate::SameAs(operand) => {
            let (start, path) = (reader.start_of(operand), &operand.path);
            is_same(&subject, &SelectedValues { start, path }, equivalence)
        }
        Predicate::Ordered(relation, bound) => {
            let mut bounds = Bounds::default();
            let mut add = |value: JsonRef<'_>| bounds.add(equivalence.parse_ordered(value));
            match &**bound {
                LiteralOrOperand::Literal(literal) => add(literal.root()),
                LiteralOrOperand::Operand(operand) => reader.select(operand, &mut add),
            }
            return bounds.are_met_by(&subject, *relation, equivalence);
        }
    })
}

/// Evaluates `sameAs`: whether two sets are equal, or else whether the two share a value.
fn is_same(
    subject: &SelectedValues<'_>,
    other: &SelectedValues<'_>,
    equivalence: Equivalence,
) -> bool {
    let others = other.canonical_forms(equivalence);
    if subject.is_a_set() && other.is_a_set() {
        let own = subject.canonical_forms(equivalence);
        return deduplicated(&own).eq(deduplicated(&others));
    }
    subject.has_any(equivalence.membership(others))
}

fn deduplicated(texts: &SortedStrings) -> impl Iterator<Item = &[u8]> {
    let mut last = None;
    let texts = texts.iter().map(|(text, _)| text);
    texts.filter(move |text| {
        budget::try_spend(Work::Read(4 + text.len())) && last.replace(*text) != Some(*text)
    })
}

/// The bounds that a subject is compared with. For each type of value, only the least and the
/// greatest matter.
#[derive(Default)]
struct Bounds {
    ranges: Vec<[OrderedValue; 2]>,
    has_unordered: bool,
}

impl Bounds {
    /// Adds a bound. `None` is one that has no order.
    fn add(&mut self, ordered: Option<OrderedValue>) {
        budget::spend(Work::Visit);
        let Some(ordered) = ordered else {
            self.has_unordered = true;
            return;
        };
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
        subject: &SelectedValues<'_>,
        relation: Relation,
        equivalence: Equivalence,
    ) -> Result<bool, UndecidedReason> {
        let mut has_unordered_pair = false;
        let is_met = subject.has_any(|value| {
            budget::spend(Work::Visit);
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

/// Evaluates `changed`: whether a `createOnly` entry with the subject's path would find a change.
pub fn has_changed(
    condition: &Condition,
    reader: &OperandReader<'_>,
    request: &Request<'_>,
) -> bool {
    if request.operation != Operation::Update {
        return false;
    }
    let subject = &condition.subject;
    let scope = match (subject.start, request.scope()) {
        (OperandStart::Item, _) => Scope::Everything,
        (OperandStart::Root, Scope::StatusChecks) => Scope::StatusChanged,
        (OperandStart::Root, _) => Scope::Changed,
    };
    let compare = condition.compare.unwrap_or_default();
    let mut has_changed = false;
    let roots = reader.roots_of(subject);
    with_managed_fields_parsed(roots, &subject.path, &mut |values, path| {
        // A parsed `managedFields` is under a synthetic key, to which no scope applies.
        let scope = if std::ptr::eq(path, &subject.path) {
            scope
        } else {
            Scope::Everything
        };
        has_changed |= create_only::finds_a_change(values, scope, path, compare);
    });
    has_changed
}
