//! The only requests that can be made: reads, and dry-runs. Nothing else builds one.

use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use http::{Method, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::error::Trouble;

const JSON: &str = "application/json";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub enum Call<'a> {
    Read(Detail),
    TryToApply(&'a Value),
    TryToCreate(&'a Value),
    /// A JSON merge patch.
    TryToPatch(&'a Value),
}

/// How much of each object is wanted.
#[derive(Clone, Copy)]
pub enum Detail {
    Whole,
    MetadataOfOne,
    MetadataOfList,
}

/// Someone to act as.
#[derive(Clone)]
pub struct Impersonation {
    pub user: String,
    pub groups: Vec<String>,
}

/// A path and a query, not yet escaped.
#[derive(Clone)]
pub struct Address {
    segments: Vec<String>,
    query: Vec<(&'static str, String)>,
}

impl Address {
    pub fn at(root: &str) -> Address {
        Address {
            segments: vec![root.to_owned()],
            query: Vec::new(),
        }
    }

    pub fn of_api(api_version: &str) -> Address {
        match api_version.split_once('/') {
            Some((group, version)) => Address::at("apis").join(group).join(version),
            None => Address::at("api").join(api_version),
        }
    }

    pub fn join(mut self, segment: &str) -> Address {
        self.segments.push(segment.to_owned());
        self
    }

    pub fn with(mut self, key: &'static str, value: &str) -> Address {
        self.query.push((key, value.to_owned()));
        self
    }

    fn escaped(&self) -> Result<String, Trouble> {
        let mut text = String::new();
        for segment in &self.segments {
            // The server unescapes a path before it splits it, so these would lead somewhere else.
            if ["", ".", ".."].contains(&segment.as_str()) || segment.contains(['/', '%']) {
                return Err(Trouble::BadSegment(segment.clone()));
            }
            text += &format!("/{}", utf8_percent_encode(segment, RESERVED));
        }
        for (index, (key, value)) in self.query.iter().enumerate() {
            let separator = if index == 0 { '?' } else { '&' };
            text += &format!("{separator}{key}={}", utf8_percent_encode(value, RESERVED));
        }
        Ok(text)
    }
}

impl Call<'_> {
    pub fn request(
        &self,
        address: &Address,
        acting_as: Option<&Impersonation>,
    ) -> Result<Request<Vec<u8>>, Trouble> {
        let (method, media_type, body) = match self {
            Call::Read(_) => (Method::GET, JSON, String::new()),
            Call::TryToApply(it) => (Method::PATCH, "application/apply-patch+yaml", as_yaml(it)),
            Call::TryToCreate(it) => (Method::POST, JSON, it.to_string()),
            Call::TryToPatch(it) => (
                Method::PATCH,
                "application/merge-patch+json",
                it.to_string(),
            ),
        };
        let address = match method {
            Method::GET => address.escaped()?,
            _ => address.clone().with("dryRun", "All").escaped()?,
        };
        let mut request = Request::builder()
            .method(method)
            .uri(address)
            .header(ACCEPT, self.accepted())
            .header(CONTENT_TYPE, media_type)
            .header(
                USER_AGENT,
                concat!("field-guard/", env!("CARGO_PKG_VERSION")),
            );
        if let Some(Impersonation { user, groups }) = acting_as {
            request = request.header("Impersonate-User", user);
            for group in groups {
                request = request.header("Impersonate-Group", group);
            }
        }
        request.body(body.into_bytes()).or(Err(Trouble::Unsendable))
    }

    fn accepted(&self) -> String {
        let as_kind = |kind| format!("{JSON};as={kind};g=meta.k8s.io;v=v1,{JSON}");
        match self {
            Call::Read(Detail::MetadataOfOne) => as_kind("PartialObjectMetadata"),
            Call::Read(Detail::MetadataOfList) => as_kind("PartialObjectMetadataList"),
            _ => JSON.to_owned(),
        }
    }
}

/// JSON is YAML, but for a few characters that YAML refuses or takes for line breaks.
fn as_yaml(object: &Value) -> String {
    let mut text = String::new();
    for character in object.to_string().chars() {
        match u32::from(character) {
            code @ (0x7f..=0x9f | 0x2028 | 0x2029 | 0xfeff | 0xfffe | 0xffff) => {
                text += &format!("\\u{code:04x}")
            }
            _ => text.push(character),
        }
    }
    text
}
