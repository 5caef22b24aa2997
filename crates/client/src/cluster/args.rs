//! The flags that say which cluster is meant, as kubectl spells them.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const SECONDS_IN: [(&str, f64); 4] = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];

#[derive(Args)]
#[group(id = "cluster")]
pub struct ClusterArgs {
    /// The kubeconfig [default: the files in KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// How long to wait for each answer of the cluster; 0 is for ever [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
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

fn duration(text: &str) -> Result<Duration, NotADuration> {
    let bare_seconds = text.parse().ok().map(Duration::from_secs);
    (bare_seconds.or_else(|| with_units(text))).ok_or(NotADuration)
}

fn with_units(text: &str) -> Option<Duration> {
    let (number, rest) = text.split_at(text.find(|it: char| it.is_ascii_alphabetic())?);
    let after_unit = |(unit, seconds): &(&str, f64)| Some((*seconds, rest.strip_prefix(unit)?));
    let (seconds, rest) = SECONDS_IN.iter().find_map(after_unit)?;
    let first = Duration::try_from_secs_f64(number.parse::<f64>().ok()? * seconds).ok()?;
    match rest {
        "" => Some(first),
        more => first.checked_add(with_units(more)?),
    }
}
