//! Replica counts that the `scale` subresource changes otherwise than a rule says.

use field_guard_policy::internal::Path;

use super::{Code, Problem};

#[derive(Debug, thiserror::Error)]
pub enum ScaleProblem {
    #[error("scale requests are judged as a change at {0}, which createOnly lets through")]
    Idle(Path),
    #[error("{count} of {kind} is frozen, but kubectl scale can still change it")]
    Open {
        kind: String,
        plural: String,
        count: Path,
        needs_another_rule: bool,
    },
    #[error(
        "kubectl scale can still change {count} of {kind}, since only createOnly judges scale requests"
    )]
    Unjudged {
        kind: String,
        plural: String,
        count: Path,
    },
    #[error(
        "{count} of {kind} may be unset, and a validating policy is then told 0, so default and set do not apply to a first scale"
    )]
    UnsetCount { kind: String, count: Path },
}

impl Problem for ScaleProblem {
    fn code(&self) -> Code {
        match self {
            Self::Idle(_) => Code::IdleScale,
            Self::Open { .. } | Self::Unjudged { .. } => Code::OpenScale,
            Self::UnsetCount { .. } => Code::UnsetCount,
        }
    }

    fn fix(&self) -> String {
        let scale =
            |plural, count| format!("scale: {{resources: [{plural}], replicasPath: {count}}}");
        match self {
            Self::Idle(count) => format!("add {count} to createOnly, or correct replicasPath"),
            Self::Open {
                plural,
                count,
                needs_another_rule,
                ..
            } => {
                let opening = match needs_another_rule {
                    true => format!("add a rule with createOnly: [{count}] and"),
                    false => "write".to_owned(),
                };
                format!(
                    "{opening} {}, or make {count} mutable",
                    scale(plural, count)
                )
            }
            Self::Unjudged { plural, count, .. } => format!(
                "add a rule with createOnly: [{count}] and {}, and an exception for those who may scale",
                scale(plural, count)
            ),
            Self::UnsetCount { count, .. } => {
                format!("give {count} a default in the CRD, or make it required")
            }
        }
    }
}
