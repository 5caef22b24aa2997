//! Answers about settings that need no request. The command asks these, and works nothing out itself.
//!
//! Each answer comes from the facts that the evaluator acts on, or from running the checks. The module
//! calls none of this, so none of it is linked into it.

mod interest;
mod needs;
mod owners;
mod versions;
mod watch;

pub use crate::NAMESPACE_NAME_LABEL;
pub use interest::{Expected, Interest, Precondition, Requester, Takeover, Triggers};
pub use needs::Part;
pub use owners::{Holding, Owner, UnreadableOwners};
pub use watch::{Items, OtherFields, Parts, Watch};

use crate::api_versions as pruning;

/// The extension traits of this module.
pub mod prelude {
    /// Compares paths.
    pub trait PathCover {
        /// Whether it starts with all the steps of another path.
        fn is_within(&self, other: &Self) -> bool;
    }

    impl PathCover for field_guard_policy::path::Path {
        fn is_within(&self, other: &Self) -> bool {
            self.steps().starts_with(other.steps())
        }
    }

    pub use super::interest::SettingsInterest;
    pub use super::needs::RuleNeeds;
    pub use super::needs::SettingsNeeds;
    pub use super::versions::RuleVersions;
}
