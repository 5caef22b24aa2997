//! The top-level keys that say how a policy is installed, rather than what its rules guard.

use serde::Deserialize;

/// Which of the two policies of a revert this is.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum PolicyRole {
    /// The mutating policy, which only restores values. It leaves denials and warnings to the validating policy.
    Revert,
    /// The validating policy, which never mutates. It denies whatever should have been reverted but was not.
    Validate,
}

/// Users and groups that no rule applies to. These are exact names, not globs.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Bypass {
    /// Authenticated users.
    #[serde(default)]
    pub users: Vec<String>,
    /// Groups. Membership of any one is enough.
    #[serde(default)]
    pub groups: Vec<String>,
}
