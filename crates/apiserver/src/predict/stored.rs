//! Turns an input, which is a manifest or an exported object, into the object that a cluster stores.

use field_guard_manifests::error::Result;
use field_guard_policy::names::split_api_version;
use field_guard_policy::quote::printable;
use serde_json::Value;

use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::storage::{self, Nulls, PrunedFields, builtin, is_live};

const NOT_CONVERTED: &str =
    "the stored object is in another API version, and was compared without being converted";

/// Whether an object came from a cluster, even if its `uid` and `resourceVersion` were taken out.
pub(super) fn has_server_metadata(object: &Value) -> bool {
    is_live(object)
        || storage::has_metadata(object, "creationTimestamp")
        || storage::has_metadata(object, "managedFields")
}

/// Whether `old` is the stored object itself, and not the manifest before this one.
///
/// Manifests that began as exports keep their `creationTimestamp` in each revision.
pub(super) fn is_exported(old: &Value, manifest: &Value) -> bool {
    is_live(old) || (has_server_metadata(old) && !has_server_metadata(manifest))
}

/// Whether an object keeps its status, because `new` has no other or is not able to write it.
pub(super) fn keeps_status(old: &Value, new: &Value, kind: Option<&Kind>) -> bool {
    let is_by_subresource = |entry: &Value| entry["subresource"] == "status";
    new.get("status")
        .is_none_or(|status| *status == old["status"])
        || match kind {
            Some(kind) => kind.has_subresource("status"),
            None => old
                .items("metadata.managedFields")
                .iter()
                .any(is_by_subresource),
        }
}

/// The object that the API server stores when it creates a manifest.
pub(super) fn created(
    mut object: Value,
    kind: Option<&Kind>,
    nulls: Nulls,
    notes: &mut Vec<String>,
) -> Result<Value> {
    let Some(kind) = kind else {
        return Ok(object);
    };
    notes.extend(decode_or_create(&mut object, kind, nulls)?.note());
    if kind.custom().is_some_and(|custom| custom.has_status) && !is_live(&object) {
        object.unset("status");
    }
    Ok(object)
}

/// Decodes an exported object, or creates a manifest. An object of an unknown kind stays as it is.
pub(super) fn make_stored(object: &mut Value, kind: Option<&Kind>) -> Result<()> {
    if let Some(kind) = kind {
        decode_or_create(object, kind, Nulls::Pruned)?;
    }
    Ok(())
}

fn decode_or_create(object: &mut Value, kind: &Kind, nulls: Nulls) -> Result<PrunedFields> {
    if has_server_metadata(object) {
        storage::decode(object, kind, nulls)
    } else {
        storage::create(object, kind, nulls)
    }
}

/// Converts the stored object to the incoming one's version, and returns whether that was possible.
pub(super) fn convert(
    old: &mut Value,
    api_version: &Value,
    kind: Option<&Kind>,
    notes: &mut Vec<String>,
) -> bool {
    let is_same_version = old["apiVersion"] == *api_version;
    let Some(kind) = kind.filter(|_| !is_same_version) else {
        return is_same_version;
    };
    let Some(custom) = kind.custom() else {
        let is_converted = builtin::convert_built_in(old, api_version);
        notes.extend((!is_converted).then(|| NOT_CONVERTED.to_owned()));
        return is_converted;
    };
    let pruned = storage::prune(old, custom);
    let [from, to] = [&old["apiVersion"], api_version].map(|api_version| {
        let (_, version) = split_api_version(api_version.as_str().unwrap_or_default());
        printable(version)
    });
    old["apiVersion"] = api_version.clone();
    if custom.is_converted_by_webhook {
        notes.push(format!(
            "the stored object is in {from}, and only the CRD's webhook can convert it; its fields were read as those of {to}"
        ));
    } else if let Some(lost) = pruned.names() {
        notes.push(format!(
            "the stored object is in {from}, and was read as {to}, which lacks {lost}"
        ));
    }
    true
}
