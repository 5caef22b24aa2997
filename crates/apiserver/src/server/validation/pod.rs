//! A Pod's spec, in a Pod or in a template.

use std::collections::BTreeSet;

use serde_json::Value;

use super::unions::{at_most_one, not_with_type, one_volume_source};
use super::validator::{Ratcheting, VALUE, Validator, non_empty};
use super::{metadata, ports, selectors};
use crate::json::ValueExt;
use crate::name_formats::DNS_LABEL;
use crate::quantity::Quantity;
use crate::server::sops::is_encrypted;

/// The sources that a Pod's volume has, and a PersistentVolume does not.
const VOLUME_SOURCES: [&str; 9] = [
    "configMap",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "gitRepo",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

const PROJECTIONS: [&str; 6] = [
    "clusterTrustBundle",
    "configMap",
    "downwardAPI",
    "podCertificate",
    "secret",
    "serviceAccountToken",
];

const VARIABLE_SOURCES: [&str; 5] = [
    "configMapKeyRef",
    "fieldRef",
    "fileKeyRef",
    "resourceFieldRef",
    "secretKeyRef",
];

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// Validates a Pod's spec. `claim_templates` are a StatefulSet's, each of which adds a volume.
pub(super) fn spec<'v>(
    validator: &mut Validator<'v>,
    spec: &'v Value,
    claim_templates: &'v [Value],
) {
    let volumes = spec["volumes"].as_items();
    let claim_names = claim_templates
        .iter()
        .map(|claim| &claim["metadata"]["name"]);
    let claim_names: BTreeSet<_> = claim_names.filter_map(Value::as_str).collect();
    // A claim template replaces the volume of the same name.
    let is_kept =
        |volume: &&Value| non_empty(&volume["name"]).is_none_or(|name| !claim_names.contains(name));
    for kept in volumes.iter().filter(is_kept) {
        volume(validator, kept);
    }
    let names = || volumes.iter().filter(is_kept).map(|volume| &volume["name"]);
    validator.unique(names(), "volume");

    let mut volume_names = claim_names.clone();
    volume_names.extend(names().filter_map(Value::as_str));
    let are_names_known = !names().any(is_encrypted);
    let containers = || {
        let main = spec["containers"].as_items();
        main.iter().chain(spec["initContainers"].as_items())
    };
    for each in containers() {
        container(validator, each);
        if are_names_known {
            mounted_volumes(validator, each, &volume_names);
        }
    }
    validator.unique(containers().map(|each| &each["name"]), "container");
    security_context(validator, &spec["securityContext"]);
    scheduling(validator, spec);
}

fn volume<'v>(validator: &mut Validator<'v>, volume: &'v Value) {
    validator.format(VALUE, &volume["name"], &DNS_LABEL);
    one_volume_source(validator, volume, &VOLUME_SOURCES);
    validator.each(volume, "projected.sources", &|validator, source| {
        at_most_one(validator, source, &PROJECTIONS);
    });
    for files in ["downwardAPI.items", "projected.sources.downwardAPI.items"] {
        validator.each(volume, files, &|validator, file| {
            at_most_one(validator, file, &["fieldRef", "resourceFieldRef"]);
        });
    }
    validator.each(
        volume,
        "ephemeral.volumeClaimTemplate",
        &|validator, claim| {
            metadata::labels_and_annotations(validator, &claim["metadata"]);
            selectors::label_selector(validator, &claim["spec"]["selector"]);
        },
    );
}

fn container<'v>(validator: &mut Validator<'v>, container: &'v Value) {
    validator.format(VALUE, &container["name"], &DNS_LABEL);
    ports::of_container(validator, container["ports"].as_items());
    for variable in container["env"].as_items() {
        at_most_one(validator, variable, &["value", "valueFrom"]);
        at_most_one(validator, &variable["valueFrom"], &VARIABLE_SOURCES);
    }
    for source in container["envFrom"].as_items() {
        at_most_one(validator, source, &["configMapRef", "secretRef"]);
    }
    for probe in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let handlers = ["exec", "grpc", "httpGet", "tcpSocket"];
        handler(validator, &container[probe], &handlers);
    }
    for hook in ["postStart", "preStop"] {
        let handlers = ["exec", "httpGet", "sleep", "tcpSocket"];
        handler(validator, &container["lifecycle"][hook], &handlers);
    }
    let mounts = container["volumeMounts"].as_items();
    for mount in mounts {
        at_most_one(validator, mount, &["subPath", "subPathExpr"]);
    }
    validator.unique(mounts.iter().map(|mount| &mount["mountPath"]), "mount");
    requests_within_limits(validator, &container["resources"]);
    security_context(validator, &container["securityContext"]);
}

/// Validates a probe or a lifecycle hook.
fn handler<'v>(validator: &mut Validator<'v>, handler: &'v Value, actions: &[&str]) {
    if handler.is_object() {
        at_most_one(validator, handler, actions);
        for action in actions {
            ports::number_or_name(validator, &handler[action]["port"]);
        }
    }
}

/// Refuses a container's mounts of volumes that the Pod does not have.
fn mounted_volumes<'v>(
    validator: &mut Validator<'v>,
    container: &'v Value,
    volumes: &BTreeSet<&str>,
) {
    // With no volume at all, the manifest may be partial.
    let ratcheting = if volumes.is_empty() {
        Ratcheting::Unchanged
    } else {
        Ratcheting::None
    };
    validator.with_ratcheting(ratcheting, |validator| {
        for list in ["volumeMounts", "volumeDevices"] {
            for name in container[list]
                .as_items()
                .iter()
                .map(|mount| &mount["name"])
            {
                if non_empty(name).is_some_and(|name| !volumes.contains(name)) {
                    let remedy = "Add the volume to the Pod's volumes, or correct the name.";
                    validator.refuse(VALUE, name, "is not the name of a volume", remedy);
                }
            }
        }
    });
}

fn requests_within_limits<'v>(validator: &mut Validator<'v>, resources: &'v Value) {
    let quantity = |value: &Value| Quantity::parse(value.as_str()?).ok();
    for (resource, request) in resources["requests"].members() {
        if let Some(limit) = quantity(&resources["limits"][resource])
            && quantity(request).is_some_and(|request| request > limit)
        {
            let remedy = "Lower the request, or raise the limit.";
            validator.refuse(VALUE, request, "is more than its limit", remedy);
        }
    }
}

fn security_context<'v>(validator: &mut Validator<'v>, context: &'v Value) {
    for profile in ["appArmorProfile", "seccompProfile"] {
        for other_type in ["RuntimeDefault", "Unconfined"] {
            not_with_type(validator, &context[profile], "localhostProfile", other_type);
        }
    }
}

/// Validates the selectors that choose a Pod's node.
fn scheduling<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    selectors::label_map(validator, &spec["nodeSelector"]);
    let spread = "topologySpreadConstraints.labelSelector";
    validator.with_ratcheting(Ratcheting::Unchanged, |validator| {
        validator.each(spec, spread, &selectors::label_selector);
    });
    let affinity = &spec["affinity"];
    let node_affinity = &affinity["nodeAffinity"];
    validator.each(
        &node_affinity[REQUIRED],
        "nodeSelectorTerms.matchExpressions",
        &selectors::required_node_requirement,
    );
    validator.each(
        &node_affinity[PREFERRED],
        "preference.matchExpressions",
        &selectors::node_requirement,
    );
    for kind in ["podAffinity", "podAntiAffinity"] {
        for (terms, path) in [(REQUIRED, ""), (PREFERRED, "podAffinityTerm")] {
            validator.each(&affinity[kind][terms], path, &|validator, term| {
                selectors::label_selector(validator, &term["labelSelector"]);
                selectors::label_selector(validator, &term["namespaceSelector"]);
            });
        }
    }
}
