//! What a check found, as data. Only the report turns it into words.

use std::cmp::Ordering;

use crate::glob::Glob;
use crate::lookup::{Miss, ObjectRef};
use crate::path::Path;
use crate::settings::Allow;
use crate::walk::Place;

/// `'a` is the objects' lifetime, and `'p` that of the details, which may be shorter.
pub struct Violation<'a, 'p> {
    pub place: Place<'a>,
    pub problem: Problem<'p>,
    /// Where putting the stored value back would mend it. `None` if a revert cannot.
    pub undo: Option<Place<'a>>,
}

pub enum Problem<'p> {
    /// A create-only field differs: what its entry allows, and the two values' order if they have one.
    Changed(&'p [Allow], Option<Ordering>),
    /// A list gains or loses an item whose key another item has.
    RepeatedItem,
    Deleted,
    Forbidden,
    Reference(Referent<'p>),
    Clash {
        key: &'p str,
        clash: Clash<'p>,
    },
    /// With no taker, the request changes the field and empties `managedFields` too.
    Takeover {
        owner: &'p str,
        taker: Option<&'p str>,
        changes_value: bool,
    },
    ManagedFieldsEmptied,
    ManagedFieldsMalformed,
}

/// A reference that was not found.
pub enum Referent<'p> {
    Missed(&'p ObjectRef, Miss),
    Unchecked(&'p str, Unchecked),
}

/// Why a reference is not looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unchecked {
    NotAReference,
    NotATarget,
    AmbiguousKind,
    OtherNamespace,
    InvalidName,
    InvalidNamespace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clash<'p> {
    Reserved(&'p Glob),
    Shadows(&'p Path),
    Repeated,
    /// The item's key cannot be told.
    Keyless,
}

impl<'a, 'p> Violation<'a, 'p> {
    pub fn new(place: &Place<'a>, problem: Problem<'p>) -> Self {
        Violation {
            place: place.clone(),
            problem,
            undo: None,
        }
    }

    pub fn undone_at(self, place: &Place<'a>) -> Self {
        let undo = Some(place.clone());
        Violation { undo, ..self }
    }

    pub fn is_failed_lookup(&self) -> bool {
        matches!(
            self.problem,
            Problem::Reference(Referent::Missed(_, Miss::Failed(_)))
        )
    }
}
