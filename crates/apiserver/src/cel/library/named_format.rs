//! The named formats that a rule can validate a string against, such as `format.dns1123Label()`.

use base64::Engine;
use cel::common::types::CelOptional;
use field_guard_policy::names::{is_label, is_subdomain};

use super::{CallError, CallResult, FunctionGroup, opaque, url};
use crate::cel::values::{BoxedVal, List, Opaque, StringFormat, ValueRef, text};

pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "format.byte format.date format.datetime format.dns1035Label format.dns1035LabelPrefix \
        format.dns1123Label format.dns1123LabelPrefix format.dns1123Subdomain \
        format.dns1123SubdomainPrefix format.labelValue format.named format.qualifiedName \
        format.uri format.uuid validate",
    call,
};

type Validator = fn(&str) -> bool;

const FORMATS: [(&str, Validator); 13] = [
    ("byte", is_base64),
    ("date", |value| StringFormat::Date.parse(value).is_some()),
    ("datetime", is_date_time),
    ("dns1035Label", is_1035_label),
    ("dns1035LabelPrefix", |value| {
        is_1035_label(&complete_prefix(value))
    }),
    ("dns1123Label", is_label),
    ("dns1123LabelPrefix", |value| {
        is_label(&complete_prefix(value))
    }),
    ("dns1123Subdomain", is_subdomain),
    ("dns1123SubdomainPrefix", |value| {
        is_subdomain(&complete_prefix(value))
    }),
    ("labelValue", |value| value.is_empty() || is_name(value)),
    ("qualifiedName", is_qualified_name),
    ("uri", url::is_url),
    ("uuid", is_uuid),
];

/// One of the formats, as its index in [`FORMATS`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedFormat(usize);

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    let named = |name: &str| {
        let position = FORMATS.iter().position(|(known, _)| *known == name)?;
        Some(Opaque::Format(NamedFormat(position)))
    };
    let found: Option<BoxedVal> = match (function, operands) {
        ("format.named", [ValueRef::Text(name)]) => {
            named(name).map(|format| Box::new(format) as BoxedVal)
        }
        (
            "validate",
            [
                ValueRef::Opaque(Opaque::Format(format)),
                ValueRef::Text(value),
            ],
        ) => {
            let (name, is_valid) = FORMATS[format.0];
            let errors = || List::of(vec![text(format!("not a valid {name}"))]);
            (!is_valid(value)).then(|| Box::new(errors()) as BoxedVal)
        }
        (_, []) => {
            return opaque(
                function
                    .strip_prefix("format.")
                    .and_then(named)
                    .ok_or(CallError::WrongTypes)?,
            );
        }
        _ => return Err(CallError::WrongTypes),
    };
    Ok(Box::new(CelOptional::from(found)))
}

/// Turns a prefix into a whole name. A prefix may end in a dash, since something will follow it.
fn complete_prefix(prefix: &str) -> String {
    match prefix.strip_suffix('-') {
        Some(start) if !start.is_empty() => format!("{start}a"),
        _ => prefix.to_owned(),
    }
}

fn is_1035_label(text: &str) -> bool {
    is_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase())
}

fn is_name(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text
            .chars()
            .all(|c| is_alphanumeric(c) || "-_.".contains(c))
}

fn is_qualified_name(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_name(name),
        None => is_name(text),
    }
}

fn is_base64(text: &str) -> bool {
    !text.is_empty()
        && base64::engine::general_purpose::STANDARD
            .decode(text)
            .is_ok()
}

fn is_date_time(text: &str) -> bool {
    !text.contains(' ') && chrono::DateTime::parse_from_rfc3339(text).is_ok()
}

/// Whether a string is a UUID, in which each dash is optional.
fn is_uuid(text: &str) -> bool {
    let mut rest = text;
    for (position, length) in [8, 4, 4, 4, 12].into_iter().enumerate() {
        let start = rest
            .strip_prefix('-')
            .filter(|_| position > 0)
            .unwrap_or(rest);
        match start.split_at_checked(length) {
            Some((group, after)) if group.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                rest = after
            }
            _ => return false,
        }
    }
    rest.is_empty()
}
