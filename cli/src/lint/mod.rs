//! `field-guard lint`: its flags and its output. The lints are in [`field_guard_analysis::lint`].

mod print;

use std::path::PathBuf;

use clap::Args;
use field_guard_analysis::{lint, policy};
use field_guard_manifests::error::Result;

use crate::annotations::{github, sarif};
use crate::flags::{Crds, Format};
use crate::output::Output;

/// The flags of `field-guard lint`.
#[derive(Args)]
#[command(after_help = "\
Examples:
  field-guard lint policy.yaml
  field-guard lint policy.yaml --live
  field-guard lint policy.yaml --ignore open-scale:autoscaled-replicas -o json")]
pub struct LintArgs {
    /// Settings, or ClusterAdmissionPolicy or AdmissionPolicy documents, in YAML or JSON
    policy: PathBuf,
    #[command(flatten)]
    crds: Crds,
    /// Accept the findings with this code, in every rule or in one; may be repeated
    #[arg(long = "ignore", value_name = "CODE[:RULE]")]
    ignored: Vec<lint::Ignore>,
    /// The output format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

/// Lints the policies and prints the findings. Returns whether every error, if any, is accepted.
pub fn run(args: &LintArgs, output: &mut Output) -> Result<bool> {
    let (policies, sources) = policy::read_with_texts(&args.policy)?;
    let catalog = args.crds.catalog()?;
    let diagnostics =
        lint::check_with_ignores(&policies, &catalog, &args.ignored, &mut output.notes)?;
    let passed = diagnostics
        .iter()
        .all(|diagnostic| diagnostic.is_ignored || !diagnostic.is_error());
    match args.output {
        Format::Text => print::text(&diagnostics, &sources, output),
        Format::Json => print::json(&diagnostics, passed, &sources, output),
        Format::Github => github::print(&print::annotations(&diagnostics), output),
        Format::Sarif => sarif::print(&print::annotations(&diagnostics), output),
    }
    Ok(passed)
}
