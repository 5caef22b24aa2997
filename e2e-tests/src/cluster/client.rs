//! A keep-alive client for the test's own API server, for where kubectl's start-up takes too long.

use anyhow::Result;
use serde_json::Value;
use ureq::http::Request;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::certificates::Certificates;

const JSON: &str = "application/json";
const APPLY: &str = "application/apply-patch+yaml";

#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    url: String,
    token: &'static str,
}

#[derive(Debug)]
pub struct Reply {
    pub code: u16,
    pub warnings: Vec<String>,
    /// Left as text, so that a benchmark does not time its parsing.
    pub text: String,
}

impl Client {
    pub(super) fn new(url: &str, certificates: &Certificates, token: &'static str) -> Self {
        let authority = Certificate::from_der(certificates.authority.der()).to_owned();
        let tls = TlsConfig::builder()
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

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, JSON, None)
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, JSON, None)
    }

    pub fn post(&self, path: &str, object: &Value) -> Reply {
        self.send("POST", path, JSON, Some(object))
    }

    pub fn put(&self, path: &str, object: &Value) -> Reply {
        self.send("PUT", path, JSON, Some(object))
    }

    /// A server-side apply. `path` must name the `fieldManager`.
    pub fn apply(&self, path: &str, object: &Value) -> Reply {
        self.send("PATCH", path, APPLY, Some(object))
    }

    /// Fails where the API server drops the connection, as it does when a request makes it panic.
    pub fn try_apply(&self, path: &str, object: &Value) -> Result<Reply> {
        self.try_send("PATCH", path, APPLY, Some(object))
    }

    pub fn merge_patch(&self, path: &str, patch: &Value) -> Reply {
        self.send("PATCH", path, "application/merge-patch+json", Some(patch))
    }

    pub fn json_patch(&self, path: &str, patch: &Value) -> Reply {
        self.send("PATCH", path, "application/json-patch+json", Some(patch))
    }

    /// A GET that fails, and does not panic, where there is no connection.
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
            .map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
            .collect();
        Ok(Reply {
            code: response.status().as_u16(),
            warnings,
            text: response.body_mut().read_to_string()?,
        })
    }
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.code)
    }

    /// A webhook answered, and said no.
    pub fn is_denial(&self) -> bool {
        !self.is_success() && self.text.contains("denied the request")
    }

    /// The API server tried to call a webhook, and got no answer.
    pub fn is_failed_call(&self) -> bool {
        !self.is_success() && self.text.contains("failed calling webhook")
    }

    /// The start of the reply, since an object or a filter can fill megabytes.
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

    /// The object that a successful request returns.
    #[track_caller]
    pub fn succeeds(&self) -> Value {
        assert!(self.is_success(), "{}", self.summary());
        self.json()
    }
}
