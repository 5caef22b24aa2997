//! Whether a value has its field's type, and its format if it is a quantity, base64 or a time.

use chrono::{NaiveDateTime, Timelike};
use serde_json::Value;

use super::Decoding;
use crate::quantity::{Quantity, QuantityError};
use crate::schema::{Encoding, Schema, SchemaType};
use crate::server::field_errors::FieldError;

/// The rule that a value of a wrong type or format breaks.
pub(super) const RULE: &str = "field-type";

/// Checks a value that is a scalar, or is a list or a map where its field takes none.
pub(super) fn check<'v>(
    value: &'v Value,
    schema: Schema,
    decoding: Decoding,
) -> Option<FieldError<'v>> {
    let field = schema.go_field()?;
    match (schema.declared_type(), field.encoding, value) {
        (_, Encoding::Quantity(_), Value::Number(_))
        | (SchemaType::Number, _, Value::Number(_))
        | (SchemaType::Boolean, _, Value::Bool(_))
        | (SchemaType::Unspecified, ..) => None,
        (SchemaType::String | SchemaType::IntOrString, encoding, Value::String(text)) => {
            check_format(value, text, encoding)
        }
        (SchemaType::Integer, _, Value::Number(_)) => {
            let wraps = decoding == Decoding::ServerSideApply;
            check_integer(value, field.is_int32, wraps)
        }
        (SchemaType::IntOrString, _, Value::Number(_)) => check_integer(value, true, false),
        // Go's JSON decoder also reads bytes from a list of numbers.
        (_, Encoding::Bytes, Value::Array(items))
            if decoding != Decoding::ServerSideApply && items.iter().all(is_byte) =>
        {
            None
        }
        _ => Some(wrong_type(value, schema)),
    }
}

/// The number of bytes that a text encodes, if Go reads it as base64.
pub(in crate::server) fn base64_length(text: &str) -> Option<usize> {
    let (mut digits, mut padding) = (0, 0);
    for byte in text.bytes() {
        match byte {
            b'\r' | b'\n' => {}
            b'=' => padding += 1,
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' if padding == 0 => digits += 1,
            _ => return None,
        }
    }
    (padding <= 2 && (digits + padding) % 4 == 0).then_some(digits * 3 / 4)
}

fn is_byte(value: &Value) -> bool {
    value.is_null() || value.as_u64().is_some_and(|number| number <= 255)
}

fn check_format<'v>(value: &'v Value, text: &str, encoding: Encoding) -> Option<FieldError<'v>> {
    let error = |problem, remedy| FieldError::new(RULE, value, problem, remedy);
    match encoding {
        Encoding::Bytes if base64_length(text).is_none() => Some(
            error(
                "is not valid base64",
                "Encode the value with base64, including the padding. A Secret takes plain text under stringData.",
            )
            .without_value(),
        ),
        Encoding::Quantity(_) if !is_quantity(text) => Some(error(
            "is not a valid quantity",
            "Write a number with an optional suffix, such as 500m, 2, 128Mi or 1G. The suffixes are case-sensitive.",
        )),
        Encoding::Time if fraction_digits(text).is_none() => Some(error(
            "is not a valid time",
            "Write a time such as 2030-01-31T12:00:00Z, or remove the field.",
        )),
        Encoding::MicroTime if fraction_digits(text) != Some(6) => Some(error(
            "is not a valid time with microseconds",
            "Write a time such as 2030-01-31T12:00:00.000000Z, or remove the field.",
        )),
        _ => None,
    }
}

fn is_quantity(text: &str) -> bool {
    // Go trims the text while it is still JSON, in which a tab or a line break is an escape.
    let trimmed = text.trim_matches(|c: char| c.is_whitespace() && !c.is_control());
    Quantity::parse(trimmed) != Err(QuantityError::Invalid)
}

/// The number of digits after the seconds, if Go reads the text as an RFC 3339 time.
fn fraction_digits(text: &str) -> Option<usize> {
    let (time, rest) = NaiveDateTime::parse_and_remainder(text, "%Y-%m-%dT%H:%M:%S").ok()?;
    let (fraction, zone) = match rest.strip_prefix(['.', ',']) {
        Some(rest) => {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            (digits > 0).then(|| rest.split_at(digits))?
        }
        None => ("", rest),
    };
    let is_zone = matches!(
        zone.as_bytes(),
        b"Z" | [
            b'+' | b'-',
            b'0'..=b'2',
            b'0'..=b'9',
            b':',
            b'0'..=b'6',
            b'0'..=b'9'
        ]
    );
    let is_leap_second = time.nanosecond() > 0;
    (is_zone && !is_leap_second).then_some(fraction.len())
}

/// Checks a number in an integer field. Every client sends `2.0` as `2`.
///
/// `wraps` says that the API server keeps the low bits of a number that is too large, as a
/// server-side apply does. Validation then refuses the result if it is negative.
fn check_integer(value: &Value, is_int32: bool, wraps: bool) -> Option<FieldError<'_>> {
    let float = value.as_f64()?;
    if float.fract() != 0.0 {
        let remedy = "Write a whole number.";
        return Some(FieldError::new(RULE, value, "is not an integer", remedy));
    }
    let fits_int64 = float.abs() < i64::MAX as f64;
    let integer = value.as_i64().or(fits_int64.then_some(float as i64));
    let (bits, max) = match integer {
        Some(integer) if !is_int32 || i32::try_from(integer).is_ok() => return None,
        _ if is_int32 => (32, i32::MAX.into()),
        _ => (64, i64::MAX),
    };
    let problem = format!("does not fit in an integer of {bits} bits");
    let remedy = format!("Write a number up to {max}.");
    let mut error = FieldError::new(RULE, value, problem, remedy);
    if wraps && integer.is_some_and(|integer| integer as i32 >= 0) {
        error.problem += ", so the API server stores another number";
        error = error.into_warning();
    }
    Some(error)
}

fn wrong_type<'v>(value: &'v Value, schema: Schema) -> FieldError<'v> {
    let expected = match schema.declared_type() {
        _ if schema.is_quantity() => "a quantity",
        SchemaType::String => "a string",
        SchemaType::Integer => "an integer",
        SchemaType::Number => "a number",
        SchemaType::Boolean => "a boolean",
        SchemaType::IntOrString => "an integer or a string",
        SchemaType::Array => "a list",
        SchemaType::Object | SchemaType::Unspecified => "a map",
    };
    let found = match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    };
    let remedy = match (schema.declared_type(), value) {
        (SchemaType::String, Value::Number(_)) => "Put the value in quotes.".to_owned(),
        (SchemaType::String, Value::Bool(_)) => {
            "Put the value in quotes. YAML also reads yes, no, on and off as booleans.".to_owned()
        }
        (SchemaType::Integer | SchemaType::Number | SchemaType::Boolean, Value::String(_)) => {
            format!("Write {expected}, without quotes.")
        }
        (SchemaType::Array, _) => "Write a list, with a dash before each item.".to_owned(),
        (SchemaType::Object, _) => {
            "Write keys and values, with no dash before them and a space after each colon."
                .to_owned()
        }
        _ => format!("Write {expected}."),
    };
    // A value in the wrong shape may be a secret that no redaction finds, as in `env: [KEY=value]`.
    let problem = format!("must be {expected}, but is {found}");
    FieldError::new(RULE, value, problem, remedy).without_value()
}
