//! The kinds that references and conditions look up.

use serde::Deserialize;

use crate::names::split_api_version;

/// A kind that may be looked up.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Target {
    /// The API version, such as v1 or apps/v1.
    pub api_version: String,
    /// The kind, such as Secret.
    pub kind: String,
}

impl Target {
    /// The API group. Empty for the core group.
    pub fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }

    /// Whether it is the core kind Secret.
    pub(crate) fn is_secret(&self) -> bool {
        self.group().is_empty() && self.kind == "Secret"
    }
}
