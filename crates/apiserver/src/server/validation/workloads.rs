//! The kinds that have a Pod template, and whether their selectors match it.

use serde_json::Value;

use super::metadata::{self, JOB_NAME_LABELS};
use super::pod;
use super::selectors::{self, unmet_labels, unmet_requirements};
use super::validator::{Ratcheting, SELECTOR, VALUE, Validator};
use crate::json::ValueExt;
use crate::name_formats::DNS_LABEL;

/// Validates a Pod template.
pub(super) fn template<'v>(validator: &mut Validator<'v>, template: &'v Value) {
    metadata::labels_and_annotations(validator, &template["metadata"]);
    pod::spec(validator, &template["spec"], &[]);
}

/// Validates the `spec` of a DaemonSet, a Deployment or a ReplicaSet.
pub(super) fn replica_set<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    required_selector(validator, spec);
    template(validator, &spec["template"]);
}

/// Validates a StatefulSet's `spec`.
pub(super) fn stateful_set<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    required_selector(validator, spec);
    metadata::labels_and_annotations(validator, &spec["template"]["metadata"]);
    validator.with_ratcheting(Ratcheting::WholePodSpec, |validator| {
        let claims = spec["volumeClaimTemplates"].as_items();
        for claim in claims {
            validator.format(VALUE, &claim["metadata"]["name"], &DNS_LABEL);
        }
        pod::spec(validator, &spec["template"]["spec"], claims);
    });
}

/// Validates a ReplicationController's `spec`.
pub(super) fn replication_controller<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    let unmet = unmet_labels(&spec["selector"], spec.at("template.metadata.labels"));
    refuse_mismatches(validator, &unmet, &spec["template"]);
    template(validator, &spec["template"]);
}

/// Validates a Job's `spec`.
pub(super) fn job<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    if spec["manualSelector"] == true {
        matching_selector(validator, spec);
    } else if validator.stored.is_null() {
        no_own_selector(validator, &spec["selector"]);
    } else {
        kept_selector(validator, spec);
    }
    template(validator, &spec["template"]);
}

/// Validates a CronJob's `spec`.
pub(super) fn cron_job<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    let job = &spec["jobTemplate"]["spec"];
    if job["selector"].is_object() {
        let remedy = "Remove it. The API server generates a selector for each Job.";
        validator.refuse(SELECTOR, &job["selector"], "is not allowed", remedy);
    }
    template(validator, &job["template"]);
}

/// Validates the selector of a workload that must not select every Pod.
fn required_selector<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    let selector = &spec["selector"];
    if selector.as_object().is_some_and(|fields| fields.is_empty()) {
        let remedy = "Put the labels of the Pod template under matchLabels.";
        validator.with_ratcheting(Ratcheting::Unchanged, |validator| {
            validator.refuse(SELECTOR, selector, "is empty", remedy);
        });
    }
    matching_selector(validator, spec);
}

fn matching_selector<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    selectors::label_selector(validator, &spec["selector"]);
    let unmet = unmet_requirements(&spec["selector"], spec.at("template.metadata.labels"));
    refuse_mismatches(validator, &unmet, &spec["template"]);
}

/// Refuses the parts of a selector that the template's labels do not meet.
fn refuse_mismatches<'v>(validator: &mut Validator<'v>, unmet: &[&'v Value], template: &Value) {
    // A template with no labels may be partial, and one with no containers either certainly is.
    let ratcheting = match template.at("metadata.labels") {
        Value::Null if template.items("spec.containers").is_empty() => return,
        Value::Null => Ratcheting::Unchanged,
        _ => Ratcheting::None,
    };
    validator.with_ratcheting(ratcheting, |validator| {
        for requirement in unmet {
            let problem = "does not match spec.template.metadata.labels";
            let remedy = "Give the Pod template the labels that the selector asks for.";
            validator.refuse(SELECTOR, requirement, problem, remedy);
        }
    });
}

/// Refuses a new Job's selector, unless it only asks for labels that the API server generates.
fn no_own_selector<'v>(validator: &mut Validator<'v>, selector: &'v Value) {
    if selector.is_null() {
        return;
    }
    let name = &validator.object["metadata"]["name"];
    let generated: Value = JOB_NAME_LABELS
        .map(|key| (key, name.clone()))
        .into_iter()
        .collect();
    if !unmet_requirements(selector, &generated).is_empty() {
        validator.refuse(
            SELECTOR,
            selector,
            "is not the one that the API server generates",
            "Remove the selector, and any controller-uid labels. To choose the Pods yourself, set manualSelector: true.",
        );
    }
}

/// Refuses an update that loses a Job's generated selector, as a PUT of its manifest does.
fn kept_selector<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    let stored = &validator.stored["spec"];
    let was_generated = stored["selector"].is_object() && stored["manualSelector"] != true;
    if was_generated && spec["selector"].is_null() {
        validator.refuse(
            SELECTOR,
            spec,
            "loses the selector that the API server generated",
            "Apply the Job instead of replacing it with a PUT, or delete it and create it again. In Argo CD, add Force=true to Replace=true.",
        );
    }
}
