//! Helm, with server-side apply and with its client-side patch.

mod hooks;
mod method;

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::predict::{Migration, WriteMethod};
use field_guard_apiserver::server::{Decoding, refusal};
use field_guard_apiserver::storage::is_live;
use field_guard_manifests::input::Document;
use field_guard_policy::quote::quoted;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::annotations::annotation;
use super::plan::{Kept, ObjectState, Plan, Planner, RemovedObject, WritePlan};
use super::tool::{Deployment, HelmRelease, Tool};
use crate::objects::{ChartFolder, Object};
use hooks::{Step, is_deleted_on_success, is_hook};

pub(super) use hooks::{HOOK, HOOK_DELETE_POLICY};
pub use method::HelmMethod;

/// The rule name of a failure in Helm itself.
const RULE: &str = "helm";

const FIELD_MANAGER: &str = "helm";
/// The field manager of Flux's helm-controller, which runs Helm and forces conflicts.
const FLUX_FIELD_MANAGER: &str = "helm-controller";

const RESOURCE_POLICY: &str = "helm.sh/resource-policy";
const KEEP: &str = "helm.sh/resource-policy: keep";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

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
    keep_annotation: Some(KEEP),
    planner: |deployment| Box::new(Helm::new(deployment, HelmMethod::ServerSideWithMigration)),
};

pub(super) const CLIENT_SIDE: Tool = Tool {
    name: "helm-client-side",
    description: "Helm 3, or --server-side=false: a three-way patch",
    field_manager: FIELD_MANAGER,
    is_manager: |manager, is_server_side| is_helm(manager) && !is_server_side,
    deploys_alone: true,
    keep_annotation: Some(KEEP),
    planner: |deployment| Box::new(Helm::new(deployment, HelmMethod::ClientSide)),
};

fn is_helm(manager: &str) -> bool {
    [FIELD_MANAGER, FLUX_FIELD_MANAGER].contains(&manager)
}

/// The installation or upgrade of one release.
struct Helm {
    method: HelmMethod,
    force_conflicts: bool,
    /// The release. Its name and namespace are empty if the inputs do not show them.
    release: HelmRelease,
    /// Whether the user has said that Helm deploys the objects. If that is only inferred, the
    /// stored objects that Helm has written are assumed to be in the release.
    is_named: bool,
    /// Whether the flags are those of a real `helm upgrade`, and not only `check`'s.
    has_own_flags: bool,
    /// The kinds and names of the objects in `crds/`, to which Helm adds no metadata.
    in_crds_folder: BTreeSet<(String, String)>,
    /// When Helm first looks up each group and kind. It is empty unless a template is a CRD.
    first_lookups: BTreeMap<(String, String), Step>,
}

impl Helm {
    fn new(deployment: &Deployment<'_>, method: HelmMethod) -> Self {
        let given = deployment.options.release.clone();
        let objects = || deployment.objects.iter();
        let mut helm = Helm {
            method,
            force_conflicts: deployment.options.force_conflicts,
            has_own_flags: given.is_some(),
            release: given.unwrap_or_else(|| infer_release(deployment)),
            is_named: deployment.is_tool_named(),
            in_crds_folder: objects()
                .filter(|object| is_in_crds_folder(object))
                .map(|object| (object.identity.kind.clone(), object.identity.name.clone()))
                .collect(),
            first_lookups: BTreeMap::new(),
        };
        if helm.is_named
            && objects().any(|object| object.identity.is_crd() && !is_in_crds_folder(object))
        {
            helm.first_lookups = helm.first_lookups(deployment.objects);
        }
        helm
    }

    /// What happens to an object that is in the release's manifest.
    fn plan_template(&self, object: &ObjectState<'_>) -> Plan {
        let is_stored = object.stored.is_some();
        let failure = self.adoption_failure(object);
        if let Some(failure) = failure.or_else(|| self.flag_conflict().filter(|_| is_stored)) {
            return Plan::Fail(failure);
        }
        if self.release.force_replace && is_stored {
            let mut write = WritePlan::new(WriteMethod::Replace);
            if self.method == HelmMethod::Helm3 {
                write.decoding = Decoding::Warn;
            }
            return Plan::Write(write);
        }
        let force = self.force_conflicts || object.manager == FLUX_FIELD_MANAGER;
        let mut write = self.plain_write(force);
        if self.method == HelmMethod::ServerSideWithMigration {
            write.migration = Some(Migration {
                takes_over: |entry| is_helm(&entry.manager) && !entry.is_apply(),
                is_before_apply: true,
                may_fail: false,
            });
        }
        Plan::Write(write)
    }

    /// What happens to an object in `crds/`. An install creates it, and server-side it does so with
    /// an apply, which also updates one that exists.
    fn plan_crds_folder(&self, object: &ObjectState<'_>) -> Plan {
        let is_server_side = self.method.is_server_side();
        if !self.release.is_install {
            let reason = Some("Helm does not upgrade a chart's crds/ folder");
            let old_folder = object.previous.and_then(|previous| previous.chart_folder);
            let was_template = old_folder == Some(ChartFolder::Templates)
                || annotation(object.stored_or_null(), RELEASE_NAME).is_some();
            if was_template {
                Plan::Omit(reason)
            } else {
                Plan::Skip(reason)
            }
        } else if let Some(conflict) = self.flag_conflict().filter(|_| !is_server_side) {
            Plan::Fail(conflict)
        } else if is_server_side || object.stored.is_none() {
            let force = self.force_conflicts || object.manager == FLUX_FIELD_MANAGER;
            Plan::Write(self.plain_write(force))
        } else {
            Plan::Skip(Some(
                "it exists, and a client-side install leaves it as it is",
            ))
        }
    }

    fn flag_conflict(&self) -> Option<ViolationMessage> {
        let (method, force_replace) = (self.method, self.release.force_replace);
        let conflict = || method.flag_conflict(self.force_conflicts, force_replace);
        self.has_own_flags.then(conflict).flatten()
    }

    /// The label and annotations that mark an object as the release's, each with the map it is in.
    fn release_metadata(&self) -> [(&'static str, &'static str, &str); 3] {
        [
            ("labels", MANAGED_BY, "Helm"),
            ("annotations", RELEASE_NAME, &self.release.name),
            ("annotations", RELEASE_NAMESPACE, &self.release.namespace),
        ]
    }

    /// Helm's apply or patch. Only the apply has the API server refuse unknown fields.
    fn plain_write(&self, force_conflicts: bool) -> WritePlan {
        if self.method.is_server_side() {
            return WritePlan::server_side(force_conflicts);
        }
        WritePlan {
            decoding: Decoding::Warn,
            ..WritePlan::new(WriteMethod::HelmPatch)
        }
    }

    /// Why Helm refuses to take a stored object into the release, if it does.
    fn adoption_failure(&self, object: &ObjectState<'_>) -> Option<ViolationMessage> {
        let stored = object.stored?;
        // Helm takes an object in another API version for a new one, and so checks its metadata.
        let was_in_release = object.previous.is_some_and(|previous| {
            is_in_manifest(previous)
                && (previous.version() == object.object.version() || !is_live(stored))
        });
        let may_be_foreign = self.is_named || is_written_only_by_others(stored);
        if was_in_release || self.release.take_ownership || !may_be_foreign {
            return None;
        }
        // A hook's manifest does not show that the hook is still there.
        if !is_live(stored) && is_deleted_on_success(stored) && !object.object.identity.is_crd() {
            return None;
        }
        let mut faults = Vec::new();
        for (map, key, wanted) in self.release_metadata() {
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
            RULE,
            format!("metadata.{map}[\"{key}\"]"),
            format!(
                "metadata: the object exists and is not in the release, so Helm refuses to adopt it: {}",
                texts.join("; ")
            ),
            "Give Helm --take-ownership, or give the stored object the release's label and annotations.",
        ))
    }
}

impl Planner for Helm {
    fn plan(&self, object: &ObjectState<'_>) -> Plan {
        if is_in_crds_folder(object.object) {
            self.plan_crds_folder(object)
        } else if is_hook(object.manifest) {
            self.plan_hook(object)
        } else {
            self.plan_template(object)
        }
    }

    fn is_annotated(&self, object: &ObjectState<'_>) -> bool {
        is_hook(object.manifest)
    }

    fn reason_to_keep(&self, removed: &RemovedObject<'_>) -> Option<Kept> {
        let RemovedObject { object, stored } = removed;
        // Argo CD deploys the output of `helm template` too, and prunes what was in `crds/`.
        let is_surely_helm = self.is_named || is_written_by_helm(stored);
        if is_hook(&object.to_json()) || (is_surely_helm && is_in_crds_folder(object)) {
            return Some(Kept::Untracked);
        }
        // An export may have objects that were never in the release, such as those from `crds/`.
        let is_outside_release = is_live(&object.to_json())
            && annotation(stored, RELEASE_NAME).is_none()
            && ((is_surely_helm && object.identity.is_crd())
                || (self.is_named && is_written_only_by_others(stored)));
        if is_outside_release {
            return Some(Kept::Since("it is not in the Helm release"));
        }
        is_kept(stored).then_some(Kept::ByAnnotation(KEEP))
    }

    fn add_metadata(&self, manifest: &mut Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let key = || (text(&manifest["kind"]), text(&manifest["metadata"]["name"]));
        let is_in_crds_folder =
            !self.in_crds_folder.is_empty() && self.in_crds_folder.contains(&key());
        if !self.is_named || is_hook(manifest) || is_in_crds_folder {
            return;
        }
        for (map, key, value) in self.release_metadata() {
            let map = &mut manifest["metadata"][map];
            if !value.is_empty() && (map.is_null() || map.is_object()) {
                map[key] = value.into();
            }
        }
    }

    /// Helm looks up the kind of every template before it writes any, but after it installs `crds/`.
    fn waits_for_crd(&self, crd: &Object) -> bool {
        let may_be_in_crds_folder = match crd.chart_folder {
            Some(folder) => folder == ChartFolder::Crds,
            None => self.release.is_install || !self.is_named,
        };
        may_be_in_crds_folder || self.has_only_later_hooks(crd)
    }

    fn remedy_for_late_dependency(
        &self,
        dependency: &Object,
        object: &ObjectState<'_>,
    ) -> Option<&'static str> {
        // The release's own namespace is there before anything else.
        let may_be_own_namespace = dependency.identity.is_namespace()
            && ["", &dependency.identity.name].contains(&self.release.namespace.as_str());
        // Helm waits only for the Jobs that are hooks. Any other Job gets its Pods as soon as its
        // ServiceAccount exists.
        let is_job_not_awaited = object.object.identity.kind == "Job"
            && !is_hook(object.manifest)
            && !dependency.identity.is_namespace();
        if !self.is_named
            || may_be_own_namespace
            || is_job_not_awaited
            || is_in_crds_folder(dependency)
        {
            return None;
        }
        let [created, needed] = [&dependency.unpacked().to_json(), object.manifest]
            .map(|manifest| self.step_of(manifest));
        (needed < created && created != Step::Never).then_some(
            "Make that a hook too, which runs before this object: use an earlier event, or a lower helm.sh/hook-weight.",
        )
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

/// Whether a stored object's `managedFields` show Helm.
fn is_written_by_helm(stored: &Value) -> bool {
    let mut entries = stored["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten();
    entries.any(|entry| entry["manager"].as_str().is_some_and(is_helm))
}

/// Whether a stored object has `managedFields`, and they do not show Helm.
fn is_written_only_by_others(stored: &Value) -> bool {
    stored["metadata"]["managedFields"].is_array() && !is_written_by_helm(stored)
}

fn is_in_crds_folder(object: &Object) -> bool {
    object.chart_folder == Some(ChartFolder::Crds)
}

/// Whether Helm leaves an object in the cluster when it is no longer in the release.
fn is_kept(object: &Value) -> bool {
    annotation(object, RESOURCE_POLICY) == Some("keep")
}

/// Whether an object is in a release's manifest, which has neither hooks nor the `crds/` folder.
fn is_in_manifest(object: &Object) -> bool {
    let hook = object.document.at(&["metadata", "annotations", HOOK]);
    hook.is_none() && !is_in_crds_folder(object)
}

/// Whether a document is the status output that `helm template` prints before the manifests.
pub(crate) fn is_preamble(document: &Document) -> bool {
    let members = document.tree.members().unwrap_or_default();
    let mut keys = members.iter().map(|member| &*member.key);
    !members.is_empty() && keys.all(|key| PREAMBLE_KEYS.contains(&key))
}
