//! What the server answers to one request.

use std::time::Duration;

use http::header::{RETRY_AFTER, WARNING};
use http::response::Parts;
use serde_json::Value;

use super::error::Trouble;

pub const UNAUTHORIZED: u16 = 401;
pub const FORBIDDEN: u16 = 403;
pub const NOT_FOUND: u16 = 404;

/// An apply of an object with an unknown field or a malformed value gets these words, and the code
/// 500, as if the fault were the server's.
const AGAINST_THE_SCHEMA: [&str; 2] = [
    "failed to create typed patch object",
    "failed to convert new object",
];

pub struct Reply {
    pub code: u16,
    /// Null if it is not JSON.
    pub body: Value,
    pub warnings: Vec<String>,
    pub retry_after: Option<Duration>,
}

impl Reply {
    pub fn new(head: &Parts, body: &[u8]) -> Reply {
        let warnings = head.headers.get_all(WARNING).iter();
        let retry_after = head.headers.get(RETRY_AFTER);
        let seconds = retry_after.and_then(|it| it.to_str().ok()?.parse().ok());
        Reply {
            code: head.status.as_u16(),
            body: serde_json::from_slice(body).unwrap_or_default(),
            warnings: warnings
                .flat_map(|it| quoted_texts(&String::from_utf8_lossy(it.as_bytes())))
                .collect(),
            retry_after: seconds.map(Duration::from_secs),
        }
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.code) && self.body.is_object()
    }

    /// The text of a failure, if the API server worded it.
    pub fn message(&self) -> Option<&str> {
        let is_status = self.body["kind"] == "Status";
        self.body["message"].as_str().filter(|_| is_status)
    }

    /// Whether a webhook or a ValidatingAdmissionPolicy said no. A webhook may choose any code.
    pub fn is_denied_in_admission(&self) -> bool {
        self.message().is_some_and(|text| {
            let is_of_a_webhook = text.starts_with("admission webhook \"");
            (is_of_a_webhook && text.contains("\" denied the request"))
                || (text.contains("ValidatingAdmissionPolicy '") && text.contains("denied request"))
        })
    }

    pub fn is_against_the_schema(&self) -> bool {
        let text = self.message().unwrap_or_default();
        AGAINST_THE_SCHEMA.iter().any(|it| text.starts_with(it))
    }

    pub fn may_be_better_later(&self) -> bool {
        let is_busy_or_broken = matches!(self.code, 429 | 500 | 502..=504);
        is_busy_or_broken && !self.is_denied_in_admission() && !self.is_against_the_schema()
    }

    pub fn trouble(&self) -> Trouble {
        match (self.code, self.message()) {
            (UNAUTHORIZED, _) => Trouble::Unauthorized,
            (code, Some(message)) => Trouble::Status {
                code,
                message: message.to_owned(),
            },
            (code @ (429 | 500..), None) => Trouble::Status {
                code,
                message: "it is busy, or out of order".to_owned(),
            },
            (code, None) => Trouble::Foreign(code),
        }
    }

    pub fn into_object(self) -> Result<Value, Trouble> {
        match self.is_success() {
            true => Ok(self.body),
            false => Err(self.trouble()),
        }
    }
}

/// A header is `299 - "text"`, or several of those that a proxy has joined with commas.
fn quoted_texts(header: &str) -> Vec<String> {
    let mut texts = Vec::new();
    let mut characters = header.chars();
    while characters.any(|it| it == '"') {
        let mut text = String::new();
        while let Some(character) = characters.next().filter(|it| *it != '"') {
            text.extend(match character {
                '\\' => characters.next(),
                plain => Some(plain),
            });
        }
        texts.push(text);
    }
    texts
}
