//! Finds the cluster and the credentials as kubectl does, but with no default address.

use std::env;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use http::Uri;
use kube::Config;
use kube::config::{Context, Kubeconfig, KubeconfigError};

use super::ClusterArgs;
use super::error::BadConfig;
use field_guard_manifests::error::{Origin, Result};

pub fn load(args: &ClusterArgs) -> Result<Config> {
    let mut files = candidates(args);
    let origin = match Vec::from_iter(files.iter().map(|it| it.to_string_lossy())).join(", ") {
        none if none.is_empty() => Origin::of("~/.kube/config"),
        names => Origin::of(&names),
    };
    files.retain(|it| args.kubeconfig.is_some() || it.exists());
    if files.is_empty() {
        return Err(origin.error(BadConfig::Missing));
    }
    let bad = |cause: KubeconfigError| origin.error(BadConfig::from(cause));
    let mut merged = Kubeconfig::default();
    for file in &files {
        merged = merged.merge(read(file)?).map_err(bad)?;
    }
    merged.current_context = args.context.clone().or(merged.current_context);
    if let Some(user) = undefined_user(&merged) {
        return Err(origin.error(BadConfig::NoSuchUser(user.to_owned())));
    }
    let names_a_proxy = names_a_proxy(&merged);

    let mut config = Config::try_from(merged).map_err(bad)?;
    if !matches!(config.cluster_url.scheme_str(), Some("https" | "http")) {
        return Err(origin.error(BadConfig::NotAUrl));
    }
    // kube takes HTTPS_PROXY for every address.
    if !names_a_proxy && is_reached_directly(&config.cluster_url) {
        config.proxy_url = None;
    }
    if config.default_namespace.is_empty() {
        config.default_namespace = "default".into();
    }
    Ok(config)
}

fn candidates(args: &ClusterArgs) -> Vec<PathBuf> {
    let listed = env::var_os("KUBECONFIG").filter(|it| !it.is_empty());
    match (&args.kubeconfig, listed) {
        (Some(file), _) => vec![file.clone()],
        (None, Some(list)) => env::split_paths(&list).collect(),
        (None, None) => Vec::from_iter(env::home_dir().map(|it| it.join(".kube").join("config"))),
    }
}

fn read(file: &Path) -> Result<Kubeconfig> {
    let mut config = Kubeconfig::read_from(file).map_err(|cause| {
        let mut origin = Origin::of(&file.to_string_lossy());
        if let KubeconfigError::Parse(fault) = &cause {
            origin.line = fault.location().map(|it| it.line() as usize);
        }
        origin.error(BadConfig::from(cause))
    })?;
    // kubectl writes an empty one, which must not hide that of a later file.
    config.current_context.take_if(|it| it.is_empty());
    Ok(config)
}

fn current_context(config: &Kubeconfig) -> Option<&Context> {
    let current = config.current_context.as_ref()?;
    let named = config.contexts.iter().find(|it| it.name == *current)?;
    named.context.as_ref()
}

/// kube would go on with no credentials.
fn undefined_user(config: &Kubeconfig) -> Option<&str> {
    let user = current_context(config)?.user.as_deref()?;
    let is_defined = config.auth_infos.iter().any(|it| it.name == user);
    (!user.is_empty() && !is_defined).then_some(user)
}

fn names_a_proxy(config: &Kubeconfig) -> bool {
    let proxy = || {
        let name = &current_context(config)?.cluster;
        let cluster = config.clusters.iter().find(|it| it.name == *name)?;
        cluster.cluster.as_ref()?.proxy_url.as_ref()
    };
    proxy().is_some_and(|it| !it.is_empty())
}

fn is_reached_directly(server: &Uri) -> bool {
    let mut lists = ["NO_PROXY", "no_proxy"].into_iter().flat_map(env::var);
    let no_proxy = lists.find(|it| !it.is_empty()).unwrap_or_default();
    server.scheme_str() != Some("https") || is_exempt(server, &no_proxy)
}

/// Go's reading of `NO_PROXY`.
fn is_exempt(server: &Uri, no_proxy: &str) -> bool {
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
        || address.is_some_and(|it| it.is_loopback())
        || entries.any(|it| covers(it.strip_suffix(&port).unwrap_or(it)))
}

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

/// The server's address, without any user name and password that its URL has.
pub fn origin(config: &Config) -> Origin {
    let url = &config.cluster_url;
    let authority = url.authority().map(|it| it.as_str()).unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    Origin::of(&format!("{}://{host}", url.scheme_str().unwrap_or("https")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        for (server, no_proxy, is_exempt) in [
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
            let got = super::is_exempt(&server.parse().unwrap(), no_proxy);
            assert_eq!(got, is_exempt, "{server} under {no_proxy:?}");
        }
    }
}
