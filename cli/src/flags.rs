//! The flags that several subcommands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct Crds {
    /// CustomResourceDefinitions, in a file, a folder or -; may be repeated
    #[arg(long = "crd", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}
