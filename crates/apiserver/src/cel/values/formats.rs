//! The string formats that a rule sees as another type: durations, dates and bytes.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use cel::common::types::{CelBytes, CelDuration, CelTimestamp};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use serde_json::Value;

use super::BoxedVal;
use crate::duration;

/// URL-safe base64. The API server validates bytes in the standard alphabet, but decodes them for a
/// rule in this one.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// A schema's `format` that changes a string's CEL type.
#[derive(Clone, Copy)]
pub enum StringFormat {
    Duration,
    Date,
    DateTime,
    Bytes,
}

impl StringFormat {
    pub fn from_keyword(name: &Value) -> Option<StringFormat> {
        match name.as_str()? {
            "duration" => Some(StringFormat::Duration),
            "date" => Some(StringFormat::Date),
            "date-time" => Some(StringFormat::DateTime),
            "byte" => Some(StringFormat::Bytes),
            _ => None,
        }
    }

    /// The words that complete "a value is not …".
    pub fn description(self) -> &'static str {
        match self {
            StringFormat::Duration => "a duration",
            StringFormat::Date => "a date",
            StringFormat::DateTime => "a date and time",
            StringFormat::Bytes => "URL-safe base64",
        }
    }

    /// Converts a string, or returns `None` if it is not in this format.
    pub fn parse(self, text: &str) -> Option<BoxedVal> {
        Some(match self {
            StringFormat::Duration => {
                let nanoseconds =
                    duration::parse_go(text).or_else(|| duration::parse_words(text))?;
                Box::new(CelDuration::from(TimeDelta::nanoseconds(nanoseconds)))
            }
            StringFormat::Date => Box::new(CelTimestamp::from(date(text)?)),
            StringFormat::DateTime => Box::new(CelTimestamp::from(date_time(text)?)),
            StringFormat::Bytes => Box::new(CelBytes::from(
                BASE64.decode(text.replace(['\r', '\n'], "")).ok()?,
            )),
        })
    }
}

fn date(text: &str) -> Option<DateTime<FixedOffset>> {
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
