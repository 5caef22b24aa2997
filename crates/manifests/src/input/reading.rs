//! What one file is read for, and what reading it has found so far.

use crate::error::Origin;

/// The API server takes requests of 3 MiB, and an object's weight is only an estimate.
const MOST_OBJECT_MIB: usize = 4;
/// An AdmissionReview holds two objects.
const MOST_DOCUMENT_MIB: usize = 3 * MOST_OBJECT_MIB;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'k> {
    /// Or any other file that is written for this command.
    Settings,
    /// Each is packed as soon as it is read.
    Objects,
    /// Objects in which each outermost value under this key becomes a string of JSON.
    Schemas(&'k str),
}

impl Purpose<'_> {
    /// Whether a likely mistake is an error, although kubectl would let it pass.
    pub fn is_strict(self) -> bool {
        self == Purpose::Settings
    }

    /// For one document, or one item of a `List`.
    pub fn most_mib(self) -> usize {
        match self {
            Purpose::Objects => MOST_OBJECT_MIB,
            Purpose::Settings | Purpose::Schemas(_) => MOST_DOCUMENT_MIB,
        }
    }
}

pub struct Reading<'k> {
    pub origin: Origin,
    pub purpose: Purpose<'k>,
    pub is_from_folder: bool,
    pub notes: Vec<String>,
    pub aliased_weight: usize,
    /// A document was refused for its size.
    pub is_too_large: bool,
}

impl<'k> Reading<'k> {
    pub fn new(origin: Origin, purpose: Purpose<'k>, is_from_folder: bool) -> Self {
        Reading {
            origin,
            purpose,
            is_from_folder,
            notes: Vec::new(),
            aliased_weight: 0,
            is_too_large: false,
        }
    }
}
