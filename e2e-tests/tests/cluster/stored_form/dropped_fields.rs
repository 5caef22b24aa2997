//! The fields that this API server drops, and that the command keeps for a policy to see.

use serde_json::Value;

/// The dropped fields, by the name of their parent. They are behind feature gates that are off, or
/// are retired.
const DROPPED: &[(&str, &[&str])] = &[
    ("containers", &["restartPolicy", "restartPolicyRules"]),
    (
        "devices",
        &[
            "allNodes",
            "allowMultipleAllocations",
            "bindingConditions",
            "bindingFailureConditions",
            "bindsToNode",
            "consumesCounters",
            "nodeName",
            "nodeSelector",
            "taints",
        ],
    ),
    ("endpoints", &["deprecatedTopology"]),
    ("exactly", &["capacity"]),
    ("firstAvailable", &["capacity"]),
    ("initContainers", &["restartPolicyRules"]),
    ("lifecycle", &["stopSignal"]),
    ("scaleDown", &["tolerance"]),
    ("scaleUp", &["tolerance"]),
    ("sources", &["clusterTrustBundle", "podCertificate"]),
    (
        "spec",
        &[
            "configSource",
            "extendedResourceName",
            "hostnameOverride",
            "nodeAllocatableUpdatePeriodSeconds",
            "perDeviceNodeSelection",
            "preferredHolder",
            "sharedCounters",
        ],
    ),
    ("valueFrom", &["fileKeyRef"]),
    ("volumes", &["image"]),
];

/// Whether a manifest sets a field that the API server would drop.
pub fn has_dropped_field(manifest: &Value) -> bool {
    let spec = &manifest["spec"];
    let is_of_its_kind = match manifest["kind"].as_str().unwrap() {
        "Lease" => !spec["strategy"].is_null(),
        // Of two aliases that disagree, one is dropped.
        "Node" => {
            let (single, all) = (&spec["podCIDR"], &spec["podCIDRs"]);
            !single.is_null() && !all.is_null() && all[0] != *single
        }
        "PersistentVolumeClaim" => !spec["dataSourceRef"]["namespace"].is_null(),
        "StatefulSet" => !spec["updateStrategy"]["rollingUpdate"]["maxUnavailable"].is_null(),
        _ => false,
    };
    is_of_its_kind || has_dropped_field_below("", manifest)
}

fn has_dropped_field_below(parent: &str, value: &Value) -> bool {
    match value {
        Value::Array(items) => items
            .iter()
            .any(|item| has_dropped_field_below(parent, item)),
        Value::Object(members) => (members.iter()).any(|(key, member)| {
            is_dropped(parent, key, member) || has_dropped_field_below(key, member)
        }),
        _ => false,
    }
}

fn is_dropped(parent: &str, key: &str, value: &Value) -> bool {
    match (parent, key) {
        ("initContainers", "restartPolicy") => value != "Always",
        // Go reads a number in the place of a schema as none.
        (_, "items" | "additionalItems" | "additionalProperties") => value.is_number(),
        _ => (DROPPED.iter()).any(|(name, keys)| *name == parent && keys.contains(&key)),
    }
}
