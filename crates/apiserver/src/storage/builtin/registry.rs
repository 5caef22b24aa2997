//! What the API server's registry and its default admission plugins do to a built-in object.
//!
//! What they choose at random or from the cluster's state, such as an address, is left out.

use serde_json::{Value, json};

use super::decode::decode;
use super::{pod, service};
use crate::json::ValueExt;
use crate::kinds::Kind;

/// The annotation in which the API server counts the templates of a DaemonSet.
pub(crate) const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

/// Decodes a manifest, and prepares it for creation.
pub(crate) fn create(object: &mut Value, kind: &Kind) {
    let labels = object.at("metadata.labels").as_object();
    let has_own_labels = labels.is_some_and(|labels| !labels.is_empty());
    decode(object, kind.schema());
    match kind.name.as_str() {
        "DaemonSet" => {
            object.set_default_keys("metadata.annotations", json!({TEMPLATE_GENERATION: "1"}))
        }
        "Job" => label_pods(object, has_own_labels),
        "Namespace" => object.push_unique("spec.finalizers", "kubernetes"),
        "PersistentVolume" => {
            object.push_unique("metadata.finalizers", "kubernetes.io/pv-protection")
        }
        "PersistentVolumeClaim" => {
            object.push_unique("metadata.finalizers", "kubernetes.io/pvc-protection");
            sync_data_sources(object, &Value::Null);
        }
        "Pod" => pod::create(object),
        "Service" => object.get_mut("spec").into_iter().for_each(service::create),
        "ServiceAccount" => trim_secret_references(object),
        _ => {}
    }
}

/// Prepares a decoded object to replace the stored one.
pub(crate) fn update(object: &mut Value, stored: &Value, kind: &Kind) {
    match kind.name.as_str() {
        "CertificateSigningRequest" => object.copy_from(stored, "spec"),
        "DaemonSet" => update_template_generation(object, stored),
        "Namespace" => object.copy_from(stored, "spec.finalizers"),
        "PersistentVolumeClaim" => sync_data_sources(object, stored),
        "Pod" => pod::update(object, stored),
        "Service" => {
            if let Some(spec) = object.get_mut("spec") {
                service::update(spec, &stored["spec"]);
            }
        }
        "ServiceAccount" => trim_secret_references(object),
        _ => {}
    }
}

/// Counts a changed template. The API server ignores the manifest's value for this annotation.
fn update_template_generation(daemon_set: &mut Value, stored: &Value) {
    let count = stored.at("metadata.annotations")[TEMPLATE_GENERATION].as_str();
    let Some(count) = count.and_then(|count| count.parse::<u64>().ok()) else {
        return;
    };
    let is_new = daemon_set.at("spec.template") != stored.at("spec.template");
    let count = count.saturating_add(is_new.into()).to_string();
    daemon_set.set_key("metadata.annotations", TEMPLATE_GENERATION, count);
}

/// Labels a Job's Pods with its name. A Job without labels of its own gets those of its Pods.
fn label_pods(job: &mut Value, has_own_labels: bool) {
    const POD_LABELS: &str = "spec.template.metadata.labels";
    let name = job.at("metadata.name");
    if name.is_string() && job.at("spec.manualSelector") == false {
        let labels = json!({"batch.kubernetes.io/job-name": name, "job-name": name});
        job.set_default_keys(POD_LABELS, labels);
        if !has_own_labels {
            job.set("metadata.labels", job.at(POD_LABELS).clone());
        }
    }
}

/// Fills each of `dataSource` and `dataSourceRef` from the other. By itself, `dataSource` can name
/// only two kinds, unless the stored claim has a source.
fn sync_data_sources(claim: &mut Value, stored: &Value) {
    let (source, reference) = (claim.at("spec.dataSource"), claim.at("spec.dataSourceRef"));
    let group = source["apiGroup"].as_str().unwrap_or_default();
    let is_supported = stored.at("spec.dataSource").is_object()
        || matches!(
            (group, source["kind"].as_str()),
            ("", Some("PersistentVolumeClaim"))
                | ("snapshot.storage.k8s.io", Some("VolumeSnapshot"))
        );
    if reference.is_null() && is_supported {
        claim.set("spec.dataSourceRef", source.clone());
    } else if reference.is_null() && source.is_object() {
        claim.unset("spec.dataSource");
    } else if reference["namespace"].as_str().is_none_or(str::is_empty) {
        let mut source = reference.clone();
        source.unset("namespace");
        claim.set_default("spec.dataSource", source);
    }
}

/// Keeps only the name of each reference to a Secret.
fn trim_secret_references(account: &mut Value) {
    let secrets = account.items_mut("secrets").iter_mut();
    for reference in secrets.filter_map(Value::as_object_mut) {
        reference.retain(|key, _| key == "name");
    }
}
