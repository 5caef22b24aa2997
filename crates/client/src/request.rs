//! Builds HTTP requests. Only reads and dry-runs can be expressed, so nothing is ever written.

use field_guard_apiserver::discovery::Resource;
use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use http::{Method, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::error::RequestError;

const JSON: &str = "application/json";
const APPLY_PATCH: &str = "application/apply-patch+yaml";
const MERGE_PATCH: &str = "application/merge-patch+json";
const DRY_RUN_DELETE_OPTIONS: &str = r#"{"apiVersion":"v1","kind":"DeleteOptions","dryRun":["All"],"propagationPolicy":"Background"}"#;
const AGENT: &str = concat!("field-guard/", env!("CARGO_PKG_VERSION"));
/// The characters that are escaped in a URL.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// What a request does.
#[derive(Clone, Copy)]
pub enum ApiCall<'a> {
    /// Reads an object or a list in full.
    Read,
    /// Reads only the `metadata` of an object.
    ReadMetadata,
    /// Reads only the `metadata` of each object in a list.
    ListMetadata,
    /// Applies an object server-side.
    DryRunApply(&'a Value),
    /// Creates an object.
    DryRunCreate(&'a Value),
    /// Applies a JSON merge patch.
    DryRunPatch(&'a Value),
    /// Replaces an object.
    DryRunReplace(&'a Value),
    /// Deletes an object.
    DryRunDelete,
}

/// A user to impersonate, as with kubectl's `--as`.
#[derive(Clone)]
pub struct Impersonation {
    /// The user name.
    pub user: String,
    /// The groups, as with `--as-group`.
    pub groups: Vec<String>,
}

/// The path and query of a URL, not yet escaped.
#[derive(Clone)]
pub struct ApiPath {
    segments: Vec<String>,
    query: Vec<(&'static str, String)>,
}

impl ApiPath {
    /// A path of one segment.
    pub fn at(root: &str) -> ApiPath {
        ApiPath {
            segments: vec![root.to_owned()],
            query: Vec::new(),
        }
    }

    /// The path of an API version: `/api/v1`, or `/apis/GROUP/VERSION`.
    pub fn for_api_version(api_version: &str) -> ApiPath {
        match api_version.split_once('/') {
            Some((group, version)) => ApiPath::at("apis").join(group).join(version),
            None => ApiPath::at("api").join(api_version),
        }
    }

    /// The path of a resource's objects. An empty `namespace` means all namespaces.
    pub fn collection(resource: &Resource, namespace: &str) -> ApiPath {
        let mut path = ApiPath::for_api_version(&resource.api_version);
        if resource.is_namespaced && !namespace.is_empty() {
            path = path.join("namespaces").join(namespace);
        }
        path.join(&resource.plural)
    }

    /// Appends a path segment.
    pub fn join(mut self, segment: &str) -> ApiPath {
        self.segments.push(segment.to_owned());
        self
    }

    /// Appends a query parameter.
    pub fn with(mut self, key: &'static str, value: &str) -> ApiPath {
        self.query.push((key, value.to_owned()));
        self
    }

    /// The path and query as they are sent. Fails on a segment that escaping cannot make safe.
    fn escaped(&self) -> Result<String, RequestError> {
        let mut text = String::new();
        for segment in &self.segments {
            // The server unescapes a path before it splits it, so these would lead somewhere else.
            if ["", ".", ".."].contains(&segment.as_str()) || segment.contains(['/', '%']) {
                return Err(RequestError::BadSegment(segment.clone()));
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

impl ApiCall<'_> {
    /// Builds the HTTP request. Every method but GET is given `dryRun=All`.
    pub fn request(
        &self,
        path: &ApiPath,
        acting_as: Option<&Impersonation>,
    ) -> Result<Request<Vec<u8>>, RequestError> {
        let (method, media_type, body) = match self {
            Self::Read | Self::ReadMetadata | Self::ListMetadata => {
                (Method::GET, JSON, String::new())
            }
            Self::DryRunApply(object) => (Method::PATCH, APPLY_PATCH, as_yaml(object)),
            Self::DryRunCreate(object) => (Method::POST, JSON, object.to_string()),
            Self::DryRunPatch(patch) => (Method::PATCH, MERGE_PATCH, patch.to_string()),
            Self::DryRunReplace(object) => (Method::PUT, JSON, object.to_string()),
            // The API server ignores a deletion's query if it has a body, and a proxy may drop the
            // body, so both ask for a dry run.
            Self::DryRunDelete => (Method::DELETE, JSON, DRY_RUN_DELETE_OPTIONS.to_owned()),
        };
        let path = match method {
            Method::GET => path.escaped()?,
            _ => path.clone().with("dryRun", "All").escaped()?,
        };
        let mut request = Request::builder()
            .method(method)
            .uri(path)
            .header(ACCEPT, self.accepted())
            .header(CONTENT_TYPE, media_type)
            .header(USER_AGENT, AGENT);
        if let Some(Impersonation { user, groups }) = acting_as {
            request = request.header("Impersonate-User", user);
            for group in groups {
                request = request.header("Impersonate-Group", group);
            }
        }
        request
            .body(body.into_bytes())
            .or(Err(RequestError::InvalidCharacter))
    }

    /// The `Accept` header, which is how a client asks for metadata only.
    fn accepted(&self) -> String {
        let as_kind = |kind| format!("{JSON};as={kind};g=meta.k8s.io;v=v1,{JSON}");
        match self {
            Self::ReadMetadata => as_kind("PartialObjectMetadata"),
            Self::ListMetadata => as_kind("PartialObjectMetadataList"),
            _ => JSON.to_owned(),
        }
    }
}

/// Writes an object as JSON that is also valid YAML. The few characters that YAML refuses, or reads
/// as line breaks, are escaped.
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
