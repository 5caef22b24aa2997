//! The answer to an admission request.

use std::fmt::Display;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::json::RawJson;
use crate::record::{RECORD_NAME, Record};

/// The HTTP status for a payload that cannot be parsed.
pub(crate) const BAD_REQUEST: u16 = 400;
/// The HTTP status of an ordinary denial.
pub const FORBIDDEN: u16 = 403;
/// The HTTP status for denying a request with a stale `resourceVersion`, so that clients retry.
pub(crate) const CONFLICT: u16 = 409;
/// The HTTP status when the policy could not reach a verdict.
pub const INTERNAL_ERROR: u16 = 500;

/// The answer to an admission request. It serializes to what Kubewarden expects of `validate`.
///
/// The SDK's type would hold the mutated object as a tree, at up to fifty times its size.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Response {
    /// Whether the request is admitted.
    pub accepted: bool,
    /// The reason for a denial.
    pub message: Option<String>,
    /// The HTTP status of a denial.
    pub code: Option<u16>,
    /// What the client is told about an admitted request.
    pub warnings: Vec<String>,
    /// The whole object as JSON, if anything was reverted.
    pub mutated_object: Option<String>,
    /// The `rule/exception` pairs that matched, for the audit log.
    pub exceptions: Vec<String>,
    /// The violation record as JSON, for the logs. `None` if the request is admitted silently.
    pub record: Option<String>,
}

impl Response {
    /// Admits the request.
    pub(crate) fn admit(warnings: Vec<String>, mutated_object: Option<String>) -> Self {
        Response {
            accepted: true,
            warnings,
            mutated_object,
            ..Response::default()
        }
    }

    /// Denies the request.
    #[doc(hidden)]
    pub fn deny(code: u16, message: String) -> Self {
        Response {
            code: Some(code),
            message: Some(message),
            ..Response::default()
        }
    }

    /// Denies a request that cannot be judged.
    pub(crate) fn unjudged(code: u16, cause: &dyn Display) -> Self {
        Response::deny(
            code,
            format!("field-guard cannot judge this request: {cause}"),
        )
    }

    /// Admits a request that cannot be judged, with a warning, since a trial denies nothing.
    pub(crate) fn unjudged_in_trial(cause: &dyn Display) -> Self {
        let warning = format!(
            "field-guard cannot judge this request: {cause} (admitted). Outside the trial, this is denied."
        );
        Response::admit(vec![warning], None)
    }

    /// Attaches a violation record.
    pub(crate) fn with_record(self, record: Option<Record>) -> Self {
        let record = record.and_then(|record| serde_json::to_string(&record).ok());
        Response { record, ..self }
    }
}

/// A response's audit annotations. The API server puts the webhook's name before each key.
struct AuditAnnotations<'r>(&'r Response);

impl Serialize for AuditAnnotations<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if !self.0.exceptions.is_empty() {
            map.serialize_entry("exceptions", &self.0.exceptions.join(","))?;
        }
        if let Some(record) = &self.0.record {
            map.serialize_entry(RECORD_NAME, record)?;
        }
        map.end()
    }
}

impl Serialize for Response {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("accepted", &self.accepted)?;
        if let (Some(message), Some(code)) = (&self.message, self.code) {
            map.serialize_entry("message", message)?;
            map.serialize_entry("code", &code)?;
        }
        if !self.warnings.is_empty() {
            map.serialize_entry("warnings", &self.warnings)?;
        }
        if let Some(object) = &self.mutated_object {
            map.serialize_entry("mutated_object", &RawJson(object))?;
        }
        if !self.exceptions.is_empty() || self.record.is_some() {
            map.serialize_entry("audit_annotations", &AuditAnnotations(self))?;
        }
        map.end()
    }
}
