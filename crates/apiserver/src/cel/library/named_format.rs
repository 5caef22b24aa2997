//! The named formats that a rule can validate a string against, such as `format.dns1123Label()`.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{CallError, CallResult, FunctionGroup};
use crate::cel::url::is_url;
use crate::cel::values::{BoxedVal, Opaque, ValueRef, date, list_of, optional, text};
use crate::name_formats::{DNS_1035_LABEL, DNS_LABEL, DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME};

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
    ("dns1035Label", |value| DNS_1035_LABEL.allows(value)),
    ("dns1035LabelPrefix", |value| {
        DNS_1035_LABEL.allows(&complete_prefix(value))
    }),
    ("dns1123Label", |value| DNS_LABEL.allows(value)),
    ("dns1123LabelPrefix", |value| {
        DNS_LABEL.allows(&complete_prefix(value))
    }),
    ("dns1123Subdomain", |value| DNS_SUBDOMAIN.allows(value)),
    ("dns1123SubdomainPrefix", |value| {
        DNS_SUBDOMAIN.allows(&complete_prefix(value))
    }),
    ("labelValue", |value| {
        value.is_empty() || LABEL_VALUE.allows(value)
    }),
    ("qualifiedName", |value| QUALIFIED_NAME.allows(value)),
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
