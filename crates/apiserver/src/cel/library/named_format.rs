//! The formats that a rule can hold a string against, such as `format.dns1123Label()`.

use base64::Engine;
use cel::common::types::CelOptional;
use field_guard_policy::names::{is_label, is_subdomain};

use super::{Outcome, Part, Refusal, opaque, url};
use crate::cel::values::{Boxed, Format, List, Opaque, View, text};

pub const PART: Part = Part {
    names: "format.byte format.date format.datetime format.dns1035Label format.dns1035LabelPrefix \
        format.dns1123Label format.dns1123LabelPrefix format.dns1123Subdomain \
        format.dns1123SubdomainPrefix format.labelValue format.named format.qualifiedName \
        format.uri format.uuid validate",
    call,
};

type Test = fn(&str) -> bool;

const FORMATS: [(&str, Test); 13] = [
    ("byte", is_base64),
    ("date", |it| Format::Date.read(it).is_some()),
    ("datetime", is_date_time),
    ("dns1035Label", is_1035_label),
    ("dns1035LabelPrefix", |it| is_1035_label(&completed(it))),
    ("dns1123Label", is_label),
    ("dns1123LabelPrefix", |it| is_label(&completed(it))),
    ("dns1123Subdomain", is_subdomain),
    ("dns1123SubdomainPrefix", |it| is_subdomain(&completed(it))),
    ("labelValue", |it| it.is_empty() || is_name(it)),
    ("qualifiedName", is_qualified_name),
    ("uri", url::is_url),
    ("uuid", is_uuid),
];

/// A position in the table of formats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedFormat(usize);

fn call(function: &str, operands: &[View]) -> Outcome {
    let named = |name: &str| {
        let position = FORMATS.iter().position(|(it, _)| *it == name)?;
        Some(Opaque::Format(NamedFormat(position)))
    };
    let found: Option<Boxed> = match (function, operands) {
        ("format.named", [View::Text(name)]) => named(name).map(|it| Box::new(it) as Boxed),
        ("validate", [View::Opaque(Opaque::Format(format)), View::Text(value)]) => {
            let (name, is_valid) = FORMATS[format.0];
            let complaints = || List::of(vec![text(format!("not a valid {name}"))]);
            (!is_valid(value)).then(|| Box::new(complaints()) as Boxed)
        }
        (_, []) => {
            return opaque(
                function
                    .strip_prefix("format.")
                    .and_then(named)
                    .ok_or(Refusal::WrongTypes)?,
            );
        }
        _ => return Err(Refusal::WrongTypes),
    };
    Ok(Box::new(CelOptional::from(found)))
}

/// A prefix may end in a dash, since something will follow it.
fn completed(prefix: &str) -> String {
    match prefix.strip_suffix('-') {
        Some(start) if !start.is_empty() => format!("{start}a"),
        _ => prefix.to_owned(),
    }
}

fn is_1035_label(text: &str) -> bool {
    is_label(text) && text.starts_with(|it: char| it.is_ascii_lowercase())
}

fn is_name(text: &str) -> bool {
    let is_alphanumeric = |it: char| it.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text
            .chars()
            .all(|it| is_alphanumeric(it) || "-_.".contains(it))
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

/// Each dash may be left out.
fn is_uuid(text: &str) -> bool {
    let mut rest = text;
    for (position, length) in [8, 4, 4, 4, 12].into_iter().enumerate() {
        let start = rest
            .strip_prefix('-')
            .filter(|_| position > 0)
            .unwrap_or(rest);
        match start.split_at_checked(length) {
            Some((group, after)) if group.bytes().all(|it| it.is_ascii_hexdigit()) => rest = after,
            _ => return false,
        }
    }
    rest.is_empty()
}
