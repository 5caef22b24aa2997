//! Flux.

use field_guard_manifests::input::Document;
use field_guard_manifests::kustomization;
use serde_json::Value;

use super::strategy::{Replacement, Trigger, UpdateStrategy};

/// The field managers of Flux's writes.
pub(super) const FIELD_MANAGERS: [&str; 2] = ["kustomize-controller", "helm-controller"];

/// The annotation or label that lets Flux replace an object whose update is rejected.
const FORCE: &str = "kustomize.toolkit.fluxcd.io/force";

/// The fields in the `spec` of a Flux Kustomization that change the objects that it applies.
const TRANSFORMING_FIELDS: [&str; 10] = [
    "commonMetadata",
    "components",
    "images",
    "namePrefix",
    "nameSuffix",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "postBuild",
    "targetNamespace",
];

/// How Flux updates an object, if its metadata has Flux's annotations or labels.
pub(super) fn update_strategy(incoming: &Value) -> Option<UpdateStrategy> {
    let is_forced = ["annotations", "labels"]
        .into_iter()
        .filter_map(|map| incoming[map][FORCE].as_str())
        .any(|value| value.eq_ignore_ascii_case("enabled"));
    is_forced.then_some(UpdateStrategy::Replace(Replacement {
        reason: "marked for Flux's forced replacement",
        trigger: Trigger::InvalidUpdate {
            or_denial_with: &["is immutable", "immutable field"],
        },
    }))
}

/// Whether Flux renders further objects from an object of this kind.
pub(crate) fn renders_objects(group: &str, kind: &str) -> bool {
    group == "helm.toolkit.fluxcd.io" && kind == "HelmRelease"
}

/// Whether an object is a Flux Kustomization that changes the objects that it applies.
pub(crate) fn transforms_objects(group: &str, kind: &str, object: &Document) -> bool {
    group == "kustomize.toolkit.fluxcd.io"
        && kind == "Kustomization"
        && TRANSFORMING_FIELDS
            .into_iter()
            .filter_map(|field| object.at(&["spec", field]))
            .any(|value| !kustomization::is_empty(&value.tree))
}
