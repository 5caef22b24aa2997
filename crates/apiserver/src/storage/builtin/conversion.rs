//! Converts an object of a built-in kind to another API version.

use serde_json::{Value, json};

use crate::json::ValueExt;

const CPU_TARGET: &str = "spec.targetCPUUtilizationPercentage";
/// The annotations in which `autoscaling/v1` carries the parts of a spec that it has no field for.
const ROUND_TRIP_ANNOTATIONS: [&str; 2] = [
    "autoscaling.alpha.kubernetes.io/metrics",
    "autoscaling.alpha.kubernetes.io/behavior",
];

/// Converts an object of a built-in kind, and returns whether it is in `api_version` afterwards.
///
/// Only a HorizontalPodAutoscaler has two stable versions. It is converted if `autoscaling/v1` has a
/// field for everything in it.
pub fn convert_built_in(object: &mut Value, api_version: &Value) -> bool {
    match (object["apiVersion"].as_str(), api_version.as_str()) {
        (from, to) if from == to => return true,
        (Some("autoscaling/v1"), Some("autoscaling/v2")) => {
            let annotations = object.at("metadata.annotations");
            let is_annotated = |key: &&str| annotations.get(key).is_some();
            if ROUND_TRIP_ANNOTATIONS.iter().any(is_annotated) {
                return false;
            }
            if let Some(percentage) = object.unset(CPU_TARGET).filter(|value| !value.is_null()) {
                object.set("spec.metrics", cpu_metrics(&percentage));
            }
        }
        (Some("autoscaling/v2"), Some("autoscaling/v1")) => {
            let metrics = object.at("spec.metrics");
            let percentage = metrics[0].at("resource.target.averageUtilization").clone();
            let is_cpu_only = metrics.is_null() || *metrics == cpu_metrics(&percentage);
            if !is_cpu_only || !object.at("spec.behavior").is_null() {
                return false;
            }
            object.unset("spec.metrics");
            object.set(CPU_TARGET, percentage);
        }
        _ => return false,
    }
    object.set("apiVersion", api_version.clone());
    true
}

/// The `metrics` of `autoscaling/v2` for a CPU target.
fn cpu_metrics(percentage: &Value) -> Value {
    let target = json!({"type": "Utilization", "averageUtilization": percentage});
    json!([{"type": "Resource", "resource": {"name": "cpu", "target": target}}])
}
