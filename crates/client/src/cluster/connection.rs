//! Sends one request: within the time-out, and again if the server is busy.

use std::time::Duration;

use http::Request;
use kube::client::Body;
use kube::{Client, Config};
use tokio::time::{Instant, sleep, timeout};

use super::error::Trouble;
use super::reply::Reply;
use super::request::{Address, Call, Impersonation};

/// The waits before each further attempt, unless the server names one.
const WAITS: [Duration; 4] = [
    Duration::from_millis(100),
    Duration::from_millis(300),
    Duration::from_millis(900),
    Duration::from_millis(1500),
];

pub struct Connection {
    client: Client,
    timeout: Duration,
    /// Whom the kubeconfig itself says to act as.
    reader: Option<Impersonation>,
    writer: Option<Impersonation>,
}

impl Connection {
    /// Runs the credential plugin, if there is one, but sends nothing.
    pub fn new(
        mut config: Config,
        timeout: Duration,
        writer: Option<Impersonation>,
    ) -> Result<Connection, Trouble> {
        let groups = config.auth_info.impersonate_groups.take();
        let user = config.auth_info.impersonate.take();
        let reader = user.filter(|it| !it.is_empty()).map(|user| Impersonation {
            user,
            groups: groups.unwrap_or_default(),
        });
        // kube's own retries go on for minutes, and its time-outs do not cover a whole request.
        config.default_retry = false;
        (config.connect_timeout, config.write_timeout) = (None, None);
        Ok(Connection {
            client: Client::try_from(config)?,
            timeout,
            writer: writer.or_else(|| reader.clone()),
            reader,
        })
    }

    pub async fn send(&self, call: Call<'_>, address: &Address) -> Result<Reply, Trouble> {
        let acting_as = match call {
            Call::Read(_) => &self.reader,
            Call::TryToApply(_) | Call::TryToCreate(_) | Call::TryToPatch(_) => &self.writer,
        };
        let request = call.request(address, acting_as.as_ref())?;
        let answer = timeout(self.timeout, self.insist(&request)).await;
        answer.unwrap_or(Err(Trouble::TimedOut(self.timeout)))
    }

    /// No request changes anything, so each is safe to repeat.
    async fn insist(&self, request: &Request<Vec<u8>>) -> Result<Reply, Trouble> {
        let start = Instant::now();
        for (attempt, usual_wait) in WAITS.into_iter().enumerate() {
            let answer = self.attempt(request).await;
            let wait = match &answer {
                Ok(reply) if reply.may_be_better_later() => reply.retry_after.unwrap_or(usual_wait),
                // The server may just have closed a connection that was kept open.
                Err(Trouble::Unreachable(_)) if attempt == 0 => Duration::ZERO,
                _ => return answer,
            };
            if start.elapsed().saturating_add(wait) >= self.timeout {
                return answer;
            }
            sleep(wait).await;
        }
        self.attempt(request).await
    }

    async fn attempt(&self, request: &Request<Vec<u8>>) -> Result<Reply, Trouble> {
        let response = self.client.send(request.clone().map(Body::from)).await?;
        let (head, body) = response.into_parts();
        Ok(Reply::new(&head, &body.collect_bytes().await?))
    }
}
