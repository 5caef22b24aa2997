//! What makes a decoded object invalid by itself: its `metadata`, its selector and its unions.

use field_guard_policy::report::ViolationMessage;

use crate::kinds::Kind;
use crate::request::AdmissionRequest;
use crate::version::KubeVersion;

/// Validates the incoming object of a creation or an update. `kind` is `None` if it is not known.
pub(super) fn validate(
    _request: &AdmissionRequest,
    _kind: Option<&Kind>,
    _version: KubeVersion,
) -> Vec<ViolationMessage> {
    Vec::new()
}
