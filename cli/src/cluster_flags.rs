//! The flags that choose a cluster, as kubectl spells them.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use field_guard_apiserver::duration;
use field_guard_client::ConnectOptions;

/// `--kubeconfig`, `--context` and `--request-timeout`.
#[derive(Args)]
#[group(id = "cluster")]
pub struct ClusterArgs {
    /// The kubeconfig [default: the files in KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// How long to wait for each response from the cluster; 0 means no limit [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = parse_timeout)]
    request_timeout: Option<Duration>,
}

impl ClusterArgs {
    /// The flags' values, as the client takes them.
    pub fn options(&self) -> ConnectOptions {
        ConnectOptions {
            kubeconfig: self.kubeconfig.clone(),
            context: self.context.clone(),
            request_timeout: self.request_timeout,
            ..ConnectOptions::default()
        }
    }
}

/// A `--request-timeout` that does not parse.
#[derive(Debug, thiserror::Error)]
#[error("write a duration such as 500ms, 10s or 1m30s")]
struct NotADuration;

/// Reads a Go duration, or a bare number of seconds, as kubectl does.
fn parse_timeout(text: &str) -> Result<Duration, NotADuration> {
    if let Ok(seconds) = text.parse() {
        return Ok(Duration::from_secs(seconds));
    }
    let nanoseconds = duration::parse_go(text).ok_or(NotADuration)?;
    let nanoseconds = u64::try_from(nanoseconds).map_err(|_| NotADuration)?;
    Ok(Duration::from_nanos(nanoseconds))
}
