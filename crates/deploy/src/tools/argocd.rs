//! Argo CD.
//!
//! This follows the source of `gitops-engine/pkg/sync` in `argoproj/argo-cd`. All its options and
//! hook names are case-sensitive.

use field_guard_apiserver::ManagedFields;
use field_guard_apiserver::predict::{Migration, WriteMethod};
use field_guard_apiserver::server::{Decoding, refusal};
use serde_json::Value;

use super::annotations::{annotation, listed, lists};
use super::plan::{
    Kept, ObjectState, Plan, Planner, RemovedObject, Replacement, Trigger, WritePlan,
};
use super::tool::{Deployment, Tool};
use super::{helm, kubectl};

const FIELD_MANAGER: &str = "argocd-controller";
const GROUP: &str = "argoproj.io";

const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const NO_PRUNE: &str = "argocd.argoproj.io/sync-options: Prune=false";
const HOOK: &str = "argocd.argoproj.io/hook";
const HOOK_DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";

/// The hooks that run in a sync that succeeds.
const SYNC_HOOKS: [&str; 3] = ["PreSync", "Sync", "PostSync"];
/// The other values of the hook annotation that hide Helm's.
const OTHER_HOOKS: [&str; 2] = ["SyncFail", "Skip"];
/// The Helm hooks that Argo CD runs in every sync.
const HELM_SYNC_HOOKS: [&str; 4] = ["pre-install", "pre-upgrade", "post-install", "post-upgrade"];

// The delete policies of a hook, each by Argo CD's name and by Helm's.
const BEFORE_CREATION: (&str, &str) = ("BeforeHookCreation", "before-hook-creation");
const AFTER_SUCCESS: (&str, &str) = ("HookSucceeded", "hook-succeeded");
const AFTER_FAILURE: (&str, &str) = ("HookFailed", "hook-failed");

pub(super) const TOOL: Tool = Tool {
    name: "argocd",
    description: "Argo CD: a client-side apply, unless the sync options say otherwise",
    field_manager: FIELD_MANAGER,
    is_manager: |manager, _| manager == FIELD_MANAGER || manager == "argocd-application-controller",
    deploys_alone: true,
    keep_annotation: Some(NO_PRUNE),
    planner: |deployment| Box::new(ArgoCd::new(deployment)),
};

/// The sync of one Application.
struct ArgoCd {
    /// The Application's `syncOptions`, if it is among the objects.
    application_options: Vec<Value>,
}

impl ArgoCd {
    fn new(deployment: &Deployment<'_>) -> Self {
        let application = deployment.only_object_of(GROUP, "Application");
        let options = &application.unwrap_or_default()["spec"]["syncPolicy"]["syncOptions"];
        ArgoCd {
            application_options: options.as_array().cloned().unwrap_or_default(),
        }
    }

    /// Whether the manifest or its Application has a sync option.
    fn has_option(&self, object: &ObjectState<'_>, option: &str) -> bool {
        lists(object.manifest, SYNC_OPTIONS, option)
            || (object.object.identity.group != GROUP
                && self.application_options.contains(&option.into()))
    }

    /// Whether the apply is server-side. If the last one was, and the stored object does not ask
    /// for that, then the Application does.
    fn is_server_side(&self, object: &ObjectState<'_>) -> bool {
        const OPTION: &str = "ServerSideApply=true";
        let stored = object.stored_or_null();
        let managers = ManagedFields::of(stored).unwrap_or_default();
        let mut entries = managers.entries().iter();
        let was_server_side =
            entries.any(|entry| entry.manager == object.manager && entry.is_apply());
        !lists(object.manifest, SYNC_OPTIONS, "ServerSideApply=false")
            && (self.has_option(object, OPTION)
                || (was_server_side && !lists(stored, SYNC_OPTIONS, OPTION)))
    }

    /// The write that the sync options ask for.
    fn write(&self, object: &ObjectState<'_>) -> Plan {
        let stored = object.stored_or_null();
        let is_forced = [object.manifest, stored]
            .iter()
            .any(|object| lists(object, SYNC_OPTIONS, "Force=true"));
        let forced_replacement = |trigger| {
            is_forced.then_some(Replacement {
                reason: "marked for Argo CD's forced replacement",
                trigger,
            })
        };
        let mut write = if self.has_option(object, "Replace=true")
            || lists(stored, SYNC_OPTIONS, "Replace=true")
        {
            // Deleting one of these would delete other objects, so Argo CD only updates them.
            let identity = &object.object.identity;
            let is_only_updated = identity.is_crd() || identity.is_namespace();
            let mut write = WritePlan::new(WriteMethod::Replace);
            write.replacement = forced_replacement(Trigger::Always).filter(|_| !is_only_updated);
            if object.stored.is_some() {
                write.decoding = Decoding::Warn;
            }
            write
        } else if !self.is_server_side(object) {
            WritePlan {
                replacement: forced_replacement(Trigger::InvalidUpdate {
                    or_denial_with: &[],
                }),
                ..WritePlan::new(WriteMethod::ClientSideApply)
            }
        } else if is_forced {
            return Plan::Fail(refusal(
                TOOL.name,
                format!("metadata.annotations[\"{SYNC_OPTIONS}\"]"),
                format!(
                    "{SYNC_OPTIONS}: Argo CD cannot combine Force=true with ServerSideApply=true"
                ),
                "Remove one of the two options, also from the stored object. To have the object deleted and created again, use Force=true,Replace=true.",
            ));
        } else {
            let migrates = !self.has_option(object, "ClientSideApplyMigration=false");
            WritePlan {
                migration: migrates.then_some(Migration {
                    takes_over: |entry| {
                        entry.manager == kubectl::CLIENT_SIDE_MANAGER && !entry.is_apply()
                    },
                    is_before_apply: true,
                    may_fail: false,
                }),
                ..WritePlan::server_side(true)
            }
        };
        if write.decoding == Decoding::Strict && self.has_option(object, "Validate=false") {
            write.decoding = Decoding::Warn;
        }
        Plan::Write(write)
    }
}

impl Planner for ArgoCd {
    fn plan(&self, object: &ObjectState<'_>) -> Plan {
        if is_skipped(object.manifest) {
            return Plan::Skip(Some("Argo CD is told to skip it"));
        }
        if !is_hook(object.manifest) {
            return self.write(object);
        }
        if !runs_in_sync(object.manifest) {
            return Plan::Skip(None);
        }
        let replacement = if is_hook_deleted(object) {
            Some(Replacement {
                reason: "an Argo CD hook",
                trigger: Trigger::HookRuns,
            })
        } else {
            has_delete_policy(object.manifest, AFTER_SUCCESS).then_some(Replacement {
                reason: "an Argo CD hook with the delete policy HookSucceeded",
                trigger: Trigger::HookSucceeds,
            })
        };
        match self.write(object) {
            Plan::Write(write) => Plan::Write(WritePlan {
                replacement: replacement.or(write.replacement),
                ..write
            }),
            plan => plan,
        }
    }

    fn is_annotated(&self, object: &ObjectState<'_>) -> bool {
        let has_write_option = |object| {
            listed(object, SYNC_OPTIONS).any(|option| {
                let name = option.split('=').next().unwrap_or_default();
                ["Force", "Replace", "ServerSideApply", "Validate"].contains(&name)
            })
        };
        annotation(object.manifest, HOOK).is_some()
            || has_write_option(object.manifest)
            || has_write_option(object.stored_or_null())
    }

    fn reason_to_keep(&self, object: &RemovedObject<'_>) -> Option<Kept> {
        if is_hook(object.stored) || is_skipped(object.stored) {
            return Some(Kept::Untracked);
        }
        lists(object.stored, SYNC_OPTIONS, "Prune=false").then_some(Kept::ByAnnotation(NO_PRUNE))
    }
}

/// Whether an object's only hook is `Skip`.
fn is_skipped(object: &Value) -> bool {
    let is_other_hook = |hook| hook == "SyncFail" || SYNC_HOOKS.contains(&hook);
    lists(object, HOOK, "Skip") && !listed(object, HOOK).any(is_other_hook)
}

/// Whether an object is a hook, by Argo CD's annotation or by Helm's.
fn is_hook(object: &Value) -> bool {
    annotation(object, HOOK).is_some()
        || annotation(object, helm::HOOK).is_some_and(|events| events != "crd-install")
}

/// Whether a hook runs in a sync that succeeds.
fn runs_in_sync(hook: &Value) -> bool {
    let has_any = |key, names: &[&str]| listed(hook, key).any(|name| names.contains(&name));
    has_any(HOOK, &SYNC_HOOKS)
        || (!has_any(HOOK, &OTHER_HOOKS) && has_any(helm::HOOK, &HELM_SYNC_HOOKS))
}

/// Whether the stored hook is deleted before the incoming one is created.
fn is_hook_deleted(hook: &ObjectState<'_>) -> bool {
    let has_policy = |policy| has_delete_policy(hook.manifest, policy);
    let has_default_policy = !has_policy(AFTER_SUCCESS) && !has_policy(AFTER_FAILURE);
    has_default_policy
        || has_policy(BEFORE_CREATION)
        || (!hook.is_stored_live() && has_delete_policy(hook.stored_or_null(), AFTER_SUCCESS))
}

fn has_delete_policy(hook: &Value, (own, helms): (&str, &str)) -> bool {
    lists(hook, HOOK_DELETE_POLICY, own) || lists(hook, helm::HOOK_DELETE_POLICY, helms)
}

/// Whether Argo CD renders further objects from an object of this kind.
pub(crate) fn renders_objects(group: &str, kind: &str) -> bool {
    group == GROUP && matches!(kind, "Application" | "ApplicationSet")
}
