//! The marks that make a deployment tool delete an object and create it again.

use std::fmt;

use serde_json::Value;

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
const ARGO_HOOKS: [&str; 6] = [
    "PreSync",
    "Sync",
    "PostSync",
    "SyncFail",
    "PreDelete",
    "PostDelete",
];
const FLUX_FORCE: &str = "kustomize.toolkit.fluxcd.io/force";
/// Flux takes a denial with these words for one of the API server's own.
const FLUX_TRIGGERS: [&str; 2] = ["is immutable", "immutable field"];

/// The words in which a hook says when it is to be deleted.
struct Deletion {
    annotation: &'static str,
    before_it_runs: &'static str,
    once_it_succeeds: &'static str,
}

const HELM_DELETION: Deletion = Deletion {
    annotation: "helm.sh/hook-delete-policy",
    before_it_runs: "before-hook-creation",
    once_it_succeeds: "hook-succeeded",
};
const ARGO_DELETION: Deletion = Deletion {
    annotation: "argocd.argoproj.io/hook-delete-policy",
    before_it_runs: "BeforeHookCreation",
    once_it_succeeds: "HookSucceeded",
};

impl Deletion {
    /// Whether the stored object is gone by the time that the hook is created.
    fn clears_the_way(&self, incoming: &Value, stored: &Value) -> bool {
        let has_the_default = incoming["annotations"][self.annotation].is_null();
        let is_still_there = stored["uid"].is_string();
        has_the_default
            || lists(incoming, self.annotation, &[self.before_it_runs])
            || (lists(stored, self.annotation, &[self.once_it_succeeds]) && !is_still_there)
    }
}

/// Whether an annotation has one of these words between its commas.
fn lists(metadata: &Value, annotation: &str, words: &[&str]) -> bool {
    let text = metadata["annotations"][annotation].as_str();
    let mut listed = text.unwrap_or_default().split(',');
    listed.any(|it| {
        words
            .iter()
            .any(|word| word.eq_ignore_ascii_case(it.trim()))
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Replacement {
    HelmHook,
    ArgoHook,
    /// `Force=true,Replace=true`, which is `kubectl replace --force`.
    ArgoForcedReplace,
    /// `Force=true` alone, which is `kubectl apply --force`.
    ArgoForcedApply,
    FluxForce,
}

impl Replacement {
    /// Each argument is an object's `metadata`.
    pub fn asked_by(metadata: &Value, stored: &Value) -> Option<Replacement> {
        let lists = |annotation, words: &[&str]| lists(metadata, annotation, words);
        let has_sync_option = |option| lists("argocd.argoproj.io/sync-options", &[option]);
        let has_flux_mark = |part: &&str| {
            let mark = metadata[part][FLUX_FORCE].as_str();
            mark.is_some_and(|it| it.eq_ignore_ascii_case("enabled"))
        };
        if lists("helm.sh/hook", &HELM_HOOKS) {
            (HELM_DELETION.clears_the_way(metadata, stored)).then_some(Replacement::HelmHook)
        } else if lists("argocd.argoproj.io/hook", &ARGO_HOOKS) {
            (ARGO_DELETION.clears_the_way(metadata, stored)).then_some(Replacement::ArgoHook)
        } else if has_sync_option("Force=true") && has_sync_option("Replace=true") {
            Some(Replacement::ArgoForcedReplace)
        } else if has_sync_option("Force=true") {
            Some(Replacement::ArgoForcedApply)
        } else {
            let is_forced = ["annotations", "labels"].iter().any(has_flux_mark);
            is_forced.then_some(Replacement::FluxForce)
        }
    }

    /// Whether the tool replaces the object only once the API server has refused the update.
    pub fn tries_the_update(self) -> bool {
        matches!(self, Replacement::ArgoForcedApply | Replacement::FluxForce)
    }

    pub fn is_set_off_by(self, denial: &str) -> bool {
        self == Replacement::FluxForce && FLUX_TRIGGERS.iter().any(|it| denial.contains(it))
    }
}

/// Completes "it is …".
impl fmt::Display for Replacement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Replacement::HelmHook => "a Helm hook",
            Replacement::ArgoHook => "an Argo CD hook",
            Replacement::ArgoForcedReplace | Replacement::ArgoForcedApply => {
                "marked for Argo CD's forced replacement"
            }
            Replacement::FluxForce => "marked for Flux's forced replacement",
        })
    }
}
