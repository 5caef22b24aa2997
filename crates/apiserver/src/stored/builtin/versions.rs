//! A stored object in the API version of the incoming one.

use serde_json::{Value, json};

use crate::stored::edit::Edit;

const CPU_TARGET: &str = "spec.targetCPUUtilizationPercentage";
/// The annotations in which `autoscaling/v1` carries the parts of a spec that it has no field for.
const CARRIERS: [&str; 2] = [
    "autoscaling.alpha.kubernetes.io/metrics",
    "autoscaling.alpha.kubernetes.io/behavior",
];

/// Converts the one kind that has two stable versions, where the older can say all that it holds.
/// Returns whether the versions are now the same.
pub fn convert(object: &mut Value, api_version: &Value) -> bool {
    match (object["apiVersion"].as_str(), api_version.as_str()) {
        (from, to) if from == to => return true,
        (Some("autoscaling/v1"), Some("autoscaling/v2")) => {
            let annotations = object.at("metadata.annotations");
            if CARRIERS.iter().any(|key| annotations.get(key).is_some()) {
                return false;
            }
            if let Some(percentage) = object.unset(CPU_TARGET).filter(|it| !it.is_null()) {
                object.set("spec.metrics", cpu_metrics(&percentage));
            }
        }
        (Some("autoscaling/v2"), Some("autoscaling/v1")) => {
            let metrics = object.at("spec.metrics");
            let percentage = metrics[0].at("resource.target.averageUtilization").clone();
            let is_cpu_alone = metrics.is_null() || *metrics == cpu_metrics(&percentage);
            if !is_cpu_alone || !object.at("spec.behavior").is_null() {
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

fn cpu_metrics(percentage: &Value) -> Value {
    let target = json!({"type": "Utilization", "averageUtilization": percentage});
    json!([{"type": "Resource", "resource": {"name": "cpu", "target": target}}])
}
