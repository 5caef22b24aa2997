//! A keep-alive client for the test's own API server, for where kubectl's start-up takes too long.

use anyhow::Result;
use serde_json::Value;
use ureq::http::Request;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::certificates::{Certificates, crypto_provider};

const JSON: &str = "application/json";
const APPLY: &str = "application/apply-patch+yaml";

/// An HTTP client for one user. Its methods take a URL path, and panic if no response arrives.
#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    url: String,
    token: &'static str,
}

/// The API server's response.
#[derive(Debug)]
pub struct Reply {
    /// The HTTP status code.
    pub code: u16,
    /// The values of the `Warning` headers.
    pub warnings: Vec<String>,
    /// The body. It is left unparsed, so that a benchmark does not time the parsing.
    pub text: String,
}

impl Client {
    /// A client that trusts only the cluster's own CA.
    pub(super) fn new(url: &str, certificates: &Certificates, token: &'static str) -> Self {
        let authority = Certificate::from_der(certificates.authority.der()).to_owned();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(crypto_provider())
            .root_certs(RootCerts::new_with_certs(&[authority]))
            .build();
        let config = ureq::Agent::config_builder()
            .tls_config(tls)
            .proxy(None)
            .http_status_as_error(false);
        Client {
            agent: config.build().into(),
            url: url.to_owned(),
            token,
        }
    }

    /// Reads an object or a list.
    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, JSON, None)
    }

    /// Deletes an object.
    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, JSON, None)
    }

    /// Creates an object.
    pub fn post(&self, path: &str, object: &Value) -> Reply {
        self.send("POST", path, JSON, Some(object))
    }

    /// Replaces an object.
    pub fn put(&self, path: &str, object: &Value) -> Reply {
        self.send("PUT", path, JSON, Some(object))
    }

    /// Sends a server-side apply. `path` must name the `fieldManager`.
    pub fn apply(&self, path: &str, object: &Value) -> Reply {
        self.send("PATCH", path, APPLY, Some(object))
    }

    /// Like [`Self::apply`], but returns an error if the API server drops the connection, as it
    /// does when a request makes it panic.
    pub fn try_apply(&self, path: &str, object: &Value) -> Result<Reply> {
        self.try_send("PATCH", path, APPLY, Some(object))
    }

    /// Sends a JSON merge patch.
    pub fn merge_patch(&self, path: &str, patch: &Value) -> Reply {
        self.send("PATCH", path, "application/merge-patch+json", Some(patch))
    }

    /// Sends a JSON patch.
    pub fn json_patch(&self, path: &str, patch: &Value) -> Reply {
        self.send("PATCH", path, "application/json-patch+json", Some(patch))
    }

    /// Like [`Self::get`], but returns an error if there is no connection.
    pub(super) fn try_get(&self, path: &str) -> Result<Reply> {
        self.try_send("GET", path, JSON, None)
    }

    fn send(&self, method: &str, path: &str, media_type: &str, body: Option<&Value>) -> Reply {
        let reply = self.try_send(method, path, media_type, body);
        reply.unwrap_or_else(|error| panic!("{method} {path}: {error}"))
    }

    fn try_send(
        &self,
        method: &str,
        path: &str,
        media_type: &str,
        body: Option<&Value>,
    ) -> Result<Reply> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("Authorization", format!("Bearer {}", self.token))
            .header("Content-Type", media_type);
        let mut response = match body {
            Some(body) => self.agent.run(request.body(body.to_string())?)?,
            None => self.agent.run(request.body(())?)?,
        };
        let warnings = response
            .headers()
            .get_all("Warning")
            .iter()
            .map(|header| String::from_utf8_lossy(header.as_bytes()).into_owned())
            .collect();
        Ok(Reply {
            code: response.status().as_u16(),
            warnings,
            text: response.body_mut().with_config().read_to_string()?,
        })
    }
}

impl Reply {
    /// The body as JSON, or null if it is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// Whether the status code is 2xx.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.code)
    }

    /// Whether a webhook denied the request.
    pub fn is_denial(&self) -> bool {
        !self.is_success() && self.text.contains("denied the request")
    }

    /// Whether the API server tried to call a webhook, and got no answer.
    pub fn is_failed_call(&self) -> bool {
        !self.is_success() && self.text.contains("failed calling webhook")
    }

    /// The reply for a failure message. A long body is cut, since an object or a filter can fill
    /// megabytes.
    pub fn summary(&self) -> String {
        let length = self.text.chars().count();
        let start: String = self.text.chars().take(500).collect();
        let end: String = self
            .text
            .chars()
            .skip(length.saturating_sub(500).max(500))
            .collect();
        let gap = if length > 1000 { " … " } else { "" };
        format!("{} {start}{gap}{end} {:?}", self.code, self.warnings)
    }

    /// Asserts that the request succeeded, and returns the body.
    #[track_caller]
    pub fn succeeds(&self) -> Value {
        assert!(self.is_success(), "{}", self.summary());
        self.json()
    }
}
