//! Chooses the server and the user as kubectl does, except that there is no default server address.

use std::path::PathBuf;
use std::time::Duration;

use field_guard_manifests::error::{Origin, Result};
use http::Uri;
use http::uri::Authority;

use crate::error::ConfigError;
use crate::kubeconfig::{self, Cluster, Context, Kubeconfig, User};
use crate::service_account::ServiceAccount;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Which cluster to connect to. Each option means what kubectl's flag of the same name does, and
/// an empty string counts as not given.
#[derive(Default)]
pub struct ConnectOptions {
    /// The kubeconfig. The default is the files in `KUBECONFIG`, or else `~/.kube/config`.
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context. The default is its current one.
    pub context: Option<String>,
    /// How long to wait for each response. The default is 30 seconds, and zero means no limit.
    pub request_timeout: Option<Duration>,
    /// The API server's address, in place of the context's.
    pub server: Option<String>,
    /// A bearer token, in place of the user's.
    pub token: Option<String>,
    /// A file of CA certificates, in place of the cluster's.
    pub certificate_authority: Option<PathBuf>,
    /// The name that the server's certificate must have, if it is not the server's host.
    pub tls_server_name: Option<String>,
    /// Whether to accept any certificate from the server.
    pub insecure_skip_tls_verify: bool,
    /// The user to impersonate in every request, as with `--as`.
    pub as_user: Option<String>,
    /// The groups to impersonate in every request, as with `--as-group`.
    pub as_groups: Vec<String>,
}

impl ConnectOptions {
    /// The time limit of each request.
    pub(crate) fn timeout(&self) -> Duration {
        match self.request_timeout {
            None => DEFAULT_TIMEOUT,
            Some(Duration::ZERO) => Duration::MAX,
            Some(given) => given,
        }
    }
}

/// The chosen server and user, with the options applied.
pub struct Config {
    /// The cluster's `server`, as a URL.
    pub url: Uri,
    /// The namespace of objects that have none.
    pub namespace: String,
    pub cluster: Cluster,
    pub user: User,
}

impl Config {
    /// Reads the kubeconfig, and falls back to the service account of the Pod that this runs in.
    pub fn load(options: &ConnectOptions) -> Result<Config> {
        let explicit = options.kubeconfig.as_deref();
        let explicit = explicit.filter(|file| !file.as_os_str().is_empty());
        let (kubeconfig, origin) = kubeconfig::load(explicit)?;
        Config::choose(kubeconfig, options, ServiceAccount::of_this_pod())
            .map_err(|cause| origin.error(cause))
    }

    fn choose(
        kubeconfig: Option<Kubeconfig>,
        options: &ConnectOptions,
        account: Option<ServiceAccount>,
    ) -> Result<Config, ConfigError> {
        let has_kubeconfig = kubeconfig.is_some();
        let kubeconfig = kubeconfig.unwrap_or_default();
        let context_name = given(&options.context).unwrap_or(&kubeconfig.current_context);
        let context = kubeconfig.context(context_name)?;
        let has_server = !context.cluster.is_empty() || given(&options.server).is_some();
        let (mut cluster, mut user) = match &account {
            _ if has_server => entries_of(&context, &kubeconfig, options)?,
            Some(account) => (account.cluster(), account.user(given(&options.token))),
            None if !has_kubeconfig => return Err(ConfigError::Missing),
            None if context_name.is_empty() => return Err(ConfigError::NoCurrentContext),
            None => return Err(ConfigError::NoServer),
        };
        override_cluster(&mut cluster, options);
        override_user(&mut user, options);
        if !cluster.server.contains("://") {
            // For kubectl, a bare `host:port` is plain HTTP, which gets no credentials.
            user = User {
                impersonation: user.impersonation,
                ..User::default()
            };
        }
        // kubectl uses the Pod's namespace even if the kubeconfig is for another cluster.
        let namespace = Some(context.namespace).filter(|namespace| !namespace.is_empty());
        let namespace = namespace.or_else(|| account?.namespace);
        Ok(Config {
            url: server_url(&cluster)?,
            namespace: namespace.unwrap_or_else(|| "default".into()),
            cluster,
            user,
        })
    }

    /// Whether the server is reached over TLS.
    pub fn uses_tls(&self) -> bool {
        self.url.scheme_str() == Some("https")
    }

    /// The server's address for error messages, without any user name and password in its URL.
    pub fn origin(&self) -> Origin {
        let authority = self.url.authority().map_or("", Authority::as_str);
        let host = authority.rsplit('@').next().unwrap_or_default();
        let scheme = self.url.scheme_str().unwrap_or("https");
        Origin::of(&format!("{scheme}://{host}"))
    }
}

/// An option's value, unless it is empty.
fn given(option: &Option<String>) -> Option<&String> {
    option.as_ref().filter(|value| !value.is_empty())
}

/// The cluster and the user that a context names. One that is not defined is an error, unless an
/// option takes its place.
fn entries_of(
    context: &Context,
    kubeconfig: &Kubeconfig,
    options: &ConnectOptions,
) -> Result<(Cluster, User), ConfigError> {
    let cluster = match kubeconfig.cluster(&context.cluster) {
        Err(_) if given(&options.server).is_some() => Cluster::default(),
        found => found?,
    };
    let user = match kubeconfig.user(&context.user) {
        Err(_) if given(&options.token).is_some() => User::default(),
        found => found?,
    };
    Ok((cluster, user))
}

fn override_cluster(cluster: &mut Cluster, options: &ConnectOptions) {
    if let Some(server) = given(&options.server) {
        cluster.server = server.clone();
        cluster.tls_server_name.clear();
    }
    if let Some(name) = given(&options.tls_server_name) {
        cluster.tls_server_name = name.clone();
    }
    let authority = options.certificate_authority.clone().unwrap_or_default();
    if options.insecure_skip_tls_verify || !authority.as_os_str().is_empty() {
        cluster.insecure_skip_tls_verify = options.insecure_skip_tls_verify;
        cluster.certificate_authority = authority;
        cluster.certificate_authority_data.clear();
    }
}

fn override_user(user: &mut User, options: &ConnectOptions) {
    if let Some(token) = given(&options.token) {
        user.token = token.clone();
    }
    if let Some(name) = given(&options.as_user) {
        user.impersonation.user = name.clone();
    }
    if !options.as_groups.is_empty() {
        user.impersonation.groups = options.as_groups.clone();
    }
}

fn server_url(cluster: &Cluster) -> Result<Uri, ConfigError> {
    let url = match cluster.server.as_str() {
        "" => return Err(ConfigError::NoServer),
        url if url.contains("://") => url.parse::<Uri>(),
        // The scheme was forgotten: plain HTTP has no use for these settings.
        _ if cluster.has_tls_settings() => return Err(ConfigError::NotAUrl),
        address => format!("http://{address}").parse(),
    };
    let is_http = |url: &Uri| matches!(url.scheme_str(), Some("https" | "http"));
    url.ok().filter(is_http).ok_or(ConfigError::NotAUrl)
}

#[cfg(test)]
mod tests;
