//! Evaluates the conditions of a `when`, for one request.

mod other_object;
mod predicate;
pub(super) mod reading;

use std::cell::{Cell, RefCell};

use crate::budget::{self, Memory, Work};
use crate::json::Node;
use crate::lookup::{Ask, Miss, ObjectRef};
use crate::path::Path;
use crate::request::Request;
use crate::settings::{Condition, Predicate};
use crate::walk::{Doubt, Errand, Gates, Place, Scope, Segment, Sides, Truth, are_equal};
use reading::Own;

/// An [`Undecided`] with the longest names.
const BYTES_PER_DOUBT: usize = 900;

/// Whether conditions may look other objects up.
#[derive(Clone, Copy, PartialEq)]
pub enum Asking {
    Allowed,
    /// Those conditions are undecided, which guards. So what passes now needs no look-up.
    NotYet,
}

/// A condition that could not be decided, as data.
#[derive(Clone, PartialEq)]
pub struct Undecided<'a> {
    pub path: &'a Path,
    pub obstacle: Obstacle,
}

#[derive(Clone, PartialEq)]
pub enum Obstacle {
    NoOrder,
    NotAskedYet,
    SeveralNames,
    InvalidName,
    InvalidNamespace,
    /// A DELETE came without the object that holds the name.
    NoObject,
    Missed(ObjectRef, Miss),
}

pub struct Conditions<'a, 'l> {
    request: Request<'a>,
    lookups: &'l dyn Ask,
    asking: Asking,
    gates: Vec<Gate<'a>>,
    doubts: RefCell<(Vec<Undecided<'a>>, Memory)>,
}

/// The `when` of one entry.
struct Gate<'a> {
    conditions: &'a [Condition],
    known: Vec<Known>,
}

/// What has come of a condition that is the same at every place.
type Known = Cell<Option<Truth>>;

impl<'a, 'l> Conditions<'a, 'l> {
    pub fn new(request: &Request<'a>, lookups: &'l dyn Ask, asking: Asking) -> Self {
        Conditions {
            request: *request,
            lookups,
            asking,
            gates: Vec::new(),
            doubts: RefCell::default(),
        }
    }

    /// The number by which a walk is to know an entry's `when`. `None` if it is empty.
    pub fn gate_for(&mut self, conditions: &'a [Condition]) -> Option<usize> {
        conditions.first()?;
        // The paths of one entry come one after another.
        if !(self.gates.last()).is_some_and(|it| std::ptr::eq(it.conditions, conditions)) {
            budget::spend(Work::Values(10 + conditions.len()));
            let known = vec![Cell::new(None); conditions.len()];
            self.gates.push(Gate { conditions, known });
        }
        Some(self.gates.len() - 1)
    }

    pub fn has_gates(&self) -> bool {
        !self.gates.is_empty()
    }

    /// For a rule's own `when`.
    pub fn try_all(&self, conditions: &'a [Condition]) -> Truth {
        all_of(conditions, &|_, condition| self.try_one(condition, None))
    }

    pub fn explain(&self, doubt: Doubt) -> Option<Undecided<'a>> {
        self.doubts.borrow().0.get(doubt.number).cloned()
    }

    fn try_each(&self, gate: usize, try_one: &dyn Fn(&'a Condition, &Known) -> Truth) -> Truth {
        self.gates.get(gate).map_or(Truth::Holds, |gate| {
            all_of(gate.conditions, &|index, condition| {
                (gate.known.get(index)).map_or(Truth::Holds, |known| try_one(condition, known))
            })
        })
    }

    fn try_once(&self, condition: &'a Condition, known: &Known) -> Truth {
        let truth = known.get().unwrap_or_else(|| self.try_one(condition, None));
        known.set(Some(truth));
        truth
    }

    fn try_one(&self, condition: &'a Condition, member: Option<Sides<Node<'a>>>) -> Truth {
        budget::spend(Work::Place);
        let own = Own {
            objects: self.request.objects,
            member,
        };
        let answer = match (&condition.object, &condition.predicate) {
            (Some(object), _) => self.in_other_object(condition, object, &own),
            (None, Predicate::Changed) => {
                Ok(predicate::has_changed(condition, &own, &self.request))
            }
            // A DELETE may come without its object, and what cannot be ruled out is guarded.
            (None, _) if own.objects.latest().is_none() => return Truth::Holds,
            (None, _) => predicate::holds(condition, own.start_of(&condition.subject), &own),
        };
        match answer {
            Ok(holds) => Truth::of(holds != condition.is_negated),
            Err(obstacle) => Truth::Undecided(self.doubt(&condition.subject.path, obstacle)),
        }
    }

    fn doubt(&self, path: &'a Path, obstacle: Obstacle) -> Doubt {
        let is_failed_lookup = matches!(obstacle, Obstacle::Missed(_, Miss::Failed(_)));
        let undecided = Undecided { path, obstacle };
        let (doubts, memory) = &mut *self.doubts.borrow_mut();
        // Each of a million items may have the same few doubts.
        const RECENT: usize = 8;
        budget::spend(Work::Place);
        let mut recent = doubts.iter().enumerate().rev().take(RECENT);
        let known =
            recent.find(|(_, it)| std::ptr::eq(it.path, path) && it.obstacle == undecided.obstacle);
        let number = known.map(|(number, _)| number).unwrap_or_else(|| {
            memory.take(BYTES_PER_DOUBT);
            doubts.push(undecided);
            doubts.len() - 1
        });
        Doubt {
            number,
            is_failed_lookup,
        }
    }

    /// Whether the incoming object has the same where a walk of the stored one has come to.
    fn stays_as_it_is(&self, member: &Place<'a>) -> bool {
        let mut way: Vec<&Place<'a>> = member.upwards().collect();
        way.reverse();
        let incoming = way.iter().fold(self.request.objects.new, |value, place| {
            match place.segment() {
                Segment::Root => value,
                Segment::Key(key) => value?.get(key),
                Segment::Item { positions, .. } => value?.items().nth(positions.latest()?),
            }
        });
        are_equal(
            Sides::of(member.values().latest(), incoming),
            Scope::Everything,
        )
    }
}

impl<'a> Gates<'a> for Conditions<'a, '_> {
    fn try_gate(&self, gate: usize, member: Option<&Place<'a>>, errand: Errand) -> Truth {
        let truth = self.try_each(
            gate,
            &|condition, known| match (condition.reads_item(), errand) {
                (true, _) => self.try_one(condition, member.map(Place::values)),
                // Whether something is held already depends only on what it is.
                (false, Errand::Precedents) => Truth::Holds,
                (false, Errand::Violations) => self.try_once(condition, known),
            },
        );
        match (truth, errand) {
            // In doubt nothing counts as held, but what a request leaves alone must not stop it.
            (Truth::Undecided(_), Errand::Precedents) => {
                Truth::of(member.is_some_and(|it| self.stays_as_it_is(it)))
            }
            _ => truth,
        }
    }

    fn is_open_somewhere(&self, gate: usize) -> Truth {
        self.try_each(gate, &|condition, known| match condition.reads_item() {
            true => Truth::Holds,
            false => self.try_once(condition, known),
        })
    }
}

/// Those that need a look-up come last, since any that fails spares it.
fn all_of<'c>(
    conditions: &'c [Condition],
    try_one: &dyn Fn(usize, &'c Condition) -> Truth,
) -> Truth {
    let mut truth = Truth::Holds;
    for looks_up in [false, true] {
        for (index, condition) in budget::while_it_lasts(conditions).enumerate() {
            budget::spend(Work::Values(2));
            if condition.object.is_some() == looks_up && truth != Truth::Fails {
                truth = truth.and(try_one(index, condition));
            }
        }
    }
    truth
}
