//! The releases in which Kubernetes serves each version of its own kinds.
//!
//! The stable kinds that every supported release serves are not listed here, but in the catalog.

use crate::version::{KubeVersion, Releases};

/// Some kinds of one API version, which came and went together.
pub(super) struct Api {
    /// The group and version, such as `batch/v1beta1`.
    pub api_version: &'static str,
    /// The names of the kinds.
    pub kinds: &'static [&'static str],
    /// The releases that have them.
    pub releases: Releases,
    /// If a cluster does not serve them by default, the feature gate that they need, besides
    /// `--runtime-config`.
    pub gate: Option<&'static str>,
}

/// An API that every cluster of these releases serves, or that no supported release has.
const fn api(api_version: &'static str, kinds: &'static [&'static str], releases: Releases) -> Api {
    Api {
        api_version,
        kinds,
        releases,
        gate: None,
    }
}

/// An API that the release 1.`minor` removed.
const fn removed(minor: u16, api_version: &'static str, kinds: &'static [&'static str]) -> Api {
    api(api_version, kinds, Releases::until(minor - 1))
}

impl Api {
    const fn behind(self, gate: &'static str) -> Api {
        Api {
            gate: Some(gate),
            ..self
        }
    }

    /// Whether a cluster of this release serves the API unless it is configured otherwise.
    pub fn is_served_by_default(&self, version: KubeVersion) -> bool {
        self.gate.is_none() && self.releases.contains(version)
    }
}

const ACCESS_REVIEWS: &[&str] = &[
    "LocalSubjectAccessReview",
    "SelfSubjectAccessReview",
    "SelfSubjectRulesReview",
    "SubjectAccessReview",
];
const DEVICES: &[&str] = &[
    "DeviceClass",
    "ResourceClaim",
    "ResourceClaimTemplate",
    "ResourceSlice",
];
const FLOW_CONTROL: &[&str] = &["FlowSchema", "PriorityLevelConfiguration"];
const MUTATING_POLICIES: &[&str] = &["MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"];
const RBAC: &[&str] = &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"];
const SERVICE_ADDRESSES: &[&str] = &["IPAddress", "ServiceCIDR"];
const VALIDATING_POLICIES: &[&str] = &[
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
];

const DRA: &str = "DynamicResourceAllocation";

/// The APIs that some release since 1.16 lacks, that are off by default, or that the catalog has no
/// schema for.
#[rustfmt::skip]
pub(super) const APIS: &[Api] = &[
    // No supported release has these.
    removed(16, "apps/v1beta1", &["ControllerRevision", "Deployment", "StatefulSet"]),
    removed(16, "apps/v1beta2", &["ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"]),
    removed(16, "extensions/v1beta1", &["DaemonSet", "Deployment", "NetworkPolicy", "PodSecurityPolicy", "ReplicaSet"]),
    removed(19, "auditregistration.k8s.io/v1alpha1", &["AuditSink"]),
    removed(20, "settings.k8s.io/v1alpha1", &["PodPreset"]),
    removed(21, "batch/v2alpha1", &["CronJob"]),
    removed(21, "discovery.k8s.io/v1alpha1", &["EndpointSlice"]),
    removed(21, "flowcontrol.apiserver.k8s.io/v1alpha1", FLOW_CONTROL),
    removed(22, "admissionregistration.k8s.io/v1beta1", &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"]),
    removed(22, "apiextensions.k8s.io/v1beta1", &["CustomResourceDefinition"]),
    removed(22, "apiregistration.k8s.io/v1beta1", &["APIService"]),
    removed(22, "authentication.k8s.io/v1beta1", &["TokenReview"]),
    removed(22, "authorization.k8s.io/v1beta1", ACCESS_REVIEWS),
    removed(22, "certificates.k8s.io/v1beta1", &["CertificateSigningRequest"]),
    removed(22, "coordination.k8s.io/v1beta1", &["Lease"]),
    removed(22, "extensions/v1beta1", &["Ingress"]),
    removed(22, "networking.k8s.io/v1beta1", &["Ingress", "IngressClass"]),
    removed(22, "rbac.authorization.k8s.io/v1beta1", RBAC),
    removed(22, "scheduling.k8s.io/v1beta1", &["PriorityClass"]),
    removed(22, "storage.k8s.io/v1beta1", &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"]),
    removed(23, "rbac.authorization.k8s.io/v1alpha1", RBAC),
    removed(23, "scheduling.k8s.io/v1alpha1", &["PriorityClass"]),
    removed(24, "node.k8s.io/v1alpha1", &["RuntimeClass"]),
    removed(24, "storage.k8s.io/v1alpha1", &["CSIStorageCapacity", "VolumeAttachment"]),
    removed(25, "autoscaling/v2beta1", &["HorizontalPodAutoscaler"]),
    removed(25, "batch/v1beta1", &["CronJob"]),
    removed(25, "discovery.k8s.io/v1beta1", &["EndpointSlice"]),
    removed(25, "events.k8s.io/v1beta1", &["Event"]),
    removed(25, "node.k8s.io/v1beta1", &["RuntimeClass"]),
    removed(25, "policy/v1beta1", &["PodDisruptionBudget", "PodSecurityPolicy"]),
    removed(26, "autoscaling/v2beta2", &["HorizontalPodAutoscaler"]),
    removed(26, "flowcontrol.apiserver.k8s.io/v1beta1", FLOW_CONTROL),
    removed(27, "resource.k8s.io/v1alpha1", &["PodScheduling", "ResourceClaim", "ResourceClaimTemplate", "ResourceClass"]),
    removed(27, "storage.k8s.io/v1beta1", &["CSIStorageCapacity"]),
    removed(29, "flowcontrol.apiserver.k8s.io/v1beta2", FLOW_CONTROL),
    removed(29, "networking.k8s.io/v1alpha1", &["ClusterCIDR"]),

    // These are on by default.
    api("admissionregistration.k8s.io/v1", MUTATING_POLICIES, Releases::since(36)),
    api("authentication.k8s.io/v1", &["SelfSubjectReview", "TokenReview"], Releases::ALL),
    api("authorization.k8s.io/v1", ACCESS_REVIEWS, Releases::ALL),
    api("certificates.k8s.io/v1", &["ClusterTrustBundle", "PodCertificateRequest"], Releases::since(37)),
    api("flowcontrol.apiserver.k8s.io/v1beta3", FLOW_CONTROL, Releases::until(31)),
    api("networking.k8s.io/v1", SERVICE_ADDRESSES, Releases::since(33)),
    api("resource.k8s.io/v1", DEVICES, Releases::since(34)),
    api("resource.k8s.io/v1", &["DeviceTaintRule"], Releases::since(37)),
    api("storage.k8s.io/v1", &["VolumeAttributesClass"], Releases::since(34)),
    api("storagemigration.k8s.io/v1", &["StorageVersionMigration"], Releases::since(37)),

    // These are off by default.
    api("admissionregistration.k8s.io/v1alpha1", MUTATING_POLICIES, Releases::since(32)).behind("MutatingAdmissionPolicy"),
    api("admissionregistration.k8s.io/v1alpha1", VALIDATING_POLICIES, Releases::until(31)).behind("ValidatingAdmissionPolicy"),
    api("admissionregistration.k8s.io/v1beta1", MUTATING_POLICIES, Releases::since(34)).behind("MutatingAdmissionPolicy"),
    api("admissionregistration.k8s.io/v1beta1", VALIDATING_POLICIES, Releases::until(33)).behind("ValidatingAdmissionPolicy"),
    api("authentication.k8s.io/v1alpha1", &["SelfSubjectReview"], Releases::until(31)).behind("APISelfSubjectReview"),
    api("authentication.k8s.io/v1beta1", &["SelfSubjectReview"], Releases::until(32)).behind("APISelfSubjectReview"),
    api("certificates.k8s.io/v1alpha1", &["ClusterTrustBundle"], Releases::until(36)).behind("ClusterTrustBundle"),
    api("certificates.k8s.io/v1alpha1", &["PodCertificateRequest"], Releases::between(34, 34)).behind("PodCertificateRequest"),
    api("certificates.k8s.io/v1beta1", &["ClusterTrustBundle"], Releases::since(33)).behind("ClusterTrustBundle"),
    api("certificates.k8s.io/v1beta1", &["PodCertificateRequest"], Releases::since(35)).behind("PodCertificateRequest"),
    api("coordination.k8s.io/v1alpha1", &["LeaseCandidate"], Releases::between(31, 31)).behind("CoordinatedLeaderElection"),
    api("coordination.k8s.io/v1alpha2", &["LeaseCandidate"], Releases::since(32)).behind("CoordinatedLeaderElection"),
    api("coordination.k8s.io/v1beta1", &["LeaseCandidate"], Releases::since(33)).behind("CoordinatedLeaderElection"),
    api("internal.apiserver.k8s.io/v1alpha1", &["StorageVersion"], Releases::ALL).behind("StorageVersionAPI"),
    api("lifecycle.k8s.io/v1alpha1", &["Eviction", "EvictionRequest"], Releases::since(37)).behind("EvictionRequestAPI"),
    api("networking.k8s.io/v1alpha1", SERVICE_ADDRESSES, Releases::until(30)).behind("MultiCIDRServiceAllocator"),
    api("networking.k8s.io/v1beta1", SERVICE_ADDRESSES, Releases::between(31, 36)).behind("MultiCIDRServiceAllocator"),
    api("resource.k8s.io/v1alpha2", &[
        "PodSchedulingContext", "ResourceClaim", "ResourceClaimParameters", "ResourceClaimTemplate",
        "ResourceClass", "ResourceClassParameters", "ResourceSlice",
    ], Releases::until(30)).behind(DRA),
    api("resource.k8s.io/v1alpha3", DEVICES, Releases::between(31, 33)).behind(DRA),
    api("resource.k8s.io/v1alpha3", &["DeviceTaintRule"], Releases::since(33)).behind("DRADeviceTaintRules"),
    api("resource.k8s.io/v1alpha3", &["PodSchedulingContext"], Releases::between(31, 31)).behind("DRAControlPlaneController"),
    api("resource.k8s.io/v1alpha3", &["ResourcePoolStatusRequest"], Releases::since(36)).behind("DRAResourcePoolStatus"),
    api("resource.k8s.io/v1beta1", DEVICES, Releases::since(32)).behind(DRA),
    api("resource.k8s.io/v1beta2", DEVICES, Releases::since(33)).behind(DRA),
    api("resource.k8s.io/v1beta2", &["DeviceTaintRule"], Releases::since(36)).behind("DRADeviceTaintRules"),
    api("scheduling.k8s.io/v1alpha1", &["Workload"], Releases::between(35, 35)).behind("GenericWorkload"),
    api("scheduling.k8s.io/v1alpha2", &["PodGroup", "Workload"], Releases::between(36, 36)).behind("GenericWorkload"),
    api("scheduling.k8s.io/v1alpha3", &["CompositePodGroup"], Releases::since(37)).behind("CompositePodGroup"),
    api("scheduling.k8s.io/v1alpha3", &["PodGroup", "Workload"], Releases::since(37)).behind("GenericWorkload"),
    api("scheduling.k8s.io/v1beta1", &["PodGroup", "Workload"], Releases::since(37)).behind("GenericWorkload"),
    api("storage.k8s.io/v1alpha1", &["VolumeAttributesClass"], Releases::until(34)).behind("VolumeAttributesClass"),
    api("storage.k8s.io/v1beta1", &["VolumeAttributesClass"], Releases::between(31, 36)).behind("VolumeAttributesClass"),
    api("storagemigration.k8s.io/v1alpha1", &["StorageVersionMigration"], Releases::until(34)).behind("StorageVersionMigrator"),
    api("storagemigration.k8s.io/v1beta1", &["StorageVersionMigration"], Releases::since(35)).behind("StorageVersionMigrator"),
];

/// The entry for a kind in an API version, if it has one.
pub(super) fn find(api_version: &str, kind: &str) -> Option<&'static Api> {
    APIS.iter()
        .find(|api| api.api_version == api_version && api.kinds.contains(&kind))
}

/// What to do about a kind that Kubernetes has removed in all its versions.
pub(super) fn successor(kind: &str) -> Option<&'static str> {
    match kind {
        "AuditSink" => {
            Some("Remove the object, and configure the API server's audit webhook instead.")
        }
        "ClusterCIDR" => Some(
            "Remove the object, and configure the Nodes' ranges in the controller manager instead.",
        ),
        "PodPreset" => {
            Some("Remove the object, and write its settings into the Pod templates instead.")
        }
        "PodSecurityPolicy" => {
            Some("Remove the object, and label its namespaces for Pod Security Admission instead.")
        }
        "ResourceClass" | "ResourceClassParameters" => Some("Write a DeviceClass instead."),
        "ResourceClaimParameters" => Some("Write the parameters into the ResourceClaim instead."),
        "PodScheduling" | "PodSchedulingContext" => {
            Some("Remove the object, which the scheduler no longer uses.")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::Catalog;

    #[test]
    fn every_alpha_and_beta_kind_of_the_catalog_is_off_by_default() {
        let catalog = Catalog::built_in();
        for kind in catalog.all().filter(|kind| !kind.is_always_served()) {
            let api_version = format!("{}/{}", kind.group, kind.version);
            let api = find(&api_version, &kind.name);
            let is_off =
                |api: &Api| api.gate.is_some() && api.releases.contains(KubeVersion::v1(36));
            assert!(api.is_some_and(is_off), "{api_version} {}", kind.name);
        }
    }

    #[test]
    fn no_kind_is_listed_twice_in_one_version() {
        for api in APIS {
            for kind in api.kinds {
                let first = find(api.api_version, kind).unwrap();
                assert_eq!(first.kinds, api.kinds, "{} {kind}", api.api_version);
            }
        }
    }
}
