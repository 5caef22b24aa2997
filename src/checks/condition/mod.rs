//! Evaluates the conditions of a `when` for one request.

mod changed;
mod explanation;
mod list;
mod other_object;
mod predicate;
mod values;

use std::cell::{Cell, RefCell};

use super::operand::OperandReader;
use crate::budget::{self, MemoryReservation, Work};
use crate::lookup::Lookup;
use crate::request::Request;
use crate::settings::{Condition, Predicate};
use crate::walk::{
    EntryConditions, ObjectField, OldNew, Scope, Segment, Truth, Undecided, WalkMode, are_equal,
};

pub(crate) use explanation::{Explain, Explanation, UndecidedCondition, UndecidedReason};
pub(crate) use list::ListMatches;

/// The memory for an [`UndecidedCondition`] with the longest names.
const BYTES_PER_UNDECIDED: usize = 900;

/// Whether conditions may look up other objects.
#[derive(Clone, Copy, PartialEq)]
pub enum LookupMode {
    /// They may.
    Enabled,
    /// They may not, and are undecided. An undecided guard applies, so a request that passes in
    /// this mode needs no lookup.
    Deferred,
}

/// Evaluates conditions for one request, and keeps the details of those that are undecided.
pub struct ConditionEvaluator<'a, 'l> {
    request: Request<'a>,
    lookups: &'l dyn Lookup,
    lookup_mode: LookupMode,
    registered: Vec<RegisteredWhen<'a>>,
    undecided_conditions: RefCell<(Vec<UndecidedCondition<'a>>, MemoryReservation)>,
}

/// The `when` of one entry.
struct RegisteredWhen<'a> {
    conditions: &'a [Condition],
    /// The cached result of each condition.
    cached: Vec<CachedTruth>,
}

/// The cached result of a condition that is the same for every field.
type CachedTruth = Cell<Option<Truth>>;

impl<'a, 'l> ConditionEvaluator<'a, 'l> {
    /// Creates an evaluator with no registered `when`.
    pub fn new(request: &Request<'a>, lookups: &'l dyn Lookup, lookup_mode: LookupMode) -> Self {
        ConditionEvaluator {
            request: *request,
            lookups,
            lookup_mode,
            registered: Vec::new(),
            undecided_conditions: RefCell::default(),
        }
    }

    /// Registers an entry's `when`, and returns its id for the walk. `None` if it is empty.
    pub fn register(&mut self, conditions: &'a [Condition]) -> Option<usize> {
        conditions.first()?;
        // The paths of one entry come one after another.
        let last = self.registered.last();
        if !last.is_some_and(|last| std::ptr::eq(last.conditions, conditions)) {
            budget::spend(Work::Values(10 + conditions.len()));
            let cached = vec![Cell::new(None); conditions.len()];
            self.registered.push(RegisteredWhen { conditions, cached });
        }
        Some(self.registered.len() - 1)
    }

    /// Whether any entry's `when` is registered.
    pub fn has_conditions(&self) -> bool {
        !self.registered.is_empty()
    }

    /// Evaluates a rule's own `when`.
    pub fn evaluate_all(&self, conditions: &'a [Condition]) -> Truth {
        all_of(conditions, &|_, condition| {
            self.evaluate_one(condition, None)
        })
    }

    /// Evaluates the conjunction of a registered `when`, with `evaluate_one` for each condition.
    fn evaluate_each(
        &self,
        id: usize,
        evaluate_one: &dyn Fn(&'a Condition, &CachedTruth) -> Truth,
    ) -> Truth {
        self.registered.get(id).map_or(Truth::Holds, |when| {
            all_of(when.conditions, &|index, condition| {
                when.cached
                    .get(index)
                    .map_or(Truth::Holds, |cached| evaluate_one(condition, cached))
            })
        })
    }

    fn evaluate_cached(&self, condition: &'a Condition, cached: &CachedTruth) -> Truth {
        let truth = cached
            .get()
            .unwrap_or_else(|| self.evaluate_one(condition, None));
        cached.set(Some(truth));
        truth
    }

    /// Evaluates one condition. `item` is where its `item` paths start.
    fn evaluate_one(&self, condition: &'a Condition, item: Option<&ObjectField<'a>>) -> Truth {
        budget::spend(Work::Visit);
        let request = &self.request;
        let reader = OperandReader { request, item };
        let subject = &condition.subject;
        let answer = match (subject.query(), &condition.predicate) {
            (Some(query), _) => self.has_any_object(query, reader),
            (None, Predicate::Changed) if subject.reads_own_object() => {
                self.has_changed(condition, reader)
            }
            // A DELETE may come without its object. The guard then applies, since it cannot be
            // ruled out.
            (None, _) if subject.reads_own_object() && request.objects.is_empty() => {
                return Truth::Holds;
            }
            (None, _) => self.passes_predicate(condition, reader),
        };
        match answer {
            Ok(holds) => Truth::of(holds != condition.is_negated),
            Err(reason) => Truth::Undecided(self.record_undecided(condition, reason)),
        }
    }

    /// Stores why a condition is undecided, and returns the handle to that.
    fn record_undecided(&self, condition: &'a Condition, reason: UndecidedReason) -> Undecided {
        let is_failed_lookup = reason.is_failed_lookup();
        let (undecided_conditions, memory) = &mut *self.undecided_conditions.borrow_mut();
        // Each of a million items may be undecided for the same few reasons.
        const RECENT: usize = 8;
        budget::spend(Work::Visit);
        let mut recent = undecided_conditions.iter().enumerate().rev().take(RECENT);
        let existing = recent
            .find(|(_, other)| std::ptr::eq(other.condition, condition) && other.reason == reason);
        let index = existing.map(|(index, _)| index).unwrap_or_else(|| {
            memory.grow(BYTES_PER_UNDECIDED);
            undecided_conditions.push(UndecidedCondition { condition, reason });
            undecided_conditions.len() - 1
        });
        Undecided {
            index,
            is_failed_lookup,
        }
    }

    /// Whether an item that a walk of the stored object has reached is the same in the incoming
    /// object.
    fn is_unchanged(&self, item: &ObjectField<'a>) -> bool {
        let mut ancestors: Vec<&ObjectField<'a>> = item.ancestors().collect();
        ancestors.reverse();
        let incoming = ancestors
            .iter()
            .fold(self.request.objects.new, |value, field| {
                match field.segment() {
                    Segment::Root => value,
                    Segment::Key(key) => value?.get(key),
                    Segment::Item { positions, .. } => value?.items().nth(positions.new_or_old()?),
                }
            });
        let values = OldNew::of(item.values().new_or_old(), incoming);
        are_equal(values, Scope::Everything)
    }
}

impl<'a> EntryConditions<'a> for ConditionEvaluator<'a, '_> {
    fn evaluate(&self, id: usize, item: Option<&ObjectField<'a>>, mode: WalkMode) -> Truth {
        let truth = self.evaluate_each(
            id,
            &|condition, cached| match (condition.reads_item(), mode) {
                (true, _) => self.evaluate_one(condition, item),
                // Whether the stored object already has something depends only on the item itself.
                (false, WalkMode::FindExisting) => Truth::Holds,
                (false, WalkMode::FindViolations) => self.evaluate_cached(condition, cached),
            },
        );
        match (truth, mode) {
            // If the condition is undecided, nothing counts as already there, except for an item
            // that the request leaves unchanged.
            (Truth::Undecided(_), WalkMode::FindExisting) => {
                Truth::of(item.is_some_and(|item| self.is_unchanged(item)))
            }
            _ => truth,
        }
    }

    fn can_hold(&self, id: usize) -> Truth {
        self.evaluate_each(id, &|condition, cached| {
            if condition.reads_item() {
                Truth::Holds
            } else {
                self.evaluate_cached(condition, cached)
            }
        })
    }
}

/// What it takes to evaluate a condition, the cheapest first.
#[derive(Clone, Copy, PartialEq)]
enum Cost {
    Local,
    Lookup,
    List,
}

impl Cost {
    fn of(condition: &Condition) -> Cost {
        if condition.subject.query().is_some() {
            Cost::List
        } else if condition.needs_lookup() {
            Cost::Lookup
        } else {
            Cost::Local
        }
    }
}

/// Evaluates the conjunction of conditions. The cheapest come first, since one that fails saves the
/// others' lookups.
fn all_of<'c>(
    conditions: &'c [Condition],
    evaluate_one: &dyn Fn(usize, &'c Condition) -> Truth,
) -> Truth {
    let (mut truth, mut left) = (Truth::Holds, conditions.len());
    for cost in [Cost::Local, Cost::Lookup, Cost::List] {
        for (index, condition) in budget::until_exhausted(conditions).enumerate() {
            budget::spend(Work::Values(2));
            if Cost::of(condition) == cost {
                truth = truth.and(evaluate_one(index, condition));
                left -= 1;
            }
            if truth == Truth::Fails || left == 0 {
                return truth;
            }
        }
    }
    truth
}
