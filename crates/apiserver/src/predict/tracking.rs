//! The labels and annotations that deployment tools add to a manifest on its way to the cluster.
//!
//! They are recorded as applied, but no rendered manifest has them, and the next apply adds them again.

use serde_json::{Map, Value};

use crate::json::ValueExt;

/// The annotation that names an object's Helm release.
pub(super) const HELM_RELEASE: &str = "meta.helm.sh/release-name";

/// The annotations by which Helm and Argo CD track an object.
pub const ANNOTATIONS: &[&str] = &[
    HELM_RELEASE,
    "meta.helm.sh/release-namespace",
    "argocd.argoproj.io/installation-id",
    "argocd.argoproj.io/tracking-id",
];

/// The labels by which kubectl, Argo CD and Flux track an object.
const LABELS: &[&str] = &[
    "applyset.kubernetes.io/part-of",
    "argocd.argoproj.io/instance",
    "helm.toolkit.fluxcd.io/name",
    "helm.toolkit.fluxcd.io/namespace",
    "kustomize.toolkit.fluxcd.io/name",
    "kustomize.toolkit.fluxcd.io/namespace",
];

/// The labels by which a tool may track a live object.
pub fn labels_of(live: &Value) -> Vec<&'static str> {
    let is_in_helm_release = live.at("metadata.annotations")[HELM_RELEASE].is_string();
    let managed_by = is_in_helm_release.then_some("app.kubernetes.io/managed-by");
    LABELS.iter().copied().chain(managed_by).collect()
}

/// Adds a live object's tracking labels and annotations to a manifest that lacks them.
pub(super) fn copy(live: &Value, manifest: &mut Value) {
    for (path, keys) in [
        ("metadata.annotations", ANNOTATIONS.to_vec()),
        ("metadata.labels", labels_of(live)),
    ] {
        let entry = |key: &str| Some((key.to_owned(), live.at(path).get(key)?.clone()));
        let entries: Map<_, _> = keys.into_iter().filter_map(entry).collect();
        manifest.set_default_keys(path, entries.into());
    }
}
