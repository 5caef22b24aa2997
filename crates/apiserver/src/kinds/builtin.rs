//! The kinds that every cluster has, from k8s-openapi.

use std::any::TypeId;
use std::cell::LazyCell;
use std::rc::Rc;

use field_guard_policy::path::Path;
use k8s_openapi::{NamespaceResourceScope, Resource};
use schemars::JsonSchema;

use super::kind::{Definition, Kind};
use crate::schema::OwnedSchema;

/// The kinds that have a `scale` subresource.
const SCALABLE: [&str; 4] = [
    "Deployment",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
];

/// The API group for whose kinds the API server calls no webhook, so that a broken webhook can always
/// be removed.
pub const EXEMPT_GROUP: &str = "admissionregistration.k8s.io";

/// The namespaces in which Kubewarden's chart and Rancher install Kubewarden. No policy receives the
/// requests in its own namespace.
pub const KUBEWARDEN_NAMESPACES: [&str; 2] = ["kubewarden", "cattle-kubewarden-system"];

/// The immutable fields of a kind that conditions commonly select objects by.
pub fn immutable_fields(kind: &Kind) -> &'static [&'static str] {
    match (kind.group.as_str(), kind.name.as_str()) {
        ("", "Secret") => &["type"],
        ("", "PersistentVolumeClaim") => &[
            "spec.accessModes",
            "spec.storageClassName",
            "spec.volumeMode",
        ],
        ("storage.k8s.io", "StorageClass") => &["parameters", "provisioner", "reclaimPolicy"],
        ("apiextensions.k8s.io", "CustomResourceDefinition") => &["spec.group", "spec.scope"],
        _ => &[],
    }
}

/// The replica count of every scalable built-in kind, and of most custom ones.
pub fn usual_replicas_path() -> Option<Path> {
    "spec.replicas".parse().ok()
}

/// Lists the [`Kind`] of each type in these modules of k8s-openapi.
macro_rules! kinds {
    ($($($module:ident)::+ => $names:tt,)*) => {
        [$(kinds!(@in [$($module)::+] $names)),*].into_iter().flatten().collect()
    };
    (@in [$($module:tt)+] [$($name:ident),+]) => {{
        use k8s_openapi::$($module)+ as module;
        vec![$(kind::<module::$name>()),+]
    }};
}

/// Every version of every built-in kind.
pub(super) fn all() -> Vec<Kind> {
    let mut kinds = in_k8s_openapi();
    kinds.extend(newly_stable());
    kinds
}

/// The kinds that get a `v1` in Kubernetes 1.37, which k8s-openapi does not have yet. Each has the
/// schema of its last beta.
fn newly_stable() -> impl Iterator<Item = Kind> {
    let betas: Vec<Kind> = kinds! {
        api::certificates::v1beta1 => [ClusterTrustBundle, PodCertificateRequest],
        api::resource::v1beta2 => [DeviceTaintRule],
        api::storagemigration::v1beta1 => [StorageVersionMigration],
    };
    betas.into_iter().map(|beta| Kind {
        version: "v1".to_owned(),
        ..beta
    })
}

/// The kinds of Kubernetes 1.36.
fn in_k8s_openapi() -> Vec<Kind> {
    kinds! {
        api::admissionregistration::v1 => [MutatingAdmissionPolicy,
            MutatingAdmissionPolicyBinding, MutatingWebhookConfiguration, ValidatingAdmissionPolicy,
            ValidatingAdmissionPolicyBinding, ValidatingWebhookConfiguration],
        api::admissionregistration::v1alpha1 => [MutatingAdmissionPolicy,
            MutatingAdmissionPolicyBinding],
        api::admissionregistration::v1beta1 => [MutatingAdmissionPolicy,
            MutatingAdmissionPolicyBinding],
        api::apiserverinternal::v1alpha1 => [StorageVersion],
        api::apps::v1 => [ControllerRevision, DaemonSet, Deployment, ReplicaSet, StatefulSet],
        api::autoscaling::v1 => [HorizontalPodAutoscaler],
        api::autoscaling::v2 => [HorizontalPodAutoscaler],
        api::batch::v1 => [CronJob, Job],
        api::certificates::v1 => [CertificateSigningRequest],
        api::certificates::v1alpha1 => [ClusterTrustBundle],
        api::certificates::v1beta1 => [ClusterTrustBundle, PodCertificateRequest],
        api::coordination::v1 => [Lease],
        api::coordination::v1alpha2 => [LeaseCandidate],
        api::coordination::v1beta1 => [LeaseCandidate],
        api::core::v1 => [Binding, ConfigMap, Endpoints, Event, LimitRange, Namespace, Node,
            PersistentVolume, PersistentVolumeClaim, Pod, PodTemplate, ReplicationController,
            ResourceQuota, Secret, Service, ServiceAccount],
        api::discovery::v1 => [EndpointSlice],
        api::events::v1 => [Event],
        api::flowcontrol::v1 => [FlowSchema, PriorityLevelConfiguration],
        api::networking::v1 => [Ingress, IngressClass, IPAddress, NetworkPolicy, ServiceCIDR],
        api::networking::v1beta1 => [IPAddress, ServiceCIDR],
        api::node::v1 => [RuntimeClass],
        api::policy::v1 => [PodDisruptionBudget],
        api::rbac::v1 => [ClusterRole, ClusterRoleBinding, Role, RoleBinding],
        api::resource::v1 => [DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice],
        api::resource::v1alpha3 => [DeviceTaintRule, ResourcePoolStatusRequest],
        api::resource::v1beta1 => [DeviceClass, ResourceClaim, ResourceClaimTemplate,
            ResourceSlice],
        api::resource::v1beta2 => [DeviceClass, DeviceTaintRule, ResourceClaim,
            ResourceClaimTemplate, ResourceSlice],
        api::scheduling::v1 => [PriorityClass],
        api::scheduling::v1alpha2 => [PodGroup, Workload],
        api::storage::v1 => [CSIDriver, CSINode, CSIStorageCapacity, StorageClass,
            VolumeAttachment, VolumeAttributesClass],
        api::storage::v1beta1 => [VolumeAttributesClass],
        api::storagemigration::v1beta1 => [StorageVersionMigration],
        apiextensions_apiserver::pkg::apis::apiextensions::v1 => [CustomResourceDefinition],
        kube_aggregator::pkg::apis::apiregistration::v1 => [APIService],
    }
}

/// The [`Kind`] of a k8s-openapi type. Its schema is built on first use.
fn kind<T: Resource<Scope: 'static> + JsonSchema>() -> Kind {
    Kind {
        group: T::GROUP.to_owned(),
        version: T::VERSION.to_owned(),
        name: T::KIND.to_owned(),
        plural: T::URL_PATH_SEGMENT.to_owned(),
        is_namespaced: TypeId::of::<T::Scope>() == TypeId::of::<NamespaceResourceScope>(),
        replicas_path: usual_replicas_path().filter(|_| SCALABLE.contains(&T::KIND)),
        is_served: true,
        is_storage_version: false,
        definition: Definition::BuiltIn(LazyCell::new(|| Rc::new(OwnedSchema::of_go_type::<T>()))),
    }
}
