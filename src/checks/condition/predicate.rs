//! Whether some selected value passes a condition's operator, before that is negated.

use super::Obstacle;
use super::reading::{Own, readable, select};
use crate::budget::{self, Work};
use crate::checks::create_only;
use crate::json::Node;
use crate::path::{Path, Step};
use crate::request::Request;
use crate::settings::{Condition, Operand, Operation, OrOperand, Predicate, Relation, Start};
use crate::sorted::{SortedTexts, Texts};
use crate::value::{Equivalence, Measure};
use crate::walk::Scope;

/// The values that a condition is about.
struct Subject<'s> {
    start: Option<Node<'s>>,
    path: &'s Path,
}

impl Subject<'_> {
    fn has_any(&self, mut passes: impl FnMut(Node<'_>) -> bool) -> bool {
        let mut is_found = false;
        select(self.start, self.path, &mut |value| {
            is_found = is_found || passes(value);
        });
        is_found
    }

    fn fingerprints(&self, equivalence: Equivalence) -> SortedTexts {
        let mut all = Texts::default();
        select(self.start, self.path, &mut |value| {
            all.push(|out| equivalence.push_fingerprint(value, out));
        });
        all.sorted()
    }

    fn is_a_set(&self) -> bool {
        self.path.steps().last() == Some(&Step::Set)
    }
}

/// `start` is where the subject's path starts, if there is anything.
pub fn holds(
    condition: &Condition,
    start: Option<Node<'_>>,
    own: &Own<'_>,
) -> Result<bool, Obstacle> {
    let path = &condition.subject.path;
    let subject = Subject { start, path };
    let equivalence = Equivalence::of(condition.compare.unwrap_or_default());
    Ok(match &condition.predicate {
        Predicate::In(listed) => subject.has_any(listed.membership(equivalence)),
        Predicate::Matches(globs) => {
            subject.has_any(|it| it.text().is_some_and(|it| globs.matches(it)))
        }
        Predicate::Exists => subject.has_any(|_| true),
        // Only the request's own object can change.
        Predicate::Changed => false,
        Predicate::SameAs(operand) => is_same(&subject, &subject_of(operand, own), equivalence),
        Predicate::Ordered(relation, bound) => {
            let mut bounds = Bounds::default();
            let mut add = |value: Node<'_>| bounds.add(equivalence.measure(value));
            match &**bound {
                OrOperand::Literal(literal) => add(literal.root()),
                OrOperand::Operand(operand) => own.select(operand, &mut add),
            }
            return bounds.are_met_by(&subject, *relation, equivalence);
        }
    })
}

fn subject_of<'s>(operand: &'s Operand, own: &Own<'s>) -> Subject<'s> {
    Subject {
        start: own.start_of(operand),
        path: &operand.path,
    }
}

fn is_same(subject: &Subject<'_>, other: &Subject<'_>, equivalence: Equivalence) -> bool {
    let others = other.fingerprints(equivalence);
    if subject.is_a_set() && other.is_a_set() {
        let own = subject.fingerprints(equivalence);
        return without_repeats(&own).eq(without_repeats(&others));
    }
    let mut fingerprint = String::new();
    subject.has_any(|value| {
        fingerprint.clear();
        equivalence.push_fingerprint(value, &mut fingerprint);
        others.find(&fingerprint).is_some()
    })
}

fn without_repeats(texts: &SortedTexts) -> impl Iterator<Item = &[u8]> {
    let mut last = None;
    let texts = texts.iter().map(|(text, _)| text);
    texts.filter(move |text| {
        budget::affords(Work::Read(4 + text.len())) && last.replace(*text) != Some(*text)
    })
}

/// What a subject is held against. Of each sort of measure, only the least and the greatest matter.
#[derive(Default)]
struct Bounds {
    ranges: Vec<[Measure; 2]>,
    has_unordered: bool,
}

impl Bounds {
    fn add(&mut self, measure: Option<Measure>) {
        budget::spend(Work::Place);
        let Some(measure) = measure else {
            self.has_unordered = true;
            return;
        };
        let of_its_sort = self
            .ranges
            .iter_mut()
            .find(|[least, _]| measure.order(least).is_some());
        match of_its_sort {
            None => self.ranges.push([measure.clone(), measure]),
            Some([least, _]) if measure.order(least).is_some_and(|it| it.is_lt()) => {
                *least = measure
            }
            Some([_, greatest]) if measure.order(greatest).is_some_and(|it| it.is_gt()) => {
                *greatest = measure
            }
            Some(_) => {}
        }
    }

    fn are_met_by(
        &self,
        subject: &Subject<'_>,
        relation: Relation,
        equivalence: Equivalence,
    ) -> Result<bool, Obstacle> {
        let mut has_unordered_pair = false;
        let is_met = subject.has_any(|value| {
            budget::spend(Work::Place);
            let measure = equivalence.measure(value);
            has_unordered_pair |= self.has_unordered;
            self.ranges.iter().flatten().any(|bound| {
                let order = measure.as_ref().and_then(|it| it.order(bound));
                has_unordered_pair |= order.is_none();
                order.is_some_and(|it| relation.holds_for(it))
            })
        });
        match is_met || !has_unordered_pair {
            true => Ok(is_met),
            false => Err(Obstacle::NoOrder),
        }
    }
}

pub fn has_changed(condition: &Condition, own: &Own<'_>, request: &Request<'_>) -> bool {
    let subject = &condition.subject;
    let scope = match (subject.start, request.scope()) {
        (Start::Item, _) => Scope::Everything,
        (Start::Top, Scope::Status) => Scope::ChangesOfStatus,
        (Start::Top, _) => Scope::Changes,
    };
    let compare = condition.compare.unwrap_or_default();
    let mut has_changed = false;
    if request.operation == Operation::Update {
        readable(own.sides_of(subject), &subject.path, &mut |sides, path| {
            // `managedFields`, once it is read, stands under a key of no object.
            let scope = if std::ptr::eq(path, &subject.path) {
                scope
            } else {
                Scope::Everything
            };
            has_changed |= create_only::finds_a_change(sides, scope, path, compare);
        });
    }
    has_changed
}
