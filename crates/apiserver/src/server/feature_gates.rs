//! The fields that the API server drops, because their feature gate is off by default.
//!
//! They stay in the stored form, so that a policy sees them. But a change to one is refused nowhere.

use serde_json::{Map, Value};

use crate::request::{AdmissionRequest, RequestExt};

/// A gate, and the paths of its fields. `*` is every item of a list.
type Gate = (&'static str, &'static [&'static str]);

/// This gate takes whole volumes, with their mounts.
const IMAGE_VOLUME: &str = "ImageVolume";

const OF_PODS: &[Gate] = &[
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

const OF_DEVICE_CLAIMS: &[Gate] = &[(
    "DRAConsumableCapacity",
    &[
        "requests.*.exactly.capacity",
        "requests.*.firstAvailable.*.capacity",
    ],
)];

/// A request without such fields, and the gates of those that it would have changed. `None` if it
/// changes none.
pub fn without_gated_fields(
    request: &AdmissionRequest,
) -> Option<(AdmissionRequest, Vec<&'static str>)> {
    let (place, gates) = match request.kind.kind.as_str() {
        "Job" => ("/spec/template/spec", OF_PODS),
        "Pod" => ("/spec", OF_PODS),
        "ResourceClaim" => ("/spec/devices", OF_DEVICE_CLAIMS),
        "ResourceClaimTemplate" => ("/spec/spec/devices", OF_DEVICE_CLAIMS),
        _ => return None,
    };
    let [old, new] = [request.old_object(), request.object()].map(|object| object.pointer(place));
    if old == new {
        return None;
    }
    let (mut old, mut new) = (old?.clone(), new?.clone());
    let is_live = request.old_object()["metadata"]["uid"].is_string();
    let mut assumed = Vec::new();
    for (gate, paths) in gates {
        let take_all = |part: &mut Value| {
            let mut taken = Vec::new();
            paths.iter().for_each(|it| take(part, it, &mut taken));
            if *gate == IMAGE_VOLUME {
                take_image_volumes(part, &mut taken);
            }
            taken
        };
        let mut stripped = old.clone();
        let stored = take_all(&mut stripped);
        // A live object that has such a field shows that the gate is on.
        if stored.is_empty() || !is_live {
            old = stripped;
            assumed.extend((take_all(&mut new) != stored).then_some(*gate));
        }
    }
    if assumed.is_empty() {
        return None;
    }
    let mut request = request.clone();
    *request.old_object.as_mut()?.json_mut().pointer_mut(place)? = old;
    *request.object.as_mut()?.json_mut().pointer_mut(place)? = new;
    Some((request, assumed))
}

fn take(value: &mut Value, path: &str, taken: &mut Vec<Value>) {
    match (path.split_once('.'), value) {
        (Some(("*", rest)), Value::Array(items)) => {
            items.iter_mut().for_each(|it| take(it, rest, taken));
        }
        (Some((key, rest)), Value::Object(members)) => {
            let Some(member) = members.get_mut(key) else {
                return;
            };
            let count = taken.len();
            take(member, rest, taken);
            let is_emptied = taken.len() > count && member.as_object().is_some_and(Map::is_empty);
            if is_emptied {
                members.remove(key);
            }
        }
        // That is a sidecar, which needs no gate.
        (None, Value::Object(members)) if members.get(path).is_some_and(|it| it == "Always") => {}
        (None, Value::Object(members)) => taken.extend(members.remove(path)),
        _ => {}
    }
}

fn take_image_volumes(pod: &mut Value, taken: &mut Vec<Value>) {
    let volumes = take_items(pod, "volumes", |it| it["image"].is_object());
    let is_of_one = |mount: &Value| volumes.iter().any(|it| it["name"] == mount["name"]);
    for list in ["containers", "initContainers"] {
        let containers = pod.get_mut(list).and_then(Value::as_array_mut);
        for container in containers.into_iter().flatten() {
            taken.extend(take_items(container, "volumeMounts", is_of_one));
        }
    }
    taken.extend(volumes);
}

fn take_items(parent: &mut Value, list: &str, is_taken: impl Fn(&Value) -> bool) -> Vec<Value> {
    let items = parent.get_mut(list).and_then(Value::as_array_mut);
    items.map_or_else(Vec::new, |it| {
        it.extract_if(.., |it| is_taken(it)).collect()
    })
}
