//! The formats of strings that a rule sees as another type.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use cel::common::types::{CelBytes, CelDuration, CelTimestamp};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use serde_json::Value;

use super::Boxed;

const SECOND: i64 = 1_000_000_000;
const HOUR: i64 = 3600 * SECOND;

/// The API server validates bytes in the standard alphabet, but reads them for a rule in this one.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

#[derive(Clone, Copy)]
pub enum Format {
    Duration,
    Date,
    DateTime,
    Bytes,
}

impl Format {
    pub fn of(name: &Value) -> Option<Format> {
        match name.as_str()? {
            "duration" => Some(Format::Duration),
            "date" => Some(Format::Date),
            "date-time" => Some(Format::DateTime),
            "byte" => Some(Format::Bytes),
            _ => None,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Format::Duration => "a duration",
            Format::Date => "a date",
            Format::DateTime => "a date and time",
            Format::Bytes => "URL-safe base64",
        }
    }

    pub fn read(self, text: &str) -> Option<Boxed> {
        Some(match self {
            Format::Duration => {
                let nanoseconds = go_duration(text).or_else(|| duration_in_words(text))?;
                Box::new(CelDuration::from(TimeDelta::nanoseconds(nanoseconds)))
            }
            Format::Date => Box::new(CelTimestamp::from(date(text)?)),
            Format::DateTime => Box::new(CelTimestamp::from(date_time(text)?)),
            Format::Bytes => Box::new(CelBytes::from(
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

/// A time with no zone is in UTC, and the empty one is the start of 1970.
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

fn split_while(text: &str, is_taken: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|it| !is_taken(it)).unwrap_or(text.len()))
}

/// Such as `-1h2.5m`.
fn go_duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    let mut total = 0i64;
    if rest == "0" {
        return Some(0);
    }
    loop {
        let is_numeric = |it: char| it.is_ascii_digit() || it == '.';
        let (number, after) = split_while(rest, is_numeric);
        let (unit, after) = split_while(after, |it| !is_numeric(it));
        let unit = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => HOUR,
            _ => return None,
        };
        number.parse::<f64>().ok()?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let whole = format!("0{whole}").parse::<i64>().ok()?.checked_mul(unit)?;
        let fraction = format!("0.{fraction}0").parse::<f64>().ok()? * unit as f64;
        total = total
            .checked_add(whole)?
            .checked_add(fraction.round() as i64)?;
        rest = after;
        if rest.is_empty() {
            return Some(if text.starts_with('-') { -total } else { total });
        }
    }
}

/// Such as `3d` or `1 week 2 days`. What is no number with a unit is passed over.
fn duration_in_words(text: &str) -> Option<i64> {
    const UNITS: [(&[&str], &str, i64); 8] = [
        (&["ns"], "nano", 1),
        (&["us", "µs"], "micro", 1_000),
        (&["ms"], "milli", 1_000_000),
        (&["s"], "sec", SECOND),
        (&["m"], "min", 60 * SECOND),
        (&["h", "hr"], "hour", HOUR),
        (&["d"], "day", 24 * HOUR),
        (&["w", "wk"], "week", 7 * 24 * HOUR),
    ];
    let (mut rest, mut total) = (text, None);
    while let Some(start) = rest.find(|it: char| it.is_ascii_digit()) {
        let (count, after) = split_while(&rest[start..], |it| it.is_ascii_digit());
        let (word, after) = split_while(after.trim_start(), |it| {
            it.is_ascii_alphabetic() || it == 'µ'
        });
        let word = word.to_ascii_lowercase();
        for (short, stem, unit) in UNITS {
            if short.contains(&word.as_str()) || word.starts_with(stem) {
                let part = count.parse::<i64>().ok()?.wrapping_mul(unit);
                total = Some(part.wrapping_add(total.unwrap_or(0)));
            }
        }
        rest = after;
    }
    total
}
