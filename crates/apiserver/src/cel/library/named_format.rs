//! The named formats that a rule can validate a string against, such as `format.dns1123Label()`.

use base64::prelude::{BASE64_STANDARD, Engine};
use field_guard_policy::names::is_label;

use super::{CallError, CallResult, FunctionGroup};
use crate::cel::url::{has_only, is_url};
use crate::cel::values::{BoxedVal, Opaque, ValueRef, date, list_of, optional, text};

/// The functions on named formats.
pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "format.byte format.date format.datetime format.dns1035Label format.dns1035LabelPrefix \
        format.dns1123Label format.dns1123LabelPrefix format.dns1123Subdomain \
        format.dns1123SubdomainPrefix format.labelValue format.named format.qualifiedName \
        format.uri format.uuid validate",
    call,
};

/// Whether a string is in one format.
type Validator = fn(&str) -> bool;

/// The formats, by name.
const FORMATS: [(&str, Validator); 13] = [
    ("byte", is_base64),
    ("date", |value| date(value).is_some()),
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
    ("uri", is_url),
    ("uuid", is_uuid),
];

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    use ValueRef::Text;
    match (function, operands) {
        ("format.named", [Text(name)]) => Ok(optional(named(name))),
        ("validate", [ValueRef::Opaque(Opaque::Format(index)), Text(value)]) => {
            let (name, is_valid) = FORMATS[*index];
            let errors = || list_of(vec![text(format!("not a valid {name}"))]);
            Ok(optional((!is_valid(value)).then(errors)))
        }
        (_, []) => {
            let format = function.strip_prefix("format.").and_then(named);
            format.ok_or(CallError::WrongTypes)
        }
        _ => Err(CallError::WrongTypes),
    }
}

/// The format of this name, as a CEL value.
fn named(name: &str) -> Option<BoxedVal> {
    let index = FORMATS.iter().position(|(known, _)| *known == name)?;
    Some(Box::new(Opaque::Format(index)))
}

/// Turns a prefix into a whole name. A prefix may end in a dash, since something will follow it.
fn complete_prefix(prefix: &str) -> String {
    match prefix.strip_suffix('-') {
        Some(start) if !start.is_empty() => format!("{start}a"),
        _ => prefix.to_owned(),
    }
}

/// Whether a string is a DNS subdomain as Kubernetes defines it, with no limit on a part's length.
fn is_subdomain(text: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && part.trim_matches('-') == part;
    text.len() <= 253
        && has_only(text, "-.")
        && !text.contains(|c: char| c.is_ascii_uppercase())
        && text.split('.').all(is_part)
}

fn is_1035_label(text: &str) -> bool {
    is_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase())
}

/// Whether a string is a label's value, or its key without the prefix.
fn is_name(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && has_only(text, "-_.")
}

fn is_qualified_name(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_name(name),
        None => is_name(text),
    }
}

fn is_base64(text: &str) -> bool {
    !text.is_empty() && BASE64_STANDARD.decode(text).is_ok()
}

fn is_date_time(text: &str) -> bool {
    !text.contains(' ') && chrono::DateTime::parse_from_rfc3339(text).is_ok()
}

/// Whether a string is a UUID, in which each dash is optional.
fn is_uuid(text: &str) -> bool {
    let mut rest = text;
    for (position, length) in [8, 4, 4, 4, 12].into_iter().enumerate() {
        if position > 0 {
            rest = rest.strip_prefix('-').unwrap_or(rest);
        }
        let is_hex = |group: &str| group.bytes().all(|byte| byte.is_ascii_hexdigit());
        match rest.split_at_checked(length) {
            Some((group, after)) if is_hex(group) => rest = after,
            _ => return false,
        }
    }
    rest.is_empty()
}
