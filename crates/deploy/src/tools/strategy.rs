//! The ways in which a tool updates an object that already exists.

/// How a tool updates an object.
pub(super) enum UpdateStrategy {
    /// It sends an UPDATE.
    InPlace,
    /// It may delete the object and create it again.
    Replace(Replacement),
}

/// A tool's deletion and recreation of an object.
#[derive(Clone, Copy)]
pub(crate) struct Replacement {
    /// Why the tool does it. This completes the sentence "it is …".
    pub reason: &'static str,
    /// When the tool does it.
    pub trigger: Trigger,
}

/// When a tool replaces an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trigger {
    /// On every deployment.
    Always,
    /// After the API server has rejected the update as invalid.
    InvalidUpdate {
        /// Phrases that make the tool mistake a policy's denial for such a rejection.
        or_denial_with: &'static [&'static str],
    },
}
