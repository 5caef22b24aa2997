//! Deletions that `denyDelete` does not stop, and those that never end.

use std::collections::BTreeSet;

use field_guard_policy::path::Path;

use super::{Code, Problem, quoted_list};

#[derive(Debug, thiserror::Error)]
pub enum DeletionProblem {
    #[error("an eviction, as by kubectl drain, deletes a Pod with no DELETE for a policy to judge")]
    Eviction,
    #[error(
        "deleting a CustomResourceDefinition deletes its objects, and no policy is asked about them"
    )]
    WithCrd { names: BTreeSet<String> },
    #[error(
        "the exception {exception} admits the namespace controller, so deleting a Namespace deletes the objects in it"
    )]
    WithNamespace { exception: String },
    #[error(
        "the exception {exception} admits the garbage collector, so deleting an object's owner deletes it"
    )]
    WithOwner { exception: String },
    #[error("no rule guards {0}, so one request can change it and the next delete the object")]
    AfterEdit(Path),
    #[error("nobody may remove a finalizer that this entry guards, so a deleted object never goes")]
    StuckFinalizer,
}

impl Problem for DeletionProblem {
    fn code(&self) -> Code {
        match self {
            Self::Eviction => Code::OpenEviction,
            Self::WithCrd { .. } => Code::CrdDeletion,
            Self::WithNamespace { .. } => Code::NamespaceDeletion,
            Self::WithOwner { .. } => Code::OwnerDeletion,
            Self::AfterEdit(_) => Code::EditThenDelete,
            Self::StuckFinalizer => Code::StuckFinalizer,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::Eviction => format!(
                "cover the Pods with a PodDisruptionBudget that allows no disruption, and then use --ignore {}",
                self.code()
            ),
            Self::WithCrd { names } => format!(
                "add a rule with apiGroups: [apiextensions.k8s.io], kinds: [CustomResourceDefinition], names: {} and denyDelete: true",
                quoted_list(names)
            ),
            Self::WithNamespace { .. } => "add a rule with apiGroups: [\"\"], kinds: [Namespace] \
                and denyDelete: true for those namespaces"
                .into(),
            Self::WithOwner { .. } => "leave the garbage collector out of the exception, since \
                whoever may update the object can give it an owner"
                .into(),
            Self::AfterEdit(field) => format!(
                "add {field} to createOnly, in a rule whose when reads only stored values, or use --ignore {} if two steps are meant",
                self.code()
            ),
            Self::StuckFinalizer => "add an exception with action: allow for the user or group of \
                the finalizer's controller"
                .into(),
        }
    }
}
