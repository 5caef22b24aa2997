//! The defaults of workloads and their autoscalers.

use serde_json::{Value, json};

use crate::json::ValueExt;

/// Defaults a Deployment's strategy.
pub(super) fn deployment_strategy(strategy: &mut Value) {
    if strategy["type"] == "RollingUpdate" {
        let limits = json!({"maxSurge": "25%", "maxUnavailable": "25%"});
        strategy.set_default_keys("rollingUpdate", limits);
    }
}

/// Defaults a DaemonSet's update strategy.
pub(super) fn daemon_set_strategy(strategy: &mut Value) {
    if strategy["type"] == "RollingUpdate" {
        strategy.set_default_keys("rollingUpdate", json!({"maxSurge": 0, "maxUnavailable": 1}));
    }
}

/// Defaults a StatefulSet's spec.
pub(super) fn stateful_set(spec: &mut Value) {
    // A manifest that names the type gets no `rollingUpdate`.
    if spec.at("updateStrategy.type").is_null() {
        spec.set("updateStrategy.type", "RollingUpdate");
        spec.set_default("updateStrategy.rollingUpdate", json!({}));
    }
    if spec.at("updateStrategy.type") == "RollingUpdate"
        && spec.at("updateStrategy.rollingUpdate").is_object()
    {
        spec.set_default("updateStrategy.rollingUpdate.partition", 0);
    }
    for claim in spec.items_mut("volumeClaimTemplates") {
        claim.set("apiVersion", "v1");
        claim.set("kind", "PersistentVolumeClaim");
        claim.set_default("status.phase", "Pending");
    }
}

/// Defaults a ReplicationController's selector and labels to those of its Pods.
pub(super) fn replication_controller(controller: &mut Value) {
    let labels = controller.at("spec.template.metadata.labels").clone();
    controller.set_default("spec.selector", labels.clone());
    controller.set_default("metadata.labels", labels);
}

/// Defaults a Job. A CronJob's template gets none of these.
pub(super) fn job(job: &mut Value) {
    let labels = job.at("spec.template.metadata.labels").clone();
    job.set_default("metadata.labels", labels);
    let Some(spec) = job.get_mut("spec") else {
        return;
    };
    if spec["parallelism"].is_null() {
        spec.set_default("completions", 1);
    }
    let retries = if spec["backoffLimitPerIndex"].is_null() {
        6
    } else {
        i32::MAX
    };
    let replacement_policy = if spec["podFailurePolicy"].is_null() {
        "TerminatingOrFailed"
    } else {
        "Failed"
    };
    spec.set_default("parallelism", 1);
    spec.set_default("backoffLimit", retries);
    spec.set_default("podReplacementPolicy", replacement_policy);
    spec.set_default("completionMode", "NonIndexed");
    spec.set_default("manualSelector", false);
    spec.set_default("suspend", false);
}

/// Defaults an `autoscaling/v1` autoscaler. It is stored as `v2`, whose default metric shows here.
pub(super) fn autoscaler(autoscaler: &mut Value) {
    let annotations = autoscaler.at("metadata.annotations");
    if annotations["autoscaling.alpha.kubernetes.io/metrics"].is_null() {
        autoscaler.set_default("spec.targetCPUUtilizationPercentage", 80);
    }
}

/// Defaults an autoscaler's `behavior`.
pub(super) fn scaling(behavior: &mut Value) {
    let all_pods = json!({"type": "Percent", "value": 100, "periodSeconds": 15});
    let four_pods = json!({"type": "Pods", "value": 4, "periodSeconds": 15});
    behavior.set_default("scaleUp.stabilizationWindowSeconds", 0);
    behavior.set_default("scaleUp.selectPolicy", "Max");
    behavior.set_default("scaleUp.policies", json!([four_pods, all_pods]));
    behavior.set_default("scaleDown.selectPolicy", "Max");
    behavior.set_default("scaleDown.policies", json!([all_pods]));
}
