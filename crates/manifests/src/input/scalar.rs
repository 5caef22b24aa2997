//! What an unquoted YAML scalar means to kubectl, which reads YAML 1.1.

use serde_json::Value;

use super::cause::Cause;

pub fn resolve(text: &str) -> Result<Value, Cause> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        ".nan" | ".NaN" | ".NAN" => return Err(Cause::NoJsonForm),
        _ if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") => return Err(Cause::NoJsonForm),
        _ => number(text).unwrap_or_else(|| text.into()),
    })
}

/// A key is always a string. kubectl writes a float as Go does, at single precision.
pub fn resolve_key(text: &str) -> Result<String, Cause> {
    match resolve(text) {
        Ok(Value::String(text)) => Ok(text),
        Ok(Value::Null) => Err(Cause::OddKey),
        Ok(Value::Number(number)) if integer(&bare_number(text)).is_none() => {
            Ok(float_key(number.as_f64().unwrap_or_default() as f32))
        }
        Ok(other) => Ok(other.to_string()),
        Err(_) => Ok(text.trim_start_matches('+').to_ascii_lowercase()),
    }
}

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

/// Kubernetes has no unsigned integers, so a larger one is a float.
pub fn of_unsigned(number: u64) -> Value {
    i64::try_from(number).map_or((number as f64).into(), Value::from)
}

fn bare_number(text: &str) -> String {
    text.replace('_', "").to_ascii_lowercase()
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn number(text: &str) -> Option<Value> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
        || text.starts_with("._")
    {
        return None;
    }
    let text = bare_number(text);
    integer(&text).or_else(|| {
        // Rust also reads "+inf" and "-nan", which are strings here.
        let float: f64 = text.parse().ok().filter(|it: &f64| it.is_finite())?;
        let is_whole = float.fract() == 0.0 && float.abs() < 2f64.powi(63);
        Some(if is_whole {
            (float as i64).into()
        } else {
            float.into()
        })
    })
}

fn integer(text: &str) -> Option<Value> {
    let digits = unsigned(text);
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
    let (digits, radix) = prefixes
        .iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, *radix)))?;
    let size = u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))?;
    match text.starts_with('-') {
        true => 0i64.checked_sub_unsigned(size).map(Value::from),
        false => Some(of_unsigned(size)),
    }
}
