//! The top-level keys that say how a policy is installed, and not what its rules guard.

use serde::Deserialize;

/// One of the two policies that install a revert.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum PolicyRole {
    /// Only puts values back. It leaves every denial and warning to the validating policy.
    Revert,
    /// Never mutates. It denies what is still there to be put back.
    Validate,
}

/// Those whom no rule judges. These are exact names, not globs.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Bypass {
    /// Authenticated users.
    #[serde(default)]
    pub users: Vec<String>,
    /// Groups, any one of which will do.
    #[serde(default)]
    pub groups: Vec<String>,
}
