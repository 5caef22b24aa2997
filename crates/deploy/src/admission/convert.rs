//! Converts a request to another API version, as far as that is possible without a cluster.

use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use field_guard_apiserver::server::InputHints;
use field_guard_apiserver::storage;
use field_guard_policy::names::split_api_version;
use serde_json::Value;

use crate::request::set_version_of_resource;

/// Why an object cannot be converted offline.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum ConversionError {
    /// The kind is unknown.
    #[error("its CRD was not given")]
    NoCrd,
    /// The CRD has a conversion webhook.
    #[error("only the CRD's webhook can convert it")]
    Webhook,
    /// The versions of a built-in kind differ in their fields.
    #[error("only the API server can convert it")]
    BuiltIn,
}

impl ConversionError {
    /// What the user can do about it: supply the CRD if that would help, or else `fallback`.
    pub fn remedy(self, hints: InputHints, fallback: String) -> String {
        match self {
            ConversionError::NoCrd => format!("give it {}", hints.crds),
            ConversionError::Webhook | ConversionError::BuiltIn => fallback,
        }
    }
}

/// Converts an object to `api_version`. On failure, only its `apiVersion` field changes.
pub(super) fn object(
    object: &mut Value,
    api_version: &str,
    catalog: &Catalog,
) -> Result<(), ConversionError> {
    let Some(current) = object["apiVersion"].as_str() else {
        return Err(ConversionError::NoCrd);
    };
    if current == api_version {
        return Ok(());
    }
    let (group, _) = split_api_version(current);
    let kind = catalog.find(group, object["kind"].as_str().unwrap_or_default());
    let result = match kind.map(Kind::custom) {
        None => Err(ConversionError::NoCrd),
        Some(Some(custom)) if custom.is_converted_by_webhook => Err(ConversionError::Webhook),
        Some(Some(_)) => Ok(()),
        Some(None) if storage::convert_built_in(object, &api_version.into()) => Ok(()),
        Some(None) => Err(ConversionError::BuiltIn),
    };
    object["apiVersion"] = api_version.into();
    result
}

/// Converts a request's kind, resource and objects, but not `requestKind` and `requestResource`.
///
/// If an error is returned too, the objects have the new `apiVersion` but their original fields.
pub(super) fn request(
    original: &AdmissionRequest,
    version: &str,
    catalog: &Catalog,
) -> (AdmissionRequest, Option<ConversionError>) {
    let mut request = original.clone();
    if original.resource.version == version {
        return (request, None);
    }
    set_version_of_resource(&mut request, version);
    // A Scale has one version, whatever its parent's is.
    if original.subresource() == "scale" {
        return (request, None);
    }
    request.kind.version = version.to_owned();
    let api_version = request.kind.api_version();
    let mut error = None;
    for raw in request.old_object.iter_mut().chain(&mut request.object) {
        let json = raw.json_mut();
        if json.is_object() {
            error = error.or(object(json, &api_version, catalog).err());
        }
    }
    // An update that changes nothing in one version changes nothing in any.
    if original.object() == original.old_object() {
        error = None;
    }
    (request, error)
}
