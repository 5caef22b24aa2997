//! Reads recorded AdmissionReviews, which may have been written by hand.

use std::path::Path;

use field_guard_analysis::policy::BadRequest;
use field_guard_apiserver::request::{AdmissionRequest, Operation, RequestExt};
use field_guard_manifests::error::Result;
use field_guard_manifests::input::{self, Document};
use field_guard_policy::request::PayloadError;
use serde_json::Value;

use super::options::CheckOptions;
use crate::request;

/// The string fields of a request that a policy reads.
const STRING_FIELDS: [&[&str]; 10] = [
    &["kind", "group"],
    &["kind", "version"],
    &["kind", "kind"],
    &["subResource"],
    &["resource", "group"],
    &["resource", "version"],
    &["resource", "resource"],
    &["userInfo", "username"],
    &["name"],
    &["namespace"],
];

/// A file or a document that has no request.
#[derive(Debug, thiserror::Error)]
#[error("not an AdmissionReview with a request")]
struct NotAReview;

/// Reads a file in which each document is an AdmissionReview, or only its request, as kwctl takes it.
pub(super) fn read(path: &Path) -> Result<Vec<Document>> {
    let documents = input::read(path)?;
    if documents.is_empty() {
        return Err(input::origin(path).error(NotAReview));
    }
    let to_change = |review: Document| {
        let request = review.get("request").unwrap_or(review);
        match request.get("operation") {
            Some(_) => Ok(request),
            None => Err(request.origin.error(NotAReview)),
        }
    };
    documents.into_iter().map(to_change).collect()
}

/// Parses a recorded request, and applies the options' user and dry-run mode to it.
///
/// Parsing drops a field of the wrong type. Settings would fail on that field instead, so it is an
/// error if `is_evaluated` says that any settings receive the request.
pub(super) fn parse(
    document: &Document,
    options: &CheckOptions,
    is_evaluated: impl Fn(&AdmissionRequest) -> bool,
) -> Result<AdmissionRequest> {
    let to_error = |cause| document.origin.error(BadRequest::because(cause));
    let mut json = document.tree.to_json();
    if options.user.is_some() || !options.groups.is_empty() {
        let recorded_user = json["userInfo"]["username"].as_str();
        let user = options.user.as_deref().or(recorded_user);
        let user = request::user_info(user.unwrap_or_default(), &options.groups);
        json["userInfo"] = serde_json::json!(user);
    }
    if let Some(dry_run) = options.dry_run {
        json["dryRun"] = dry_run.into();
    }
    let types = check_types(&json);
    let mut request = AdmissionRequest::from_json(json)
        .ok_or_else(|| to_error(PayloadError::UnknownOperation))?;
    if request.operation != Operation::Connect && is_evaluated(&request) {
        types.map_err(to_error)?;
    }
    if let Some(dry_run) = options.dry_run {
        request::set_dry_run(&mut request, dry_run);
    }
    Ok(request)
}

/// Fails on the first field that a policy reads and that has the wrong type.
fn check_types(request: &Value) -> std::result::Result<(), PayloadError> {
    let check = |path: &'static [&str], expected, has_type: fn(&Value) -> bool| {
        let value = path.iter().fold(request, |parent, key| &parent[key]);
        if value.is_null() || has_type(value) {
            Ok(())
        } else {
            Err(PayloadError::WrongType(path, expected))
        }
    };
    for path in STRING_FIELDS {
        check(path, "a string", Value::is_string)?;
    }
    check(&["dryRun"], "true or false", Value::is_boolean)?;
    check(&["userInfo", "groups"], "a list", Value::is_array)
}
