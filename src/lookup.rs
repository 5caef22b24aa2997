//! Asks the cluster whether objects exist: once for each, and a limited number of times.

use crate::budget::{self, Work};

/// Each is a round trip to the API server, inside the policy's time-out.
pub const MOST_LOOKUPS: usize = 32;

/// An object that a reference names. Its name and namespace are safe in a URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct ObjectRef {
    /// Such as `v1` or `apps/v1`.
    pub api_version: String,
    /// Such as `Secret`.
    pub kind: String,
    /// To be ignored for a cluster-scoped kind.
    pub namespace: Option<String>,
    /// The object's `metadata.name`.
    pub name: String,
}

/// The objects that references can name.
pub trait Objects {
    /// `Ok` if the object exists.
    fn find(&mut self, object: &ObjectRef) -> Result<(), Miss>;
}

/// Why a look-up did not find its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Miss {
    NoSuchObject,
    NoSuchKind,
    NamespaceNeeded,
    OverLimit,
    Failed(Failure),
}

/// Why a look-up could not tell whether its object exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    KindNotGranted,
    CapabilityNotGranted,
    Rbac,
    NoConnection,
    Unknown,
}

/// The look-ups of one request.
pub struct Lookups<'o> {
    objects: &'o mut dyn Objects,
    answers: Vec<(ObjectRef, Result<(), Miss>)>,
}

impl<'o> Lookups<'o> {
    pub fn new(objects: &'o mut dyn Objects) -> Self {
        let answers = Vec::new();
        Lookups { objects, answers }
    }

    pub fn find(&mut self, object: &ObjectRef) -> Result<(), Miss> {
        let compared = self.answers.len() * (1 + object.name.len() / 4);
        // With the budget spent, the name may have been read wrongly.
        if !budget::affords(Work::Read(80 + compared)) {
            return Err(Miss::OverLimit);
        }
        // The name is the part that differs soonest.
        let is_it = |(it, _): &&(ObjectRef, _)| it.name == object.name && it == object;
        if let Some((_, answer)) = self.answers.iter().find(is_it) {
            return *answer;
        }
        if self.answers.len() == MOST_LOOKUPS {
            return Err(Miss::OverLimit);
        }
        let answer = budget::free_of_charge(|| self.objects.find(object));
        self.answers.push((object.clone(), answer));
        answer
    }
}
