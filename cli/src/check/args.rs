//! The command line of `check`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use field_guard_deploy::{CheckOptions, InputFiles};
use field_guard_manifests::excludes::Exclude;

use crate::flags::{Crds, Format};

const AFTER_HELP: &str = "\
A PATH is a file, a folder, or - for standard input. Old and new objects are paired by group, kind,
namespace and name. An object that is only in --new is a CREATE, and one only in --old is a DELETE.

Examples:
  field-guard check --old <(helm get manifest shop) --new <(helm template shop ./chart --skip-tests --is-upgrade)
  field-guard check policy.yaml --old base/ --new pull-request/
  kubectl get deployment web -o yaml --show-managed-fields | field-guard check policy.yaml --old - --new web.yaml
  field-guard check policy.yaml --live --new manifests/ --field-manager argocd-controller
  field-guard check policy.yaml --request review.json -o json";

const LIVE_HELP: &str =
    "Read the stored objects from the cluster, and have it dry-run --new; nothing is written";

/// The arguments of `check`.
#[derive(Args)]
#[command(
    after_help = AFTER_HELP,
    group(ArgGroup::new("change").required(true).multiple(true).args(["old", "new", "request"])),
    mut_arg("live", |live| live.requires("new").conflicts_with_all(["old", "request"]).help(LIVE_HELP)),
    mut_group("cluster", |cluster| cluster.conflicts_with_all(["old", "request"]))
)]
pub struct CheckArgs {
    /// Settings, or ClusterAdmissionPolicy or AdmissionPolicy documents, in YAML or JSON. Without a
    /// policy, only the API server's own rules are checked
    pub policy: Option<PathBuf>,
    /// Check the API server's own rules as well as POLICY
    #[arg(long)]
    pub server_rules: bool,
    /// The objects before the change
    #[arg(long, value_name = "PATH")]
    pub old: Option<PathBuf>,
    /// The objects after the change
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
    /// Check the change as if it were a server-side dry-run
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, default_missing_value = "server")]
    pub dry_run: Option<DryRunMode>,
    /// Other objects that references and conditions can look up, besides those in --new; may be
    /// repeated
    #[arg(long, value_name = "PATH")]
    pub objects: Vec<PathBuf>,
    /// Skip the matching files and folders inside a folder of objects; may be repeated
    #[arg(long = "exclude", value_name = "GLOB")]
    pub excludes: Vec<Exclude>,
    /// Accept a --new that has no objects, which deletes everything in --old
    #[arg(long)]
    pub allow_empty: bool,
    /// Admit a request with a note, instead of denying it, if the files are not enough to decide it
    #[arg(long)]
    pub allow_unjudged: bool,
    /// The namespace for objects that have none [default: "default", for kinds known to be namespaced]
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// Where the CRDs come from, and which cluster `--live` uses.
    #[command(flatten)]
    pub crds: Crds,
    /// With --live, the field manager that applies the change [default: kubectl]
    #[arg(long, value_name = "NAME", requires = "live", conflicts_with_all = ["old", "request"],
        value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub field_manager: Option<String>,
    /// Show only the requests that are denied, or have a warning or a note
    #[arg(short, long)]
    pub quiet: bool,
    /// The output format
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub output: Format,
}

/// The values of `--dry-run`, as in kubectl.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DryRunMode {
    /// The requests are dry-runs
    Server,
    /// The requests are real, even if --request recorded a dry-run
    None,
}

impl CheckArgs {
    /// The inputs that the flags name.
    pub fn files(&self) -> InputFiles {
        InputFiles {
            old: self.old.clone(),
            new: self.new.clone(),
            objects: self.objects.clone(),
            crds: self.crds.paths.clone(),
            excludes: self.excludes.clone(),
            namespace: self.namespace.clone(),
            allow_empty: self.allow_empty,
        }
    }

    /// The options that the flags set.
    pub fn options(&self) -> CheckOptions {
        CheckOptions {
            server_rules: self.server_rules,
            user: self.user.clone(),
            groups: self.groups.clone(),
            dry_run: self.dry_run.map(|mode| mode == DryRunMode::Server),
            field_manager: self.field_manager.clone(),
            allow_inconclusive: self.allow_unjudged,
        }
    }
}
