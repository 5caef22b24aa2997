//! The fields that the API server drops, because their feature gate is off by default.
//!
//! They are kept in the predicted object, so that a policy sees them. But the API server would
//! never refuse a change to one.

use serde_json::{Map, Value};

use crate::request::{AdmissionRequest, RequestExt};

/// A feature gate's name, and the paths of its fields. `*` means every item of a list.
type FeatureGate = (&'static str, &'static [&'static str]);

/// The gate that drops whole volumes, with their mounts.
const IMAGE_VOLUME: &str = "ImageVolume";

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

const DEVICE_CLAIM_GATES: &[FeatureGate] = &[(
    "DRAConsumableCapacity",
    &[
        "requests.*.exactly.capacity",
        "requests.*.firstAvailable.*.capacity",
    ],
)];

/// Removes the gated fields from a request. Also returns the gates whose fields it would have
/// changed, or `None` if it changes no gated field.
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
            paths
                .iter()
                .for_each(|path| remove_path(part, path, &mut removed));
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
    *request
        .old_object
        .as_mut()?
        .json_mut()
        .pointer_mut(pointer)? = old;
    *request.object.as_mut()?.json_mut().pointer_mut(pointer)? = new;
    Some((request, assumed))
}

fn remove_path(value: &mut Value, path: &str, removed: &mut Vec<Value>) {
    match (path.split_once('.'), value) {
        (Some(("*", rest)), Value::Array(items)) => {
            items
                .iter_mut()
                .for_each(|item| remove_path(item, rest, removed));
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

fn remove_image_volumes(pod: &mut Value, removed: &mut Vec<Value>) {
    let volumes = remove_items(pod, "volumes", |volume| volume["image"].is_object());
    let mounts_image_volume =
        |mount: &Value| volumes.iter().any(|volume| volume["name"] == mount["name"]);
    for list in ["containers", "initContainers"] {
        let containers = pod.get_mut(list).and_then(Value::as_array_mut);
        for container in containers.into_iter().flatten() {
            removed.extend(remove_items(container, "volumeMounts", mounts_image_volume));
        }
    }
    removed.extend(volumes);
}

fn remove_items(
    parent: &mut Value,
    list: &str,
    should_remove: impl Fn(&Value) -> bool,
) -> Vec<Value> {
    let items = parent.get_mut(list).and_then(Value::as_array_mut);
    items.map_or_else(Vec::new, |items| {
        items.extract_if(.., |item| should_remove(item)).collect()
    })
}
