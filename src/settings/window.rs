//! The time windows of a `during`.

use chrono::{DateTime, Datelike, FixedOffset, NaiveTime, Offset, TimeDelta, Timelike, Utc};
use serde::Deserialize;

use super::error::Invalid;
use crate::budget::{self, Work};
use crate::names::is_number;
use crate::value::parse_duration;

/// Longer text is not parsed as a time.
const MAX_TIME_BYTES: usize = 64;

/// A period of time. It includes its start, and excludes its end.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(try_from = "RawWindow")]
pub enum Window {
    /// One period, which may have no start or no end.
    Fixed {
        /// Its start.
        from: Option<DateTime<Utc>>,
        /// Its end.
        until: Option<DateTime<Utc>>,
    },
    /// A period that starts on some days of every week.
    Weekly {
        /// The days on which it starts.
        days: Vec<Day>,
        /// The time of day at which it starts.
        from: NaiveTime,
        /// The time of day at which it ends. Unless that is after `from`, it is on the next day.
        until: NaiveTime,
        /// The offset from UTC of the days and times.
        offset: FixedOffset,
    },
    /// A period that starts at the time in an annotation of the request's object.
    FromAnnotation {
        /// The annotation's key.
        key: String,
        /// How long it lasts.
        length: TimeDelta,
    },
}

/// A day of the week.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

/// Returns the value of one of the annotations of the request's object.
pub type Annotations<'f, 'a> = dyn Fn(&str) -> Option<&'a str> + 'f;

impl Window {
    /// Whether there is any time at which the window is open. That needs no clock.
    pub(crate) fn exists(&self, annotations: &Annotations<'_, '_>) -> bool {
        match self {
            Window::Fixed { .. } | Window::Weekly { .. } => true,
            Window::FromAnnotation { key, .. } => annotations(key).and_then(parse_time).is_some(),
        }
    }

    /// Whether the window is open at a time.
    pub(crate) fn contains(&self, now: DateTime<Utc>, annotations: &Annotations<'_, '_>) -> bool {
        budget::spend(Work::Visit);
        match self {
            Window::Fixed { from, until } => {
                from.is_none_or(|from| from <= now) && until.is_none_or(|until| now < until)
            }
            Window::Weekly {
                days,
                from,
                until,
                offset,
            } => {
                budget::spend(Work::Values(days.len()));
                let local = now.with_timezone(offset);
                let (today, time) = (local.weekday(), local.time());
                let starts_on = |day| days.iter().any(|listed| *listed as u8 == day as u8);
                if from < until {
                    starts_on(today) && (*from..*until).contains(&time)
                } else {
                    (starts_on(today) && time >= *from)
                        || (starts_on(today.pred()) && time < *until)
                }
            }
            Window::FromAnnotation { key, length } => annotations(key)
                .and_then(parse_time)
                .is_some_and(|start| start <= now && now - start < *length),
        }
    }
}

/// Parses an RFC 3339 time.
pub fn parse_time(text: &str) -> Option<DateTime<Utc>> {
    budget::spend(Work::Number);
    let text = Some(text).filter(|text| text.len() <= MAX_TIME_BYTES)?;
    Some(DateTime::parse_from_rfc3339(text).ok()?.to_utc())
}

/// A period of time, which includes its start and excludes its end. It has from and until; or days, with optional from, until and utcOffset; or fromAnnotation and for.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Window")
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RawWindow {
    /// The start: an RFC 3339 time, or with days a time of day such as "18:00".
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    from: Option<Bound>,
    /// The end: an RFC 3339 time, or with days a time of day. One that is not after from is on the next day.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    until: Option<Bound>,
    /// The days of every week on which the window starts.
    days: Option<Vec<Day>>,
    /// The offset from UTC of days, from and until, such as "+01:00". Default: UTC. There are no named time zones.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    utc_offset: Option<UtcOffset>,
    /// The annotation that holds the start, as an RFC 3339 time. Only on an exception.
    from_annotation: Option<String>,
    /// How long a window with fromAnnotation lasts, such as 4h.
    #[serde(rename = "for")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    length: Option<Length>,
}

impl TryFrom<RawWindow> for Window {
    type Error = Invalid;

    fn try_from(raw: RawWindow) -> Result<Self, Self::Error> {
        let RawWindow {
            from,
            until,
            days,
            utc_offset,
            from_annotation,
            length,
        } = raw;
        if from_annotation.is_some() || length.is_some() {
            let is_alone =
                from.is_none() && until.is_none() && days.is_none() && utc_offset.is_none();
            return match (from_annotation, length) {
                (Some(key), Some(Length(length))) if is_alone => {
                    Ok(Window::FromAnnotation { key, length })
                }
                _ => Err(Invalid::BadAnnotationWindow),
            };
        }
        match (days, utc_offset) {
            (Some(days), offset) => Ok(Window::Weekly {
                days,
                from: Bound::time_of_day(from, "from")?,
                until: Bound::time_of_day(until, "until")?,
                offset: offset.map_or(Utc.fix(), |UtcOffset(offset)| offset),
            }),
            (None, Some(_)) => Err(Invalid::NeedsDays("utcOffset")),
            (None, None) => Ok(Window::Fixed {
                from: Bound::instant(from, "from")?,
                until: Bound::instant(until, "until")?,
            }),
        }
    }
}

/// A window's `from` or `until`.
#[derive(Deserialize)]
#[serde(try_from = "&str")]
enum Bound {
    Instant(DateTime<Utc>),
    TimeOfDay(NaiveTime),
    /// `24:00`.
    EndOfDay,
}

impl Bound {
    /// The value of a key of a fixed window.
    fn instant(bound: Option<Bound>, key: &'static str) -> Result<Option<DateTime<Utc>>, Invalid> {
        match bound {
            None => Ok(None),
            Some(Bound::Instant(time)) => Ok(Some(time)),
            Some(Bound::TimeOfDay(_) | Bound::EndOfDay) => Err(Invalid::NeedsDays(key)),
        }
    }

    /// The value of a key of a weekly window. The default is midnight.
    fn time_of_day(bound: Option<Bound>, key: &'static str) -> Result<NaiveTime, Invalid> {
        match bound {
            None => Ok(NaiveTime::MIN),
            Some(Bound::TimeOfDay(time)) => Ok(time),
            Some(Bound::EndOfDay) if key == "until" => Ok(NaiveTime::MIN),
            Some(Bound::EndOfDay | Bound::Instant(_)) => Err(Invalid::NotATimeOfDay(key)),
        }
    }
}

impl TryFrom<&str> for Bound {
    type Error = Invalid;

    fn try_from(text: &str) -> Result<Self, Self::Error> {
        let expected =
            "an RFC 3339 time such as 2030-12-24T18:00:00Z, or a time of day such as \"09:00\"";
        (text == "24:00")
            .then_some(Bound::EndOfDay)
            .or_else(|| parse_time_of_day(text).map(Bound::TimeOfDay))
            .or_else(|| parse_time(text).map(Bound::Instant))
            .ok_or_else(|| Invalid::NotA(text.to_owned(), expected))
    }
}

/// Parses `HH:MM`.
fn parse_time_of_day(text: &str) -> Option<NaiveTime> {
    let two_digits = |part: &str| {
        let is_valid = part.len() == 2 && is_number(part);
        part.parse().ok().filter(|_| is_valid)
    };
    let (hours, minutes) = text.split_once(':')?;
    NaiveTime::from_hms_opt(two_digits(hours)?, two_digits(minutes)?, 0)
}

/// A window's `utcOffset`.
#[derive(Deserialize)]
#[serde(try_from = "&str")]
struct UtcOffset(FixedOffset);

impl UtcOffset {
    fn parse(text: &str) -> Option<FixedOffset> {
        let seconds =
            |digits| i32::try_from(parse_time_of_day(digits)?.num_seconds_from_midnight()).ok();
        match text.split_at_checked(1)? {
            ("Z", "") => FixedOffset::east_opt(0),
            ("+", digits) => FixedOffset::east_opt(seconds(digits)?),
            ("-", digits) => FixedOffset::west_opt(seconds(digits)?),
            _ => None,
        }
    }
}

impl TryFrom<&str> for UtcOffset {
    type Error = Invalid;

    fn try_from(text: &str) -> Result<Self, Self::Error> {
        let expected = "an offset such as \"+01:00\" or \"-08:00\"; there are no named time zones";
        let offset = UtcOffset::parse(text).map(UtcOffset);
        offset.ok_or_else(|| Invalid::NotA(text.to_owned(), expected))
    }
}

/// A window's `for`.
#[derive(Deserialize)]
#[serde(try_from = "&str")]
struct Length(TimeDelta);

impl TryFrom<&str> for Length {
    type Error = Invalid;

    fn try_from(text: &str) -> Result<Self, Self::Error> {
        let expected = "a positive duration such as 4h or 1h30m; the largest unit is h";
        let nanoseconds = parse_duration(text).filter(|count| *count > 0);
        let length = nanoseconds.map(|count| Length(TimeDelta::nanoseconds(count)));
        length.ok_or_else(|| Invalid::NotA(text.to_owned(), expected))
    }
}
