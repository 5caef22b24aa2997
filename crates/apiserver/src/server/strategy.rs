//! The update strategy of a workload: its types, and which of them allow `rollingUpdate`.

use field_guard_policy::quote::quoted;
use field_guard_policy::report::ViolationMessage;
use serde_json::{Value, json};

use super::sops::is_encrypted;
use super::verdict::{ServerVerdict, refusal, warning};
use crate::field_path::truncate;
use crate::json::ValueExt;
use crate::request::{AdmissionRequest, RequestExt};
use crate::version::KubeVersion;

const RULE: &str = "update-strategy";
const MAX_TYPE_BYTES: usize = 64;
/// The first release in which a StatefulSet has the strategy `Recreate`.
const STATEFUL_SET_RECREATE: KubeVersion = KubeVersion::v1(37);

/// Adds what is wrong with the strategy of a created or updated workload to a verdict.
pub(super) fn validate(
    request: &AdmissionRequest,
    release: KubeVersion,
    verdict: &mut ServerVerdict,
) {
    let kind = request.kind.kind.as_str();
    let (field, other_types): (_, &[_]) = match kind {
        _ if request.kind.group != "apps" => return,
        "Deployment" => ("strategy", &["Recreate"]),
        "StatefulSet" if release >= STATEFUL_SET_RECREATE => {
            ("updateStrategy", &["OnDelete", "Recreate"])
        }
        "DaemonSet" | "StatefulSet" => ("updateStrategy", &["OnDelete"]),
        _ => return,
    };
    let [stored, incoming] =
        [request.old_object(), request.object()].map(|object| &object["spec"][field]);
    let Some(chosen) = incoming["type"].as_str() else {
        return;
    };
    // What SOPS has encrypted may be any type.
    if matches!(chosen, "RollingUpdate" | "") || is_encrypted(&incoming["type"]) {
        return;
    }
    let type_path = format!("spec.{field}.type");
    let is_stateful_recreate = kind == "StatefulSet" && chosen == "Recreate";
    if !other_types.contains(&chosen) {
        let chosen = quoted(&truncate(chosen, MAX_TYPE_BYTES));
        let mut text = format!("{type_path}: a {kind} has no strategy {chosen}");
        if is_stateful_recreate {
            text += &format!(" before Kubernetes {STATEFUL_SET_RECREATE}");
        }
        let remedy = format!("Use RollingUpdate or {}.", other_types.join(" or "));
        verdict
            .refusals
            .push(refusal(RULE, type_path, text, remedy));
    } else if kind != "DaemonSet" && incoming["rollingUpdate"].is_object() {
        let refused = rolling_update_refusal(kind, field, chosen, stored);
        verdict.refusals.push(refused);
    } else if is_stateful_recreate && stored["type"] != chosen {
        let text = format!(
            "{type_path}: Recreate needs the feature gate StatefulSetRecreateStrategy, which is off by default in Kubernetes {release}"
        );
        let remedy = "Make sure that the cluster has the gate on, for example with --live. Otherwise it refuses the StatefulSet.";
        verdict
            .warnings
            .push(warning(RULE, type_path, text, remedy));
    }
}

/// The refusal of a `rollingUpdate` beside the type `chosen`. `stored` is the stored strategy, or null.
fn rolling_update_refusal(
    kind: &str,
    field: &str,
    chosen: &str,
    stored: &Value,
) -> ViolationMessage {
    let path = format!("spec.{field}.rollingUpdate");
    let text = format!("{path} may not be set when the type is {chosen}");
    let remedy = if stored.at("rollingUpdate").is_object() {
        let patch = json!({"spec": {field: {"type": chosen, "rollingUpdate": null}}});
        format!(
            "Remove rollingUpdate from the manifest. A server-side apply keeps the stored rollingUpdate, even if you set it to null. \
             In that case, run this first: kubectl patch {} NAME --type=merge -p '{patch}'.",
            kind.to_ascii_lowercase()
        )
    } else {
        "Remove rollingUpdate, or use the type RollingUpdate.".to_owned()
    };
    refusal(RULE, path, text, remedy)
}
