//! Deletions that `denyDelete` does not stop.

use std::collections::BTreeSet;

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
}

impl Problem for DeletionProblem {
    fn code(&self) -> Code {
        match self {
            Self::Eviction => Code::OpenEviction,
            Self::WithCrd { .. } => Code::CrdDeletion,
            Self::WithNamespace { .. } => Code::NamespaceDeletion,
            Self::WithOwner { .. } => Code::OwnerDeletion,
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
        }
    }
}
