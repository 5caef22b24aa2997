//! Writes that no policy is sent, and what the API server does after a policy has answered.

use std::collections::BTreeSet;

use field_guard_analysis::questions::{AliasGap, Harm};
use field_guard_policy::path::Path;

use super::{Code, Problem};
use field_guard_apiserver::kinds::builtin::EXEMPT_GROUP;

#[derive(Debug, thiserror::Error)]
pub enum ServerProblem {
    #[error("pods/binding writes a Pod's {field}, and its request carries a Binding, not the Pod")]
    Binding { field: &'static str },
    #[error(
        "from Kubernetes 1.35 on, pods/binding copies a Binding's labels to the Pod, unseen by this rule"
    )]
    BindingLabels,
    #[error("the API server sends no webhook a request for {}", .0.join(", "))]
    ExemptKinds(Vec<String>),
    #[error(
        "the rule's globs also match kinds of {EXEMPT_GROUP}, which the API server sends to no webhook"
    )]
    ExemptByWildcard,
    #[error(
        "Kubewarden usually runs in {0}, and by default no policy is sent what happens in its namespace"
    )]
    KubewardenNamespace(&'static str),
    #[error("{}", harm(.0))]
    ServiceAccountAlias(AliasGap),
    #[error(
        "a revert of spec.type leaves {} as the API server set it for the new type, so the write is refused with 422", joined(.0)
    )]
    ServiceTypeDefaults(BTreeSet<Path>),
}

impl Problem for ServerProblem {
    fn code(&self) -> Code {
        match self {
            Self::Binding { .. } => Code::OpenBinding,
            Self::BindingLabels => Code::BindingLabels,
            Self::ExemptKinds(_) => Code::ExemptKind,
            Self::ExemptByWildcard => Code::ExemptByWildcard,
            Self::KubewardenNamespace(_) => Code::KubewardenNamespace,
            Self::ServiceAccountAlias(_) => Code::ServiceAccountAlias,
            Self::ServiceTypeDefaults(_) => Code::ServiceTypeDefaults,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::Binding { .. } | Self::BindingLabels => format!(
                "let only schedulers create pods/binding and bindings in RBAC, and then use --ignore {}",
                self.code()
            ),
            Self::ExemptKinds(_) => {
                "take them out of the rule, and limit who may write them in RBAC".into()
            }
            Self::ExemptByWildcard => "limit who may write them in RBAC".into(),
            Self::KubewardenNamespace(_) => "set allowInsideAdmissionControllerNamespace: true in \
                the policy, or limit who may write there in RBAC"
                .into(),
            Self::ServiceAccountAlias(AliasGap {
                guarded,
                free,
                harm,
            }) => match harm {
                Harm::Refills => format!("add {free} to the same entry"),
                Harm::FreesInVain => format!("free {guarded} in the same way"),
            },
            Self::ServiceTypeDefaults(fields) => format!(
                "add {} to createOnly, in an entry that does not allow set",
                joined(fields)
            ),
        }
    }
}

fn joined(fields: &BTreeSet<Path>) -> String {
    Vec::from_iter(fields.iter().map(Path::to_string)).join(" and ")
}

fn harm(
    AliasGap {
        guarded,
        free,
        harm,
    }: &AliasGap,
) -> String {
    match harm {
        Harm::Refills => {
            format!(
                "after a revert the API server fills {guarded} again from {free}, so the write is denied"
            )
        }
        Harm::FreesInVain => {
            format!(
                "{free} cannot change, since the API server keeps it equal to {guarded}, which is guarded"
            )
        }
    }
}
