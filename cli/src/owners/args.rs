//! The command line of `owners`.

use std::path::PathBuf;

use clap::Args;

use crate::cluster_flags::ClusterArgs;
use crate::flags::PlainFormat;

/// The arguments of `field-guard owners`.
#[derive(Args)]
#[command(after_help = "\
The paths can be pasted into an `ownership` check, and the managers into ownedBy and takenBy.
No field values are printed.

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
    /// Read objects from a file, a folder or -, instead of from a cluster; may be repeated
    #[arg(
        short,
        long = "filename",
        value_name = "PATH",
        conflicts_with = "cluster"
    )]
    pub files: Vec<PathBuf>,
    /// How to reach the cluster.
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// The output format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub output: PlainFormat,
}
