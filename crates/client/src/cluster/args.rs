//! The flags that say which cluster is meant, as kubectl spells them.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use field_guard_apiserver::duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The flags that choose a cluster.
#[derive(Args, Default)]
#[group(id = "cluster")]
pub struct ClusterArgs {
    /// The kubeconfig [default: the files in KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// How long to wait for each response from the cluster; 0 means no limit [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = parse_timeout)]
    request_timeout: Option<Duration>,
}

impl ClusterArgs {
    pub(super) fn timeout(&self) -> Duration {
        match self.request_timeout {
            None => DEFAULT_TIMEOUT,
            Some(Duration::ZERO) => Duration::MAX,
            Some(given) => given,
        }
    }
}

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
