//! The rule that is timed through the API server, as settings and as a ValidatingAdmissionPolicy. It
//! makes four fields of a DaemonSet immutable, and lets a number and a quantity only grow.

use serde_json::{Value, json};

use crate::workload::FROZEN;

const CONTAINERS: &str = "spec.template.spec.containers";

/// How the rule selects the containers, whose command is immutable and whose CPU request can only grow.
#[derive(Clone, Copy)]
pub enum Containers {
    /// The first one, which needs no loop.
    First,
    /// All of them, paired by name.
    ByName,
}

impl Containers {
    /// The rule as settings.
    pub fn settings(self, action: &str) -> Value {
        let step = match self {
            Containers::First => "[0]",
            Containers::ByName => "[name=*]",
        };
        let entries = json!([
            {"path": FROZEN.map(|path| path.replace("[0]", step))},
            {"path": "spec.minReadySeconds", "allow": ["increase"]},
            {"path": format!("{CONTAINERS}{step}.resources.requests.cpu"), "compare": "quantity", "allow": ["increase"]},
        ]);
        json!({"rules": [{"name": "frozen", "apiGroups": "apps", "kinds": "DaemonSet", "createOnly": entries, "action": action}]})
    }

    /// The rule as a ValidatingAdmissionPolicy, and its binding to one namespace. Its expressions
    /// assume that the grow-only fields are set, which the filter cannot.
    pub fn admission_policy(self, namespace: &str) -> [Value; 2] {
        let [outside_containers @ .., _] = FROZEN;
        let mut expressions = Vec::from(outside_containers.map(|path| {
            // Only the last field of each path can be missing from a valid DaemonSet.
            let (parent, field) = path.rsplit_once('.').expect("a path below spec");
            format!("object.{parent}.?{field} == oldObject.{parent}.?{field}")
        }));
        expressions
            .push("object.spec.minReadySeconds >= oldObject.spec.minReadySeconds".to_owned());

        let is_kept = |old: &str, new: &str| {
            let cpu = |container| format!("quantity({container}.resources.requests.cpu)");
            format!(
                "{new}.?command == {old}.?command && {}.compareTo({}) >= 0",
                cpu(new),
                cpu(old)
            )
        };
        let [old, new] = ["oldObject", "object"].map(|object| format!("{object}.{CONTAINERS}"));
        expressions.push(match self {
            Containers::First => is_kept(&format!("{old}[0]"), &format!("{new}[0]")),
            Containers::ByName => format!(
                "size({old}) == size({new}) && {old}.all(a, {new}.exists(b, a.name == b.name && {}))",
                is_kept("a", "b")
            ),
        });

        let validations: Value = expressions
            .iter()
            .map(|source| json!({"expression": source}))
            .collect();
        let rule = json!({"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["daemonsets"], "operations": ["UPDATE"]});
        let selector = json!({"matchLabels": {"kubernetes.io/metadata.name": namespace}});
        let constraints = json!({"resourceRules": [rule], "namespaceSelector": selector});
        let document = |kind: &str, spec: Value| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "frozen"}, "spec": spec});
        [
            document(
                "ValidatingAdmissionPolicy",
                json!({"matchConstraints": constraints, "validations": validations}),
            ),
            document(
                "ValidatingAdmissionPolicyBinding",
                json!({"policyName": "frozen", "validationActions": ["Deny"]}),
            ),
        ]
    }
}
