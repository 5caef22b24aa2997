//! Which checks apply to which fields of each built-in kind.

use serde_json::Value;

use super::selectors::{label_map, label_selector, required_node_requirement};
use super::unions::{at_most_one, one_volume_source};
use super::validator::Validator;
use super::{config_data, metadata, pod, ports, workloads};
use crate::kinds::Kind;

/// A check of the values at a path.
type Check = for<'v> fn(&mut Validator<'v>, &'v Value);

/// Validates a built-in object, except for its own `metadata`.
pub(super) fn validate(validator: &mut Validator, kind: &Kind) {
    for (path, check) in checks_of(&kind.name) {
        validator.each(validator.object, path, check);
    }
}

/// A kind's checks, each with the path that [`Validator::each`] follows to its values.
fn checks_of(kind: &str) -> &'static [(&'static str, Check)] {
    match kind {
        "ClusterRole" => &[("aggregationRule.clusterRoleSelectors", label_selector)],
        "ConfigMap" => &[("", config_data::config_map)],
        "CronJob" => &[("spec", workloads::cron_job)],
        "CSIStorageCapacity" => &[("nodeTopology", label_selector)],
        "CustomResourceDefinition" => &[("spec.conversion.webhook.clientConfig", client_config)],
        "DaemonSet" | "Deployment" | "ReplicaSet" => &[("spec", workloads::replica_set)],
        "HorizontalPodAutoscaler" => &[("spec.metrics", metric)],
        "Ingress" => &[
            ("spec.defaultBackend", ingress_backend),
            ("spec.rules.http.paths.backend", ingress_backend),
        ],
        "Job" => &[("spec", workloads::job)],
        "MutatingAdmissionPolicy" | "ValidatingAdmissionPolicy" => {
            &[("spec.matchConstraints", admission_selectors)]
        }
        "MutatingAdmissionPolicyBinding" | "ValidatingAdmissionPolicyBinding" => &[
            ("spec.matchResources", admission_selectors),
            ("spec.paramRef", param_ref),
        ],
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => &[
            ("webhooks", admission_selectors),
            ("webhooks.clientConfig", client_config),
        ],
        "NetworkPolicy" => &[
            ("spec.podSelector", label_selector),
            ("spec.ingress.from", network_peer),
            ("spec.ingress.ports.port", ports::number_or_name),
            ("spec.egress.to", network_peer),
            ("spec.egress.ports.port", ports::number_or_name),
        ],
        "PersistentVolume" => &[
            ("spec", persistent_volume_source),
            (
                "spec.nodeAffinity.required.nodeSelectorTerms.matchExpressions",
                required_node_requirement,
            ),
        ],
        "PersistentVolumeClaim" => &[("spec.selector", label_selector)],
        "Pod" => &[("spec", pod_spec)],
        "PodDisruptionBudget" => &[("spec", disruption_budget)],
        "PodTemplate" => &[("template", workloads::template)],
        "ReplicationController" => &[("spec", workloads::replication_controller)],
        "ResourceClaimTemplate" => &[("spec.metadata", metadata::labels_and_annotations)],
        "RuntimeClass" => &[("scheduling.nodeSelector", label_map)],
        "Secret" => &[("", config_data::secret)],
        "Service" => &[("spec", ports::of_service), ("spec.selector", label_map)],
        "StatefulSet" => &[("spec", workloads::stateful_set)],
        _ => &[],
    }
}

fn admission_selectors<'v>(validator: &mut Validator<'v>, criteria: &'v Value) {
    label_selector(validator, &criteria["namespaceSelector"]);
    label_selector(validator, &criteria["objectSelector"]);
}

fn client_config<'v>(validator: &mut Validator<'v>, config: &'v Value) {
    at_most_one(validator, config, &["service", "url"]);
    ports::number_or_name(validator, &config["service"]["port"]);
}

fn disruption_budget<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    at_most_one(validator, spec, &["maxUnavailable", "minAvailable"]);
    label_selector(validator, &spec["selector"]);
}

fn ingress_backend<'v>(validator: &mut Validator<'v>, backend: &'v Value) {
    at_most_one(validator, backend, &["resource", "service"]);
    let port = &backend["service"]["port"];
    at_most_one(validator, port, &["name", "number"]);
    ports::number_or_name(validator, &port["name"]);
    ports::number_or_name(validator, &port["number"]);
}

fn metric<'v>(validator: &mut Validator<'v>, metric: &'v Value) {
    let sources = [
        "containerResource",
        "external",
        "object",
        "pods",
        "resource",
    ];
    at_most_one(validator, metric, &sources);
    for (source, targets) in [
        ("containerResource", ["averageUtilization", "averageValue"]),
        ("external", ["averageValue", "value"]),
        ("resource", ["averageUtilization", "averageValue"]),
    ] {
        at_most_one(validator, &metric[source]["target"], &targets);
    }
}

fn network_peer<'v>(validator: &mut Validator<'v>, peer: &'v Value) {
    for selector in ["namespaceSelector", "podSelector"] {
        at_most_one(validator, peer, &["ipBlock", selector]);
        label_selector(validator, &peer[selector]);
    }
}

fn param_ref<'v>(validator: &mut Validator<'v>, reference: &'v Value) {
    at_most_one(validator, reference, &["name", "selector"]);
    label_selector(validator, &reference["selector"]);
}

fn persistent_volume_source<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    one_volume_source(validator, spec, &["local"]);
}

fn pod_spec<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    pod::spec(validator, spec, &[]);
}
