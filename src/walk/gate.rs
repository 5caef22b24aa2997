//! Paths that count only where a condition holds.
//!
//! A walk knows such a condition only as a numbered gate. It tries the gates of the paths that end at
//! a spot once, on coming there, and a walk with no gates does none of this.

use std::rc::Rc;

use super::cursor::{Arrival, Cursor};
use super::{Place, Sides};
use crate::budget::{self, Work};
use crate::json::Node;
use crate::sorted::short_list_in_order;

/// A condition that could not be decided. Whoever tried it knows the rest by its number.
#[derive(Clone, Copy, PartialEq)]
pub struct Doubt {
    pub number: usize,
    pub is_failed_lookup: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Truth {
    Holds,
    Fails,
    Undecided(Doubt),
}

impl Doubt {
    /// The one to tell of. A failed look-up comes first, since it changes what a violation leads to.
    pub fn graver(first: Option<Doubt>, second: Option<Doubt>) -> Option<Doubt> {
        let is_failure = |doubt: &Doubt| doubt.is_failed_lookup;
        (first.filter(is_failure))
            .or(second.filter(is_failure))
            .or(first)
            .or(second)
    }
}

impl Truth {
    pub fn of(holds: bool) -> Truth {
        if holds { Truth::Holds } else { Truth::Fails }
    }

    pub fn doubt(self) -> Option<Doubt> {
        match self {
            Truth::Undecided(doubt) => Some(doubt),
            Truth::Holds | Truth::Fails => None,
        }
    }

    pub fn negated(self) -> Truth {
        match self {
            Truth::Holds => Truth::Fails,
            Truth::Fails => Truth::Holds,
            undecided => undecided,
        }
    }

    pub fn and(self, other: Truth) -> Truth {
        if self == Truth::Fails || other == Truth::Fails {
            return Truth::Fails;
        }
        Doubt::graver(self.doubt(), other.doubt()).map_or(Truth::Holds, Truth::Undecided)
    }

    pub fn or(self, other: Truth) -> Truth {
        self.negated().and(other.negated()).negated()
    }
}

/// What a walk is looking for.
#[derive(Clone, Copy, PartialEq)]
pub enum Errand {
    Violations,
    /// What the stored object has already. The walk has that object as its incoming one.
    Precedents,
}

pub trait Gates<'a> {
    /// `member` is what the last wildcard step of the gate's path has matched.
    fn try_gate(&self, gate: usize, member: Option<&Place<'a>>, errand: Errand) -> Truth;

    /// Whether those of a gate's conditions hold that are the same at every place.
    fn is_open_somewhere(&self, gate: usize) -> Truth;
}

/// An item that comes or goes, and one of the same key that stays. Either may override the other.
#[derive(Clone, Copy)]
struct Repeat<'a> {
    depth: usize,
    items: [Sides<Node<'a>>; 2],
}

/// What the gates make of one spot.
pub(super) struct Gating<'a, 'p> {
    gates: &'p dyn Gates<'a>,
    errand: Errand,
    repeat: Option<Repeat<'a>>,
    /// The paths that end here, less those whose gate is shut. The most specific comes first.
    pub line: Vec<(Arrival, Truth)>,
    /// What leaves it open which path decides here.
    pub doubt: Option<Doubt>,
}

impl<'a, 'p> Gating<'a, 'p> {
    pub fn at_root(gates: &'p dyn Gates<'a>, errand: Errand) -> Rc<Self> {
        Rc::new(Gating {
            gates,
            errand,
            repeat: None,
            line: Vec::new(),
            doubt: None,
        })
    }

    #[inline(never)]
    pub fn of_child(
        &self,
        place: &Place<'a>,
        cursors: &[Cursor<'p>],
        namesake: Option<Sides<Node<'a>>>,
    ) -> Rc<Self> {
        budget::spend(Work::Place);
        let own_repeat = namesake.map(|namesake| Repeat {
            depth: place.depth(),
            items: [place.values(), namesake],
        });
        let mut child = Gating {
            repeat: own_repeat.or(self.repeat),
            line: Vec::new(),
            ..*self
        };
        let arrivals = short_list_in_order(cursors.iter().flat_map(Cursor::arrivals).collect());
        for arrival in budget::while_it_lasts(arrivals) {
            budget::spend(Work::Match);
            match child.try_at(place, arrival) {
                Truth::Fails => {}
                truth => child.line.push((arrival, truth)),
            }
        }
        // Where a path is sure to decide, it no longer matters which one decides above.
        let inherited = self.doubt.filter(|_| child.decisive().is_none());
        let own = child.undecided().map(|(_, doubt)| Some(doubt));
        child.doubt = Doubt::graver(own.fold(None, Doubt::graver), inherited);
        Rc::new(child)
    }

    fn try_at(&self, place: &Place<'a>, arrival: Arrival) -> Truth {
        let Some(gate) = arrival.gate else {
            return Truth::Holds;
        };
        let member = arrival.wildcard_depth.and_then(|it| place.at_depth(it));
        match member.zip(self.repeat) {
            Some((member, repeat)) if member.depth() == repeat.depth => {
                let [item, namesake] = repeat.items.map(|values| {
                    (self.gates).try_gate(gate, Some(&member.holding(values)), self.errand)
                });
                // Whichever guards more.
                match arrival.entry() {
                    Some(_) => item.or(namesake),
                    None => item.and(namesake),
                }
            }
            _ => self.gates.try_gate(gate, member, self.errand),
        }
    }

    /// Whether a path that goes on from a spot is there at all.
    pub fn has_path_ahead(&self, cursors: &[Cursor<'p>]) -> Truth {
        let mut truth = Truth::Fails;
        for gate in budget::while_it_lasts(cursors.iter().flat_map(Cursor::gates_ahead)) {
            truth = truth.or(gate.map_or(Truth::Holds, |it| self.gates.is_open_somewhere(it)));
            if truth == Truth::Holds {
                break;
            }
        }
        truth
    }

    pub fn decisive(&self) -> Option<Arrival> {
        let sure = self.line.iter().find(|(_, truth)| *truth == Truth::Holds);
        sure.map(|(arrival, _)| *arrival)
    }

    /// The paths that would come before the decisive one, if their gates were open.
    pub fn undecided(&self) -> impl Iterator<Item = (Arrival, Doubt)> {
        let line = self.line.iter();
        line.map_while(|(arrival, truth)| Some((*arrival, truth.doubt()?)))
    }
}
