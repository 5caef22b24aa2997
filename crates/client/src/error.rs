//! Why the cluster could not be asked. No message here can contain a credential.

use std::error::Error;
use std::io;
use std::iter::successors;
use std::process::ExitStatus;
use std::time::Duration;

use field_guard_policy::quote::quoted;
use kube::client::AuthError;
use rustls::CertificateError;

use crate::tls;

/// Why a kubeconfig cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("there is no kubeconfig; give one with --kubeconfig or KUBECONFIG")]
    Missing,
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("not a valid kubeconfig")]
    Malformed,
    #[error("the kubeconfig has no current context; give one with --context")]
    NoCurrentContext,
    #[error("there is no context {}", quoted(.0))]
    NoSuchContext(String),
    #[error("the context names the cluster {}, which is not defined", quoted(.0))]
    NoSuchCluster(String),
    #[error("the context names the user {}, which is not defined", quoted(.0))]
    NoSuchUser(String),
    #[error("the context has no cluster with a server")]
    NoServer,
    #[error("the context's server must be a URL that starts with https:// or http://")]
    NotAUrl,
    #[error("the cluster cannot be reached: a proxy's URL must start with http, https or socks5")]
    InvalidProxy,
    #[error("the kubeconfig's tls-server-name must be a DNS name or an IP address")]
    InvalidServerName,
    #[error("the kubeconfig's certificate-authority holds no PEM certificate")]
    NoAuthority,
    #[error("the kubeconfig cannot be used: {0}")]
    Field(#[from] FieldError),
    #[error("TLS cannot be set up: {0}")]
    Tls(rustls::Error),
    #[error("the kubeconfig's credentials cannot be used: {0}")]
    NoCredentials(#[from] CredentialError),
    #[error(
        "groups, a UID or extra fields cannot be impersonated without a user; name one under \"as\""
    )]
    NoImpersonatedUser,
    #[error("the impersonated user has a character that is not allowed in an HTTP request")]
    InvalidImpersonation,
}

/// Why the file or the data under a kubeconfig's field cannot be read. The file is not named, since
/// a credential may have been written in place of its path.
#[derive(Debug, thiserror::Error)]
pub enum FieldError {
    #[error("{0}-data is not base64")]
    NotBase64(&'static str),
    #[error("the file under {0} cannot be read: {1}")]
    Unreadable(&'static str, io::Error),
}

/// Why a user's credentials cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum CredentialError {
    #[error(transparent)]
    Field(#[from] FieldError),
    #[error("the file under tokenFile is empty")]
    EmptyTokenFile,
    #[error("the token has a character that is not allowed in an HTTP request")]
    InvalidToken,
    #[error("the client certificate is not a PEM certificate")]
    InvalidCertificate,
    #[error("the client certificate needs a client-key that is an unencrypted PEM private key")]
    NoKey,
    #[error("the client key must be RSA of 2048 to 4096 bits, ECDSA P-256 or P-384, or Ed25519")]
    UnsupportedKey,
    #[error("the client key does not belong to the client certificate")]
    KeyMismatch,
    #[error("the plugin under exec.command cannot be started: {cause}{}", hint(.install_hint))]
    PluginNotStarted {
        cause: io::Error,
        install_hint: String,
    },
    #[error("its plugin failed ({0})")]
    PluginFailed(ExitStatus),
    #[error("its plugin printed no ExecCredential")]
    NoExecCredential,
    /// An error of kube's, whose own message may quote a token.
    #[error("its auth-provider is not supported, or its token is invalid and cannot be refreshed")]
    AuthProvider,
}

/// A plugin's `installHint` on one line, as the end of a message.
fn hint(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    if words.is_empty() {
        return String::new();
    }
    format!("; its installHint says {}", quoted(&words.join(" ")))
}

/// Why a request got no usable response.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("the cluster cannot be reached: {0}")]
    Unreachable(String),
    #[error("the cluster did not respond within {0:?}; raise --request-timeout to wait longer")]
    TimedOut(Duration),
    #[error("the kubeconfig's credentials cannot be used: {0}")]
    NoCredentials(#[from] CredentialError),
    #[error(
        "the server's certificate is not signed by a trusted CA; check the kubeconfig's certificate-authority"
    )]
    UntrustedServer,
    #[error(
        "the server's certificate is marked as a CA; add that very certificate to the kubeconfig's certificate-authority, or reissue it with CA:FALSE"
    )]
    AuthorityAsServer,
    #[error("the server's certificate is refused: {0}")]
    InvalidServerCertificate(CertificateError),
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
        let causes = || successors(Some(&error as &dyn Error), |error| cause_of(*error));
        if causes().any(|cause| cause.is::<AuthError>()) {
            return CredentialError::AuthProvider.into();
        }
        match causes().find_map(|cause| cause.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(cause)) => match cause {
                CertificateError::UnknownIssuer | CertificateError::BadSignature => {
                    RequestError::UntrustedServer
                }
                _ if tls::is_authority_as_server(cause) => RequestError::AuthorityAsServer,
                _ => RequestError::InvalidServerCertificate(cause.clone()),
            },
            _ => {
                let root_cause = causes().last().map(ToString::to_string);
                RequestError::Unreachable(root_cause.unwrap_or_default())
            }
        }
    }
}

/// The error that another wraps. An I/O error's own `source` skips it.
fn cause_of<'e>(error: &'e (dyn Error + 'static)) -> Option<&'e (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(error) => Some(error.get_ref()?),
        None => error.source(),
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
