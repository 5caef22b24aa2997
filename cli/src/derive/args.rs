//! The command line of `derive`.

use clap::Args;

use crate::flags::Crds;

#[derive(Args)]
#[command(after_help = "\
Examples:
  field-guard derive StatefulSet jobs > settings.yaml
  field-guard derive widgets.example.com --live
  field-guard derive --crd crds/ --strict --from-descriptions

Exit codes: 0 settings were printed, 1 there is no rule or there are too many, 2 bad input.")]
pub struct DeriveArgs {
    /// A kind or its plural, in any case, with .GROUP if needed [default: those of the CRDs, or with
    /// no --crd all built-in kinds]
    #[arg(value_name = "KIND")]
    pub kinds: Vec<String>,
    #[command(flatten)]
    pub crds: Crds,
    /// Also refuse to remove what a CRD guards, since it could then be set to anything
    #[arg(long)]
    pub strict: bool,
    /// Also warn of changes to the fields that a CRD only describes as immutable
    #[arg(long)]
    pub from_descriptions: bool,
}
