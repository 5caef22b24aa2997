//! The ways in which a value can break its schema, and their wording.

use serde_json::{Number, Value};

use super::formats::Format;
use crate::SchemaType;
use crate::server::custom::position::Position;
use crate::server::custom::wording::{display_value, enumerate, pattern_text};
use crate::wording::counted;

const MAX_LISTED_OPTIONS: usize = 12;
const MAX_LISTED_FIELDS: usize = 4;

/// How a value breaks its schema.
pub enum Problem<'s> {
    /// It is not of this type.
    Type(SchemaType),
    /// It is required, and absent.
    Missing,
    /// Its parent has `additionalProperties: false`.
    Forbidden,
    /// It is none of these.
    NotInEnum(&'s [Value]),
    /// It is a number beyond a bound. The relation is what it should have, such as "at least".
    Bound(&'static str, &'s Number),
    /// It is not a multiple of this.
    NotAMultiple(&'s Number),
    /// It is an integer, and the API server rounds this `multipleOf` down before it divides.
    RoundedFactor(&'s Number),
    /// It is a number that this format cannot hold.
    OutOfRange(&'static str),
    /// This keyword's own value does not fit this format, so the API server refuses any number.
    KeywordOutOfRange(&'static str, &'static str),
    /// It is too long or too short.
    Size {
        unit: Unit,
        size: usize,
        limit: Limit,
    },
    /// It does not match this pattern.
    Pattern(&'s str),
    /// It is not in this format.
    Format(&'static Format),
    /// It fits no schema of an `anyOf` or a `oneOf`. This may list what each of them requires.
    MatchesNone(Option<String>),
    /// It fits both of these schemas of a `oneOf`.
    MatchesSeveral([&'s Value; 2]),
    /// It fits this schema of a `not`.
    MatchesNot(&'s Value),
}

/// What a size is counted in.
#[derive(Clone, Copy)]
pub enum Unit {
    Character,
    Item,
    Field,
}

/// A limit on a size.
#[derive(Clone, Copy)]
pub enum Limit {
    AtLeast(u64),
    AtMost(u64),
}

impl Unit {
    /// The keywords for the smallest and the largest size.
    pub fn keywords(self) -> [&'static str; 2] {
        match self {
            Unit::Character => ["minLength", "maxLength"],
            Unit::Item => ["minItems", "maxItems"],
            Unit::Field => ["minProperties", "maxProperties"],
        }
    }

    /// A size in words, such as `1 item`.
    fn count(self, size: u64) -> String {
        let noun = match self {
            Unit::Character => "character",
            Unit::Item => "item",
            Unit::Field => "field",
        };
        counted(size as usize, noun)
    }
}

impl Problem<'_> {
    /// Whether the API server skips the CEL rules of an object that has this problem.
    pub fn blocks_rules(&self) -> bool {
        matches!(
            self,
            Problem::Type(_)
                | Problem::Missing
                | Problem::NotInEnum(_)
                | Problem::Format(_)
                | Problem::MatchesNone(_)
                | Problem::Size {
                    limit: Limit::AtMost(_),
                    ..
                }
        )
    }

    /// What is wrong with a value, in words that follow its field's name.
    pub fn complaint(&self, value: &Value) -> String {
        let (shown, required) = (display_value(value), self.requirement());
        match self {
            Problem::Missing => "is missing (the CRD requires it)".to_owned(),
            Problem::Forbidden => "is not allowed (the CRD forbids additional fields)".to_owned(),
            Problem::Size { unit, size, .. } => {
                let size = unit.count(*size as u64);
                match unit {
                    Unit::Character => {
                        format!("cannot be {shown}, which has {size} (the CRD requires {required})")
                    }
                    _ => format!("cannot have {size} (the CRD requires {required})"),
                }
            }
            Problem::RoundedFactor(factor) => format!(
                "cannot be {shown} (for a whole number, the API server rounds down the CRD's multipleOf of {factor})"
            ),
            Problem::KeywordOutOfRange(keyword, format) => format!(
                "cannot be {shown}, or any other number (the CRD's {keyword} does not fit in the format {format}, which Kubernetes enforces from 1.36)"
            ),
            _ => format!("cannot be {shown} (the CRD requires {required})"),
        }
    }

    /// What the schema asks for, such as `an integer` or `at most 3 items`.
    pub fn requirement(&self) -> String {
        match self {
            Problem::Type(wanted) => type_name(*wanted).to_owned(),
            Problem::Missing => "a value".to_owned(),
            Problem::Forbidden | Problem::KeywordOutOfRange(..) => "no value".to_owned(),
            Problem::NotInEnum(options) => {
                // The API server refuses a null even if it is listed.
                let options: Vec<_> = options.iter().filter(|option| !option.is_null()).collect();
                enumerate(
                    options.into_iter().map(display_value),
                    MAX_LISTED_OPTIONS,
                    "or",
                )
            }
            Problem::Bound(relation, bound) => format!("{relation} {bound}"),
            Problem::NotAMultiple(factor) | Problem::RoundedFactor(factor) => {
                format!("a multiple of {factor}")
            }
            Problem::OutOfRange(format) => {
                format!("the format {format}, which Kubernetes enforces from 1.36")
            }
            Problem::Size { unit, limit, .. } => match limit {
                Limit::AtLeast(size) => format!("at least {}", unit.count(*size)),
                Limit::AtMost(size) => format!("at most {}", unit.count(*size)),
            },
            Problem::Pattern(pattern) => format!("a match for {}", pattern_text(pattern)),
            Problem::Format(format) => format.description.to_owned(),
            Problem::MatchesNone(Some(needs)) => needs.clone(),
            Problem::MatchesNone(None) => "one of several other forms".to_owned(),
            Problem::MatchesSeveral(schemas) => {
                let [first, second] = schemas.map(describe_schema);
                format!("{first} or {second}, but not both")
            }
            Problem::MatchesNot(schema) => format!("anything but {}", describe_schema(schema)),
        }
    }

    /// What the user can do about a value that has this problem.
    pub fn remedy(&self, value: &Value) -> &'static str {
        match (self, value) {
            (Problem::Type(SchemaType::Object | SchemaType::Array), Value::Null) => {
                "Give it some content, or leave it out. A server-side apply also leaves a null where it empties a map or a list."
            }
            (Problem::Type(_) | Problem::NotInEnum(_), Value::Null) => {
                "Give it a value, or leave it out."
            }
            (Problem::Type(SchemaType::String), Value::Number(_) | Value::Bool(_)) => {
                "Put the value in quotes."
            }
            (Problem::Type(wanted), Value::String(text)) if is_quoted(text, *wanted) => {
                "Remove the quotes."
            }
            (Problem::Type(_), _) => "Use a value of that type.",
            (Problem::Missing, _) => "Set the field.",
            (Problem::Forbidden, _) => "Remove the field.",
            (Problem::NotInEnum(_), _) => "Use one of the allowed values.",
            (Problem::OutOfRange(_), _) => {
                "Use a smaller number, or give your cluster's version with --kube-version."
            }
            (Problem::KeywordOutOfRange(..), _) => {
                "Use a release of the CRD in which that is corrected, or give your cluster's version with --kube-version."
            }
            (Problem::RoundedFactor(_), _) => {
                "Use a release of the CRD in which that is corrected, or leave the field out."
            }
            (Problem::Size { limit, .. }, _) => match (limit, value) {
                (Limit::AtMost(_), Value::String(_)) => "Use a shorter value.",
                (Limit::AtLeast(_), Value::String(_)) => "Use a longer value.",
                (Limit::AtMost(_), _) => "Remove some of them.",
                (Limit::AtLeast(_), _) => "Add more, or leave the field out if it is optional.",
            },
            (Problem::MatchesSeveral(_), _) => "Keep only one of them.",
            (Problem::Pattern(_) | Problem::Format(_), _) => "Write the value in that form.",
            _ => "Use a value that the CRD allows.",
        }
    }
}

fn type_name(schema_type: SchemaType) -> &'static str {
    match schema_type {
        SchemaType::Object => "a map",
        SchemaType::Array => "a list",
        SchemaType::String => "a string",
        SchemaType::Integer => "an integer",
        SchemaType::Number => "a number",
        SchemaType::Boolean => "true or false",
        SchemaType::IntOrString => "an integer or a string",
        SchemaType::Unspecified => "another value",
    }
}

/// Whether a string would be of a type if it were written without quotes.
fn is_quoted(text: &str, wanted: SchemaType) -> bool {
    match wanted {
        SchemaType::Integer => text.parse::<i64>().is_ok(),
        SchemaType::Number => text.parse::<Number>().is_ok(),
        SchemaType::Boolean => text.parse::<bool>().is_ok(),
        _ => false,
    }
}

/// A nested schema in words. Most of them only list required fields, and the others are shown.
fn describe_schema(schema: &Value) -> String {
    let is_alone = schema
        .as_object()
        .is_some_and(|keywords| keywords.len() == 1);
    match (schema["required"].as_array(), schema["enum"].as_array()) {
        (Some(names), _) if is_alone && !names.is_empty() => {
            let name = |name: &Value| {
                let name = name.as_str().unwrap_or_default();
                Position::ROOT.field(name).path().to_string()
            };
            enumerate(names.iter().map(name), MAX_LISTED_FIELDS, "with")
        }
        (_, Some(options)) if is_alone => Problem::NotInEnum(options).requirement(),
        _ => format!("the form {}", display_value(schema)),
    }
}
