//! The flags that several subcommands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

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
pub struct Crds {
    /// CustomResourceDefinitions, in a file, a folder or -; may be repeated
    #[arg(long = "crd", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}
