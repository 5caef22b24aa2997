//! Sends one request within the time-out, and retries it if the server is busy.

use std::time::Duration;

use http::header::AUTHORIZATION;
use http::{HeaderMap, Request};
use kube::Client;
use kube::client::Body;
use tokio::time::{Instant, sleep, timeout};

use crate::config::Config;
use crate::credentials::{Credentials, impersonation_headers};
use crate::error::{ConfigError, RequestError};
use crate::request::{ApiCall, ApiPath, Impersonation};
use crate::response::ApiResponse;
use crate::transport;

/// The delay before each retry, unless the server sends `Retry-After`.
const RETRY_DELAYS: [Duration; 4] = [
    Duration::from_millis(100),
    Duration::from_millis(300),
    Duration::from_millis(900),
    Duration::from_millis(1500),
];

/// An authenticated client for one API server.
pub struct Connection {
    client: Client,
    timeout: Duration,
    credentials: Credentials,
    /// The headers for the kubeconfig's own `as`, if it has one.
    impersonation: HeaderMap,
    /// Whom to impersonate in dry-runs instead.
    write_as: Option<Impersonation>,
}

impl Connection {
    /// Prepares the client. This runs the credential plugin, if there is one, but sends nothing.
    pub fn new(
        config: &Config,
        timeout: Duration,
        write_as: Option<Impersonation>,
    ) -> Result<Connection, ConfigError> {
        let impersonation = impersonation_headers(&config.user.impersonation)?;
        let credentials = Credentials::load(&config.user, &config.cluster)?;
        Ok(Connection {
            client: transport::client(config, &credentials)?,
            timeout,
            credentials,
            impersonation,
            write_as,
        })
    }

    /// Sends a request, and returns the response whatever its status code.
    pub async fn send(
        &self,
        call: ApiCall<'_>,
        path: &ApiPath,
    ) -> Result<ApiResponse, RequestError> {
        let acting_as = match call {
            ApiCall::Read | ApiCall::ReadMetadata | ApiCall::ListMetadata => None,
            _ => self.write_as.as_ref(),
        };
        let mut request = call.request(path, acting_as)?;
        if acting_as.is_none() {
            request.headers_mut().extend(self.impersonation.clone());
        }
        if let Some(header) = self.credentials.authorization()? {
            request.headers_mut().insert(AUTHORIZATION, header);
        }
        let result = timeout(self.timeout, self.send_with_retries(&request)).await;
        result.unwrap_or(Err(RequestError::TimedOut(self.timeout)))
    }

    /// Retries while the server is busy. No request changes anything, so each is safe to repeat.
    async fn send_with_retries(
        &self,
        request: &Request<Vec<u8>>,
    ) -> Result<ApiResponse, RequestError> {
        let start = Instant::now();
        for (attempt, default_delay) in RETRY_DELAYS.into_iter().enumerate() {
            let result = self.send_once(request).await;
            let delay = match &result {
                Ok(response) if response.is_retryable() => {
                    response.retry_after.unwrap_or(default_delay)
                }
                // The server may just have closed a connection that was kept open.
                Err(RequestError::Unreachable(_)) if attempt == 0 => Duration::ZERO,
                _ => return result,
            };
            if start.elapsed().saturating_add(delay) >= self.timeout {
                return result;
            }
            sleep(delay).await;
        }
        self.send_once(request).await
    }

    async fn send_once(&self, request: &Request<Vec<u8>>) -> Result<ApiResponse, RequestError> {
        let response = self.client.send(request.clone().map(Body::from)).await?;
        let (head, body) = response.into_parts();
        Ok(ApiResponse::new(&head, &body.collect_bytes().await?))
    }
}
