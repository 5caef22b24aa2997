//! Names and globs that select nothing.

use std::collections::BTreeSet;

use field_guard_analysis::questions::{NAMESPACE_NAME_LABEL, NameOf};
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::Target;

use super::{Code, Problem, quoted_list};

#[derive(Debug, thiserror::Error)]
pub enum NameProblem {
    #[error("there is no group {group}")]
    UnknownGroup { group: String, meant: String },
    #[error("the rule's groups and versions have no kind {kind}")]
    UnknownKind { kind: String, hint: KindHint },
    #[error("{kind} is not served in {}", .versions.join(" or "))]
    NotServed {
        kind: String,
        is_built_in: bool,
        versions: Vec<String>,
        served: BTreeSet<String>,
    },
    #[error("none of the rule's kinds is served in {version}")]
    UnknownVersion {
        version: String,
        served: BTreeSet<String>,
    },
    #[error("there is no resource {resource}")]
    UnknownResource { resource: String, meant: String },
    #[error("{} has no kind {}", .target.api_version, .target.kind)]
    UnknownTarget { target: Target, hint: KindHint },
    #[error("no {} can match {}, in which only * is special", noun(*.name_of), quoted(.written))]
    Impossible {
        name_of: NameOf,
        written: String,
        hint: NameHint,
        /// Whether the rule selects Namespaces, which have their own name where others have a namespace.
        is_for_namespaces: bool,
    },
    #[error("{0} is cluster-scoped, so it is in none of these namespaces")]
    ClusterScoped(String),
    #[error("no schema for {kinds}, so the paths of rule {rule} are not checked")]
    NoSchema { kinds: String, rule: String },
}

/// What is known of a kind that is not where a rule looks for it.
#[derive(Debug)]
pub enum KindHint {
    /// The versions that it is served in.
    Versions(BTreeSet<String>),
    Group(String),
    Spelling(String),
}

/// What a glob that can match nothing was probably meant to say.
#[derive(Debug)]
pub enum NameHint {
    Negation,
    Globs(Vec<String>),
    None,
}

impl Problem for NameProblem {
    fn code(&self) -> Code {
        match self {
            Self::UnknownGroup { .. } => Code::UnknownGroup,
            Self::UnknownKind { .. }
            | Self::NotServed {
                is_built_in: true, ..
            } => Code::UnknownKind,
            // A CRD's versions differ between an operator's releases, so these can be accepted apart.
            Self::UnknownVersion { .. } | Self::NotServed { .. } => Code::UnknownVersion,
            Self::UnknownResource { .. } => Code::UnknownResource,
            Self::UnknownTarget { .. } => Code::UnknownTarget,
            Self::Impossible { .. } => Code::ImpossibleName,
            Self::ClusterScoped(_) => Code::ClusterScoped,
            Self::NoSchema { .. } => Code::NoSchema,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::UnknownGroup { meant, .. } => format!("did you mean \"{meant}\"?"),
            Self::UnknownKind { hint, .. } | Self::UnknownTarget { hint, .. } => match hint {
                KindHint::Versions(served) => its_versions(served),
                KindHint::Group(group) => format!("its group is \"{group}\""),
                KindHint::Spelling(meant) => format!("did you mean {meant}?"),
            },
            Self::NotServed { served, .. } => its_versions(served),
            Self::UnknownVersion { served, .. } => {
                format!("remove it, or use one of {}", quoted_list(served))
            }
            Self::UnknownResource { meant, .. } => format!("did you mean {meant}?"),
            Self::Impossible {
                name_of,
                hint,
                is_for_namespaces,
                ..
            } => match hint {
                NameHint::Negation => way_to_leave_out(*name_of, *is_for_namespaces),
                NameHint::Globs(globs) => format!("write {}", quoted_list(globs)),
                NameHint::None => {
                    format!(
                        "list each {} that is meant, with * for any run of characters",
                        noun(*name_of)
                    )
                }
            },
            Self::ClusterScoped(_) => "add \"\" to namespaces".into(),
            Self::NoSchema { .. } => "--crd adds schemas".into(),
        }
    }
}

fn its_versions(served: &BTreeSet<String>) -> String {
    match served.iter().collect::<Vec<_>>()[..] {
        [] => "its CRD serves no version".to_owned(),
        [only] => format!("its version is {only}"),
        _ => format!("its versions are {}", quoted_list(served)),
    }
}

fn noun(name_of: NameOf) -> &'static str {
    match name_of {
        NameOf::Group => "API group",
        NameOf::Version => "API version",
        NameOf::Kind => "kind",
        NameOf::Namespace => "namespace",
        NameOf::Object => "name",
    }
}

fn way_to_leave_out(name_of: NameOf, is_for_namespaces: bool) -> String {
    let condition = |field| format!("when: [{{path: metadata.{field}, notMatches: [A, B-*]}}]");
    match name_of {
        NameOf::Namespace if is_for_namespaces => format!(
            "leave Namespaces out with {}, in a rule for that kind alone",
            condition("name")
        ),
        NameOf::Namespace => format!(
            "leave namespaces out with {}, or with manifest --namespace-selector '{NAMESPACE_NAME_LABEL} notin (A,B)'",
            condition("namespace")
        ),
        NameOf::Object => format!("leave objects out with {}", condition("name")),
        NameOf::Group | NameOf::Version | NameOf::Kind => {
            format!(
                "nothing can be left out here: list each {} that is meant",
                noun(name_of)
            )
        }
    }
}
