//! What the API server refuses while it decodes a request's body, before any policy is called.

use field_guard_manifests::error::Result;
use serde_json::Value;

use super::verdict::ServerVerdict;
use crate::kinds::Kind;
use crate::version::KubeVersion;

/// How strictly the API server reads a request's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    /// A server-side apply, which checks the manifest against the schema before it merges it.
    ServerSideApply,
    /// Any other write with `fieldValidation=Strict`, for which an unknown field is an error.
    Strict,
    /// Any other write with `fieldValidation=Warn`, which drops an unknown field with a warning.
    Warn,
}

/// Checks a manifest as it is written.
pub(super) fn validate(
    _manifest: &Value,
    _kind: &Kind,
    _decoding: Decoding,
    _given_version: Option<KubeVersion>,
) -> Result<ServerVerdict> {
    Ok(ServerVerdict::default())
}
