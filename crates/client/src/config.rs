//! Loads the kubeconfig as kubectl does, except that there is no default server address.

use std::env;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use field_guard_manifests::error::{Origin, Result};
use http::Uri;
use http::uri::Authority;
use kube::Config;
use kube::config::{Context, Kubeconfig, KubeconfigError};

use crate::error::ConfigError;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Which cluster to connect to. Each option means what kubectl's flag of the same name does.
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

/// Merges the kubeconfig files, and returns the chosen context's server and credentials.
pub fn load(options: &ConnectOptions) -> Result<Config> {
    let mut files = kubeconfig_files(options);
    let origin = if files.is_empty() {
        Origin::of("~/.kube/config")
    } else {
        let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        Origin::of(&names.join(", "))
    };
    files.retain(|file| options.kubeconfig.is_some() || file.exists());
    if files.is_empty() {
        return Err(origin.error(ConfigError::Missing));
    }
    let config_error = |cause: KubeconfigError| origin.error(ConfigError::from(cause));
    let mut merged = Kubeconfig::default();
    for file in &files {
        merged = merged.merge(read_kubeconfig(file)?).map_err(config_error)?;
    }
    merged.current_context = options.context.clone().or(merged.current_context);
    if let Some(user) = undefined_user(&merged) {
        return Err(origin.error(ConfigError::NoSuchUser(user.to_owned())));
    }
    apply_overrides(&mut merged, options);
    let has_proxy_url = proxy_url(&merged).is_some_and(|url| !url.is_empty());

    let mut config = Config::try_from(merged).map_err(config_error)?;
    let user = &mut config.auth_info;
    if let Some(token) = &options.token {
        user.token = Some(token.clone().into());
    }
    user.impersonate = options.as_user.clone().or(user.impersonate.take());
    if !options.as_groups.is_empty() {
        user.impersonate_groups = Some(options.as_groups.clone());
    }
    if !matches!(config.cluster_url.scheme_str(), Some("https" | "http")) {
        return Err(origin.error(ConfigError::NotAUrl));
    }
    // kube would use HTTPS_PROXY for every address, whereas kubectl honours NO_PROXY.
    if !has_proxy_url && is_reached_directly(&config.cluster_url) {
        config.proxy_url = None;
    }
    if config.default_namespace.is_empty() {
        config.default_namespace = "default".into();
    }
    Ok(config)
}

/// Puts the options for the server in place of the kubeconfig's.
fn apply_overrides(config: &mut Kubeconfig, options: &ConnectOptions) {
    for cluster in config
        .clusters
        .iter_mut()
        .flat_map(|named| &mut named.cluster)
    {
        if options.server.is_some() || options.tls_server_name.is_some() {
            cluster.tls_server_name = options.tls_server_name.clone();
        }
        cluster.server = options.server.clone().or(cluster.server.take());
        let authority = options.certificate_authority.as_ref();
        if options.insecure_skip_tls_verify || authority.is_some() {
            cluster.insecure_skip_tls_verify = Some(options.insecure_skip_tls_verify);
            cluster.certificate_authority = authority.map(|file| file.display().to_string());
            cluster.certificate_authority_data = None;
        }
    }
}

/// The files to merge, which need not exist.
fn kubeconfig_files(options: &ConnectOptions) -> Vec<PathBuf> {
    let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
    match (&options.kubeconfig, listed) {
        (Some(file), _) => vec![file.clone()],
        (None, Some(list)) => env::split_paths(&list).collect(),
        (None, None) => env::home_dir()
            .iter()
            .map(|home| home.join(".kube").join("config"))
            .collect(),
    }
}

/// Reads one file. An error names the line, but never quotes it.
fn read_kubeconfig(file: &Path) -> Result<Kubeconfig> {
    let mut config = Kubeconfig::read_from(file).map_err(|cause| {
        let mut origin = Origin::of(&file.to_string_lossy());
        if let KubeconfigError::Parse(parse_error) = &cause {
            origin.line = parse_error.location().map(|at| at.line() as usize);
        }
        origin.error(ConfigError::from(cause))
    })?;
    // kubectl writes an empty `current-context`, which must not override that of a later file.
    config.current_context.take_if(|context| context.is_empty());
    Ok(config)
}

fn current_context(config: &Kubeconfig) -> Option<&Context> {
    let current = config.current_context.as_ref()?;
    let mut contexts = config.contexts.iter();
    let named = contexts.find(|named| named.name == *current)?;
    named.context.as_ref()
}

/// The context's user, if the kubeconfig does not define it. kube would continue without
/// credentials.
fn undefined_user(config: &Kubeconfig) -> Option<&str> {
    let user = current_context(config)?.user.as_deref()?;
    let is_defined = config.auth_infos.iter().any(|named| named.name == user);
    (!user.is_empty() && !is_defined).then_some(user)
}

/// The `proxy-url` of the context's cluster, if it has one.
fn proxy_url(config: &Kubeconfig) -> Option<&str> {
    let name = &current_context(config)?.cluster;
    let named = config.clusters.iter().find(|named| named.name == *name)?;
    named.cluster.as_ref()?.proxy_url.as_deref()
}

/// Whether kubectl would ignore `HTTPS_PROXY` for a server.
fn is_reached_directly(server: &Uri) -> bool {
    let mut lists = ["NO_PROXY", "no_proxy"].into_iter().flat_map(env::var);
    let no_proxy = lists.find(|list| !list.is_empty()).unwrap_or_default();
    server.scheme_str() != Some("https") || matches_no_proxy(server, &no_proxy)
}

/// Whether `NO_PROXY` exempts a server, by Go's rules.
fn matches_no_proxy(server: &Uri, no_proxy: &str) -> bool {
    let host = server.host().unwrap_or_default().to_lowercase();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    let port = format!(":{}", server.port_u16().unwrap_or(443));
    let covers = |entry: &str| match address {
        _ if entry == "*" || entry == host => true,
        Some(address) => is_in_network(address, entry) == Some(true),
        None => {
            let domain = entry.trim_start_matches(['*', '.']);
            !domain.is_empty() && host.ends_with(&format!(".{domain}"))
        }
    };
    let no_proxy = no_proxy.to_lowercase();
    let mut entries = no_proxy.split(',').map(str::trim);
    host == "localhost"
        || address.is_some_and(|address| address.is_loopback())
        || entries.any(|entry| covers(entry.strip_suffix(&port).unwrap_or(entry)))
}

/// Whether an address is in a CIDR range, or equals a single address. Returns `None` if `network`
/// is neither, or is of the other IP family.
fn is_in_network(address: IpAddr, network: &str) -> Option<bool> {
    let Some((start, length)) = network.split_once('/') else {
        return Some(network.parse() == Ok(address));
    };
    let same_bits = match (address, start.parse().ok()?) {
        (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(same_bits >= length.parse().ok()?)
}

/// The server's address for error messages, without any user name and password in its URL.
pub fn origin(config: &Config) -> Origin {
    let url = &config.cluster_url;
    let authority = url.authority().map_or("", Authority::as_str);
    let host = authority.rsplit('@').next().unwrap_or_default();
    Origin::of(&format!("{}://{host}", url.scheme_str().unwrap_or("https")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        for (server, no_proxy, matches_no_proxy) in [
            ("https://127.0.0.1:6443", "", true),
            ("https://[::1]:6443", "", true),
            ("https://api.example.com", "", false),
            ("https://api.example.com", "*", true),
            ("https://api.example.com", "other, Example.com", true),
            ("https://api.example.com", ".example.com:443", true),
            ("https://api.example.com", "example.com:6443", false),
            ("https://api.example.com", "ample.com", false),
            ("https://example.com", ".example.com", false),
            ("https://192.0.2.7:6443", "192.0.2.0/24", true),
            ("https://192.0.2.7:6443", "192.0.2.8/29", false),
            ("https://[2001:db8::1]", "2001:db8::1", true),
        ] {
            let got = super::matches_no_proxy(&server.parse().unwrap(), no_proxy);
            assert_eq!(got, matches_no_proxy, "{server} under {no_proxy:?}");
        }
    }
}
