//! The flags that say how a deployment is judged and reported, which `check` and `helm` share.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use clap::{Args, ValueEnum};
use field_guard_apiserver::KubeVersion;
use field_guard_client::Impersonation;
use field_guard_deploy::CheckOptions;
use field_guard_manifests::error::{Origin, Result};

use crate::flags::{self, Format};

/// The flags that `check` and `helm` share.
#[derive(Args)]
pub struct VerdictFlags {
    /// The cluster's version of Kubernetes, from 1.30 to 1.37 [default: a live cluster's own, or else the newest]
    #[arg(long, value_name = "VERSION")]
    pub kube_version: Option<KubeVersion>,
    /// The user who makes the change
    #[arg(long = "as", value_name = "USER")]
    pub user: Option<String>,
    /// A group of that user; may be repeated
    #[arg(long = "as-group", value_name = "GROUP")]
    pub groups: Vec<String>,
    /// Check the change as if it were a server-side dry-run
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, default_missing_value = "server")]
    pub dry_run: Option<DryRunMode>,
    /// Other objects in the cluster, which references and conditions can look up or list, and which a CRD's
    /// change must not break; may be repeated
    #[arg(long, value_name = "PATH")]
    pub objects: Vec<PathBuf>,
    /// The time that rules' windows are compared with, such as 2030-12-24T18:00:00Z [default: the current time]
    #[arg(long, value_name = "TIME", value_parser = flags::time)]
    pub now: Option<DateTime<Utc>>,
    /// Warn of a change that loses data, instead of denying it
    #[arg(long)]
    pub allow_data_loss: bool,
    /// Admit a request with a note, instead of denying it, if the files are not enough to decide it
    #[arg(long)]
    pub allow_unjudged: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    pub strict: bool,
    /// Show only the requests that are denied, or have a warning or a note
    #[arg(short, long)]
    pub quiet: bool,
    /// The output format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub output: Format,
}

/// The values of `--dry-run`, as in kubectl.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DryRunMode {
    /// The requests are dry-runs
    Server,
    /// The requests are real, even if --request recorded a dry-run
    None,
}

/// An `--as-group` without `--as`.
#[derive(Debug, thiserror::Error)]
#[error("with --live it needs --as, since the cluster cannot impersonate a group without a user")]
struct GroupsWithoutUser;

impl VerdictFlags {
    /// The options that these flags set.
    pub fn options(&self) -> CheckOptions {
        CheckOptions {
            kube_version: self.kube_version,
            user: self.user.clone(),
            groups: self.groups.clone(),
            dry_run: self.dry_run.map(|mode| mode == DryRunMode::Server),
            allow_data_loss: self.allow_data_loss,
            allow_inconclusive: self.allow_unjudged,
            now: self.now,
            ..CheckOptions::default()
        }
    }

    /// The user that dry runs impersonate, if `--as` names one.
    pub fn impersonation(&self) -> Result<Option<Impersonation>> {
        let user = self.user.clone().filter(|user| !user.is_empty());
        if user.is_none() && !self.groups.is_empty() {
            return Err(Origin::of("--as-group").error(GroupsWithoutUser));
        }
        let groups = self.groups.clone();
        Ok(user.map(|user| Impersonation { user, groups }))
    }
}
