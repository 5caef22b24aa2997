//! The subresources of built-in kinds that write more than their names suggest.
//!
//! These facts are from the storage strategies in the API server's `pkg/registry`. The cluster tests
//! try every subresource of the common kinds against them.

use super::Kind;

/// A subresource whose requests carry its parent's kind.
#[derive(Clone, Copy)]
pub struct SideDoor {
    pub subresource: &'static str,
    /// The places that a write to it can change.
    pub changes: &'static [&'static str],
    /// Whether a write to it creates the object, whole, if there is none.
    pub creates: bool,
}

/// The status writes of all other built-in kinds can change their metadata. A custom kind's cannot.
const STATUS_KEEPS_METADATA: [&str; 7] = [
    "APIService",
    "FlowSchema",
    "PriorityLevelConfiguration",
    "ResourceClaim",
    "ServiceCIDR",
    "ValidatingAdmissionPolicy",
    "VolumeAttachment",
];

const METADATA_BUT_LABELS: [&str; 4] = [
    "metadata.annotations",
    "metadata.finalizers",
    "metadata.generateName",
    "metadata.ownerReferences",
];

const RESIZED: [&str; 5] = [
    "spec.containers[name=*].resources",
    "spec.containers[name=*].resizePolicy",
    "spec.initContainers[name=*].resources",
    "spec.initContainers[name=*].resizePolicy",
    "spec.resources",
];

/// For a built-in kind.
pub fn of(kind: &Kind) -> Vec<SideDoor> {
    let door = |subresource, changes: &'static [&'static str]| SideDoor {
        subresource,
        changes,
        creates: false,
    };
    let name = kind.name.as_str();
    let mut doors = match name {
        "CertificateSigningRequest" => vec![door("approval", &["status.conditions", "metadata"])],
        "Namespace" => vec![door("finalize", &["spec.finalizers", "metadata"])],
        "Pod" => vec![
            door("ephemeralcontainers", &["spec.ephemeralContainers"]),
            door("resize", &RESIZED),
        ],
        _ => Vec::new(),
    };
    if kind.has_subresource("status") && !STATUS_KEEPS_METADATA.contains(&name) {
        doors.push(match name {
            "Deployment" => door("status", &METADATA_BUT_LABELS),
            "Service" => SideDoor {
                creates: true,
                ..door("status", &["metadata"])
            },
            _ => door("status", &["metadata"]),
        });
    }
    doors
}

/// A Node is created with its status. So is a ServiceCIDR before Kubernetes 1.36, and updated too.
pub fn takes_status_in_main_writes(kind: &Kind) -> bool {
    matches!(kind.name.as_str(), "Node" | "ServiceCIDR")
}
