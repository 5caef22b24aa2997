//! What the registry and the default admission plugins add to a Pod in every cluster.

use serde_json::{Value, json};

use super::defaults::CONTAINER_LISTS;
use crate::json::ValueExt;

const APPARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";

/// The taints for which the DefaultTolerationSeconds plugin adds a toleration.
const TOLERATED_TAINTS: [&str; 2] = [
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
];

/// Prepares a new Pod.
pub(super) fn create(pod: &mut Value) {
    pod.set_default("spec.serviceAccountName", "default");
    pod.set_default("spec.serviceAccount", "default");
    if pod.at("spec.priorityClassName").is_null() {
        pod.set_default("spec.priority", 0);
        pod.set_default("spec.preemptionPolicy", "PreemptLowerPriority");
    }
    add_default_tolerations(pod, &Value::Null);
    copy_apparmor_annotations(pod);
}

/// Prepares a Pod that replaces a stored one.
pub(super) fn update(pod: &mut Value, stored: &Value) {
    pod.default_from(stored, "spec.priority");
    pod.default_from(stored, "spec.preemptionPolicy");
    add_default_tolerations(pod, stored);
}

/// Adds the default tolerations. Their time limit is a setting of the cluster, so it is copied from
/// the stored Pod if there is one.
fn add_default_tolerations(pod: &mut Value, stored: &Value) {
    for taint in TOLERATED_TAINTS {
        let tolerates = |toleration: &Value| {
            (toleration["key"] == taint || toleration["key"].is_null())
                && (toleration["effect"] == "NoExecute" || toleration["effect"].is_null())
        };
        if pod.items("spec.tolerations").iter().any(tolerates) {
            continue;
        }
        let limit = stored
            .items("spec.tolerations")
            .iter()
            .filter(|toleration| tolerates(toleration))
            .find_map(|toleration| toleration.get("tolerationSeconds"));
        let toleration = json!({
            "key": taint,
            "operator": "Exists",
            "effect": "NoExecute",
            "tolerationSeconds": limit.unwrap_or(&300.into()),
        });
        pod.push_unique("spec.tolerations", toleration);
    }
}

/// Gives each container the profile of its annotation, unless that is the Pod's own profile.
fn copy_apparmor_annotations(pod: &mut Value) {
    const PROFILE: &str = "securityContext.appArmorProfile";
    let annotations = pod.at("metadata.annotations").clone();
    let shared = pod["spec"].at(PROFILE).clone();
    for list in CONTAINER_LISTS {
        for container in pod.items_mut(&format!("spec.{list}")) {
            let own = annotated_profile(&annotations, container).filter(|own| *own != shared);
            container.set_default(PROFILE, own);
        }
    }
}

/// The AppArmor profile that a Pod's annotations give one of its containers, in the form of the field.
pub(crate) fn annotated_profile(annotations: &Value, container: &Value) -> Option<Value> {
    let key = format!("{APPARMOR_PREFIX}{}", container["name"].as_str()?);
    match annotations[key].as_str()? {
        "runtime/default" => Some(json!({"type": "RuntimeDefault"})),
        "unconfined" => Some(json!({"type": "Unconfined"})),
        other => other
            .strip_prefix("localhost/")
            .map(|name| json!({"type": "Localhost", "localhostProfile": name})),
    }
}
