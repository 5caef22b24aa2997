//! The objects that a deployment tool deletes and creates again, where it would update any other.

use serde_json::Value;

/// When the tool replaces the object.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    /// It tries the update first.
    Refused,
}

pub struct Replacement {
    pub when: When,
    /// Completes "it is …".
    pub reason: &'static str,
}

/// What the incoming object's marks ask for.
pub fn of(object: &Value) -> Option<Replacement> {
    let metadata = &object["metadata"];
    let words = |key: &str| {
        let text = metadata["annotations"][key].as_str().unwrap_or_default();
        Vec::from_iter(text.split(',').map(str::trim).filter(|it| !it.is_empty()))
    };
    // With no policy of its own, a hook is deleted before it is created again. With any other, it
    // was deleted after its last run, or else the tool fails without trying an update.
    let is_a_helm_hook = words("helm.sh/hook")
        .iter()
        .any(|it| HELM_HOOKS.contains(it));
    let is_an_argo_hook = words("argocd.argoproj.io/hook")
        .iter()
        .any(|it| ARGO_HOOKS.contains(it));
    let is_forced_by_argo = {
        let options = words("argocd.argoproj.io/sync-options");
        options
            .contains(&"Force=true")
            .then(|| match options.contains(&"Replace=true") {
                true => When::Always,
                false => When::Refused,
            })
    };
    let is_forced_by_flux = ["annotations", "labels"].iter().any(|part| {
        let mark = metadata[part]["kustomize.toolkit.fluxcd.io/force"].as_str();
        mark.is_some_and(|it| it.eq_ignore_ascii_case("enabled"))
    });
    let (when, reason) = match is_forced_by_argo {
        _ if is_a_helm_hook => (When::Always, "a Helm hook"),
        _ if is_an_argo_hook => (When::Always, "an Argo CD hook"),
        Some(when) => (when, "marked for Argo CD's forced replacement"),
        None if is_forced_by_flux => (When::Refused, "marked for Flux's forced replacement"),
        None => return None,
    };
    Some(Replacement { when, reason })
}

const HELM_HOOKS: [&str; 10] = [
    "pre-install",
    "post-install",
    "pre-upgrade",
    "post-upgrade",
    "pre-rollback",
    "post-rollback",
    "pre-delete",
    "post-delete",
    "test",
    "test-success",
];

/// `Skip` is one too, but such an object is never applied.
const ARGO_HOOKS: [&str; 7] = [
    "PreSync",
    "Sync",
    "PostSync",
    "SyncFail",
    "PreDelete",
    "PostDelete",
    "Skip",
];
