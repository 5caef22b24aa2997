//! The subcommands. Each has its own flags in its folder.

use clap::{Parser, Subcommand};

use crate::check::CheckArgs;
use crate::derive::DeriveArgs;
use crate::lint::LintArgs;
use crate::manifest::ManifestArgs;
use crate::owners::OwnersArgs;
use crate::testing::TestArgs;

/// Try a change against field-guard settings, lint them, and generate their manifest.
#[derive(Parser)]
#[command(
    name = "field-guard",
    version,
    after_help = "\
Examples:
  field-guard check --old release-1.yaml --new release-2.yaml
  field-guard check policy.yaml --old live.yaml --new edited.yaml
  field-guard lint policy.yaml --crd crds/
  field-guard manifest settings.yaml --module registry://registry.example.com/field-guard:v0.1.0

Exit codes: 0 all is admitted or clean, 1 a denial or a finding, 2 bad input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the verdict that the cluster would give a change
    Check(CheckArgs),
    /// Print Kubernetes' own immutability rules, or those of CRDs, as settings
    Derive(DeriveArgs),
    /// Validate settings, and find what can be got round or would silently do nothing
    Lint(LintArgs),
    /// Print the policies and RBAC that install some settings
    Manifest(ManifestArgs),
    /// Show which field manager owns which fields, in a cluster or in saved objects
    Owners(OwnersArgs),
    /// Run test files, which say what verdicts some settings should give
    Test(TestArgs),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(field-guard completions bash)")]
    Completions { shell: clap_complete::Shell },
}
