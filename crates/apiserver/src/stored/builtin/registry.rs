//! What the API server's storage and its usual admission plug-ins do to an object.
//!
//! What they choose at random or from the cluster's state, such as an address, is left out.

use serde_json::{Value, json};

use super::decode::decode;
use super::types::Types;
use super::{pod, service};
use crate::kinds::Kind;
use crate::stored::edit::Edit;

pub const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

/// Decodes a manifest, and creates it.
pub fn create(object: &mut Value, kind: &Kind, types: &Types) {
    let labels = object.at("metadata.labels").as_object();
    let has_own_labels = labels.is_some_and(|it| !it.is_empty());
    decode(object, types);
    match kind.name.as_str() {
        "DaemonSet" => {
            object.fill_members("metadata.annotations", json!({TEMPLATE_GENERATION: "1"}))
        }
        "Job" => label_pods(object, has_own_labels),
        "Namespace" => object.include("spec.finalizers", "kubernetes"),
        "PersistentVolume" => object.include("metadata.finalizers", "kubernetes.io/pv-protection"),
        "PersistentVolumeClaim" => {
            object.include("metadata.finalizers", "kubernetes.io/pvc-protection");
            match_data_sources(object, &Value::Null);
        }
        "Pod" => pod::create(object),
        "Service" => object.get_mut("spec").into_iter().for_each(service::create),
        "ServiceAccount" => name_secrets(object),
        _ => {}
    }
}

/// Decodes a whole object, and puts it in the place of the stored one.
pub fn update(object: &mut Value, stored: &Value, kind: &Kind, types: &Types) {
    decode(object, types);
    match kind.name.as_str() {
        "CertificateSigningRequest" => object.copy_from(stored, "spec"),
        "DaemonSet" => count_templates(object, stored),
        "Namespace" => object.copy_from(stored, "spec.finalizers"),
        "PersistentVolumeClaim" => match_data_sources(object, stored),
        "Pod" => pod::update(object, stored),
        "Service" => {
            if let Some(spec) = object.get_mut("spec") {
                service::update(spec, &stored["spec"]);
            }
        }
        "ServiceAccount" => name_secrets(object),
        _ => {}
    }
}

/// The server keeps this count, whatever a manifest says of it.
fn count_templates(set: &mut Value, stored: &Value) {
    let count = stored.at("metadata.annotations")[TEMPLATE_GENERATION].as_str();
    let Some(count) = count.and_then(|it| it.parse::<u64>().ok()) else {
        return;
    };
    let is_new = set.at("spec.template") != stored.at("spec.template");
    set.fill("metadata.annotations", json!({}));
    if let Some(Value::Object(annotations)) = set.place("metadata.annotations") {
        let count = count.saturating_add(is_new.into()).to_string();
        annotations.insert(TEMPLATE_GENERATION.into(), count.into());
    }
}

/// A Job that had no labels of its own shares those of its Pods.
fn label_pods(job: &mut Value, has_own_labels: bool) {
    const POD_LABELS: &str = "spec.template.metadata.labels";
    let name = job.at("metadata.name");
    if name.is_string() && job.at("spec.manualSelector") == false {
        let labels = json!({"batch.kubernetes.io/job-name": name, "job-name": name});
        job.fill_members(POD_LABELS, labels);
        if !has_own_labels {
            job.set("metadata.labels", job.at(POD_LABELS).clone());
        }
    }
}

/// Each of the two fields is filled from the other. The older one alone can name only two kinds,
/// unless the stored claim has a source.
fn match_data_sources(claim: &mut Value, stored: &Value) {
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
        claim.fill("spec.dataSource", source);
    }
}

/// Only the name of each reference is stored.
fn name_secrets(account: &mut Value) {
    let secrets = account.items_mut("secrets").iter_mut();
    for reference in secrets.filter_map(Value::as_object_mut) {
        reference.retain(|key, _| key == "name");
    }
}
