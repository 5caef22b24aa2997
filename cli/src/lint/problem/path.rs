//! Paths and options that do not fit the kinds.

use field_guard_analysis::questions::{DeadEnd, Lack};
use field_guard_policy::path::Path;
use field_guard_policy::quote::nearest;

use super::{Code, Problem};

const MOST_FIELDS_LISTED: usize = 12;

#[derive(Debug, thiserror::Error)]
pub enum PathProblem {
    #[error("{} is not in the schema of {kinds}: {}", .end.path, reason(.end))]
    UnknownPath { kinds: String, end: DeadEnd },
    #[error("the hatch's items have no field {field}")]
    UnknownKeyField { field: String, fields: Vec<String> },
    #[error("{0} is a string, so without compare it can neither increase nor decrease")]
    NoOrder(Path),
    #[error(
        "{0} may be a string such as \"10Gi\", which without compare can neither increase nor decrease"
    )]
    OrderOnlyOfNumbers(Path),
    #[error("{path} is an image reference and no version, so no two values of it have an order")]
    ImageVersion { path: Path, has_literals: bool },
    #[error("the API server writes {0}, so it is never judged")]
    ServerWritten(Path),
    #[error("the API server moves stringData into data before admission")]
    StringData,
    #[error("{kind} has none of the rule's paths, such as {}", .end.path)]
    UntouchedKind { kind: String, end: DeadEnd },
}

impl Problem for PathProblem {
    fn code(&self) -> Code {
        match self {
            Self::UnknownPath { .. } => Code::UnknownPath,
            Self::UnknownKeyField { .. } => Code::UnknownKeyField,
            Self::NoOrder(_) => Code::NoOrder,
            Self::OrderOnlyOfNumbers(_) => Code::IntOrStringOrder,
            Self::ImageVersion { .. } => Code::ImageVersion,
            Self::ServerWritten(_) => Code::ServerWritten,
            Self::StringData => Code::StringData,
            Self::UntouchedKind { .. } => Code::UntouchedKind,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::UnknownPath { end, .. } | Self::UntouchedKind { end, .. } => way_on(end),
            Self::UnknownKeyField { field, fields } => {
                match nearest(field, fields.iter().map(String::as_str)) {
                    Some(meant) => format!("did you mean {meant}?"),
                    None => format!("use one of their fields: {}", fields.join(", ")),
                }
            }
            Self::NoOrder(_) => "add compare: quantity, duration or version".into(),
            Self::OrderOnlyOfNumbers(_) => {
                "if it holds quantities, add compare: quantity, which orders plain numbers too"
                    .into()
            }
            Self::ImageVersion { has_literals, .. } => match has_literals {
                true => {
                    "write compare: imageVersion, and each version as an image, as in \"app:1.2\""
                        .into()
                }
                false => "write compare: imageVersion".into(),
            },
            Self::ServerWritten(_) => "remove the path".into(),
            Self::StringData => "write data in its place".into(),
        }
    }
}

fn place_reached(end: &DeadEnd) -> String {
    match (&end.reached, &end.start) {
        (Some(path), _) | (None, Some(path)) => path.to_string(),
        (None, None) => "the top".to_owned(),
    }
}

fn reason(end: &DeadEnd) -> String {
    let place = place_reached(end);
    match &end.lack {
        Lack::Field(name) => format!("{place} has no field {name}"),
        Lack::Keys(fields) => format!("the items of {place} have no key {}", fields.join(",")),
        Lack::Members => format!("{place} has no members"),
        Lack::Scalars => format!("the items of {place} are maps, and [=text] selects only scalars"),
        Lack::Items => format!("{place} is not a list"),
    }
}

fn way_on(end: &DeadEnd) -> String {
    match (&end.meant, end.fields.split_at_checked(MOST_FIELDS_LISTED)) {
        _ if matches!(end.lack, Lack::Scalars) => {
            format!(
                "select an item by one of its fields, as in {}[KEY=text]",
                place_reached(end)
            )
        }
        (Some(meant), _) => format!("did you mean {meant}?"),
        (None, _) if end.fields.is_empty() && end.reached.is_none() && end.start.is_some() => {
            "these members have no fields: select them in the entry's path, as in [=GLOB]".into()
        }
        (None, _) if end.fields.is_empty() => format!("end the path at {}", place_reached(end)),
        (None, Some((listed, [_, ..]))) => {
            format!("use one of the fields there: {}, …", listed.join(", "))
        }
        (None, _) => format!("use one of the fields there: {}", end.fields.join(", ")),
    }
}
