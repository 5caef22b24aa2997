//! What a policy document fails to give one of its rules.

use field_guard_policy::settings::Target;

use super::{Code, Problem};

#[derive(Debug, thiserror::Error)]
pub enum InstallationProblem {
    #[error("{0}")]
    NeverSent(Unsent),
    #[error("{0} to stop those who may write that subresource")]
    OpenSubresource(Unsent),
    #[error(
        "{policy} is sent only its own namespace's objects, and rule {rule} selects none of them"
    )]
    OutsideNamespace { policy: String, rule: String },
    #[error("rule {rule} reverts, but {policy} may not mutate, so each revert becomes a rejection")]
    CannotMutate { policy: String, rule: String },
    #[error("{policy} may not look up {} {}, so every such look-up fails", .target.api_version, .target.kind)]
    NotGranted {
        policy: String,
        target: Target,
        is_namespaced: bool,
    },
}

/// A request that a rule needs, and that its policy's webhook rules do not ask for.
#[derive(Debug, thiserror::Error)]
#[error("{policy} is never sent {operation} of {resource} ({subject}), which rule {rule} needs")]
pub struct Unsent {
    pub policy: String,
    pub rule: String,
    pub subject: String,
    pub group: String,
    pub version: String,
    pub resource: String,
    pub operation: &'static str,
}

impl Problem for InstallationProblem {
    fn code(&self) -> Code {
        match self {
            Self::NeverSent(_) => Code::NeverSent,
            Self::OpenSubresource(_) => Code::OpenSubresource,
            Self::OutsideNamespace { .. } => Code::OutsideNamespace,
            Self::CannotMutate { .. } => Code::CannotMutate,
            Self::NotGranted { .. } => Code::NotGranted,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::NeverSent(unsent) | Self::OpenSubresource(unsent) => {
                let Unsent {
                    group,
                    version,
                    resource,
                    operation,
                    ..
                } = unsent;
                format!(
                    "add to spec.rules: {{apiGroups: [\"{group}\"], apiVersions: [\"{version}\"], resources: [\"{resource}\"], operations: [{operation}]}}"
                )
            }
            Self::OutsideNamespace { .. } => "make it a ClusterAdmissionPolicy".into(),
            Self::CannotMutate { .. } => {
                "let field-guard manifest print both policies, or set mutating: true and keep a second policy with mutating: false".into()
            }
            Self::NotGranted {
                target: Target { api_version, kind },
                is_namespaced,
                ..
            } => {
                let entry = format!("{{apiVersion: {api_version}, kind: {kind}}}");
                match is_namespaced {
                    true => format!(
                        "an AdmissionPolicy can look nothing up: make it a ClusterAdmissionPolicy with {entry} in contextAwareResources"
                    ),
                    false => format!("add {entry} to spec.contextAwareResources"),
                }
            }
        }
    }
}
