//! Labels, annotations, finalizers and owner references.

use field_guard_policy::names::LAST_APPLIED;
use serde_json::Value;

use super::validator::{METADATA, Ratcheting, Validator, non_empty};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::name_formats::{ANNOTATION_KEY, LABEL_VALUE, QUALIFIED_NAME};

/// The most that the keys and values of an object's annotations may add up to.
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// The finalizers that need no prefix.
const STANDARD_FINALIZERS: [&str; 3] = ["kubernetes", "orphan", "foregroundDeletion"];

/// The built-in API groups that, like custom kinds, allow any finalizer without a prefix.
const GROUPS_WITH_ANY_FINALIZER: [&str; 6] = [
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "coordination.k8s.io",
    "node.k8s.io",
    "policy",
];

/// The labels in which the API server puts a Job's name.
pub(super) const JOB_NAME_LABELS: [&str; 2] = ["batch.kubernetes.io/job-name", "job-name"];

/// Validates the object's `metadata`, except for its names.
pub(super) fn validate(validator: &mut Validator, kind: Option<&Kind>) {
    let metadata = &validator.object["metadata"];
    labels_and_annotations(validator, metadata);
    let needs_prefix = kind.is_some_and(|kind| {
        kind.is_built_in()
            && kind.is_always_served()
            && !(kind.group.is_empty() && kind.name == "Event")
            && !GROUPS_WITH_ANY_FINALIZER.contains(&kind.group.as_str())
    });
    finalizers(validator, &metadata["finalizers"], needs_prefix);
    owner_references(validator, &metadata["ownerReferences"]);
}

/// Validates what the `metadata` of an object and of a template have in common.
pub(super) fn labels_and_annotations<'v>(validator: &mut Validator<'v>, metadata: &'v Value) {
    let object = validator.object;
    for (key, value) in metadata["labels"].members() {
        validator.key(METADATA, key, value, &QUALIFIED_NAME);
        // The user wrote the Job's name, and is told about that.
        let is_job_name = JOB_NAME_LABELS.contains(&key.as_str())
            && object["kind"] == "Job"
            && *value == object["metadata"]["name"];
        if !is_job_name {
            validator.format(METADATA, value, &LABEL_VALUE);
        }
    }
    annotations(validator, &metadata["annotations"]);
}

fn annotations<'v>(validator: &mut Validator<'v>, annotations: &'v Value) {
    let length = |value: &Value| value.as_str().map_or(0, str::len);
    let mut bytes = 0;
    for (key, value) in annotations.members() {
        validator.key(METADATA, key, value, &ANNOTATION_KEY);
        bytes += key.len() + length(value);
    }
    if bytes <= MAX_ANNOTATION_BYTES {
        return;
    }
    let remedy = if bytes - length(&annotations[LAST_APPLIED]) <= MAX_ANNOTATION_BYTES {
        "Use server-side apply: kubectl apply --server-side, or ServerSideApply=true in Argo CD. A client-side apply copies the whole manifest into an annotation."
    } else {
        "Move the large values out of the annotations, for example to a ConfigMap."
    };
    let problem =
        format!("is too long: it has {bytes} bytes, and the limit is {MAX_ANNOTATION_BYTES}");
    validator.refuse(METADATA, annotations, problem, remedy);
}

fn finalizers<'v>(validator: &mut Validator<'v>, finalizers: &'v Value, needs_prefix: bool) {
    let items = finalizers.as_items();
    for finalizer in items {
        let Some(name) = finalizer.as_str() else {
            continue;
        };
        if !QUALIFIED_NAME.allows(name) {
            let problem = "is not a valid finalizer";
            validator.refuse(METADATA, finalizer, problem, QUALIFIED_NAME.remedy);
        } else if needs_prefix && !name.contains('/') && !STANDARD_FINALIZERS.contains(&name) {
            let remedy = "Start it with a domain, as in example.com/cleanup.";
            validator.refuse(METADATA, finalizer, "has no prefix", remedy);
        }
    }
    let has = |name: &str| items.iter().any(|finalizer| finalizer == name);
    if has("orphan") && has("foregroundDeletion") {
        let problem = "has both orphan and foregroundDeletion";
        validator.refuse(METADATA, finalizers, problem, "Keep only one of them.");
    }
}

fn owner_references<'v>(validator: &mut Validator<'v>, references: &'v Value) {
    let items = references.as_items();
    for reference in items {
        let mut required = ["apiVersion", "kind", "name", "uid"].into_iter();
        if let Some(field) = required.find(|field| non_empty(&reference[field]).is_none()) {
            let remedy =
                "Give the owner's apiVersion, kind, name and uid, or remove the reference.";
            validator.with_ratcheting(Ratcheting::Unchanged, |validator| {
                validator.refuse(METADATA, reference, format!("has no {field}"), remedy);
            });
        }
        let api_version = &reference["apiVersion"];
        if non_empty(api_version)
            .is_some_and(|text| text.ends_with('/') || text.matches('/').count() > 1)
        {
            let remedy = "Write a group and a version, such as apps/v1.";
            validator.refuse(METADATA, api_version, "is not an API version", remedy);
        }
        if api_version == "v1" && reference["kind"] == "Event" {
            let remedy = "Remove the reference.";
            validator.refuse(METADATA, &reference["kind"], "cannot be an owner", remedy);
        }
    }
    // The API server drops a reference that repeats another.
    let mut controllers = items.iter().filter(|owner| owner["controller"] == true);
    let first = controllers.next();
    if controllers.any(|other| Some(other) != first) {
        let remedy = "Set controller: true in only one reference.";
        validator.refuse(METADATA, references, "has more than one controller", remedy);
    }
}
