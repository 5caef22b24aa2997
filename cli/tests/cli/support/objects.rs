//! Kubernetes objects to test with.

use field_guard_testkit::request::one_rule;
use serde_json::{Value, json};

/// The flag that gives the CRD of Widget, whose versions have different fields.
pub const CRD: &str = "--crd @/cli/tests/cli/fixtures/widget-versions.yaml";

/// An object named `x`, with the other top-level fields in `rest`.
pub fn object(api_version: &str, kind: &str, mut rest: Value) -> Value {
    (rest["apiVersion"], rest["kind"]) = (api_version.into(), kind.into());
    rest["metadata"]["name"] = "x".into();
    rest
}

/// A Job with one container.
pub fn job(image: &str) -> Value {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "c", "image": image}]});
    object(
        "batch/v1",
        "Job",
        json!({"spec": {"template": {"spec": pod}}}),
    )
}

/// A copy of `object` with a JSON merge patch applied.
pub fn merged(object: &Value, patch: Value) -> Value {
    let mut object = object.clone();
    json_patch::merge(&mut object, &patch);
    object
}

/// A ClusterAdmissionPolicy `p` with one rule, which is sent all writes to Widgets.
///
/// The keys in `spec` replace those of the policy's `spec`.
pub fn policy_document(rule: Value, spec: Value) -> Value {
    let mut policy = json!({
        "apiVersion": "policies.kubewarden.io/v1",
        "kind": "ClusterAdmissionPolicy",
        "metadata": {"name": "p"},
        "spec": {
            "module": "registry://registry.example.com/renamed:v1",
            "mutating": false,
            "rules": [{"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["widgets"], "operations": ["*"]}],
            "settings": one_rule(rule),
        },
    });
    for (key, value) in spec.as_object().unwrap() {
        policy["spec"][key] = value.clone();
    }
    policy
}
