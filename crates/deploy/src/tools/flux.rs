//! Flux's kustomize-controller.
//!
//! This follows the source of `fluxcd/kustomize-controller` and `fluxcd/pkg/ssa`.

use field_guard_apiserver::ManagedFieldsEntry;
use field_guard_apiserver::predict::Migration;
use field_guard_manifests::input::Document;
use field_guard_manifests::kustomization;
use serde_json::Value;

use super::annotations::annotation;
use super::plan::{
    Kept, ObjectState, Plan, Planner, RemovedObject, Replacement, Trigger, WritePlan,
};
use super::tool::{Deployment, Tool};
use crate::objects::Object;

const FIELD_MANAGER: &str = "kustomize-controller";
const GROUP: &str = "kustomize.toolkit.fluxcd.io";

pub(super) const TOOL: Tool = Tool {
    name: "flux",
    description: "Flux's kustomize-controller: a forced server-side apply",
    field_manager: FIELD_MANAGER,
    is_manager: |manager, _| manager == FIELD_MANAGER,
    deploys_alone: true,
    keep_annotation: Some(NO_PRUNE),
    planner: |deployment| Box::new(Flux::new(deployment)),
};

// The options, each of which can be an annotation or a label.
const FORCE: &str = "kustomize.toolkit.fluxcd.io/force: enabled";
const NO_PRUNE: &str = "kustomize.toolkit.fluxcd.io/prune: disabled";
const NO_RECONCILE: &str = "kustomize.toolkit.fluxcd.io/reconcile: disabled";
const IGNORE: &str = "kustomize.toolkit.fluxcd.io/ssa: Ignore";
const IF_NOT_PRESENT: &str = "kustomize.toolkit.fluxcd.io/ssa: IfNotPresent";
const MERGE: &str = "kustomize.toolkit.fluxcd.io/ssa: Merge";

/// The fields in the `spec` of a Flux Kustomization that change the objects that it applies.
const TRANSFORMING_FIELDS: [&str; 10] = [
    "commonMetadata",
    "components",
    "images",
    "namePrefix",
    "nameSuffix",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "postBuild",
    "targetNamespace",
];

/// The reconciliation of one Kustomization.
struct Flux {
    /// Whether the Kustomization has `force: true`.
    forces_all: bool,
    /// Whether it may have a `postBuild`: Flux is the named tool, or some Kustomization has one.
    may_substitute: bool,
}

impl Flux {
    fn new(deployment: &Deployment<'_>) -> Self {
        let kustomization = deployment.only_object_of(GROUP, "Kustomization");
        let has_post_build = |object: &Object| {
            object.identity.group == GROUP
                && object
                    .document
                    .unpacked()
                    .at(&["spec", "postBuild"])
                    .is_some()
        };
        Flux {
            may_substitute: deployment.is_tool_named()
                || deployment.all_objects().any(has_post_build),
            forces_all: kustomization.is_some_and(|object| object["spec"]["force"] == true),
        }
    }
}

impl Planner for Flux {
    fn plan(&self, object: &ObjectState<'_>) -> Plan {
        let either_has = |option| either_has(object, option);
        if is_local_config(object.manifest) {
            return Plan::Omit(None);
        }
        if either_has(NO_RECONCILE) || either_has(IGNORE) {
            return Plan::Skip(Some("Flux is told not to reconcile it"));
        }
        if object.stored.is_some() && has_option(object.manifest, IF_NOT_PRESENT) {
            return Plan::Skip(Some("Flux is told to apply it only if it is not present"));
        }
        let is_forced =
            either_has(FORCE) || (self.forces_all && object.object.identity.group != GROUP);
        Plan::Write(WritePlan {
            migration: (!either_has(MERGE)).then_some(Migration {
                takes_over: is_cleaned_up,
                is_before_apply: false,
                may_fail: false,
            }),
            replacement: is_forced.then_some(Replacement {
                reason: "marked for Flux's forced replacement",
                trigger: Trigger::InvalidUpdate {
                    or_denial_with: &["is immutable", "immutable field"],
                },
            }),
            ..WritePlan::server_side(true)
        })
    }

    fn substitutes_variables(&self) -> bool {
        self.may_substitute
    }

    fn is_annotated(&self, object: &ObjectState<'_>) -> bool {
        let mut options = [FORCE, NO_RECONCILE, IGNORE, IF_NOT_PRESENT, MERGE].into_iter();
        is_local_config(object.manifest) || options.any(|option| either_has(object, option))
    }

    fn reason_to_keep(&self, object: &RemovedObject<'_>) -> Option<Kept> {
        if is_local_config(object.stored) {
            return Some(Kept::Untracked);
        }
        let mut options = [NO_PRUNE, NO_RECONCILE, IGNORE].into_iter();
        let option = options.find(|option| has_option(object.stored, option))?;
        Some(Kept::ByAnnotation(option))
    }
}

/// Whether the manifest or the stored object has an option.
fn either_has(object: &ObjectState<'_>, option: &str) -> bool {
    has_option(object.manifest, option) || has_option(object.stored_or_null(), option)
}

/// Whether an object has an option as an annotation or a label. The value's case does not matter.
fn has_option(object: &Value, option: &str) -> bool {
    let (key, wanted) = option.split_once(": ").unwrap_or_default();
    ["annotations", "labels"]
        .into_iter()
        .filter_map(|map| object["metadata"][map][key].as_str())
        .any(|value| value.eq_ignore_ascii_case(wanted))
}

/// Whether Kustomize, which Flux runs on all manifests, drops an object.
fn is_local_config(object: &Value) -> bool {
    kustomization::is_local_config(annotation(object, kustomization::LOCAL_CONFIG))
}

/// Whether Flux takes over an entry's fields, which undoes what people did with kubectl.
fn is_cleaned_up(entry: &ManagedFieldsEntry) -> bool {
    entry.manager.starts_with("kubectl")
        || (!entry.is_apply() && ["before-first-apply", FIELD_MANAGER].contains(&&*entry.manager))
}

/// Whether Flux renders further objects from an object of this kind.
pub(crate) fn renders_objects(group: &str, kind: &str) -> bool {
    group == "helm.toolkit.fluxcd.io" && kind == "HelmRelease"
}

/// Whether an object is a Flux Kustomization that changes the objects that it applies.
pub(crate) fn transforms_objects(group: &str, kind: &str, object: &Document) -> bool {
    group == GROUP
        && kind == "Kustomization"
        && TRANSFORMING_FIELDS
            .into_iter()
            .filter_map(|field| object.at(&["spec", field]))
            .any(|value| !kustomization::is_empty(&value.tree))
}
