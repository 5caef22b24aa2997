//! How far one path has come on the way to a place.

use crate::json::Node;
use crate::path::{Breadth, Keys, Path, Step};
use crate::value::{Equivalence, scalar_text};

use super::Sides;

/// Why a path takes part in a walk. Where two are equally specific, the first decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It belongs to the entry with this index in the check that is running.
    Entry(usize),
    Mutable,
    /// It belongs to another check, and only says how lists pair.
    Pairing,
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub role: Role,
    /// How the path's entry compares values, and so the items of a set that it ends in.
    pub equivalence: Equivalence,
    /// A wildcard step on the way matched a member that only one of the objects has.
    pub in_lone_member: bool,
    /// Whether the last step taken was a wildcard or a glob.
    pub took_wildcard: bool,
    pub(super) steps: &'a [Step],
    /// The breadths of the steps taken, as digits: the smaller number is the more specific.
    pub(super) breadth: u128,
}

impl<'a> Cursor<'a> {
    pub fn new(path: &'a Path, role: Role, equivalence: Equivalence) -> Self {
        Cursor {
            role,
            equivalence,
            in_lone_member: false,
            took_wildcard: false,
            steps: path.steps(),
            breadth: 0,
        }
    }

    pub(super) fn is_judging(&self) -> bool {
        self.role != Role::Pairing
    }

    pub(super) fn into_field(self, key: &str) -> Option<Self> {
        let (step, rest) = self.steps.split_first()?;
        let matches = match step {
            Step::Field(glob) => glob.matches(key),
            Step::Every => true,
            Step::Position(_) | Step::Set | Step::Keyed(_) => false,
        };
        matches.then(|| self.advanced(step.breadth(), rest))
    }

    pub(super) fn into_item(self, item: Sides<(usize, Node<'_>)>) -> Option<Self> {
        let (step, rest) = self.steps.split_first()?;
        let mut sides = item.old.iter().chain(&item.new);
        let matches = match step {
            // A field step waits for the item, as if a wildcard stood before it.
            Step::Field(_) => return Some(self.advanced(Breadth::Wildcard, self.steps)),
            Step::Every | Step::Set => true,
            Step::Position(wanted) => sides.any(|(position, _)| position == wanted),
            Step::Keyed(keys) => sides.any(|(_, item)| has_keys(*item, keys)),
        };
        matches.then(|| self.advanced(step.breadth(), rest))
    }

    fn advanced(self, step: Breadth, steps: &'a [Step]) -> Self {
        Cursor {
            steps,
            took_wildcard: step != Breadth::Literal,
            // Past 64 levels the oldest steps drop out; no real object nests so deep.
            breadth: self.breadth << 2 | step as u128,
            ..self
        }
    }
}

fn has_keys(item: Node<'_>, keys: &Keys) -> bool {
    keys.fields.iter().zip(&keys.wanted).all(|(field, wanted)| {
        let text = || item.at(field.split('.')).and_then(scalar_text);
        wanted.is_none() || wanted.as_deref() == text().as_deref()
    })
}
