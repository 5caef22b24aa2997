//! The fields of a live object that the cluster is known to write.
//!
//! Each function takes them out of `previous`, a part of `live` that is meant to become the manifest
//! that was last applied. What the previous manifest lacks is not removed by the next apply.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::schema::Schema;
use crate::storage::SYSTEM_METADATA;
use crate::storage::builtin::defaults::{CONTAINER_LISTS, policy_types, pull_policy};
use crate::storage::builtin::pod::annotated_profile;
use crate::storage::builtin::registry;

/// The prefixes of the annotations and labels that Kubernetes' own components add.
const KEY_PREFIXES: &[&str] = &[
    registry::TEMPLATE_GENERATION,
    "autoscaling.alpha.kubernetes.io/conditions",
    "autoscaling.alpha.kubernetes.io/current-metrics",
    "batch.kubernetes.io/",
    "deployment.kubernetes.io/",
    "endpoints.kubernetes.io/",
    "kubectl.kubernetes.io/restartedAt",
    "kubernetes.io/legacy-token-",
    LIMIT_RANGER,
    "kubernetes.io/service-account.uid",
    "pv.kubernetes.io/",
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/",
];

/// The prefixes of the annotations and labels that a kubelet adds to its Node.
const NODE_KEY_PREFIXES: &[&str] = &[
    "beta.kubernetes.io/",
    "csi.volume.kubernetes.io/",
    "kubernetes.io/",
    "node.alpha.kubernetes.io/",
    "node.kubernetes.io/",
    "topology.kubernetes.io/",
    "volumes.kubernetes.io/",
];

/// By kind, the fields of its spec that are allocated, or written by admission or a controller.
const SPEC_FIELDS: &[(&str, &[&str])] = &[
    ("Ingress", &["ingressClassName"]),
    (
        "Node",
        &[
            "podCIDR",
            "podCIDRs",
            "providerID",
            "taints",
            "unschedulable",
        ],
    ),
    ("PersistentVolumeClaim", &["storageClassName", "volumeName"]),
    (
        "Pod",
        &[
            "ephemeralContainers",
            "imagePullSecrets",
            "nodeName",
            "overhead",
            "priorityClassName",
            "tolerations",
        ],
    ),
    (
        "Service",
        &["clusterIP", "clusterIPs", "healthCheckNodePort"],
    ),
];

/// The annotation which shows that a LimitRange has set resources.
const LIMIT_RANGER: &str = "kubernetes.io/limit-ranger";
/// The labels without a prefix that the API server gives a Job and its Pods.
const JOB_LABELS: &[&str] = &["controller-uid", "job-name"];
const TOKEN_VOLUME_PREFIX: &str = "kube-api-access-";
const TOKEN_MOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// Removes the values that equal their defaults, where the default might not be set again.
///
/// Most defaults come back as they were. One that is derived from another field does not, once that
/// field changes. Neither does one that came with the default of its parent.
pub(super) fn remove_defaults(previous: &mut Value, live: &Value, kind: Option<&Kind>) {
    let Some(kind) = kind else {
        return;
    };
    if !kind.is_built_in() {
        return remove_crd_defaults(previous, kind.schema(), &Value::Null);
    }
    let pod_labels = live.at("spec.template.metadata.labels").clone();
    let defaults = match kind.name.as_str() {
        "DaemonSet" => {
            let limits = json!({"maxSurge": 0, "maxUnavailable": 1});
            vec![("spec.updateStrategy.rollingUpdate", limits)]
        }
        "Deployment" => {
            let limits = json!({"maxSurge": "25%", "maxUnavailable": "25%"});
            vec![("spec.strategy.rollingUpdate", limits)]
        }
        "Job" => vec![
            ("metadata.labels", pod_labels),
            ("spec.completions", 1.into()),
        ],
        "NetworkPolicy" => vec![("spec.policyTypes", policy_types(&live["spec"]))],
        "ReplicationController" => vec![
            ("metadata.labels", pod_labels.clone()),
            ("spec.selector", pod_labels),
        ],
        "StatefulSet" => vec![("spec.updateStrategy.rollingUpdate", json!({"partition": 0}))],
        _ => Vec::new(),
    };
    for (path, default) in defaults {
        if *live.at(path) == default {
            previous.unset(path);
        }
    }
    // This alias is filled in from `serviceAccountName`.
    remove_fields(previous, pod_spec_path(kind), &["serviceAccount"]);
    for list in CONTAINER_LISTS.map(|list| format!("{}.{list}", pod_spec_path(kind))) {
        let with_default_policy: BTreeSet<_> = live
            .items(&list)
            .iter()
            .filter(|container| container["imagePullPolicy"] == pull_policy(&container["image"]))
            .map(|container| container["name"].as_str())
            .collect();
        for container in previous.items_mut(&list) {
            if with_default_policy.contains(&container["name"].as_str()) {
                container.unset("imagePullPolicy");
            }
        }
    }
}

/// Removes the fields of Go structs that have their fixed defaults, or have been left empty.
///
/// A patch takes each as a field to delete. It would delete a whole map, or the protocol of the wrong
/// one of two ports with the same number.
pub(super) fn remove_go_defaults(value: &mut Value, schema: Schema) {
    if schema.is_go_type("ServicePort") && value["targetPort"] == value["port"] {
        value.unset("targetPort");
    }
    match value {
        Value::Object(fields) if schema.is_go_struct() || schema.is_root() => {
            fields.retain(|name, field| {
                let field_schema = schema.field_or_untyped(name);
                if field_schema.go_field().is_none() {
                    return true;
                }
                remove_go_defaults(field, field_schema);
                let is_empty = match &*field {
                    Value::Object(map) => map.is_empty() && !field_schema.is_go_struct(),
                    Value::Array(items) => items.is_empty(),
                    _ => false,
                };
                !is_empty && schema.default_of(name) != Some(field)
            });
        }
        Value::Array(items) => {
            for item in items {
                remove_go_defaults(item, schema.items_or_untyped());
            }
        }
        _ => {}
    }
}

/// Removes a Secret's `data` if the manifest has only `stringData`, as the previous one then probably
/// had. No apply removes a key that was written in that way.
pub(super) fn remove_string_data(previous: &mut Value, manifest: &Value, schema: Schema) {
    if schema.is_go_type("Secret")
        && manifest["stringData"].is_object()
        && manifest["data"].is_null()
    {
        previous.unset("data");
    }
}

/// Removes the fields of a custom resource that hold only defaults. `default` is that of `value`.
fn remove_crd_defaults(value: &mut Value, schema: Schema, default: &Value) {
    let Value::Object(fields) = value else {
        return;
    };
    fields.retain(|name, field| {
        let schema = schema.field_or_untyped(name);
        let Some(default) = default.get(name).or(schema.default()) else {
            remove_crd_defaults(field, schema, &Value::Null);
            return true;
        };
        if field == default {
            return false;
        }
        // A default may have got defaults of its own.
        let has_default_keys = default
            .as_object()
            .is_some_and(|default| default.keys().all(|key| field.get(key).is_some()));
        remove_crd_defaults(field, schema, default);
        !(has_default_keys && field.as_object().is_some_and(Map::is_empty))
    });
}

/// Whether the object is a Job whose selector the API server has generated.
pub(super) fn has_generated_selector(live: &Value, kind: Option<&Kind>) -> bool {
    kind.is_some_and(|kind| kind.is_built_in() && kind.name == "Job")
        && live.at("spec.manualSelector") != true
}

/// Removes what is added after a manifest is decoded, and so never belongs to its applier.
pub(super) fn remove_additions(previous: &mut Value, live: &Value, kind: Option<&Kind>) {
    remove_fields(previous, "metadata", SYSTEM_METADATA);
    remove_fields(previous, "metadata", &["finalizers", "ownerReferences"]);
    remove_keys_with_prefix(previous, "metadata", KEY_PREFIXES);
    let Some(kind) = kind.filter(|kind| kind.is_built_in()) else {
        return;
    };
    remove_keys_with_prefix(previous, "spec.template.metadata", KEY_PREFIXES);
    if kind.replicas_path.is_some() {
        // A manifest usually leaves the count to an autoscaler.
        previous.unset("spec.replicas");
    }
    for (_, fields) in SPEC_FIELDS.iter().filter(|(name, _)| kind.name == *name) {
        remove_fields(previous, "spec", fields);
    }
    match kind.name.as_str() {
        "ClusterRole" if live["aggregationRule"].is_object() => {
            previous.unset("rules");
        }
        "Job" if has_generated_selector(live, Some(kind)) => {
            previous.unset("spec.selector");
            remove_fields(previous, "metadata.labels", JOB_LABELS);
            remove_fields(previous, "spec.template.metadata.labels", JOB_LABELS);
        }
        "Node" => remove_keys_with_prefix(previous, "metadata", NODE_KEY_PREFIXES),
        "PersistentVolume" => {
            let added_by_binding = ["apiVersion", "kind", "resourceVersion", "uid"];
            remove_fields(previous, "spec.claimRef", &added_by_binding);
            if live.at("metadata.annotations")["pv.kubernetes.io/bound-by-controller"] == "yes" {
                previous.unset("spec.claimRef");
            }
        }
        "Pod" => {
            remove_service_account(previous, live);
            remove_pod_admission(previous, live);
        }
        "Secret" if live["type"] == "kubernetes.io/service-account-token" => {
            remove_fields(previous, "data", &["ca.crt", "namespace", "token"]);
        }
        "Service" => {
            for port in previous.items_mut("spec.ports") {
                port.unset("nodePort");
            }
        }
        _ => {}
    }
}

/// Removes what a RuntimeClass, a LimitRange, the Pod's node or its AppArmor annotations gave it.
fn remove_pod_admission(previous: &mut Value, pod: &Value) {
    let annotations = pod.at("metadata.annotations");
    if pod.at("spec.runtimeClassName").is_string() {
        previous.unset("spec.nodeSelector");
    }
    remove_keys_with_prefix(previous, "metadata", &["topology.kubernetes.io/"]);
    for list in CONTAINER_LISTS {
        for container in previous.items_mut(&format!("spec.{list}")) {
            if annotations[LIMIT_RANGER].is_string() {
                container.unset("resources");
            }
            if annotated_profile(annotations, container).is_some() {
                container.unset("securityContext.appArmorProfile");
                if container["securityContext"] == json!({}) {
                    container.unset("securityContext");
                }
            }
        }
    }
}

/// Removes what the ServiceAccount admission plugin gave a Pod.
fn remove_service_account(previous: &mut Value, pod: &Value) {
    if pod.at("spec.serviceAccountName") == "default" {
        remove_fields(previous, "spec", &["serviceAccount", "serviceAccountName"]);
    }
    let volumes = pod.items("spec.volumes").iter();
    let mut names = volumes.filter_map(|volume| volume["name"].as_str());
    let Some(token_volume) = names.find(|name| name.starts_with(TOKEN_VOLUME_PREFIX)) else {
        return;
    };
    previous.remove_items("spec.volumes", |volume| volume["name"] == token_volume);
    for list in CONTAINER_LISTS {
        for container in previous.items_mut(&format!("spec.{list}")) {
            container.remove_items("volumeMounts", |mount| mount["mountPath"] == TOKEN_MOUNT);
        }
    }
}

fn remove_fields(value: &mut Value, path: &str, names: &[&str]) {
    value.remove_keys(path, |name| names.contains(&name));
}

/// Removes labels and annotations from the ObjectMeta at a path.
fn remove_keys_with_prefix(value: &mut Value, metadata: &str, prefixes: &[&str]) {
    let has_prefix = |key: &str| prefixes.iter().any(|prefix| key.starts_with(prefix));
    value.remove_keys(&format!("{metadata}.annotations"), has_prefix);
    value.remove_keys(&format!("{metadata}.labels"), has_prefix);
}

/// Where a built-in kind has its Pod's spec, if it has one.
pub(super) fn pod_spec_path(kind: &Kind) -> &'static str {
    match kind.name.as_str() {
        "CronJob" => "spec.jobTemplate.spec.template.spec",
        "Pod" => "spec",
        "PodTemplate" => "template.spec",
        _ => "spec.template.spec",
    }
}
