//! Replica counts that the `scale` subresource changes otherwise than a rule says.

use field_guard_policy::path::Path;

use super::{Code, Problem};

#[derive(Debug, thiserror::Error)]
pub enum ScaleProblem {
    #[error("scale requests are judged as a change at {0}, which createOnly lets through")]
    Idle(Path),
    #[error("{count} of {kind} is {}, but kubectl scale can still change it", if *.is_frozen { "frozen" } else { "restricted" })]
    Open {
        kind: String,
        plural: String,
        count: Path,
        is_frozen: bool,
        remedy: ScaleRemedy,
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

/// Where `scale` can be written.
#[derive(Debug)]
pub enum ScaleRemedy {
    SameRule,
    /// In another rule, whose conditions read these fields in the object that is scaled.
    LookUpParent {
        api_version: Option<String>,
        fields: Vec<Path>,
    },
    AnotherRule,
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
                kind,
                plural,
                count,
                is_frozen,
                remedy,
            } => {
                let scale = scale(plural, count);
                let entry = match is_frozen {
                    true => format!("createOnly: [{count}]"),
                    false => format!("the same createOnly entry for {count}"),
                };
                let way = match remedy {
                    ScaleRemedy::SameRule => format!("write {scale}"),
                    ScaleRemedy::AnotherRule => format!(
                        "add a rule with {entry} and {scale}, leaving out what a scale request cannot tell, which guards more than this rule does"
                    ),
                    ScaleRemedy::LookUpParent {
                        api_version,
                        fields,
                    } => {
                        let api_version = api_version.as_deref().unwrap_or("GROUP/VERSION");
                        let fields =
                            Vec::from_iter(fields.iter().map(Path::to_string)).join(" or ");
                        format!(
                            "add a rule with {entry} and {scale}, and the same conditions, giving each on {fields} object: {{apiVersion: {api_version}, kind: {kind}, name: {{path: metadata.name}}}} and no from"
                        )
                    }
                };
                format!("{way}, or make {count} mutable")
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
