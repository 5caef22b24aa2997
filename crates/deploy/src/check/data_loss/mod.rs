//! Finds the requests that would lose data.
//!
//! A deletion is assumed to lose data, unless live objects show that it does not. Files can show the
//! state of an object that was exported, but only a cluster can show that there are no others.

mod contents;
mod crd_update;
mod known;
mod volumes;

use std::cell::{OnceCell, RefCell};

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::request::{AdmissionRequest, Operation, RequestExt};
use field_guard_apiserver::server::{refusal, warning};
use field_guard_client::{ClusterClient, NamespacedResources};
use field_guard_manifests::notes::Notes;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::removal;
use crate::objects::Identity;
use crate::request::object_namespace;
use crate::result::AdmissionResult;
use crate::tools::Tools;

pub(super) use known::KnownObjects;

const RULE: &str = "data-loss";
const KEEP_REPLACED: &str = "To keep it, remove what makes the tool delete it, such as helm.sh/hook or a force option, and make only changes that it allows in place.";

/// The check of a deployment's requests for data loss.
pub(super) struct DataLossCheck<'a> {
    known: KnownObjects,
    tools: &'a Tools<'a>,
    catalog: &'a Catalog,
    cluster: Option<&'a ClusterClient>,
    /// Whether a loss is a warning instead of a denial.
    is_allowed: bool,
    /// The cluster's namespaced resources, which are discovered for the first Namespace.
    resources: OnceCell<NamespacedResources>,
    /// The `spec` of the last CRD that was updated, and the findings. One update is often checked in
    /// several ways, and its objects should be listed only once.
    last_crd_update: RefCell<Option<(Value, Vec<ViolationMessage>)>>,
}

/// What a deletion does to the data.
enum Outcome {
    /// Nothing is lost.
    Harmless,
    /// The text says what is lost, or why that is not known.
    Lost(String),
    /// The data stays, but the application no longer finds it.
    Detached { text: String, remedy: &'static str },
}

impl<'a> DataLossCheck<'a> {
    /// Prepares the check. If `is_allowed`, a loss is a warning instead of a denial.
    pub fn new(
        known: KnownObjects,
        tools: &'a Tools<'a>,
        catalog: &'a Catalog,
        cluster: Option<&'a ClusterClient>,
        is_allowed: bool,
    ) -> Self {
        DataLossCheck {
            known,
            tools,
            catalog,
            cluster,
            is_allowed,
            resources: OnceCell::new(),
            last_crd_update: RefCell::default(),
        }
    }

    /// Adds to a request's result what the request would lose or break.
    pub fn check(&self, request: &AdmissionRequest, result: &mut AdmissionResult) {
        let Some(kind) = DataKind::of(&request.kind.group, &request.kind.kind) else {
            return;
        };
        let violations = match (&request.operation, kind) {
            (Operation::Delete, _) => self.deletion(kind, request).into_iter().collect(),
            (Operation::Update, DataKind::Crd) => {
                self.crd_update(request.old_object(), request.object())
            }
            (Operation::Update, DataKind::Volume) => self
                .volume_update(request.old_object(), request.object())
                .into_iter()
                .collect(),
            _ => Vec::new(),
        };
        for violation in violations {
            result.add_violation(violation);
        }
    }

    /// The denial or warning for a DELETE, if it needs one.
    fn deletion(&self, kind: DataKind, request: &AdmissionRequest) -> Option<ViolationMessage> {
        let identity = Identity {
            group: request.kind.group.clone(),
            kind: request.kind.kind.clone(),
            namespace: object_namespace(request).to_owned(),
            name: request.name.clone(),
        };
        // Offline, the request's object has defaults that no cluster has confirmed, such as a phase.
        let from_files = self.cluster.is_none().then(|| self.known.stored(&identity));
        let from_files = from_files.flatten();
        let stored = from_files.as_ref().unwrap_or(request.old_object());
        if is_terminating(stored) {
            return None;
        }
        let outcome = match kind {
            DataKind::Claim => self.claim_deletion(&identity, stored),
            DataKind::Volume => volumes::volume_deletion(stored),
            DataKind::StatefulSet => self.stateful_set_deletion(&identity, stored),
            DataKind::Namespace => self.namespace_deletion(&identity),
            DataKind::Crd => self.crd_deletion(&identity, stored),
        };
        match outcome {
            Outcome::Harmless => None,
            Outcome::Detached { text, remedy } => Some(warning(RULE, "", text, remedy)),
            Outcome::Lost(text) => {
                let is_replaced = self.known.incoming(&identity).is_some();
                let keep = if is_replaced {
                    KEEP_REPLACED.to_owned()
                } else {
                    self.how_to_keep()
                };
                let retain = match kind {
                    DataKind::Claim | DataKind::Volume => {
                        " To keep only the data, first set the volume's spec.persistentVolumeReclaimPolicy to Retain."
                    }
                    DataKind::StatefulSet => {
                        " To keep only the claims, first set whenDeleted to Retain."
                    }
                    DataKind::Namespace | DataKind::Crd => "",
                };
                Some(self.loss("", text, &format!("{keep}{retain}")))
            }
        }
    }

    /// How to keep an object that is no longer in the manifests.
    fn how_to_keep(&self) -> String {
        const NO_PRUNING: &str = "If you do not prune, leave it out of --old.";
        let other_way = match &self.tools.keep_annotations()[..] {
            [] => format!(". {NO_PRUNING}"),
            [only] => format!(", or first deploy it with the annotation \"{only}\"."),
            all => format!(
                ", or first deploy it with your tool's annotation: \"{}\". {NO_PRUNING}",
                all.join("\" or \"")
            ),
        };
        format!("To keep it, put it back in the manifests{other_way}")
    }

    /// The denial for a loss, or the warning if the user accepts losses.
    fn loss(&self, path: &str, text: String, remedy: &str) -> ViolationMessage {
        if self.is_allowed {
            return warning(RULE, path, text, remedy);
        }
        let remedy = format!("{remedy} To accept the loss, give --allow-data-loss.");
        refusal(RULE, path, text, remedy)
    }

    /// Whether the tool deletes an object for good. `stored` needs only its metadata, and defaults to
    /// the object in `--old`.
    fn is_pruned(&self, identity: &Identity, stored: Option<&Value>) -> bool {
        self.known.removed(identity).is_some_and(|old| {
            let old = old.unpacked();
            let manifest = old.to_json();
            let (stored, notes) = (stored.unwrap_or(&manifest), &mut Notes::default());
            removal::is_deleted(self.tools, &old, stored, self.catalog, notes)
        })
    }
}

/// The kinds whose deletion takes data with it.
#[derive(Clone, Copy)]
enum DataKind {
    Claim,
    Volume,
    StatefulSet,
    Namespace,
    Crd,
}

impl DataKind {
    fn of(group: &str, kind: &str) -> Option<DataKind> {
        match (group, kind) {
            ("", volumes::CLAIM) => Some(DataKind::Claim),
            ("", volumes::VOLUME) => Some(DataKind::Volume),
            ("", "Namespace") => Some(DataKind::Namespace),
            ("apps", "StatefulSet") => Some(DataKind::StatefulSet),
            ("apiextensions.k8s.io", "CustomResourceDefinition") => Some(DataKind::Crd),
            _ => None,
        }
    }
}

/// Whether an object is being deleted already.
fn is_terminating(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

/// The string in a field, or `""`.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list. Any other value has none.
fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
