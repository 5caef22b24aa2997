//! What deployment tools add to a manifest on its way to the cluster.
//!
//! They are recorded as applied, but no rendering shows them, and the next apply has them again.

use serde_json::Value;

use super::edit::Edit;

const HELM_RELEASE: &str = "meta.helm.sh/release-name";

pub const ANNOTATIONS: &[&str] = &[
    HELM_RELEASE,
    "meta.helm.sh/release-namespace",
    "argocd.argoproj.io/installation-id",
    "argocd.argoproj.io/tracking-id",
];

const LABELS: &[&str] = &[
    "applyset.kubernetes.io/part-of",
    "argocd.argoproj.io/instance",
    "helm.toolkit.fluxcd.io/name",
    "helm.toolkit.fluxcd.io/namespace",
    "kustomize.toolkit.fluxcd.io/name",
    "kustomize.toolkit.fluxcd.io/namespace",
];

pub fn labels_of(live: &Value) -> Vec<&'static str> {
    let is_helms = live.at("metadata.annotations")[HELM_RELEASE].is_string();
    let managed_by = is_helms.then_some("app.kubernetes.io/managed-by");
    LABELS.iter().copied().chain(managed_by).collect()
}
