//! The fields that the API server drops, because their feature gate is off by default.
//!
//! They are kept in the predicted object, so that a policy sees them. But the API server would
//! never refuse a change to one. Only the gates that affect an immutable field are listed.

use serde_json::{Map, Value};

use crate::json::ValueExt;
use crate::request::{AdmissionRequest, RequestExt};
use crate::storage::builtin::defaults::CONTAINER_LISTS;
use crate::version::{KubeVersion, Releases};

/// A feature gate, and what the API server drops while it is off.
struct FeatureGate {
    name: &'static str,
    /// The releases that drop its fields: those in which it is off by default, or does not exist yet.
    off_in: Releases,
    fields: GatedFields,
}

/// The fields behind a gate. In a path, `*` means every item of a list.
enum GatedFields {
    /// The fields at these paths.
    At(&'static [&'static str]),
    /// The fields at these paths in every container of a Pod.
    InContainers(&'static [&'static str]),
    /// A field that a creation drops, but that an update does not.
    OnlyOnCreate(&'static str),
    /// Whatever this function moves from its first argument to its second.
    RemovedBy(fn(&mut Value, &mut Vec<Value>)),
}

use GatedFields::{At, InContainers, OnlyOnCreate, RemovedBy};

const fn gate(name: &'static str, off_in: Releases, fields: GatedFields) -> FeatureGate {
    FeatureGate {
        name,
        off_in,
        fields,
    }
}

/// The gates of the fields in a Pod's spec.
#[rustfmt::skip]
const POD_GATES: &[FeatureGate] = &[
    gate("AtomicWriteVolumeUserFields", Releases::ALL, At(&[
        "volumes.*.configMap.defaultUser",
        "volumes.*.configMap.items.*.user",
        "volumes.*.downwardAPI.defaultUser",
        "volumes.*.downwardAPI.items.*.user",
        "volumes.*.secret.defaultUser",
        "volumes.*.secret.items.*.user",
        "volumes.*.projected.defaultUser",
        "volumes.*.projected.sources.*.clusterTrustBundle.user",
        "volumes.*.projected.sources.*.configMap.items.*.user",
        "volumes.*.projected.sources.*.downwardAPI.items.*.user",
        "volumes.*.projected.sources.*.podCertificate.user",
        "volumes.*.projected.sources.*.secret.items.*.user",
        "volumes.*.projected.sources.*.serviceAccountToken.user",
    ])),
    gate("ClusterTrustBundleProjection", Releases::until(36), At(&["volumes.*.projected.sources.*.clusterTrustBundle"])),
    gate("ContainerRestartRules", Releases::until(34), InContainers(&["restartPolicyRules"])),
    // Earlier releases refuse these policies, instead of dropping them.
    gate("ContainerRestartRules", Releases::between(34, 34), RemovedBy(remove_restart_policies)),
    gate("ContainerStopSignals", Releases::ALL, InContainers(&["lifecycle.stopSignal"])),
    gate("DynamicResourceAllocation", Releases::until(33), At(&[
        "resourceClaims",
        "containers.*.resources.claims",
        "initContainers.*.resources.claims",
    ])),
    gate("EmptyDirVolumeMode", Releases::ALL, At(&["volumes.*.emptyDir.mode"])),
    gate("EnvFiles", Releases::until(34), InContainers(&["env.*.valueFrom.fileKeyRef"])),
    gate("EvictionRequestAPI", Releases::ALL, At(&["evictionResponders"])),
    gate("GenericWorkload", Releases::ALL, At(&["schedulingGroup", "workloadRef"])),
    gate("GRPCContainerProbeTLS", Releases::ALL, InContainers(&[
        "livenessProbe.grpc.mode",
        "readinessProbe.grpc.mode",
        "startupProbe.grpc.mode",
    ])),
    gate("H2CContainerProbe", Releases::ALL, InContainers(&[
        "lifecycle.postStart.httpGet.protocol",
        "lifecycle.preStop.httpGet.protocol",
        "livenessProbe.httpGet.protocol",
        "readinessProbe.httpGet.protocol",
        "startupProbe.httpGet.protocol",
    ])),
    gate("HostnameOverride", Releases::until(34), At(&["hostnameOverride"])),
    gate("ImageVolume", Releases::until(34), RemovedBy(remove_image_volumes)),
    gate("InPlacePodVerticalScaling", Releases::until(32), InContainers(&["resizePolicy"])),
    gate("MatchLabelKeysInPodAffinity", Releases::until(30), RemovedBy(remove_affinity_label_keys)),
    gate("PodCertificateRequest", Releases::until(36), At(&["volumes.*.projected.sources.*.podCertificate"])),
    gate("PodLevelResources", Releases::until(33), At(&["resources"])),
    gate("ProcMountType", Releases::until(32), RemovedBy(reset_proc_mounts)),
    gate("RecursiveReadOnlyMounts", Releases::until(30), InContainers(&["volumeMounts.*.recursiveReadOnly"])),
    gate("SELinuxChangePolicy", Releases::until(32), At(&["securityContext.seLinuxChangePolicy"])),
    gate("SupplementalGroupsPolicy", Releases::until(32), At(&["securityContext.supplementalGroupsPolicy"])),
    gate("UserNamespacesSupport", Releases::until(32), At(&["hostUsers"])),
    gate("VolumeBindMountOptions", Releases::ALL, InContainers(&["volumeMounts.*.bindMountOptions"])),
];

/// The gates of the fields in a Job's spec, outside its template.
#[rustfmt::skip]
const JOB_GATES: &[FeatureGate] = &[
    gate("JobManagedBy", Releases::until(31), OnlyOnCreate("managedBy")),
    gate("JobSuccessPolicy", Releases::until(30), At(&["successPolicy"])),
];

/// The gates of the fields in a PersistentVolume's spec.
#[rustfmt::skip]
const VOLUME_GATES: &[FeatureGate] = &[
    // Kubernetes 1.30 stores the field although the gate is off, and refuses to change it.
    gate("VolumeAttributesClass", Releases::between(31, 33), At(&["volumeAttributesClassName"])),
];

/// The gates of the fields in a PersistentVolumeClaim's spec.
#[rustfmt::skip]
const CLAIM_GATES: &[FeatureGate] = &[
    gate("CrossNamespaceVolumeDataSource", Releases::ALL, RemovedBy(remove_foreign_data_source)),
    gate("VolumeAttributesClass", Releases::until(33), At(&["volumeAttributesClassName"])),
];

/// The gates of the fields in a ResourceClaim's `devices`.
#[rustfmt::skip]
const DEVICE_GATES: &[FeatureGate] = &[
    gate("DRAConsumableCapacity", Releases::until(35), At(&[
        "constraints.*.distinctAttribute",
        "requests.*.capacity",
        "requests.*.exactly.capacity",
        "requests.*.firstAvailable.*.capacity",
    ])),
    // Kubernetes 1.34 stores these fields although the gate is off.
    gate("DRADeviceTaints", Releases::between(35, 35), At(&[
        "requests.*.tolerations",
        "requests.*.exactly.tolerations",
        "requests.*.firstAvailable.*.tolerations",
    ])),
];

/// The parts of a kind that have gated fields, each with its gates.
fn gated_parts(kind: &str) -> &'static [(&'static str, &'static [FeatureGate])] {
    match kind {
        "Job" => &[("spec", JOB_GATES), ("spec.template.spec", POD_GATES)],
        "PersistentVolume" => &[("spec", VOLUME_GATES)],
        "PersistentVolumeClaim" => &[("spec", CLAIM_GATES)],
        "Pod" => &[("spec", POD_GATES)],
        "ResourceClaim" => &[("spec.devices", DEVICE_GATES)],
        "ResourceClaimTemplate" => &[("spec.spec.devices", DEVICE_GATES)],
        _ => &[],
    }
}

/// The update without its gated fields, and the gates whose fields make a difference. `None` if none
/// does.
pub(super) fn without_gated_fields(
    request: &AdmissionRequest,
    version: KubeVersion,
) -> Option<(AdmissionRequest, Vec<&'static str>)> {
    let is_live = request.old_object()["metadata"]["uid"].is_string();
    let (mut stripped, mut assumed) = (None, Vec::new());
    for (path, gates) in gated_parts(&request.kind.kind) {
        let is_unchanged = request.old_object().at(path) == request.object().at(path);
        for gate in gates.iter().filter(|gate| gate.off_in.contains(version)) {
            let is_dropped_on_update = !matches!(gate.fields, OnlyOnCreate(_));
            if is_unchanged && is_dropped_on_update {
                continue;
            }
            let request = stripped.get_or_insert_with(|| request.clone());
            let old = request.old_object.as_mut()?.json_mut().at_mut(path)?;
            let new = request.object.as_mut()?.json_mut().at_mut(path)?;
            // A live object that has such a field shows that the gate is on.
            if is_live && !gate.fields.remove_from(&mut old.clone()).is_empty() {
                continue;
            }
            let stored = gate.fields.remove_from(old);
            let makes_difference = if is_dropped_on_update {
                gate.fields.remove_from(new) != stored
            } else {
                !stored.is_empty()
            };
            assumed.extend(makes_difference.then_some(gate.name));
        }
    }
    assumed.dedup();
    Some((stripped.filter(|_| !assumed.is_empty())?, assumed))
}

impl GatedFields {
    /// Removes the fields, and returns their values.
    fn remove_from(&self, part: &mut Value) -> Vec<Value> {
        let mut removed = Vec::new();
        match self {
            At(paths) => {
                for path in *paths {
                    remove_path(part, path, &mut removed);
                }
            }
            InContainers(paths) => for_each_container(part, |container| {
                for path in *paths {
                    remove_path(container, path, &mut removed);
                }
            }),
            OnlyOnCreate(path) => remove_path(part, path, &mut removed),
            RemovedBy(remove) => remove(part, &mut removed),
        }
        removed
    }
}

fn for_each_container(pod: &mut Value, mut visit: impl FnMut(&mut Value)) {
    for list in CONTAINER_LISTS {
        pod.items_mut(list).iter_mut().for_each(&mut visit);
    }
}

/// Moves the values at a path to `removed`.
fn remove_path(value: &mut Value, path: &str, removed: &mut Vec<Value>) {
    match (path.split_once('.'), value) {
        (Some(("*", rest)), Value::Array(items)) => {
            for item in items {
                remove_path(item, rest, removed);
            }
        }
        (Some((key, rest)), Value::Object(members)) => {
            let Some(member) = members.get_mut(key) else {
                return;
            };
            let count = removed.len();
            remove_path(member, rest, removed);
            let is_emptied = removed.len() > count && member.as_object().is_some_and(Map::is_empty);
            // The API server drops only these two when they are left empty.
            if is_emptied && matches!(key, "lifecycle" | "valueFrom") {
                members.remove(key);
            }
        }
        (None, Value::Object(members)) => removed.extend(members.remove(path)),
        _ => {}
    }
}

/// Moves the containers' restart policies to `removed`. `Always` makes a sidecar, and needs no gate.
fn remove_restart_policies(pod: &mut Value, removed: &mut Vec<Value>) {
    for_each_container(pod, |container| {
        if container["restartPolicy"] != "Always" {
            removed.extend(container.unset("restartPolicy"));
        }
    });
}

/// Moves a Pod's image volumes and their mounts to `removed`.
fn remove_image_volumes(pod: &mut Value, removed: &mut Vec<Value>) {
    let volumes = pod.remove_items("volumes", |volume| volume["image"].is_object());
    let mounts_image_volume =
        |mount: &Value| volumes.iter().any(|volume| volume["name"] == mount["name"]);
    for_each_container(pod, |container| {
        removed.extend(container.remove_items("volumeMounts", mounts_image_volume));
    });
    removed.extend(volumes);
}

/// Moves the label keys of a Pod's affinity and anti-affinity terms to `removed`.
fn remove_affinity_label_keys(pod: &mut Value, removed: &mut Vec<Value>) {
    const TERMS: [&str; 2] = [
        "requiredDuringSchedulingIgnoredDuringExecution.*",
        "preferredDuringSchedulingIgnoredDuringExecution.*.podAffinityTerm",
    ];
    for affinity in ["podAffinity", "podAntiAffinity"] {
        for term in TERMS {
            for keys in ["matchLabelKeys", "mismatchLabelKeys"] {
                remove_path(pod, &format!("affinity.{affinity}.{term}.{keys}"), removed);
            }
        }
    }
}

/// Sets each container's `procMount` to `Default` if it has another, which is moved to `removed`.
fn reset_proc_mounts(pod: &mut Value, removed: &mut Vec<Value>) {
    for_each_container(pod, |container| {
        let proc_mount = container.at_mut("securityContext.procMount");
        if let Some(proc_mount) = proc_mount.filter(|value| **value != "Default") {
            removed.push(std::mem::replace(proc_mount, "Default".into()));
        }
    });
}

/// Moves a claim's data source to `removed`, if it names a namespace.
fn remove_foreign_data_source(spec: &mut Value, removed: &mut Vec<Value>) {
    let namespace = spec.at("dataSourceRef.namespace").as_str();
    if namespace.is_some_and(|namespace| !namespace.is_empty()) {
        removed.extend(spec.unset("dataSourceRef"));
    }
}
