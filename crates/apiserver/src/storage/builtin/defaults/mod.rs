//! The defaults that depend on other fields, and what conversion between versions adds to them.
//!
//! A defaulter runs after the fields of its struct have been decoded, so empty values are unset.

mod pod;
mod workloads;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::service;
use crate::json::ValueExt;
use crate::schema::Schema;

pub(crate) use pod::{CONTAINER_LISTS, pull_policy};

/// A function that sets the defaults of one Go struct.
type Defaulter = fn(&mut Value);

/// The defaulters, by the end of their Go type's name.
const DEFAULTERS: &[(&str, Defaulter)] = &[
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
    ("PersistentVolume", persistent_volume),
    ("Pod", pod::pod),
    ("PodSpec", pod::spec),
    ("ReplicationController", workloads::replication_controller),
    ("Secret", secret),
    ("ServiceSpec", service::set_defaults),
    ("StatefulSetSpec", workloads::stateful_set),
    ("Volume", pod::volume),
    (
        "autoscaling.v1.HorizontalPodAutoscaler",
        workloads::autoscaler,
    ),
    ("rbac.v1.Subject", subject),
];

/// Runs the defaulter of a struct, if its type has one.
pub(super) fn set_defaults(value: &mut Value, schema: Schema) {
    if let Some((_, defaulter)) = DEFAULTERS.iter().find(|(name, _)| schema.is_go_type(name)) {
        defaulter(value);
    }
}

fn custom_resource_names(names: &mut Value) {
    if let Some(kind) = names["kind"].as_str().filter(|kind| !kind.is_empty()) {
        let (singular, list_kind) = (kind.to_lowercase(), format!("{kind}List"));
        names.set_default("singular", singular);
        names.set_default("listKind", list_kind);
    }
}

/// Defaults a request for devices. One without a class only holds subrequests.
fn device_request(request: &mut Value) {
    let class = request["deviceClassName"].as_str();
    if class.is_some_and(|name| !name.is_empty()) {
        request.set_default("allocationMode", "ExactCount");
    }
    if request["allocationMode"] == "ExactCount" {
        request.set_default("count", 1);
    }
}

/// Defaults the limits and requests of a LimitRange to one another.
fn limit_range_item(item: &mut Value) {
    if item["type"] == "Container" {
        item.set_default_keys("default", item["max"].clone());
        item.set_default_keys("defaultRequest", item["default"].clone());
        item.set_default_keys("defaultRequest", item["min"].clone());
    }
}

fn namespace(namespace: &mut Value) {
    let name = namespace.at("metadata.name").clone();
    if name.is_string() {
        namespace.set_key("metadata.labels", "kubernetes.io/metadata.name", name);
    }
}

fn network_policy(spec: &mut Value) {
    spec.set_default("policyTypes", policy_types(spec));
}

/// The default `policyTypes` of a NetworkPolicy's spec.
pub(crate) fn policy_types(spec: &Value) -> Value {
    if spec["egress"].is_null() {
        json!(["Ingress"])
    } else {
        json!(["Ingress", "Egress"])
    }
}

/// Keeps `podCIDR` and `podCIDRs` in step. The former wins if they disagree.
fn node(spec: &mut Value) {
    let first = spec["podCIDRs"][0].clone();
    spec.set_default("podCIDR", first.clone());
    if spec["podCIDR"] != first {
        spec.set("podCIDRs", json!([spec["podCIDR"]]));
    }
}

/// Defaults a PersistentVolume. The same spec inside a VolumeAttachment does not get these.
fn persistent_volume(volume: &mut Value) {
    volume.set_default("spec.persistentVolumeReclaimPolicy", "Retain");
    volume.set_default("spec.volumeMode", "Filesystem");
}

/// Moves a Secret's `stringData` into its `data`.
fn secret(secret: &mut Value) {
    let is_map = |value: &Value| value.is_object() || value.is_null();
    if !is_map(&secret["data"]) || !is_map(&secret["stringData"]) {
        return;
    }
    if let Some(Value::Object(strings)) = secret.unset("stringData") {
        for (key, value) in strings {
            let encoded = value.as_str().map(|plain| BASE64_STANDARD.encode(plain));
            secret["data"][key] = encoded.map_or(value, Value::from);
        }
    }
}

fn subject(subject: &mut Value) {
    if subject["kind"] == "User" || subject["kind"] == "Group" {
        subject.set_default("apiGroup", "rbac.authorization.k8s.io");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::Catalog;

    fn contains_type(schema: Schema, name: &str) -> bool {
        let nested = schema.properties().map(|(_, property)| property);
        let mut nested = nested.chain(schema.items());
        // JSONSchemaProps contains itself.
        schema.is_go_type(name)
            || (!schema.is_go_type("JSONSchemaProps")
                && nested.any(|schema| contains_type(schema, name)))
    }

    #[test]
    fn every_defaulter_is_for_a_type_that_exists() {
        let catalog = Catalog::built_in();
        for (name, _) in DEFAULTERS {
            let exists = catalog.all().any(|kind| contains_type(kind.schema(), name));
            assert!(exists, "{name}");
        }
    }
}
