//! Finds the violation records in one line of policy-server's log, or of an audit log.
//!
//! Both logs also contain text from requests, so a record is accepted only where a request cannot
//! put one: under a fixed key of a JSON line, or after a marker with a quote in it. The logs escape
//! every quote in a request's text.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anstream::adapter::strip_bytes;
use chrono::{DateTime, Utc};
use field_guard_policy::record::{LOG_KEY, RECORD_NAME, Record};
use memchr::memchr;
use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

/// The name of the logger through which policy-server writes what a policy logs.
const POLICY_LOG: &str = "policy_log";

static NAME_FINDER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(RECORD_NAME));
/// What comes before the record in a line of text, up to the end of the message.
static MESSAGE: LazyLock<String> = LazyLock::new(|| format!(" {POLICY_LOG}: {RECORD_NAME}"));
/// All that comes before the record in a line of text.
static MARKER: LazyLock<String> = LazyLock::new(|| format!(r#"{} data={{"{LOG_KEY}":"#, *MESSAGE));

/// The program that has written a log.
#[derive(Clone, Copy, PartialEq)]
pub enum LogSource {
    /// policy-server.
    PolicyServer,
    /// The API server, which writes the audit log.
    ApiServer,
}

/// A record, with what its log adds to it.
pub struct LoggedRecord {
    /// The record.
    pub record: Record,
    /// When it was logged, unless the line has lost its timestamp.
    pub time: Option<DateTime<Utc>>,
    /// The program that has logged it.
    pub source: LogSource,
}

/// A line is incomplete, and may have held a record.
pub struct CutOff;

/// The keys that matter in a JSON line, which has those of either policy-server or the API server.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JsonLine {
    target: String,
    timestamp: String,
    fields: PolicyLogFields,
    kind: String,
    request_received_timestamp: String,
    annotations: BTreeMap<String, String>,
    /// The events of an `EventList`, as the API server sends them to an audit webhook.
    items: Vec<JsonLine>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PolicyLogFields {
    message: String,
    /// JSON, as a string.
    data: String,
}

/// One line of a log.
pub struct Line<'t> {
    text: &'t [u8],
    is_whole: bool,
    /// Whether it contains the name under which records are logged. Most lines do not, and are not parsed.
    pub mentions_record: bool,
}

impl<'t> Line<'t> {
    /// Wraps a line's text. `is_whole` says whether the text was read up to a line break.
    pub fn new(text: &'t [u8], is_whole: bool) -> Self {
        Line {
            text,
            is_whole,
            mentions_record: NAME_FINDER.find(text).is_some(),
        }
    }

    /// Returns the records in the line.
    pub fn records(&self) -> Result<Vec<LoggedRecord>, CutOff> {
        if self.mentions_record
            && let Some(record) = in_text(self.text)?
        {
            return Ok(vec![record]);
        }
        let is_complete = match json_part(self.text) {
            Some(json) if self.mentions_record => return in_json(json),
            // An audit event ends with its annotations, so a cut-off one may have lost the name.
            Some(json) => json.ends_with(b"}") && (self.is_whole || is_valid_json(json)),
            // A line of text starts with its time, unless it has lost its start.
            None if self.mentions_record => {
                self.is_whole && time_of(&plain_text(self.text)).is_some()
            }
            None => self.is_whole,
        };
        is_complete.then(Vec::new).ok_or(CutOff)
    }
}

/// Returns the JSON object that a line consists of. kubectl and container runtimes may put a Pod's
/// name or a timestamp before it.
fn json_part(line: &[u8]) -> Option<&[u8]> {
    let (prefix, json) = line.split_at(memchr(b'{', line)?);
    let is_separate = prefix.last().is_none_or(u8::is_ascii_whitespace);
    // In policy-server's text form, this logger's name comes before any text from a policy.
    let is_in_a_message = || String::from_utf8_lossy(prefix).contains(POLICY_LOG);
    (is_separate && json[1..].trim_ascii_start().starts_with(b"\"") && !is_in_a_message())
        .then_some(json)
}

fn is_valid_json(json: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(json).is_ok()
}

/// Returns a line without its colours.
fn plain_text(line: &[u8]) -> String {
    String::from_utf8_lossy(&strip_bytes(line).into_vec()).into_owned()
}

/// Returns the time of a line of text. If kubectl has added one, policy-server's own comes second.
fn time_of(line: &str) -> Option<DateTime<Utc>> {
    // The spans, which quote the request, start at the first brace.
    let before_spans = line.split('{').next()?;
    before_spans.split_whitespace().rev().find_map(parse_time)
}

/// Reads a line of policy-server's text form.
fn in_text(line: &[u8]) -> Result<Option<LoggedRecord>, CutOff> {
    let plain = plain_text(line);
    let Some((before, rest)) = plain.split_once(MARKER.as_str()) else {
        let from_message = plain.rfind(MESSAGE.as_str()).map(|start| &plain[start..]);
        let ends_in_marker = from_message.is_some_and(|end| MARKER.starts_with(end));
        return if ends_in_marker {
            Err(CutOff)
        } else {
            Ok(None)
        };
    };
    Ok(Some(LoggedRecord {
        record: parse(rest.strip_suffix('}').ok_or(CutOff)?)?,
        time: time_of(before),
        source: LogSource::PolicyServer,
    }))
}

/// Reads a line of policy-server's JSON form, or of an audit log.
fn in_json(json: &[u8]) -> Result<Vec<LoggedRecord>, CutOff> {
    match serde_json::from_str::<JsonLine>(&String::from_utf8_lossy(json)) {
        Ok(line) if line.kind == "Event" => line.audit_records().collect(),
        Ok(line) if line.kind == "EventList" => {
            let events = line.items.iter();
            events.flat_map(JsonLine::audit_records).collect()
        }
        Ok(line) => Ok(line.policy_server_record()?.into_iter().collect()),
        // Another program uses the same keys for other types.
        Err(error) if error.is_data() => Ok(Vec::new()),
        Err(_) => Err(CutOff),
    }
}

impl JsonLine {
    /// The records in an audit event. Each webhook has an annotation of its own.
    fn audit_records(&self) -> impl Iterator<Item = Result<LoggedRecord, CutOff>> {
        let is_record = |key: &str| key.rsplit_once('/').map(|(_, name)| name) == Some(RECORD_NAME);
        let annotations = self.annotations.iter();
        let records = annotations.filter(move |(key, _)| is_record(key));
        records.map(|(_, json)| {
            Ok(LoggedRecord {
                record: parse(json)?,
                time: parse_time(&self.request_received_timestamp),
                source: LogSource::ApiServer,
            })
        })
    }

    /// The record in a line of policy-server's log, if it has one.
    fn policy_server_record(&self) -> Result<Option<LoggedRecord>, CutOff> {
        if self.target != POLICY_LOG || self.fields.message != RECORD_NAME {
            return Ok(None);
        }
        let mut data: BTreeMap<String, Record> = parse(&self.fields.data)?;
        Ok(data.remove(LOG_KEY).map(|record| LoggedRecord {
            record,
            time: parse_time(&self.timestamp),
            source: LogSource::PolicyServer,
        }))
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, CutOff> {
    serde_json::from_str(json).or(Err(CutOff))
}

fn parse_time(text: &str) -> Option<DateTime<Utc>> {
    Some(DateTime::parse_from_rfc3339(text).ok()?.to_utc())
}
