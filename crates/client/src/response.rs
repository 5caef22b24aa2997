//! The API server's response to one request.

use std::time::Duration;

use http::header::{RETRY_AFTER, WARNING};
use http::response::Parts;
use serde_json::Value;

use crate::error::RequestError;

const UNAUTHORIZED: u16 = 401;
/// The status of a request that the user may not make.
pub const FORBIDDEN: u16 = 403;
/// The status of a request for something that does not exist.
pub const NOT_FOUND: u16 = 404;

/// How the message starts when an applied object has an unknown field or a malformed value. The
/// status code is 500, although the error is the client's.
const SCHEMA_ERRORS: [&str; 2] = [
    "failed to create typed patch object",
    "failed to convert new object",
];

/// An HTTP response, with its body parsed.
pub struct ApiResponse {
    /// The HTTP status code.
    pub code: u16,
    /// The JSON body, or null if it is not JSON.
    pub body: Value,
    /// The messages in the `Warning` headers.
    pub warnings: Vec<String>,
    /// How long the server asks the client to wait before a retry.
    pub retry_after: Option<Duration>,
}

impl ApiResponse {
    /// Parses a response's headers and body.
    pub fn new(head: &Parts, body: &[u8]) -> ApiResponse {
        let warnings = head.headers.get_all(WARNING).iter();
        let retry_after = head.headers.get(RETRY_AFTER);
        let seconds = retry_after.and_then(|value| value.to_str().ok()?.parse().ok());
        ApiResponse {
            code: head.status.as_u16(),
            body: serde_json::from_slice(body).unwrap_or_default(),
            warnings: warnings
                .flat_map(|header| warning_texts(&String::from_utf8_lossy(header.as_bytes())))
                .collect(),
            retry_after: seconds.map(Duration::from_secs),
        }
    }

    /// The error message, if the body is a Kubernetes `Status`.
    pub fn message(&self) -> Option<&str> {
        let is_status = self.body["kind"] == "Status";
        self.body["message"].as_str().filter(|_| is_status)
    }

    /// Whether a webhook or a ValidatingAdmissionPolicy denied the request. The status code does
    /// not show that, since a webhook may choose any.
    pub fn is_denied_in_admission(&self) -> bool {
        self.message().is_some_and(|text| {
            let is_from_webhook = text.starts_with("admission webhook \"");
            (is_from_webhook && text.contains("\" denied the request"))
                || (text.contains("ValidatingAdmissionPolicy '") && text.contains("denied request"))
        })
    }

    /// Whether the applied object does not fit its schema.
    pub fn is_schema_error(&self) -> bool {
        let text = self.message().unwrap_or_default();
        SCHEMA_ERRORS.iter().any(|prefix| text.starts_with(prefix))
    }

    /// Whether the server is busy or broken, so that a retry may succeed.
    pub fn is_retryable(&self) -> bool {
        let is_busy_or_broken = matches!(self.code, 429 | 500 | 502..=504);
        is_busy_or_broken && !self.is_denied_in_admission() && !self.is_schema_error()
    }

    /// The body of a successful response, or else the error.
    pub fn into_object(self) -> Result<Value, RequestError> {
        let code = self.code;
        let message = match (code, self.message()) {
            (200..300, _) if self.body.is_object() => return Ok(self.body),
            (UNAUTHORIZED, _) => return Err(RequestError::Unauthorized),
            (_, Some(message)) => message.to_owned(),
            (429 | 500.., None) => "it is busy or unavailable".to_owned(),
            (_, None) => return Err(RequestError::NotKubernetes(code)),
        };
        Err(RequestError::Status { code, message })
    }
}

/// The messages in a `Warning` header, which is `299 - "text"`, or several of those that a proxy
/// has joined with commas.
fn warning_texts(header: &str) -> Vec<String> {
    let mut texts = Vec::new();
    let mut characters = header.chars();
    while characters.any(|character| character == '"') {
        let mut text = String::new();
        while let Some(character) = characters.next().filter(|character| *character != '"') {
            text.extend(match character {
                '\\' => characters.next(),
                plain => Some(plain),
            });
        }
        texts.push(text);
    }
    texts
}
