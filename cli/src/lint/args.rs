//! The command line of `lint`.

use std::path::PathBuf;

use clap::Args;

use super::Ignore;
use crate::flags::{Crds, Format};

#[derive(Args)]
#[command(after_help = "\
Examples:
  field-guard lint policy.yaml
  field-guard lint policy.yaml --live
  field-guard lint policy.yaml --ignore open-scale:autoscaled-replicas -o json")]
pub struct LintArgs {
    /// Settings, or ClusterAdmissionPolicy or AdmissionPolicy documents, in YAML or JSON
    pub policy: PathBuf,
    #[command(flatten)]
    pub crds: Crds,
    /// Accept the findings with this code, in every rule or in one; may be repeated
    #[arg(long = "ignore", value_name = "CODE[:RULE]")]
    pub ignored: Vec<Ignore>,
    /// The form of the output
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub output: Format,
}
