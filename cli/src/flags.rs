//! The flags that several subcommands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use field_guard_apiserver::kinds::Catalog;
use field_guard_client::cluster::{Cluster, ClusterArgs};
use field_guard_manifests::error::Result;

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

#[derive(Args)]
#[command(mut_group("cluster", |it| it.requires("live")))]
pub struct Crds {
    /// CustomResourceDefinitions as they are installed, in a file, a folder or -; may be repeated.
    /// Kubebuilder's config/crd/bases lacks the conversion webhooks, so give the output of
    /// `kustomize build config/crd` instead
    #[arg(long = "crd", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Read the cluster's CustomResourceDefinitions; those of --crd win
    #[arg(long)]
    pub live: bool,
    #[command(flatten)]
    pub cluster: ClusterArgs,
}

impl Crds {
    pub fn are_given(&self) -> bool {
        self.live || !self.paths.is_empty()
    }

    /// The built-in kinds, and those of all CRDs that the flags lead to.
    pub fn catalog(&self) -> Result<Catalog> {
        let mut catalog = Catalog::load(&self.paths)?;
        if self.live {
            Cluster::connect(&self.cluster, None)?.add_all_crds(&mut catalog)?;
        }
        Ok(catalog)
    }
}
