//! The fields that the API server drops, because their feature gate is off by default.
//!
//! They are kept in the predicted object, so that a policy sees them. But the API server would
//! never refuse a change to one.

use serde_json::{Map, Value};

use crate::json::ValueExt;
use crate::request::{AdmissionRequest, RequestExt};
use crate::storage::builtin::defaults::CONTAINER_LISTS;

/// A feature gate's name, and the paths of its fields. `*` means every item of a list.
type FeatureGate = (&'static str, &'static [&'static str]);

/// The gate that drops whole volumes, with their mounts.
const IMAGE_VOLUME: &str = "ImageVolume";

/// The gates of the fields in a Pod's spec.
const POD_GATES: &[FeatureGate] = &[
    (
        "ClusterTrustBundleProjection",
        &["volumes.*.projected.sources.*.clusterTrustBundle"],
    ),
    (
        "ContainerRestartRules",
        &[
            "containers.*.restartPolicy",
            "containers.*.restartPolicyRules",
            "initContainers.*.restartPolicy",
            "initContainers.*.restartPolicyRules",
        ],
    ),
    (
        "ContainerStopSignals",
        &[
            "containers.*.lifecycle.stopSignal",
            "initContainers.*.lifecycle.stopSignal",
        ],
    ),
    (
        "EnvFiles",
        &[
            "containers.*.env.*.valueFrom.fileKeyRef",
            "initContainers.*.env.*.valueFrom.fileKeyRef",
        ],
    ),
    (IMAGE_VOLUME, &[]),
    ("HostnameOverride", &["hostnameOverride"]),
    (
        "PodCertificateRequest",
        &["volumes.*.projected.sources.*.podCertificate"],
    ),
];

/// The gates of the fields in a claim's `devices`.
const DEVICE_CLAIM_GATES: &[FeatureGate] = &[(
    "DRAConsumableCapacity",
    &[
        "requests.*.exactly.capacity",
        "requests.*.firstAvailable.*.capacity",
    ],
)];

/// The request without its gated fields, and the gates whose fields it changes. `None` if it changes
/// no gated field.
pub fn without_gated_fields(
    request: &AdmissionRequest,
) -> Option<(AdmissionRequest, Vec<&'static str>)> {
    let (pointer, gates) = match request.kind.kind.as_str() {
        "Job" => ("/spec/template/spec", POD_GATES),
        "Pod" => ("/spec", POD_GATES),
        "ResourceClaim" => ("/spec/devices", DEVICE_CLAIM_GATES),
        "ResourceClaimTemplate" => ("/spec/spec/devices", DEVICE_CLAIM_GATES),
        _ => return None,
    };
    let [old, new] = [request.old_object(), request.object()].map(|object| object.pointer(pointer));
    if old == new {
        return None;
    }
    let (mut old, mut new) = (old?.clone(), new?.clone());
    let is_live = request.old_object()["metadata"]["uid"].is_string();
    let mut assumed = Vec::new();
    for (gate, paths) in gates {
        let remove_gated = |part: &mut Value| {
            let mut removed = Vec::new();
            for path in *paths {
                remove_path(part, path, &mut removed);
            }
            if *gate == IMAGE_VOLUME {
                remove_image_volumes(part, &mut removed);
            }
            removed
        };
        let mut stripped = old.clone();
        let stored = remove_gated(&mut stripped);
        // A live object that has such a field shows that the gate is on.
        if stored.is_empty() || !is_live {
            old = stripped;
            assumed.extend((remove_gated(&mut new) != stored).then_some(*gate));
        }
    }
    if assumed.is_empty() {
        return None;
    }
    let mut request = request.clone();
    for (object, part) in [(&mut request.old_object, old), (&mut request.object, new)] {
        *object.as_mut()?.json_mut().pointer_mut(pointer)? = part;
    }
    Some((request, assumed))
}

/// Moves the values at a path to `removed`, and drops the maps that this leaves empty.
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
            if is_emptied {
                members.remove(key);
            }
        }
        // `restartPolicy: Always` makes a sidecar, which needs no gate.
        (None, Value::Object(members))
            if members.get(path).is_some_and(|policy| policy == "Always") => {}
        (None, Value::Object(members)) => removed.extend(members.remove(path)),
        _ => {}
    }
}

/// Moves a Pod's image volumes and their mounts to `removed`.
fn remove_image_volumes(pod: &mut Value, removed: &mut Vec<Value>) {
    let volumes = pod.remove_items("volumes", |volume| volume["image"].is_object());
    let mounts_image_volume =
        |mount: &Value| volumes.iter().any(|volume| volume["name"] == mount["name"]);
    for list in CONTAINER_LISTS {
        for container in pod.items_mut(list) {
            removed.extend(container.remove_items("volumeMounts", mounts_image_volume));
        }
    }
    removed.extend(volumes);
}
