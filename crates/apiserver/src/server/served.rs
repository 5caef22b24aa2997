//! Whether the API server serves an object's kind, in the object's API version.

use field_guard_policy::names::split_api_version;
use serde_json::Value;

use super::decoding::Decoding;
use super::verdict::{ServerVerdict, refusal};
use crate::kinds::Catalog;
use crate::version::KubeVersion;

/// Refuses a manifest whose API version is removed, or is not served.
pub(super) fn validate(
    manifest: &Value,
    catalog: &Catalog,
    _decoding: Decoding,
    _version: KubeVersion,
) -> ServerVerdict {
    let api_version = manifest["apiVersion"].as_str().unwrap_or_default();
    let name = manifest["kind"].as_str().unwrap_or_default();
    let (group, version) = split_api_version(api_version);
    let is_served = catalog
        .version(group, version, name)
        .is_some_and(|kind| kind.is_served);
    let mut verdict = ServerVerdict::default();
    if !is_served && catalog.find(group, name).is_some() {
        let text = format!("apiVersion: {name} is not served in {api_version}");
        let remedy = "Write the object in a version that is served.";
        let refusal = refusal("api-version", "apiVersion", text, remedy);
        verdict.refusals.push(refusal);
    }
    verdict
}
