//! The command line.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};

use crate::derive::DeriveArgs;
use crate::lint::Ignore;
use crate::manifest::ManifestArgs;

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
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(field-guard completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(group(ArgGroup::new("change").required(true).multiple(true).args(["old", "new", "request"])), after_help = "\
A PATH is a file, a folder or - for standard input. Objects pair by group, kind, namespace and
name; an unpaired one is a CREATE or a DELETE.

Examples:
  field-guard check --old <(helm get manifest shop) --new <(helm template shop ./chart)
  field-guard check policy.yaml --old base/ --new pull-request/
  kubectl get deployment web -o yaml | field-guard check policy.yaml --old - --new web.yaml --as alice
  field-guard check policy.yaml --request review.json -o json")]
pub struct CheckArgs {
    /// Settings, or ClusterAdmissionPolicy or AdmissionPolicy documents, in YAML or JSON. With none,
    /// the verdict is the API server's own
    pub policy: Option<PathBuf>,
    /// Add what the API server itself refuses to POLICY's verdict
    #[arg(long)]
    pub server_rules: bool,
    /// The stored objects
    #[arg(long, value_name = "PATH")]
    pub old: Option<PathBuf>,
    /// The incoming objects
    #[arg(long, value_name = "PATH")]
    pub new: Option<PathBuf>,
    /// An AdmissionReview, instead of --old and --new
    #[arg(long, value_name = "FILE", conflicts_with_all = ["old", "new"])]
    pub request: Option<PathBuf>,
    /// The user who makes the change
    #[arg(long = "as", value_name = "USER")]
    pub user: Option<String>,
    /// A group of that user; may be repeated
    #[arg(long = "as-group", value_name = "GROUP")]
    pub groups: Vec<String>,
    /// Judge the change as a server-side dry-run
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, default_missing_value = "server")]
    pub dry_run: Option<DryRun>,
    /// More objects that references can find, beside the incoming ones; may be repeated
    #[arg(long, value_name = "PATH")]
    pub objects: Vec<PathBuf>,
    /// The namespace of objects that name none [default: "default", for kinds known to have one]
    #[arg(short, long)]
    pub namespace: Option<String>,
    #[command(flatten)]
    pub crds: Crds,
    /// The form of the output
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub output: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DryRun {
    Server,
    None,
}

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

#[derive(Args)]
#[command(after_help = "\
Examples:
  field-guard lint policy.yaml
  kubectl get crds -o yaml | field-guard lint policy.yaml --crd -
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
