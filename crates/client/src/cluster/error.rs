//! Why the cluster gave no answer. No text here can hold a credential.

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use field_guard_policy::quote::quoted;
use kube::client::AuthError;
use kube::config::{KubeconfigError, LoadDataError};

#[derive(Debug, thiserror::Error)]
pub enum BadConfig {
    #[error("there is no kubeconfig; give one with --kubeconfig or KUBECONFIG")]
    Missing,
    #[error("cannot be read: {0}")]
    Unreadable(std::io::Error),
    #[error("not a valid kubeconfig")]
    Malformed,
    #[error("no context is current; give one with --context")]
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

impl From<KubeconfigError> for BadConfig {
    fn from(error: KubeconfigError) -> Self {
        match error {
            KubeconfigError::ReadConfig(cause, _) => BadConfig::Unreadable(cause),
            // The parser's own text quotes the lines around the fault.
            KubeconfigError::Parse(_) => BadConfig::Malformed,
            KubeconfigError::CurrentContextNotSet => BadConfig::NoCurrentContext,
            KubeconfigError::LoadContext(name) => BadConfig::NoSuchContext(name),
            KubeconfigError::LoadClientKey(LoadDataError::DecodeBase64(_)) => {
                BadConfig::Other("client-key-data is not base64".into())
            }
            other => BadConfig::Other(other.to_string()),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error("the cluster cannot be reached: {0}")]
    Unreachable(String),
    #[error("the cluster gave no answer within {0:?}; --request-timeout allows more")]
    TimedOut(Duration),
    #[error("the kubeconfig's credentials cannot be used: {0}")]
    NoCredentials(String),
    #[error("the cluster does not accept the kubeconfig's credentials (401); log in again")]
    Unauthorized,
    #[error("the cluster answers {code}: {message}")]
    Status { code: u16, message: String },
    /// Its body is not shown, since a proxy's error page may repeat the request's headers.
    #[error("the answer, with the code {0}, is not that of a Kubernetes API server")]
    Foreign(u16),
    #[error("{} cannot be part of an object's address", quoted(.0))]
    BadSegment(String),
    #[error("the user, a group or the address has a character that a request cannot carry")]
    Unsendable,
}

impl From<kube::Error> for Trouble {
    fn from(error: kube::Error) -> Self {
        let causes = || successors(Some(&error as &(dyn Error + 'static)), |it| (*it).source());
        if let Some(auth) = causes().find_map(|it| it.downcast_ref()) {
            return Trouble::NoCredentials(without_secrets(auth));
        }
        let root_cause = causes().last().map(ToString::to_string).unwrap_or_default();
        match &error {
            kube::Error::ProxyProtocolUnsupported { .. }
            | kube::Error::ProxyProtocolDisabled { .. } => {
                Trouble::Unreachable("a proxy's URL must start with http, https or socks5".into())
            }
            kube::Error::InferKubeconfig(KubeconfigError::LoadClientKey(
                LoadDataError::DecodeBase64(_),
            )) => Trouble::NoCredentials("client-key-data is not base64".into()),
            kube::Error::InferKubeconfig(cause) => Trouble::NoCredentials(cause.to_string()),
            kube::Error::RustlsTls(cause) => Trouble::NoCredentials(cause.to_string()),
            _ => Trouble::Unreachable(root_cause),
        }
    }
}

/// Most of these errors quote a plugin's arguments, environment or output.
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

#[derive(Debug, thiserror::Error)]
#[error("cannot {task}: {trouble}")]
pub struct Failed {
    pub task: String,
    pub trouble: Trouble,
}
