//! The annotation in which kubectl keeps the manifest that it last applied.

use field_guard_policy::names::LAST_APPLIED;
use serde_json::{Map, Value};

use crate::json::{ValueExt, escape_like_go};

const ANNOTATIONS: &str = "metadata.annotations";

/// The manifest in an object's annotation, if it has a valid one.
pub(crate) fn read(object: &Value) -> Option<Value> {
    let manifest = serde_json::from_str(object.at(ANNOTATIONS)[LAST_APPLIED].as_str()?);
    manifest.ok().filter(Value::is_object)
}

/// Gives a manifest the annotation that records it, as a client-side `kubectl apply` does.
pub(crate) fn annotate(manifest: &mut Value) {
    manifest.set_default(ANNOTATIONS, Map::new());
    manifest.remove_keys(ANNOTATIONS, |key| key == LAST_APPLIED);
    let json = encode(manifest);
    manifest.set_key(ANNOTATIONS, LAST_APPLIED, json);
}

/// Sets an object's annotation to a manifest.
pub(super) fn write(object: &mut Value, manifest: &Value) {
    let mut manifest = manifest.clone();
    manifest.remove_keys(ANNOTATIONS, |key| key == LAST_APPLIED);
    object.set_key(ANNOTATIONS, LAST_APPLIED, encode(&manifest));
}

/// A manifest as Go encodes it.
fn encode(manifest: &Value) -> String {
    escape_like_go(&format!("{manifest}\n"))
}
