//! Turns a kubeconfig's user into a client certificate and request headers, as client-go does.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderMap, HeaderName, HeaderValue};
use kube::config::AuthProviderConfig;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::{ConfigError, CredentialError, FieldError};
use crate::exec_plugin::ExecPlugin;
use crate::kubeconfig::{Cluster, ImpersonatedUser, User, data_or_file};
use crate::tls::ClientCertificate;

/// How long a token file's content is used before it is read again. The kubelet rotates it.
const TOKEN_FILE_PERIOD: Duration = Duration::from_secs(60);

/// What identifies the user to the server.
pub struct Credentials {
    pub certificate: Option<ClientCertificate>,
    /// An `auth-provider`, such as OIDC, which kube turns into the `Authorization` header.
    pub provider: Option<AuthProviderConfig>,
    source: TokenSource,
    authorization: RefCell<Authorization>,
}

/// Where a new token comes from once the current one has expired.
enum TokenSource {
    Fixed,
    File(PathBuf),
    Plugin(Box<(ExecPlugin, Cluster)>),
}

/// The current `Authorization` header, if there is one.
#[derive(Default)]
struct Authorization {
    header: Option<HeaderValue>,
    expiry: Option<SystemTime>,
}

impl Credentials {
    /// Reads the user's files, and runs its plugin if it has no other credentials.
    pub fn load(user: &User, cluster: &Cluster) -> Result<Credentials, CredentialError> {
        let mut certificate = client_certificate(user)?;
        let (mut source, mut provider) = (TokenSource::Fixed, None);
        let authorization = if !user.token_file.as_os_str().is_empty() {
            source = TokenSource::File(user.token_file.clone());
            let token = match read_token(&user.token_file) {
                Err(_) if !user.token.is_empty() => user.token.clone(),
                from_file => from_file?,
            };
            Authorization::bearer(&token, Some(SystemTime::now() + TOKEN_FILE_PERIOD))?
        } else if !user.token.is_empty() {
            Authorization::bearer(&user.token, None)?
        } else if !user.username.is_empty() {
            Authorization {
                header: Some(basic_auth(&user.username, &user.password)),
                expiry: None,
            }
        } else if let (Some(plugin), None) = (&user.exec, &certificate) {
            source = TokenSource::Plugin(Box::new((plugin.clone(), cluster.clone())));
            let printed = plugin.run(cluster)?;
            certificate = printed.certificate;
            Authorization::bearer(&printed.token, printed.expiry)?
        } else {
            provider = user.auth_provider.clone();
            Authorization::default()
        };
        Ok(Credentials {
            certificate,
            provider,
            source,
            authorization: authorization.into(),
        })
    }

    /// The `Authorization` header for the next request. An expired token is renewed first.
    pub fn authorization(&self) -> Result<Option<HeaderValue>, CredentialError> {
        let (mut current, now) = (self.authorization.borrow_mut(), SystemTime::now());
        if current.header.is_some() && current.expiry.is_some_and(|expiry| expiry <= now) {
            match &self.source {
                TokenSource::Fixed => {}
                // The file may have been removed on purpose, so the last token stays in use.
                TokenSource::File(file) => {
                    current.expiry = Some(now + TOKEN_FILE_PERIOD);
                    if let Ok(token) = read_token(file) {
                        *current = Authorization::bearer(&token, current.expiry)?;
                    }
                }
                TokenSource::Plugin(source) => {
                    let (plugin, cluster) = &**source;
                    let printed = plugin.run(cluster)?;
                    *current = Authorization::bearer(&printed.token, printed.expiry)?;
                }
            }
        }
        Ok(current.header.clone())
    }
}

impl Authorization {
    /// The header for a bearer token. An empty token gives no header.
    fn bearer(token: &str, expiry: Option<SystemTime>) -> Result<Self, CredentialError> {
        let token = token.trim();
        let header = HeaderValue::try_from(format!("Bearer {token}"));
        let mut header = header.or(Err(CredentialError::InvalidToken))?;
        header.set_sensitive(true);
        let header = (!token.is_empty()).then_some(header);
        Ok(Authorization { header, expiry })
    }
}

/// The header value for HTTP basic authentication.
pub fn basic_auth(username: &str, password: &str) -> HeaderValue {
    let encoded = BASE64_STANDARD.encode(format!("{username}:{password}"));
    let header = HeaderValue::try_from(format!("Basic {encoded}"));
    let mut header = header.expect("base64 is valid in a header");
    header.set_sensitive(true);
    header
}

fn read_token(file: &Path) -> Result<String, CredentialError> {
    let token = fs::read_to_string(file);
    let token = token.map_err(|cause| FieldError::Unreadable("tokenFile", cause))?;
    if token.trim().is_empty() {
        return Err(CredentialError::EmptyTokenFile);
    }
    Ok(token)
}

/// The user's own certificate. A key without a certificate is ignored.
fn client_certificate(user: &User) -> Result<Option<ClientCertificate>, CredentialError> {
    let (data, file) = (&user.client_certificate_data, &user.client_certificate);
    let Some(chain) = data_or_file("client-certificate", data, file)? else {
        return Ok(None);
    };
    let key = data_or_file("client-key", &user.client_key_data, &user.client_key)?;
    let key = key.ok_or(CredentialError::NoKey)?;
    Ok(Some(ClientCertificate { chain, key }))
}

/// The headers with which a user impersonates another. There are none if it does not.
pub fn impersonation_headers(other: &ImpersonatedUser) -> Result<HeaderMap, ConfigError> {
    let mut headers = HeaderMap::new();
    let mut add = |suffix: &str, value: &str| -> Result<(), ConfigError> {
        let name = HeaderName::try_from(format!("impersonate-{suffix}"));
        let header = name.ok().zip(HeaderValue::try_from(value).ok());
        let (name, value) = header.ok_or(ConfigError::InvalidImpersonation)?;
        headers.append(name, value);
        Ok(())
    };
    for (suffix, value) in [("user", &other.user), ("uid", &other.uid)] {
        if !value.is_empty() {
            add(suffix, value)?;
        }
    }
    for group in &other.groups {
        add("group", group)?;
    }
    for (key, values) in &other.extra {
        let suffix = format!("extra-{}", utf8_percent_encode(key, NON_ALPHANUMERIC));
        values.iter().try_for_each(|value| add(&suffix, value))?;
    }
    if other.user.is_empty() && !headers.is_empty() {
        return Err(ConfigError::NoImpersonatedUser);
    }
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotated_token_file_is_read_again_and_a_removed_one_is_not_missed() {
        let folder = tempfile::tempdir().unwrap();
        let user = User {
            token_file: folder.path().join("token"),
            ..User::default()
        };
        fs::write(&user.token_file, "first\n").unwrap();
        let credentials = Credentials::load(&user, &Cluster::default()).unwrap();
        let header_after_a_minute = || {
            credentials.authorization.borrow_mut().expiry = Some(SystemTime::UNIX_EPOCH);
            credentials.authorization().unwrap().unwrap()
        };
        fs::write(&user.token_file, "second\n").unwrap();
        assert_eq!(
            credentials.authorization().unwrap().unwrap(),
            "Bearer first"
        );
        assert_eq!(header_after_a_minute(), "Bearer second");
        fs::remove_file(&user.token_file).unwrap();
        assert_eq!(header_after_a_minute(), "Bearer second");
    }
}
