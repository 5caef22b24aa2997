//! The list of subcommands.

use clap::{Parser, Subcommand};

use crate::check::CheckArgs;
use crate::derive::DeriveArgs;
use crate::helm::HelmArgs;
use crate::lint::LintArgs;
use crate::manifest::ManifestArgs;
use crate::owners::OwnersArgs;
use crate::report::ReportArgs;
use crate::testing::TestArgs;

/// Lint, test and install field-guard settings, and predict whether a deployment will be refused.
#[derive(Parser)]
#[command(
    name = "field-guard",
    version,
    after_help = "\
Examples:
  field-guard check --old release-1.yaml --new release-2.yaml
  field-guard check policy.yaml --old live.yaml --new edited.yaml
  field-guard helm upgrade shop ./chart -n prod
  field-guard lint policy.yaml --crd crds/
  field-guard manifest settings.yaml --module registry://registry.example.com/field-guard:v0.1.0
  field-guard report policy-server.log

Exit codes: 0 on success; 1 for a denial, a lint error, a failed test or a violation in a trial;
2 for bad input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

/// A subcommand, with its flags.
#[derive(Subcommand)]
pub enum Command {
    /// Predict whether a deployment will succeed and lose no data
    Check(Box<CheckArgs>),
    /// Print the immutability rules of Kubernetes or of CRDs as settings
    Derive(DeriveArgs),
    /// Predict whether a `helm upgrade` would succeed and lose no data; nothing is changed
    Helm(Box<HelmArgs>),
    /// Validate settings, and find rules that can be bypassed or that never apply
    Lint(LintArgs),
    /// Print the policies and RBAC that install your settings
    Manifest(Box<ManifestArgs>),
    /// Show which field manager owns which fields, in a cluster or in saved objects
    Owners(OwnersArgs),
    /// Sum up the violations in policy-server's logs or in audit logs, such as those of a trial
    Report(ReportArgs),
    /// Run test files, which list the verdicts that you expect of your settings
    Test(TestArgs),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(field-guard completions bash)")]
    Completions { shell: clap_complete::Shell },
}
