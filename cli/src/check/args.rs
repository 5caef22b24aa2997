//! The command line of `check`.

use std::path::PathBuf;

use clap::builder::{
    NonEmptyStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser,
};
use clap::{ArgGroup, Args};
use field_guard_deploy::{CheckOptions, InputFiles, TOOLS, Tool, ToolOptions};
use field_guard_manifests::excludes::Exclude;

use super::verdict_flags::VerdictFlags;
use crate::flags::Crds;

const AFTER_HELP: &str = "\
A PATH is a file, a folder, or - for standard input. Old and new objects are paired by group, kind,
namespace and name. An object that is only in --new is a CREATE, and one only in --old is a DELETE.

Examples:
  field-guard check --tool flux --old <(kubectl kustomize base/prod) --new <(kubectl kustomize head/prod)
  field-guard check policy.yaml --old base/ --new pull-request/
  kubectl get deployment web -o yaml --show-managed-fields | field-guard check policy.yaml --old - --new web.yaml
  field-guard check policy.yaml --live --tool argocd --old base/ --new manifests/
  field-guard check policy.yaml --request review.json -o json";

const LIVE_HELP: &str =
    "Read the stored objects from the cluster, and have it dry-run --new; nothing is written";

/// The arguments of `check`.
#[derive(Args)]
#[command(
    after_help = AFTER_HELP,
    group(ArgGroup::new("change").required(true).multiple(true).args(["old", "new", "request"])),
    mut_arg("live", |live| live.requires("new").conflicts_with("request").help(LIVE_HELP)),
    mut_group("cluster", |cluster| cluster.conflicts_with("request"))
)]
pub struct CheckArgs {
    /// Settings, or ClusterAdmissionPolicy or AdmissionPolicy documents, in YAML or JSON. Without a
    /// policy, --server-rules is implied
    pub policy: Option<PathBuf>,
    /// Also check what the API server or the tool would refuse, and data loss; with POLICY alone, only
    /// its rules are checked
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
    /// The tool that deploys the objects [default: the one that each stored object shows]
    #[arg(long, value_name = "NAME", conflicts_with = "request", value_parser = tool_parser())]
    pub tool: Option<&'static Tool>,
    /// The field manager that applies the change [default: the tool's]
    #[arg(long, value_name = "NAME", conflicts_with = "request", value_parser = NonEmptyStringValueParser::new())]
    pub field_manager: Option<String>,
    /// The server-side apply takes over the fields that other managers own, instead of failing
    #[arg(long, conflicts_with = "request")]
    pub force_conflicts: bool,
    /// Skip the matching files and folders inside a folder of objects; may be repeated
    #[arg(long = "exclude", value_name = "GLOB")]
    pub excludes: Vec<Exclude>,
    /// Accept a --new that has no objects, which deletes everything in --old
    #[arg(long)]
    pub allow_empty: bool,
    /// The namespace for objects that have none [default: "default", for kinds known to be namespaced]
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// Where the CRDs come from, and which cluster `--live` uses.
    #[command(flatten)]
    pub crds: Crds,
    /// The flags that `helm` has too.
    #[command(flatten)]
    pub verdict: VerdictFlags,
}

/// Parses `--tool`, and lists the tools in the help.
fn tool_parser() -> impl TypedValueParser<Value = &'static Tool> {
    let values = TOOLS.map(|tool| PossibleValue::new(tool.name).help(tool.description));
    PossibleValuesParser::new(values).map(|name| {
        let tool = TOOLS.into_iter().find(|tool| tool.name == name);
        tool.expect("clap accepts only the listed names")
    })
}

impl CheckArgs {
    /// The inputs that the flags name.
    pub fn files(&self) -> InputFiles {
        InputFiles {
            old: self.old.clone().map(Into::into),
            new: self.new.clone().map(Into::into),
            objects: self.verdict.objects.clone(),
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
            tool: ToolOptions {
                tool: self.tool,
                field_manager: self.field_manager.clone(),
                force_conflicts: self.force_conflicts,
                release: None,
            },
            ..self.verdict.options()
        }
    }
}
