//! Objects that need a new Namespace or ServiceAccount which the tool creates only after them, as
//! happens to a Helm hook that runs before the release is written.

use std::collections::BTreeMap;

use field_guard_apiserver::server::{refusal, warning};
use serde_json::Value;

use crate::objects::{Identity, Object};
use crate::result::AdmissionResult;
use crate::tools::{Deployer, ObjectState};

const SERVICE_ACCOUNT: &str = "ServiceAccount";

/// The Namespaces and ServiceAccounts that a deployment creates.
pub(super) struct NewDependencies(BTreeMap<Identity, Object>);

impl NewDependencies {
    /// Finds them among the objects that are created.
    pub fn among<'o>(created: impl Iterator<Item = &'o Object>) -> Self {
        let is_dependency = |object: &&Object| {
            let identity = &object.identity;
            identity.is_namespace()
                || (identity.group.is_empty() && identity.kind == SERVICE_ACCOUNT)
        };
        let entry = |object: &Object| (object.identity.clone(), object.clone());
        NewDependencies(created.filter(is_dependency).map(entry).collect())
    }

    /// Reports each dependency that the tool creates only after this object. That is a denial in a live
    /// check. Offline it is a warning, since the cluster may have the dependency already.
    pub fn report(
        &self,
        object: &ObjectState<'_>,
        deployer: &Deployer<'_>,
        is_live_check: bool,
        result: &mut AdmissionResult,
    ) {
        for (path, needed) in needed_by(&object.object.identity, object.manifest) {
            let Some(remedy) = (self.0.get(&needed)).and_then(|dependency| {
                deployer
                    .planner
                    .remedy_for_late_dependency(dependency, object)
            }) else {
                continue;
            };
            let violation = if is_live_check { refusal } else { warning };
            let text =
                format!("{path}: this object needs the {needed}, which is created only later");
            result.add_violation(violation("order", path, text, remedy));
        }
    }
}

/// What an object needs, each with the field that names it. A Job is admitted without its
/// ServiceAccount, but gets no Pod, so a tool that waits for it never goes on.
fn needed_by(object: &Identity, manifest: &Value) -> Vec<(&'static str, Identity)> {
    let mut needed = vec![(
        "metadata.namespace",
        Identity::core("Namespace", "", &object.namespace),
    )];
    let (path, pod) = match (object.group.as_str(), object.kind.as_str()) {
        ("", "Pod") => ("spec.serviceAccountName", &manifest["spec"]),
        ("batch", "Job") => (
            "spec.template.spec.serviceAccountName",
            &manifest["spec"]["template"]["spec"],
        ),
        _ => return needed,
    };
    // The cluster itself creates the account "default".
    if let Some(name) = pod["serviceAccountName"]
        .as_str()
        .filter(|name| *name != "default")
    {
        needed.push((
            path,
            Identity::core(SERVICE_ACCOUNT, &object.namespace, name),
        ));
    }
    needed
}
