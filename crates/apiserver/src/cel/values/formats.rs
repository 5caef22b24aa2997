//! The string formats that a rule sees as another type: durations, dates and bytes.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use cel::common::types::{CelBytes, CelDuration, CelTimestamp};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::{BoxedVal, text};
use crate::duration;

/// URL-safe base64. The API server validates bytes in the standard alphabet, but decodes them for a
/// rule in this one.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// Converts a string with this `format`. The error completes "a value is not …".
pub fn from_string(string: &str, format: &str) -> Result<BoxedVal, &'static str> {
    Ok(match format {
        "duration" => {
            let nanos = duration::parse_go(string).or_else(|| duration::parse_words(string));
            let delta = TimeDelta::nanoseconds(nanos.ok_or("a duration")?);
            Box::new(CelDuration::from(delta))
        }
        "date" => Box::new(CelTimestamp::from(date(string).ok_or("a date")?)),
        "date-time" => Box::new(CelTimestamp::from(
            date_time(string).ok_or("a date and time")?,
        )),
        "byte" => {
            let bytes = BASE64.decode(string.replace(['\r', '\n'], ""));
            Box::new(CelBytes::from(bytes.or(Err("URL-safe base64"))?))
        }
        _ => text(string),
    })
}

/// Parses a `date`, as midnight in UTC.
pub fn date(text: &str) -> Option<DateTime<FixedOffset>> {
    let date = NaiveDate::parse_from_str(text, "%Y-%m-%d").ok();
    let date = date.filter(|_| text.len() == "2006-01-02".len())?;
    Some(date.and_time(NaiveTime::MIN).and_utc().fixed_offset())
}

/// Parses a `date-time`. A time without a zone is in UTC, and the empty string is the start of
/// 1970.
fn date_time(text: &str) -> Option<DateTime<FixedOffset>> {
    let in_utc = match NaiveDateTime::parse_from_str(text, "%Y-%m-%dT%H:%M:%S%.f") {
        Ok(local) => local.and_utc(),
        Err(_) if text.is_empty() => DateTime::UNIX_EPOCH,
        // Go takes the letters only in upper case, and chrono in both.
        Err(_) if text.contains(['t', 'z', ' ']) => return None,
        Err(_) => DateTime::parse_from_rfc3339(text).ok()?.to_utc(),
    };
    Some(in_utc.fixed_offset())
}
