//! What storage and admission add to a Pod, as far as that is the same in every cluster.

use serde_json::{Value, json};

use super::defaults::CONTAINER_LISTS;
use crate::stored::edit::Edit;

const APPARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";

/// The taints that every Pod tolerates for a while.
const NODE_TROUBLES: [&str; 2] = [
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
];

pub fn create(pod: &mut Value) {
    pod.fill("spec.serviceAccountName", "default");
    pod.fill("spec.serviceAccount", "default");
    if pod.at("spec.priorityClassName").is_null() {
        pod.fill("spec.priority", 0);
        pod.fill("spec.preemptionPolicy", "PreemptLowerPriority");
    }
    tolerate_node_troubles(pod, &Value::Null);
    copy_apparmor_annotations(pod);
}

pub fn update(pod: &mut Value, stored: &Value) {
    pod.fill_from(stored, "spec.priority");
    pod.fill_from(stored, "spec.preemptionPolicy");
    tolerate_node_troubles(pod, stored);
}

/// The cluster's own time limit shows in a stored Pod, and is otherwise taken to be the usual one.
fn tolerate_node_troubles(pod: &mut Value, stored: &Value) {
    for taint in NODE_TROUBLES {
        let is_for_it = |it: &Value| {
            (it["key"] == taint || it["key"].is_null())
                && (it["effect"] == "NoExecute" || it["effect"].is_null())
        };
        if pod.items("spec.tolerations").iter().any(is_for_it) {
            continue;
        }
        let mut tolerations = stored.items("spec.tolerations").iter();
        let limit =
            tolerations.find_map(|it| it.get("tolerationSeconds").filter(|_| is_for_it(it)));
        let toleration = json!({
            "key": taint,
            "operator": "Exists",
            "effect": "NoExecute",
            "tolerationSeconds": limit.unwrap_or(&300.into()),
        });
        pod.include("spec.tolerations", toleration);
    }
}

fn copy_apparmor_annotations(pod: &mut Value) {
    const PROFILE: &str = "securityContext.appArmorProfile";
    let annotations = pod.at("metadata.annotations").clone();
    let shared = pod["spec"].at(PROFILE).clone();
    for list in CONTAINER_LISTS {
        for container in pod.items_mut(&format!("spec.{list}")) {
            let own = annotated_profile(&annotations, container).filter(|it| *it != shared);
            container.fill(PROFILE, own);
        }
    }
}

/// The AppArmor profile that a Pod's annotations give one of its containers, as the field spells it.
pub fn annotated_profile(annotations: &Value, container: &Value) -> Option<Value> {
    let key = format!("{APPARMOR_PREFIX}{}", container["name"].as_str()?);
    match annotations[key].as_str()? {
        "runtime/default" => Some(json!({"type": "RuntimeDefault"})),
        "unconfined" => Some(json!({"type": "Unconfined"})),
        other => (other.strip_prefix("localhost/"))
            .map(|name| json!({"type": "Localhost", "localhostProfile": name})),
    }
}
