//! The command line of `helm`, up to the word `upgrade`.

use std::path::PathBuf;

use clap::builder::{
    NonEmptyStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser,
};
use clap::{Args, Command, Subcommand};
use field_guard_deploy::HelmMethod;

use crate::check::VerdictFlags;
use crate::cluster_flags::ClusterArgs;

const AFTER_HELP: &str = "\
The flags before `upgrade` are field-guard's, and those after it are Helm's. Helm only renders the
upgrade, whatever its flags say, and the cluster only makes dry-runs. Nothing is changed.

Examples:
  field-guard helm upgrade shop ./chart -n prod -f prod.yaml
  field-guard helm --policy policy.yaml -o github upgrade --install shop ./chart
  helm field-guard upgrade shop ./chart -n prod";

/// The arguments of `helm`.
#[derive(Args)]
#[command(after_help = AFTER_HELP, disable_help_subcommand = true)]
pub struct HelmArgs {
    /// Settings, or ClusterAdmissionPolicy or AdmissionPolicy documents, to check as well as the
    /// cluster's own rules
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Has no effect, since the cluster always checks its own rules
    #[arg(long, hide = true)]
    server_rules: bool,
    /// Has no effect, since the check is always live
    #[arg(long, hide = true)]
    live: bool,
    /// How Helm writes the objects [default: as this Helm would, with these flags]
    #[arg(long, value_name = "NAME", value_parser = tool_parser())]
    pub tool: Option<HelmMethod>,
    /// The field manager that applies the change [default: helm]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub field_manager: Option<String>,
    /// The same as Helm's --force-conflicts
    #[arg(long)]
    force_conflicts: bool,
    /// The same as Helm's --namespace
    #[arg(short, long)]
    namespace: Option<String>,
    /// CustomResourceDefinitions to use instead of the cluster's; may be repeated
    #[arg(long = "crd", value_name = "PATH")]
    pub crds: Vec<PathBuf>,
    /// Which cluster both Helm and the check use.
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// The flags that `check` has too.
    #[command(flatten)]
    pub verdict: VerdictFlags,
    #[command(subcommand)]
    command: HelmCommand,
}

/// The command of Helm to check.
#[derive(Subcommand)]
enum HelmCommand {
    /// Check `helm upgrade` with these arguments
    #[command(
        override_usage = "field-guard helm [OPTIONS] upgrade RELEASE CHART [HELM'S FLAGS]",
        after_help = AFTER_HELP
    )]
    Upgrade {
        /// The release, the chart and the flags, as `helm upgrade` takes them
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

/// Parses `--tool`, which here is one of Helm's two ways of writing.
fn tool_parser() -> impl TypedValueParser<Value = HelmMethod> {
    let methods = [HelmMethod::ServerSide, HelmMethod::ClientSide];
    let tools = methods.map(HelmMethod::tool);
    let values = tools.map(|tool| PossibleValue::new(tool.name).help(tool.description));
    PossibleValuesParser::new(values).map(move |name| {
        let method = methods
            .into_iter()
            .find(|method| method.tool().name == name);
        method.expect("clap accepts only the listed names")
    })
}

impl HelmArgs {
    /// The arguments of `helm upgrade`. Those that stand for our own flags come first, so that the
    /// user's can override them.
    pub fn helm_arguments(&self) -> Vec<String> {
        let HelmCommand::Upgrade { arguments } = &self.command;
        let cluster = self.cluster.options();
        let kubeconfig = cluster.kubeconfig.map(|path| path.display().to_string());
        let own = [
            ("kubeconfig", kubeconfig),
            ("kube-context", cluster.context),
            ("namespace", self.namespace.clone()),
            (
                "force-conflicts",
                self.force_conflicts.then(|| "true".into()),
            ),
        ];
        own.into_iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", value?)))
            .chain(arguments.iter().cloned())
            .collect()
    }

    /// Whether this is the name of a flag that only field-guard has.
    pub fn is_own_flag(name: &str) -> bool {
        let command = HelmArgs::augment_args(Command::new("helm"));
        let mut flags = command.get_arguments();
        flags.any(|flag| flag.get_long() == Some(name))
    }
}
