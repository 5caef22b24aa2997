//! What a cluster usually assigns to an object after it is created, and then does not let change.
//!
//! A manifest does not show these values, and a write can still remove them: a PUT by leaving them
//! out, and an apply with an empty value. A Service's addresses and node ports are not among them,
//! since the API server puts those back. Nor is a claim's class, since not every cluster has a default.

use serde_json::{Value, json};

use crate::json::ValueExt;
use crate::kinds::Kind;

/// What stands for an assigned value. It is valid as a name and as the value of a label.
pub(super) const PLACEHOLDER: &str = "assigned-by-the-cluster";

const POD_LABELS: &str = "spec.template.metadata.labels";
const JOB_UID_LABELS: [&str; 2] = ["batch.kubernetes.io/controller-uid", "controller-uid"];

/// The assigned values of one kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Assigned {
    /// The volume that a claim is bound to.
    Volume,
    /// The node that a Pod is scheduled to.
    Node,
    /// A Job's selector, and the labels of its Pods that match it.
    JobSelector,
}

impl Assigned {
    /// What the cluster assigns to the object that was created as `stored`. `None` if either that or
    /// the manifest has a value, which is then assumed to be the cluster's.
    pub fn to(stored: &Value, manifest: &Value, kind: Option<&Kind>) -> Option<Self> {
        let assigned = match kind.filter(|kind| kind.is_built_in())?.name.as_str() {
            "Job" if stored.at("spec.manualSelector") != true => Assigned::JobSelector,
            "PersistentVolumeClaim" => Assigned::Volume,
            "Pod" if stored.at("spec.schedulingGates").is_null() => Assigned::Node,
            _ => return None,
        };
        let has_value = |object: &Value| {
            let value = object.at(assigned.path());
            !(value.is_null() || value == "" || *value == json!({}))
        };
        (!has_value(stored) && !has_value(manifest)).then_some(assigned)
    }

    /// The field that is assigned.
    pub fn path(self) -> &'static str {
        match self {
            Assigned::Volume => "spec.volumeName",
            Assigned::Node => "spec.nodeName",
            Assigned::JobSelector => "spec.selector",
        }
    }

    /// Gives an object these values.
    pub fn add_to(self, object: &mut Value) {
        if self != Assigned::JobSelector {
            return object.set(self.path(), PLACEHOLDER);
        }
        object.set_key("spec.selector.matchLabels", JOB_UID_LABELS[0], PLACEHOLDER);
        for label in JOB_UID_LABELS {
            object.set_key(POD_LABELS, label, PLACEHOLDER);
        }
    }

    /// Whether an object still has these values.
    pub fn is_in(self, object: &Value) -> bool {
        if self != Assigned::JobSelector {
            return object.at(self.path()) == PLACEHOLDER;
        }
        let is_labelled = |path| object.at(path)[JOB_UID_LABELS[0]] == PLACEHOLDER;
        is_labelled("spec.selector.matchLabels") && is_labelled(POD_LABELS)
    }

    /// The note for a write that removes these values. `is_replace` says that it is a PUT.
    pub fn note(self, is_replace: bool) -> String {
        let assumption = match self {
            Assigned::Volume => "the claim is assumed to be bound to a volume",
            Assigned::Node => "the Pod is assumed to be scheduled to a node",
            Assigned::JobSelector => {
                "the API server has generated the Job's selector and labelled its Pod template"
            }
        };
        let cause = match self {
            _ if is_replace => "a replace removes that, so apply the manifest instead",
            Assigned::JobSelector => {
                "this write removes that, because it empties or drops spec.selector or spec.template.metadata"
            }
            _ => &format!(
                "an empty {} removes that, so leave the field out; if the previous manifest had it, a patch needs the assigned value instead",
                self.path()
            ),
        };
        format!("{assumption}; {cause}")
    }
}
