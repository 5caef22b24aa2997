//! The request for a write to the `scale` subresource.

use serde_json::{Map, Value, json};

use super::request;
use crate::objects::Object;
use field_guard_apiserver::kinds::Catalog;

/// What the API server tells a mutating policy of a custom resource that has no count.
pub const NO_COUNT: i64 = i32::MIN as i64;

const KEPT_METADATA: [&str; 5] = [
    "name",
    "namespace",
    "uid",
    "resourceVersion",
    "creationTimestamp",
];

/// `stored` is `parent` as the server has it, and `old` and `new` are the counts.
pub fn about(parent: &Object, stored: &Value, old: i64, new: i64, catalog: &Catalog) -> Value {
    let kept = |key: &&str| Some((key.to_string(), stored["metadata"].get(key)?.clone()));
    let metadata = Map::from_iter(KEPT_METADATA.iter().filter_map(kept));
    let scale = |count: i64| {
        json!({
            "apiVersion": "autoscaling/v1",
            "kind": "Scale",
            "metadata": metadata,
            // Go leaves a 0 out.
            "spec": if count == 0 { json!({}) } else { json!({"replicas": count}) },
            "status": {"replicas": stored["status"]["replicas"].as_i64().unwrap_or(0)},
        })
    };
    let mut request = request::about("UPDATE", parent, scale(old), scale(new), catalog);
    request["kind"] = json!({"group": "autoscaling", "version": "v1", "kind": "Scale"});
    request["subResource"] = "scale".into();
    request
}

/// A validating policy is told that a parent with no count has 0.
pub fn take_no_count_as_zero(request: &mut Value) {
    if request["subResource"] == "scale" && request["oldObject"]["spec"]["replicas"] == NO_COUNT {
        request["oldObject"]["spec"] = json!({});
    }
}
