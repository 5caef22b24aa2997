//! The command line of `owners`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use field_guard_client::cluster::ClusterArgs;

#[derive(Args)]
#[command(after_help = "\
The paths are those that `ownership` takes, and the managers those for ownedBy and takenBy.
No value is printed.

Examples:
  field-guard owners deployment web -n shop
  field-guard owners machines.cluster.x-k8s.io -A
  kubectl get deployments -o yaml --show-managed-fields | field-guard owners -f -")]
pub struct OwnersArgs {
    /// A kind as kubectl takes it, such as Deployment, deploy or deployments.apps; or KIND/NAME
    #[arg(required_unless_present = "files")]
    pub kind: Option<String>,
    /// One object [default: all of the kind]
    pub name: Option<String>,
    /// The namespace [default: the context's; with -f, all]
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// All namespaces
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    pub all_namespaces: bool,
    /// Saved objects instead of a cluster's, in a file, a folder or -; may be repeated
    #[arg(
        short,
        long = "filename",
        value_name = "PATH",
        conflicts_with = "cluster"
    )]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// The form of the output
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub output: Format,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// For scripts
    Json,
}
