//! The parts of a live object that the cluster is known to write, where no record says who did.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::defaults::{CONTAINER_LISTS, policy_types, pull_policy};
use super::field_set::FieldSet;
use super::pod::annotated_profile;
use super::registry;
use crate::kinds::Kind;
use crate::stored::edit::Edit;
use crate::stored::{LAST_APPLIED, SYSTEM_METADATA};

/// How the annotations and labels start that Kubernetes' own components add.
const KEY_PREFIXES: &[&str] = &[
    LAST_APPLIED,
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

/// The same for a Node, which its kubelet describes.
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

const LIMIT_RANGER: &str = "kubernetes.io/limit-ranger";
const JOB_LABELS: &[&str] = &["controller-uid", "job-name"];
const TOKEN_VOLUME_PREFIX: &str = "kube-api-access-";
const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// Most defaults come back as they were. These would not, once what they were derived from changes,
/// so a value that is its own default is taken not to have been named.
pub fn forget_defaults(named: &mut FieldSet, live: &Value, kind: &Kind) {
    let (spec, pod_labels) = (&live["spec"], live.at("spec.template.metadata.labels"));
    let mut forget_if = |parent: &str, name: &str, default: &Value| {
        if live.at(parent)[name] == *default {
            named.forget(parent, &[name]);
        }
    };
    match kind.name.as_str() {
        "Job" => {
            forget_if("metadata", "labels", pod_labels);
            forget_if("spec", "completions", &1.into());
        }
        "NetworkPolicy" => forget_if("spec", "policyTypes", &policy_types(spec)),
        "ReplicationController" => {
            forget_if("metadata", "labels", pod_labels);
            forget_if("spec", "selector", pod_labels);
        }
        "StatefulSet" => {
            forget_if(
                "spec.updateStrategy",
                "rollingUpdate",
                &json!({"partition": 0}),
            );
        }
        _ => {}
    }
    for list in CONTAINER_LISTS.map(|it| format!("{}.{it}", pod_spec_path(kind))) {
        let containers = live.items(&list).iter();
        let defaulted = containers.filter(|it| it["imagePullPolicy"] == pull_policy(&it["image"]));
        let names: BTreeSet<_> = defaulted.map(|it| it["name"].as_str()).collect();
        for (key, container) in named.items(&list) {
            if names.contains(&key["name"].as_str()) {
                container.forget("", &["imagePullPolicy"]);
            }
        }
    }
}

/// What is added after a manifest is decoded, which `managedFields` never puts down to its applier.
pub fn forget_additions(named: &mut FieldSet, live: &Value, kind: &Kind) {
    named.forget("metadata", SYSTEM_METADATA);
    named.forget("metadata", &["finalizers", "ownerReferences"]);
    forget_keys(named, "metadata", KEY_PREFIXES);
    forget_keys(named, "spec.template.metadata", KEY_PREFIXES);
    if kind.replicas_path.is_some() {
        // A manifest usually leaves the count out for the sake of an autoscaler.
        named.forget("spec", &["replicas"]);
    }
    for (_, fields) in SPEC_FIELDS.iter().filter(|(name, _)| kind.name == *name) {
        named.forget("spec", fields);
    }
    match kind.name.as_str() {
        "ClusterRole" if live["aggregationRule"].is_object() => named.forget("", &["rules"]),
        "Job" if live.at("spec.manualSelector") != true => {
            named.forget("spec", &["selector"]);
            named.forget("metadata.labels", JOB_LABELS);
            named.forget("spec.template.metadata.labels", JOB_LABELS);
        }
        "Node" => forget_keys(named, "metadata", NODE_KEY_PREFIXES),
        "PersistentVolume" => {
            named.forget(
                "spec.claimRef",
                &["apiVersion", "kind", "resourceVersion", "uid"],
            );
            if live.at("metadata.annotations")["pv.kubernetes.io/bound-by-controller"] == "yes" {
                named.forget("spec", &["claimRef"]);
            }
        }
        "Pod" => {
            forget_service_account(named, live);
            forget_pod_admission(named, live);
        }
        "Secret" if live["type"] == "kubernetes.io/service-account-token" => {
            named.forget("data", &["ca.crt", "namespace", "token"]);
        }
        "Service" => {
            for (_, port) in named.items("spec.ports") {
                port.forget("", &["nodePort"]);
            }
        }
        _ => {}
    }
}

fn forget_keys(named: &mut FieldSet, metadata: &str, prefixes: &[&str]) {
    let is_added = |key: &str| prefixes.iter().any(|it| key.starts_with(it));
    for map in ["annotations", "labels"] {
        named.forget_where(&format!("{metadata}.{map}"), is_added);
    }
}

/// What a RuntimeClass, a LimitRange, the Pod's node or its AppArmor annotations have given it.
fn forget_pod_admission(named: &mut FieldSet, pod: &Value) {
    let annotations = pod.at("metadata.annotations");
    if pod.at("spec.runtimeClassName").is_string() {
        named.forget("spec", &["nodeSelector"]);
    }
    forget_keys(named, "metadata", &["topology.kubernetes.io/"]);
    for list in CONTAINER_LISTS {
        for (key, container) in named.items(&format!("spec.{list}")) {
            if annotations[LIMIT_RANGER].is_string() {
                container.forget("", &["resources"]);
            }
            if annotated_profile(annotations, &key).is_some() {
                container.forget("securityContext", &["appArmorProfile"]);
                container.forget_if_empty("securityContext");
            }
        }
    }
}

fn forget_service_account(named: &mut FieldSet, pod: &Value) {
    if pod.at("spec.serviceAccountName") == "default" {
        named.forget("spec", &["serviceAccount", "serviceAccountName"]);
    }
    let is_token = |it: &&Value| {
        (it["name"].as_str()).is_some_and(|name| name.starts_with(TOKEN_VOLUME_PREFIX))
    };
    if let Some(volume) = pod.items("spec.volumes").iter().find(is_token) {
        named.forget(
            "spec.volumes",
            &[&json!({"name": volume["name"]}).to_string()],
        );
        let mount = json!({"mountPath": TOKEN_PATH}).to_string();
        for list in CONTAINER_LISTS {
            for (_, container) in named.items(&format!("spec.{list}")) {
                container.forget("volumeMounts", &[&mount]);
            }
        }
    }
}

fn pod_spec_path(kind: &Kind) -> &'static str {
    match kind.name.as_str() {
        "CronJob" => "spec.jobTemplate.spec.template.spec",
        "Pod" => "spec",
        "PodTemplate" => "template.spec",
        _ => "spec.template.spec",
    }
}
