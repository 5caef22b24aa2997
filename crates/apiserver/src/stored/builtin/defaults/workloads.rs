//! The defaults of what runs Pods, and of their autoscalers.

use serde_json::{Value, json};

use crate::stored::edit::Edit;

pub fn deployment_strategy(strategy: &mut Value) {
    if strategy["type"] == "RollingUpdate" {
        let limits = json!({"maxSurge": "25%", "maxUnavailable": "25%"});
        strategy.fill_members("rollingUpdate", limits);
    }
}

pub fn daemon_set_strategy(strategy: &mut Value) {
    if strategy["type"] == "RollingUpdate" {
        strategy.fill_members("rollingUpdate", json!({"maxSurge": 0, "maxUnavailable": 1}));
    }
}

pub fn stateful_set(spec: &mut Value) {
    // A manifest that names the type gets no `rollingUpdate`.
    if spec.at("updateStrategy.type").is_null() {
        spec.set("updateStrategy.type", "RollingUpdate");
        spec.fill("updateStrategy.rollingUpdate", json!({}));
    }
    if spec.at("updateStrategy.type") == "RollingUpdate"
        && spec.at("updateStrategy.rollingUpdate").is_object()
    {
        spec.fill("updateStrategy.rollingUpdate.partition", 0);
    }
    for claim in spec.items_mut("volumeClaimTemplates") {
        claim.set("apiVersion", "v1");
        claim.set("kind", "PersistentVolumeClaim");
        claim.fill("status.phase", "Pending");
    }
}

pub fn replication_controller(controller: &mut Value) {
    let labels = controller.at("spec.template.metadata.labels").clone();
    controller.fill("spec.selector", labels.clone());
    controller.fill("metadata.labels", labels);
}

/// A CronJob's template gets none of these.
pub fn job(job: &mut Value) {
    job.fill(
        "metadata.labels",
        job.at("spec.template.metadata.labels").clone(),
    );
    let Some(spec) = job.get_mut("spec") else {
        return;
    };
    if spec["parallelism"].is_null() {
        spec.fill("completions", 1);
    }
    let retries = match spec["backoffLimitPerIndex"].is_null() {
        true => 6,
        false => i32::MAX,
    };
    let replaced_when = match spec["podFailurePolicy"].is_null() {
        true => "TerminatingOrFailed",
        false => "Failed",
    };
    spec.fill("parallelism", 1);
    spec.fill("backoffLimit", retries);
    spec.fill("podReplacementPolicy", replaced_when);
    spec.fill("completionMode", "NonIndexed");
    spec.fill("manualSelector", false);
    spec.fill("suspend", false);
}

/// It is stored as `autoscaling/v2`, whose default metric shows in `v1` as this field.
pub fn autoscaler(autoscaler: &mut Value) {
    let annotations = autoscaler.at("metadata.annotations");
    if annotations["autoscaling.alpha.kubernetes.io/metrics"].is_null() {
        autoscaler.fill("spec.targetCPUUtilizationPercentage", 80);
    }
}

pub fn scaling(behavior: &mut Value) {
    let all_pods = json!({"type": "Percent", "value": 100, "periodSeconds": 15});
    let four_pods = json!({"type": "Pods", "value": 4, "periodSeconds": 15});
    behavior.fill("scaleUp.stabilizationWindowSeconds", 0);
    behavior.fill("scaleUp.selectPolicy", "Max");
    behavior.fill("scaleUp.policies", json!([four_pods, all_pods]));
    behavior.fill("scaleDown.selectPolicy", "Max");
    behavior.fill("scaleDown.policies", json!([all_pods]));
}
