//! The subresources of built-in kinds that can change fields of their parent object.
//!
//! These are from the storage strategies in the API server's `pkg/registry`. The cluster tests
//! check them against every subresource of the common kinds.

use super::kind::Kind;

/// A subresource whose requests carry its parent's kind.
#[derive(Clone, Copy)]
pub struct Subresource {
    /// Its name, such as `status`.
    pub name: &'static str,
    /// The paths that a write to it can change.
    pub changes: &'static [&'static str],
    /// Whether a write to it creates the whole object if there is none.
    pub creates: bool,
}

/// The built-in kinds whose status writes cannot change their metadata. No custom kind's can either.
const STATUS_KEEPS_METADATA: [&str; 7] = [
    "APIService",
    "FlowSchema",
    "PriorityLevelConfiguration",
    "ResourceClaim",
    "ServiceCIDR",
    "ValidatingAdmissionPolicy",
    "VolumeAttachment",
];

/// What a write to a Deployment's status can change besides the status.
const METADATA_EXCEPT_LABELS: [&str; 4] = [
    "metadata.annotations",
    "metadata.finalizers",
    "metadata.generateName",
    "metadata.ownerReferences",
];

/// What a write to a Pod's `resize` can change.
const RESIZABLE_FIELDS: [&str; 5] = [
    "spec.containers[name=*].resources",
    "spec.containers[name=*].resizePolicy",
    "spec.initContainers[name=*].resources",
    "spec.initContainers[name=*].resizePolicy",
    "spec.resources",
];

/// The subresources through which an object of a built-in kind can be changed.
pub fn of(kind: &Kind) -> Vec<Subresource> {
    let writable = |name, changes: &'static [&'static str]| Subresource {
        name,
        changes,
        creates: false,
    };
    let name = kind.name.as_str();
    let mut subresources = match name {
        "CertificateSigningRequest" => {
            vec![writable("approval", &["status.conditions", "metadata"])]
        }
        "Namespace" => vec![writable("finalize", &["spec.finalizers", "metadata"])],
        "Pod" => vec![
            writable("ephemeralcontainers", &["spec.ephemeralContainers"]),
            writable("resize", &RESIZABLE_FIELDS),
        ],
        _ => Vec::new(),
    };
    if kind.has_subresource("status") && !STATUS_KEEPS_METADATA.contains(&name) {
        subresources.push(match name {
            "Deployment" => writable("status", &METADATA_EXCEPT_LABELS),
            "Service" => Subresource {
                creates: true,
                ..writable("status", &["metadata"])
            },
            _ => writable("status", &["metadata"]),
        });
    }
    subresources
}

/// Whether a write to the object itself can set its status.
///
/// A Node is created with its status. Before Kubernetes 1.36, a ServiceCIDR is created and updated so.
pub fn takes_status_in_main_writes(kind: &Kind) -> bool {
    matches!(kind.name.as_str(), "Node" | "ServiceCIDR")
}
