//! The flags that several subcommands share.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use clap::{Args, ValueEnum};
use field_guard_apiserver::kinds::Catalog;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;
use field_guard_policy::settings::parse_time;

use crate::cluster_flags::ClusterArgs;

/// An output format of `check` and `lint`.
#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// For scripts
    Json,
    /// Annotations for a pull request, from a GitHub Actions step
    Github,
    /// For code scanning
    Sarif,
}

/// An output format of `owners` and `report`.
#[derive(Clone, Copy, ValueEnum)]
pub enum PlainFormat {
    /// For people
    Text,
    /// For scripts
    Json,
}

/// The flags that say where CRDs come from.
#[derive(Args)]
#[command(mut_group("cluster", |group| group.requires("live")))]
pub struct Crds {
    /// CustomResourceDefinitions as they are installed: a file, a folder or -. May be repeated.
    /// Kubebuilder's config/crd/bases lacks the conversion webhooks, so pass the output of
    /// `kustomize build config/crd` instead
    #[arg(long = "crd", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Read the cluster's CustomResourceDefinitions; those given with --crd take precedence
    #[arg(long)]
    pub live: bool,
    #[command(flatten)]
    pub cluster: ClusterArgs,
}

impl Crds {
    /// Whether any source of CRDs is given.
    pub fn are_given(&self) -> bool {
        self.live || !self.paths.is_empty()
    }

    /// The built-in kinds, and the custom kinds from all those sources.
    pub fn catalog(&self) -> Result<Catalog> {
        let mut catalog = Catalog::load(&self.paths)?;
        if self.live {
            ClusterClient::connect(&self.cluster.options(), None)?.add_all_crds(&mut catalog)?;
        }
        Ok(catalog)
    }
}

/// Text that is not a time.
#[derive(Debug, thiserror::Error)]
#[error("expected an RFC 3339 time, such as 2030-12-24T18:00:00Z")]
pub struct NotATime;

/// Parses a time as the settings write one.
pub fn time(text: &str) -> std::result::Result<DateTime<Utc>, NotATime> {
    parse_time(text).ok_or(NotATime)
}
