//! Ways round a rule through another API version.

use field_guard_policy::path::Path;

use super::{Code, Problem, quoted_list};

#[derive(Debug, thiserror::Error)]
pub enum VersionProblem {
    #[error("a write of {resource} in {written} passes rule {rule}, which has to see it as {}", .needed.join(" or "))]
    NotConverted {
        rule: String,
        resource: String,
        written: String,
        needed: Vec<String>,
    },
    #[error(
        "rule {rule} judges a write of {resource} in {written} without the fields that only {} has, which the conversion webhook may let such a write change, for example through an annotation",
        .needed.join(" or ")
    )]
    OtherFields {
        rule: String,
        resource: String,
        written: String,
        needed: Vec<String>,
    },
    #[error(
        "an Event that is written in the API group \"{group}\" passes rule {rule}, since it is not converted to the rule's group"
    )]
    OtherEventGroup { rule: String, group: &'static str },
    #[error(
        "a write of {resource} in {written} passes, since no version that the rule is judged in has that subresource"
    )]
    NoSuchSubresource { resource: String, written: String },
    #[error(
        "{written} of {kind} lacks {field}, and no webhook converts it, so a write or delete through {written} drops the field before any policy sees it"
    )]
    Pruned {
        field: Path,
        kind: String,
        written: String,
    },
    #[error("{path} is not the same in each version of {kind} ({}), so a manager that wrote it in another version is not seen to own it", .versions.join(", "))]
    OwnersInOtherVersions {
        path: Path,
        kind: String,
        versions: Vec<String>,
    },
}

impl Problem for VersionProblem {
    fn code(&self) -> Code {
        match self {
            Self::NotConverted { .. }
            | Self::OtherEventGroup { .. }
            | Self::NoSuchSubresource { .. } => Code::OpenVersion,
            Self::OtherFields { .. } => Code::UnconvertedVersion,
            Self::Pruned { .. } => Code::PrunedField,
            Self::OwnersInOtherVersions { .. } => Code::OwnershipAcrossVersions,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::NotConverted { needed, .. } | Self::OtherFields { needed, .. } => format!(
                "let field-guard manifest --crd print the policies, or give the rule one whose webhook rules list only {} with matchPolicy: Equivalent",
                quoted_list(needed)
            ),
            Self::OtherEventGroup { group, .. } => format!(
                "let field-guard manifest print the policies, or give the rule one with matchPolicy: Equivalent whose webhook rules do not match events in \"{group}\""
            ),
            Self::NoSuchSubresource { written, .. } => format!(
                "add a rule for {written}, or give the rule's version that subresource in the CRD"
            ),
            Self::Pruned { field, written, .. } => format!(
                "add {field} to {written}, use a conversion webhook, or stop serving and storing {written}; if the CRD is from Kubebuilder's config/crd/bases, Kustomize may add the webhook later, so give --crd the output of kustomize build config/crd, or use --live"
            ),
            Self::OwnersInOtherVersions { .. } => {
                "guard it with createOnly and except its owner, or have all its writers use one version and accept the finding".into()
            }
        }
    }
}
