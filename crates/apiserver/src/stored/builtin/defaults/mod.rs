//! The defaults that depend on other fields, and what conversion between versions adds to them.
//!
//! A defaulter gets its struct once all that is in it has been decoded, so an empty value is unset.

mod pod;
mod workloads;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::service;
use crate::stored::edit::Edit;
pub use pod::{CONTAINER_LISTS, pull_policy};

pub type Defaulter = fn(&mut Value);

pub const ALL: &[(&str, Defaulter)] = &[
    ("Container", pod::container),
    ("CustomResourceDefinitionNames", custom_resource_names),
    ("DaemonSetUpdateStrategy", workloads::daemon_set_strategy),
    ("DeploymentStrategy", workloads::deployment_strategy),
    ("DeviceRequest", device_request),
    ("DeviceSubRequest", device_request),
    ("EphemeralContainer", pod::container),
    ("ExactDeviceRequest", device_request),
    ("HorizontalPodAutoscalerBehavior", workloads::scaling),
    ("Job", workloads::job),
    ("LimitRangeItem", limit_range_item),
    ("Namespace", namespace),
    ("NetworkPolicySpec", network_policy),
    ("NodeSpec", node),
    ("PersistentVolume", volume),
    ("Pod", pod::pod),
    ("PodSpec", pod::spec),
    ("ReplicationController", workloads::replication_controller),
    ("Secret", secret),
    ("ServiceSpec", service::default),
    ("StatefulSetSpec", workloads::stateful_set),
    ("Volume", pod::volume),
    (
        "autoscaling.v1.HorizontalPodAutoscaler",
        workloads::autoscaler,
    ),
    ("rbac.v1.Subject", subject),
];

pub fn of(is_called: impl Fn(&str) -> bool) -> Option<Defaulter> {
    let found = ALL.iter().find(|(name, _)| is_called(name));
    found.map(|(_, defaulter)| *defaulter)
}

fn custom_resource_names(names: &mut Value) {
    if let Some(kind) = names["kind"].as_str().filter(|it| !it.is_empty()) {
        let (singular, list_kind) = (kind.to_lowercase(), format!("{kind}List"));
        names.fill("singular", singular);
        names.fill("listKind", list_kind);
    }
}

/// A request that names no class holds others, which do.
fn device_request(request: &mut Value) {
    if request["deviceClassName"]
        .as_str()
        .is_some_and(|it| !it.is_empty())
    {
        request.fill("allocationMode", "ExactCount");
    }
    if request["allocationMode"] == "ExactCount" {
        request.fill("count", 1);
    }
}

fn limit_range_item(item: &mut Value) {
    if item["type"] == "Container" {
        item.fill_members("default", item["max"].clone());
        item.fill_members("defaultRequest", item["default"].clone());
        item.fill_members("defaultRequest", item["min"].clone());
    }
}

fn namespace(namespace: &mut Value) {
    let name = namespace.at("metadata.name").clone();
    if name.is_string() {
        namespace.fill("metadata.labels", json!({}));
        if let Some(Value::Object(labels)) = namespace.place("metadata.labels") {
            labels.insert("kubernetes.io/metadata.name".into(), name);
        }
    }
}

fn network_policy(spec: &mut Value) {
    spec.fill("policyTypes", policy_types(spec));
}

pub fn policy_types(spec: &Value) -> Value {
    match spec["egress"].is_null() {
        true => json!(["Ingress"]),
        false => json!(["Ingress", "Egress"]),
    }
}

/// The older, single field wins where the two disagree.
fn node(spec: &mut Value) {
    let first = spec["podCIDRs"][0].clone();
    spec.fill("podCIDR", first.clone());
    if spec["podCIDR"] != first {
        spec.set("podCIDRs", json!([spec["podCIDR"]]));
    }
}

/// These are not given to the same spec inside a VolumeAttachment.
fn volume(volume: &mut Value) {
    volume.fill("spec.persistentVolumeReclaimPolicy", "Retain");
    volume.fill("spec.volumeMode", "Filesystem");
}

fn secret(secret: &mut Value) {
    let is_map = |it: &Value| it.is_object() || it.is_null();
    if !is_map(&secret["data"]) || !is_map(&secret["stringData"]) {
        return;
    }
    if let Some(Value::Object(texts)) = secret.unset("stringData") {
        for (key, text) in texts {
            let encoded = text.as_str().map(|it| BASE64_STANDARD.encode(it).into());
            secret["data"][key] = encoded.unwrap_or(text);
        }
    }
}

fn subject(subject: &mut Value) {
    if subject["kind"] == "User" || subject["kind"] == "Group" {
        subject.fill("apiGroup", "rbac.authorization.k8s.io");
    }
}
