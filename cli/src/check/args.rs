//! The command line of `check`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};

use crate::flags::{Crds, Format};
use field_guard_deploy::objects::Exclude;

#[derive(Args)]
#[command(group(ArgGroup::new("change").required(true).multiple(true).args(["old", "new", "request"])), after_help = "\
A PATH is a file, a folder or - for standard input. Objects pair by group, kind, namespace and
name; an unpaired one is a CREATE or a DELETE.

Examples:
  field-guard check --old <(helm get manifest shop) --new <(helm template shop ./chart)
  field-guard check policy.yaml --old base/ --new pull-request/
  kubectl get deployment web -o yaml | field-guard check policy.yaml --old - --new web.yaml --as alice
  field-guard check policy.yaml --live --new manifests/ --field-manager argocd-controller
  field-guard check policy.yaml --request review.json -o json")]
#[command(
    mut_arg("live", |it| it.requires("new").conflicts_with_all(["old", "request"])
        .help("Take the stored objects from the cluster, and have it dry-run --new; nothing is written")),
    mut_group("cluster", |it| it.conflicts_with_all(["old", "request"]))
)]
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
    /// Leave out the files and folders that match, in a folder of objects; may be repeated
    #[arg(long = "exclude", value_name = "GLOB")]
    pub excludes: Vec<Exclude>,
    /// Go on although --new has no object, so that all of --old is deleted
    #[arg(long)]
    pub allow_empty: bool,
    /// Let a request pass with a note if the files are not enough to judge it
    #[arg(long)]
    pub allow_unjudged: bool,
    /// The namespace of objects that name none [default: "default", for kinds known to have one]
    #[arg(short, long)]
    pub namespace: Option<String>,
    #[command(flatten)]
    pub crds: Crds,
    /// With --live, the manager that applies the change [default: kubectl]
    #[arg(long, value_name = "NAME", requires = "live", conflicts_with_all = ["old", "request"],
        value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub field_manager: Option<String>,
    /// Leave out what is admitted with no warning and no note
    #[arg(short, long)]
    pub quiet: bool,
    /// The form of the output
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub output: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DryRun {
    Server,
    None,
}
