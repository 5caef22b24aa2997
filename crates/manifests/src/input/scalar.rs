//! Resolves unquoted YAML scalars as kubectl does, by the rules of YAML 1.1.

use serde_json::Value;

use super::error::ReadError;

/// The value of an unquoted scalar: null, a boolean, a number or a string.
pub fn resolve(text: &str) -> Result<Value, ReadError> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        ".nan" | ".NaN" | ".NAN" => return Err(ReadError::NoJsonForm),
        _ if matches!(without_sign(text), ".inf" | ".Inf" | ".INF") => {
            return Err(ReadError::NoJsonForm);
        }
        _ => number(text).unwrap_or_else(|| text.into()),
    })
}

/// The string for an unquoted key. kubectl formats a float as Go does, at single precision.
pub fn resolve_key(text: &str) -> Result<String, ReadError> {
    match resolve(text) {
        Ok(Value::String(text)) => Ok(text),
        Ok(Value::Null) => Err(ReadError::InvalidKey),
        Ok(Value::Number(number)) if integer(&normalized_number(text)).is_none() => {
            Ok(float_key(number.as_f64().unwrap_or_default() as f32))
        }
        Ok(other) => Ok(other.to_string()),
        Err(_) => Ok(text.trim_start_matches('+').to_ascii_lowercase()),
    }
}

/// A float in Go's `%g` format.
fn float_key(float: f32) -> String {
    let scientific = format!("{float:e}");
    let parts = scientific.split_once('e');
    match parts.and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => {
            format!("{digits}e{exponent:+03}")
        }
        _ => float.to_string(),
    }
}

/// The value of an unsigned integer. Kubernetes only has `int64`, so a larger one becomes a float.
pub fn from_unsigned(number: u64) -> Value {
    i64::try_from(number).map_or((number as f64).into(), Value::from)
}

/// A number in lower case, without the underscores that YAML 1.1 allows.
fn normalized_number(text: &str) -> String {
    text.replace('_', "").to_ascii_lowercase()
}

fn without_sign(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// Parses a number. A whole float becomes an integer, as it does in JSON.
fn number(text: &str) -> Option<Value> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
        || text.starts_with("._")
    {
        return None;
    }
    let text = normalized_number(text);
    integer(&text).or_else(|| {
        // Rust also reads "+inf" and "-nan", which are strings here.
        let float: f64 = text.parse().ok().filter(|float: &f64| float.is_finite())?;
        let is_whole = float.fract() == 0.0 && float.abs() < 2f64.powi(63);
        Some(if is_whole {
            (float as i64).into()
        } else {
            float.into()
        })
    })
}

/// Parses a normalized integer, in the base that its prefix gives.
fn integer(text: &str) -> Option<Value> {
    let digits = without_sign(text);
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
    let (digits, radix) = prefixes
        .iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, *radix)))?;
    let size = u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))?;
    if text.starts_with('-') {
        0i64.checked_sub_unsigned(size).map(Value::from)
    } else {
        Some(from_unsigned(size))
    }
}
