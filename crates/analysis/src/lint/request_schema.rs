//! The schema of the fields that `request` can read.

use std::sync::LazyLock;

use field_guard_apiserver::{OwnedSchema, Schema};
use serde_json::json;

static REQUEST: LazyLock<OwnedSchema> = LazyLock::new(|| {
    let of_type = |name: &str| json!({"type": name});
    let (text, flag) = (of_type("string"), of_type("boolean"));
    let texts = json!({"type": "array", "items": text});
    let map = |fields| json!({"type": "object", "properties": fields});
    OwnedSchema::new(map(json!({
        "userInfo": map(json!({
            "username": text,
            "uid": text,
            "groups": texts,
            "extra": {"type": "object", "additionalProperties": texts},
        })),
        // The fields of CreateOptions, UpdateOptions and DeleteOptions.
        "options": map(json!({
            "apiVersion": text,
            "kind": text,
            "dryRun": texts,
            "fieldManager": text,
            "fieldValidation": text,
            "gracePeriodSeconds": of_type("integer"),
            "ignoreStoreReadErrorWithClusterBreakingPotential": flag,
            "orphanDependents": flag,
            "preconditions": map(json!({"uid": text, "resourceVersion": text})),
            "propagationPolicy": text,
        })),
        "operation": text,
        "subResource": text,
        "dryRun": flag,
    })))
});

/// The schema at which a `request` path starts.
pub fn request_schema() -> Schema<'static> {
    REQUEST.root_of_value()
}
