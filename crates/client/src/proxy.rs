//! Chooses the proxy for a server as kubectl does: by `proxy-url`, `HTTPS_PROXY` and `NO_PROXY`.

use std::env;
use std::net::IpAddr;

use http::Uri;
use percent_encoding::percent_decode_str;

use crate::config::Config;
use crate::error::ConfigError;

/// A proxy to connect through.
pub struct Proxy {
    pub url: Uri,
    pub protocol: Protocol,
}

/// How to speak to a proxy.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Http,
    Https,
    Socks5,
}

impl Proxy {
    /// The proxy for a cluster, or `None` if the server is reached directly.
    pub fn for_cluster(config: &Config) -> Result<Option<Proxy>, ConfigError> {
        let own = Some(config.cluster.proxy_url.clone()).filter(|url| !url.is_empty());
        let Some(url) = own.or_else(|| from_environment(config)) else {
            return Ok(None);
        };
        let url: Uri = url.parse().or(Err(ConfigError::InvalidProxy))?;
        let protocol = match url.scheme_str() {
            Some("http") => Protocol::Http,
            Some("https") => Protocol::Https,
            Some("socks5" | "socks5h") => Protocol::Socks5,
            _ => return Err(ConfigError::InvalidProxy),
        };
        Ok(Some(Proxy { url, protocol }))
    }

    /// The user name and the password in the proxy's URL.
    pub fn login(&self) -> Option<(String, String)> {
        let (login, _) = self.url.authority()?.as_str().rsplit_once('@')?;
        let (username, password) = login.split_once(':').unwrap_or((login, ""));
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some((decode(username), decode(password)))
    }
}

/// The URL in `HTTPS_PROXY`, if it applies to the server. Its scheme may be left out.
fn from_environment(config: &Config) -> Option<String> {
    let variable = |name: &str| {
        let names = [name.to_owned(), name.to_lowercase()];
        names
            .iter()
            .flat_map(env::var)
            .find(|text| !text.is_empty())
    };
    let no_proxy = variable("NO_PROXY").unwrap_or_default();
    if !config.uses_tls() || matches_no_proxy(&config.url, &no_proxy) {
        return None;
    }
    let url = variable("HTTPS_PROXY")?;
    let scheme = if url.contains("://") { "" } else { "http://" };
    Some(format!("{scheme}{url}"))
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
