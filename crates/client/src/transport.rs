//! Builds the HTTP client from its layers: TCP, a proxy, TLS, and the server's address.
//!
//! kube's own builder has no way to take other TLS settings.

use http::Uri;
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::rt::TokioExecutor;
use kube::Client;
use kube::client::{Body, ConfigExt};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tower::{BoxError, ServiceBuilder};

use crate::config::Config;
use crate::credentials::{Credentials, basic_auth};
use crate::error::{ConfigError, CredentialError};
use crate::proxy::{Protocol, Proxy};
use crate::tls;

/// A client for the cluster. It must be built inside the async runtime.
pub fn client(config: &Config, credentials: &Credentials) -> Result<Client, ConfigError> {
    let proxy = Proxy::for_cluster(config)?;
    let has_tls_proxy = proxy.as_ref().map(|proxy| proxy.protocol) == Some(Protocol::Https);
    let tls = tls::client_config(config, has_tls_proxy, credentials.certificate.as_ref())?;
    let server_name = match config.cluster.tls_server_name.clone() {
        name if name.is_empty() => None,
        name => Some(ServerName::try_from(name).or(Err(ConfigError::InvalidServerName))?),
    };
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);

    let url = &config.url;
    let Some(proxy) = proxy else {
        return client_over(with_tls(tcp, tls, server_name), url, credentials);
    };
    if proxy.protocol == Protocol::Socks5 {
        let mut socks = SocksV5::new(proxy.url.clone(), tcp);
        if let Some((username, password)) = proxy.login() {
            socks = socks.with_auth(username, password);
        }
        return client_over(with_tls(socks, tls, server_name), url, credentials);
    }
    let mut tunnel = Tunnel::new(proxy.url.clone(), with_tls(tcp, tls.clone(), None));
    if let Some((username, password)) = proxy.login() {
        tunnel = tunnel.with_auth(basic_auth(&username, &password));
    }
    client_over(with_tls(tunnel, tls, server_name), url, credentials)
}

/// Adds TLS to the connections whose URL starts with `https`.
fn with_tls<C>(
    connector: C,
    tls: ClientConfig,
    server_name: Option<ServerName<'static>>,
) -> HttpsConnector<C> {
    let mut builder = HttpsConnectorBuilder::new()
        .with_tls_config(tls)
        .https_or_http();
    if let Some(name) = server_name {
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    builder.enable_http1().wrap_connector(connector)
}

fn client_over(
    connector: impl Connect + Clone + Send + Sync + 'static,
    url: &Uri,
    credentials: &Credentials,
) -> Result<Client, ConfigError> {
    let mut layers = kube::Config::new(url.clone());
    layers.auth_info.auth_provider = credentials.provider.clone();
    let provider = layers.auth_layer().or(Err(CredentialError::AuthProvider))?;
    let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
    let service = ServiceBuilder::new()
        .layer(layers.base_uri_layer())
        .option_layer(provider)
        .map_err(BoxError::from)
        .service(http.build::<_, Body>(connector));
    Ok(Client::new(service, layers.default_namespace))
}
