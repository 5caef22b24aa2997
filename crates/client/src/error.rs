//! Why the cluster could not be asked. No message here can contain a credential.

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use field_guard_policy::quote::quoted;
use kube::client::AuthError;
use kube::config::{KubeconfigError, LoadDataError};

/// Why a kubeconfig cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("there is no kubeconfig; give one with --kubeconfig or KUBECONFIG")]
    Missing,
    #[error("cannot be read: {0}")]
    Unreadable(std::io::Error),
    #[error("not a valid kubeconfig")]
    Malformed,
    #[error("the kubeconfig has no current context; give one with --context")]
    NoCurrentContext,
    #[error("there is no context {}", quoted(.0))]
    NoSuchContext(String),
    #[error("the context names the user {}, which is not defined", quoted(.0))]
    NoSuchUser(String),
    #[error("the context's server must be a URL that starts with https:// or http://")]
    NotAUrl,
    #[error("{0}")]
    Other(String),
}

impl From<KubeconfigError> for ConfigError {
    fn from(error: KubeconfigError) -> Self {
        match error {
            KubeconfigError::ReadConfig(cause, _) => ConfigError::Unreadable(cause),
            // The parser's own message quotes the lines around the error, which may hold
            // credentials.
            KubeconfigError::Parse(_) => ConfigError::Malformed,
            KubeconfigError::CurrentContextNotSet => ConfigError::NoCurrentContext,
            KubeconfigError::LoadContext(name) => ConfigError::NoSuchContext(name),
            other => ConfigError::Other(without_key(&other)),
        }
    }
}

/// Why a request got no usable response.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("the cluster cannot be reached: {0}")]
    Unreachable(String),
    #[error("the cluster did not respond within {0:?}; raise --request-timeout to wait longer")]
    TimedOut(Duration),
    #[error("the kubeconfig's credentials cannot be used: {0}")]
    NoCredentials(String),
    #[error("the cluster does not accept the kubeconfig's credentials (401); log in again")]
    Unauthorized,
    #[error("the cluster responded with {code}: {message}")]
    Status { code: u16, message: String },
    /// The response is not a Kubernetes `Status`. Its body is not shown, since a proxy's error page
    /// may repeat the request's headers.
    #[error("the response (status {0}) is not from a Kubernetes API server")]
    NotKubernetes(u16),
    #[error("{} cannot be part of an object's URL", quoted(.0))]
    BadSegment(String),
    #[error("the user, a group or the URL has a character that is not allowed in an HTTP request")]
    InvalidCharacter,
}

impl From<kube::Error> for RequestError {
    fn from(error: kube::Error) -> Self {
        let causes = || {
            successors(Some(&error as &(dyn Error + 'static)), |cause| {
                (*cause).source()
            })
        };
        if let Some(auth) = causes().find_map(|cause| cause.downcast_ref()) {
            return RequestError::NoCredentials(without_secrets(auth));
        }
        let root_cause = causes().last().map(ToString::to_string).unwrap_or_default();
        match &error {
            kube::Error::ProxyProtocolUnsupported { .. }
            | kube::Error::ProxyProtocolDisabled { .. } => RequestError::Unreachable(
                "a proxy's URL must start with http, https or socks5".into(),
            ),
            kube::Error::InferKubeconfig(cause) => RequestError::NoCredentials(without_key(cause)),
            kube::Error::RustlsTls(cause) => RequestError::NoCredentials(cause.to_string()),
            _ => RequestError::Unreachable(root_cause),
        }
    }
}

/// Describes a kubeconfig error. kube's own message would quote a byte of a malformed private key.
fn without_key(error: &KubeconfigError) -> String {
    match error {
        KubeconfigError::LoadClientKey(LoadDataError::DecodeBase64(_)) => {
            "client-key-data is not base64".into()
        }
        other => other.to_string(),
    }
}

/// Describes an authentication error. kube's own messages quote a plugin's arguments, environment
/// or output.
fn without_secrets(error: &AuthError) -> String {
    match error {
        AuthError::AuthExecStart(cause) => {
            format!("the plugin under exec.command cannot be started: {cause}")
        }
        AuthError::AuthExecRun { status, .. } => format!("its plugin failed ({status})"),
        AuthError::AuthExecParse(_) | AuthError::ExecPluginFailed => {
            "its plugin printed no ExecCredential".into()
        }
        AuthError::ReadTokenFile(cause, file) => format!("{}: {cause}", file.display()),
        AuthError::Oidc(_) => "its OIDC token is invalid, or cannot be refreshed".into(),
        _ => "they are malformed, or of a type that is not supported".into(),
    }
}

/// A failed request, and what it was for.
#[derive(Debug, thiserror::Error)]
#[error("cannot {purpose}: {error}")]
pub struct FailedRequest {
    /// The words that complete "cannot …".
    pub purpose: String,
    /// The cause.
    pub error: RequestError,
}
