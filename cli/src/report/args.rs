//! The command line of `report`.

use std::path::PathBuf;

use clap::Args;

use crate::flags::PlainFormat;

/// The arguments of `field-guard report`.
#[derive(Args)]
#[command(after_help = "\
The exit code is 1 if a trial would have denied or reverted any request.

Examples:
  kubectl logs -n kubewarden -l kubewarden/policy-server=default --tail=-1 | field-guard report -
  field-guard report eu/audit.log us/audit.log -o json")]
pub struct ReportArgs {
    /// policy-server's logs, as text or JSON, or API server audit logs: files, folders, or - for
    /// standard input
    #[arg(value_name = "PATH", default_value = "-")]
    pub paths: Vec<PathBuf>,
    /// The output format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub output: PlainFormat,
}
