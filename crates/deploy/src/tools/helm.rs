//! Helm, with server-side apply and with its client-side patch.

use std::collections::BTreeMap;

use field_guard_apiserver::predict::{Migration, WriteMethod};
use field_guard_apiserver::server::{Decoding, refusal};
use field_guard_apiserver::storage::is_live;
use field_guard_manifests::input::Document;
use field_guard_policy::quote::quoted;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::annotations::{annotation, listed};
use super::plan::{
    Kept, ObjectState, Plan, Planner, RemovedObject, Replacement, Trigger, WritePlan,
};
use super::tool::{Deployment, HelmRelease, Tool};
use crate::objects::{ChartFolder, Object};

const FIELD_MANAGER: &str = "helm";
/// The field manager of Flux's helm-controller, which runs Helm and forces conflicts.
const FLUX_FIELD_MANAGER: &str = "helm-controller";

/// The annotation that lists the events on which a hook runs.
pub(super) const HOOK: &str = "helm.sh/hook";
/// The annotation that lists when a hook is deleted.
pub(super) const HOOK_DELETE_POLICY: &str = "helm.sh/hook-delete-policy";
const RESOURCE_POLICY: &str = "helm.sh/resource-policy";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

const INSTALL_HOOKS: [&str; 2] = ["pre-install", "post-install"];
const UPGRADE_HOOKS: [&str; 2] = ["pre-upgrade", "post-upgrade"];

/// The lines that Helm prints on standard output when it pulls or verifies a chart.
const PREAMBLE_KEYS: [&str; 5] = [
    "Pulled",
    "Digest",
    "Signed by",
    "Using Key With Fingerprint",
    "Chart Hash Verified",
];

pub(super) const SERVER_SIDE: Tool = Tool {
    name: "helm",
    description: "Helm 4: a server-side apply",
    field_manager: FIELD_MANAGER,
    is_manager: |manager, is_server_side| is_helm(manager) && is_server_side,
    deploys_alone: true,
    planner: |deployment| Box::new(Helm::new(deployment, true)),
};

pub(super) const CLIENT_SIDE: Tool = Tool {
    name: "helm-client-side",
    description: "Helm 3, or --server-side=false: a three-way patch",
    field_manager: FIELD_MANAGER,
    is_manager: |manager, is_server_side| is_helm(manager) && !is_server_side,
    deploys_alone: true,
    planner: |deployment| Box::new(Helm::new(deployment, false)),
};

fn is_helm(manager: &str) -> bool {
    [FIELD_MANAGER, FLUX_FIELD_MANAGER].contains(&manager)
}

/// The installation or upgrade of one release.
struct Helm {
    is_server_side: bool,
    force_conflicts: bool,
    /// The release. Its name and namespace are empty if the inputs do not show them.
    release: HelmRelease,
    /// Whether the user has said that Helm deploys the objects. If that is only inferred, the
    /// stored objects are assumed to be in the release.
    is_named: bool,
}

impl Helm {
    fn new(deployment: &Deployment<'_>, is_server_side: bool) -> Self {
        let given = deployment.options.release.clone();
        Helm {
            is_server_side,
            force_conflicts: deployment.options.force_conflicts,
            release: given.unwrap_or_else(|| infer_release(deployment)),
            is_named: deployment.is_tool_named(),
        }
    }

    /// The write of an object that is in the release's manifest.
    fn write(&self, object: &ObjectState<'_>) -> WritePlan {
        if self.release.force_replace && object.stored.is_some() {
            return WritePlan::new(WriteMethod::Replace);
        }
        let force = self.force_conflicts || object.manager == FLUX_FIELD_MANAGER;
        let mut write = self.plain_write(force);
        if self.is_server_side {
            write.migration = Some(Migration {
                takes_over: |entry| is_helm(&entry.manager) && !entry.is_apply(),
                is_before_apply: true,
            });
        }
        write
    }

    /// Helm's apply or patch. Only the apply has the API server refuse unknown fields.
    fn plain_write(&self, force_conflicts: bool) -> WritePlan {
        if self.is_server_side {
            return WritePlan::server_side(force_conflicts);
        }
        WritePlan {
            decoding: Decoding::Warn,
            ..WritePlan::new(WriteMethod::HelmPatch)
        }
    }

    /// What happens to a hook. Helm only ever creates one, but server-side it does so with an apply.
    fn plan_hook(&self, hook: &ObjectState<'_>) -> Plan {
        let events = if self.release.is_install {
            INSTALL_HOOKS
        } else {
            UPGRADE_HOOKS
        };
        if !lists_any(hook.manifest, HOOK, &events) {
            return Plan::Omit(None);
        }
        let mut write = self.plain_write(false);
        if is_hook_deleted(hook) {
            write.replacement = Some(Replacement {
                reason: "a Helm hook",
                trigger: Trigger::HookRuns,
            });
        } else if hook.stored.is_some() && !self.is_server_side {
            return Plan::Fail(hook_already_exists(hook.object));
        }
        Plan::Write(write)
    }

    /// Why Helm refuses to take a stored object into the release, if it does.
    fn adoption_failure(&self, object: &ObjectState<'_>) -> Option<ViolationMessage> {
        let stored = object.stored?;
        let was_in_release = object.previous.is_some_and(is_in_manifest);
        if was_in_release || self.release.take_ownership || !self.is_named {
            return None;
        }
        // A hook's manifest does not show that the hook is still there.
        if !is_live(stored) && lists_any(stored, HOOK_DELETE_POLICY, &["hook-succeeded"]) {
            return None;
        }
        let required = [
            ("labels", MANAGED_BY, "Helm"),
            ("annotations", RELEASE_NAME, &self.release.name),
            ("annotations", RELEASE_NAMESPACE, &self.release.namespace),
        ];
        let mut faults = Vec::new();
        for (map, key, wanted) in required {
            match stored["metadata"][map][key].as_str() {
                None => faults.push((map, key, format!("it lacks {key}"))),
                Some(value) if !wanted.is_empty() && value != wanted => {
                    let (value, wanted) = (quoted(value), quoted(wanted));
                    faults.push((map, key, format!("its {key} is {value}, not {wanted}")));
                }
                Some(_) => {}
            }
        }
        let (map, key, _) = faults.first()?;
        let texts: Vec<_> = faults.iter().map(|(_, _, text)| text.as_str()).collect();
        Some(refusal(
            SERVER_SIDE.name,
            format!("metadata.{map}[\"{key}\"]"),
            format!(
                "metadata: the object exists and is not in the release, so Helm refuses to adopt it: {}",
                texts.join("; ")
            ),
            "Upgrade with --take-ownership, or give the stored object the release's label and annotations.",
        ))
    }
}

impl Planner for Helm {
    fn plan(&self, object: &ObjectState<'_>) -> Plan {
        if object.object.chart_folder == Some(ChartFolder::Crds) {
            return if self.release.is_install && object.stored.is_none() {
                Plan::Write(self.plain_write(self.force_conflicts))
            } else {
                Plan::Omit(Some("Helm does not upgrade a chart's crds/ folder"))
            };
        }
        if is_hook(object.manifest) {
            return self.plan_hook(object);
        }
        match self.adoption_failure(object) {
            Some(failure) => Plan::Fail(failure),
            None => Plan::Write(self.write(object)),
        }
    }

    fn is_annotated(&self, object: &ObjectState<'_>) -> bool {
        is_hook(object.manifest)
    }

    fn reason_to_keep(&self, removed: &RemovedObject<'_>) -> Option<Kept> {
        let RemovedObject { object, stored } = removed;
        let is_outside_release = self.is_named
            && is_live(&object.to_json())
            && annotation(stored, RELEASE_NAME).is_none();
        if !is_in_manifest(object) || is_outside_release {
            return Some(Kept::Untracked);
        }
        (annotation(stored, RESOURCE_POLICY) == Some("keep"))
            .then_some(Kept::ByAnnotation("helm.sh/resource-policy: keep"))
    }

    fn add_metadata(&self, manifest: &mut Value) {
        if !self.is_named || is_hook(manifest) {
            return;
        }
        let added = [
            ("labels", MANAGED_BY, "Helm"),
            ("annotations", RELEASE_NAME, &self.release.name),
            ("annotations", RELEASE_NAMESPACE, &self.release.namespace),
        ];
        for (map, key, value) in added {
            let map = &mut manifest["metadata"][map];
            if !value.is_empty() && (map.is_null() || map.is_object()) {
                map[key] = value.into();
            }
        }
    }

    /// Helm looks up the kind of every template before it writes any, but after it installs `crds/`.
    fn waits_for_crd(&self, crd: &Object) -> bool {
        match crd.chart_folder {
            Some(folder) => folder == ChartFolder::Crds,
            None => self.release.is_install || !self.is_named,
        }
    }

    fn fails_on_foreign_crd(&self, crd: &Object) -> bool {
        is_in_manifest(crd) && !self.release.take_ownership
    }

    fn reads_previous_manifests(&self) -> bool {
        self.is_named
    }
}

/// The release that most of the stored objects are in.
fn infer_release(deployment: &Deployment<'_>) -> HelmRelease {
    let mut counts = BTreeMap::new();
    if deployment.is_tool_named() {
        for metadata in (deployment.stored_metadata)() {
            let text = |key| metadata["annotations"][key].as_str().map(str::to_owned);
            if let Some(release) = text(RELEASE_NAME).zip(text(RELEASE_NAMESPACE)) {
                *counts.entry(release).or_insert(0) += 1;
            }
        }
    }
    let most_common = counts.into_iter().max_by_key(|(_, count)| *count);
    let ((name, namespace), _) = most_common.unwrap_or_default();
    HelmRelease {
        name,
        namespace: deployment.namespace.map_or(namespace, str::to_owned),
        is_install: deployment.is_first,
        ..HelmRelease::default()
    }
}

fn is_hook(object: &Value) -> bool {
    annotation(object, HOOK).is_some()
}

/// Whether an object is in a release's manifest, which has neither hooks nor the `crds/` folder.
fn is_in_manifest(object: &Object) -> bool {
    let hook = object.document.at(&["metadata", "annotations", HOOK]);
    hook.is_none() && object.chart_folder != Some(ChartFolder::Crds)
}

/// Whether a comma-separated annotation has one of these items, in any case.
fn lists_any(object: &Value, key: &str, items: &[&str]) -> bool {
    listed(object, key).any(|listed| items.iter().any(|item| item.eq_ignore_ascii_case(listed)))
}

/// Whether the stored hook is deleted before the incoming one is created. A CRD never is.
fn is_hook_deleted(hook: &ObjectState<'_>) -> bool {
    let has_policy = |object, policy| lists_any(object, HOOK_DELETE_POLICY, &[policy]);
    !hook.object.identity.is_crd()
        && (annotation(hook.manifest, HOOK_DELETE_POLICY).is_none()
            || has_policy(hook.manifest, "before-hook-creation")
            || (!hook.is_stored_live() && has_policy(hook.stored_or_null(), "hook-succeeded")))
}

/// The failure of a client-side Helm that creates a hook which is still there.
fn hook_already_exists(hook: &Object) -> ViolationMessage {
    let (key, remedy) = if hook.identity.is_crd() {
        (
            HOOK,
            "Helm never deletes a CRD hook, so make the CRD an ordinary template.",
        )
    } else {
        (
            HOOK_DELETE_POLICY,
            "Add before-hook-creation to the policy, or delete the object first.",
        )
    };
    refusal(
        SERVER_SIDE.name,
        format!("metadata.annotations[\"{key}\"]"),
        format!("{key}: the hook already exists, and Helm creates it again without deleting it"),
        remedy,
    )
}

/// Whether a document is the status output that `helm template` prints before the manifests.
pub(crate) fn is_preamble(document: &Document) -> bool {
    let members = document.tree.members().unwrap_or_default();
    let mut keys = members.iter().map(|member| &*member.key);
    !members.is_empty() && keys.all(|key| PREAMBLE_KEYS.contains(&key))
}
