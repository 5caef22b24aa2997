//! `field-guard derive`: prints the changes that the API server refuses, as settings.

use clap::Args;
use field_guard_analysis::derive::{self, DeriveOptions, KindSelection};
use field_guard_apiserver::KubeVersion;
use field_guard_apiserver::kinds::Catalog;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;

use crate::flags::Crds;
use crate::output::Output;

/// The arguments of `derive`.
#[derive(Args)]
#[command(after_help = "\
Examples:
  field-guard derive StatefulSet jobs > settings.yaml
  field-guard derive widgets.example.com --live
  field-guard derive --crd crds/ --strict --from-descriptions

Exit codes: 0 if settings were printed; 1 if there are no rules, or they exceed the size limit; 2 for bad input.")]
pub struct DeriveArgs {
    /// A kind as kubectl takes it, such as Deployment, deploy or deployments.v1.apps [default: the
    /// kinds of the CRDs, or all built-in kinds if there is no --crd or --live]
    #[arg(value_name = "KIND")]
    kinds: Vec<String>,
    #[command(flatten)]
    crds: Crds,
    /// The version of Kubernetes whose rules are printed for built-in kinds, from 1.30 to 1.37
    /// [default: a live cluster's own, or else the newest]
    #[arg(long, value_name = "VERSION")]
    kube_version: Option<KubeVersion>,
    /// Also deny removing a field that a CRD guards, since a second request could then set it to anything
    #[arg(long)]
    strict: bool,
    /// Also warn about changes to the fields that a CRD only describes as immutable
    #[arg(long)]
    from_descriptions: bool,
}

/// Runs the subcommand, and returns whether it printed valid settings.
pub fn run(args: &DeriveArgs, output: &mut Output) -> Result<bool> {
    let mut catalog = Catalog::load(&args.crds.paths)?;
    let mut kube_version = args.kube_version;
    if args.crds.live {
        let cluster = ClusterClient::connect(&args.crds.cluster.options(), None)?;
        cluster.add_all_crds(&mut catalog)?;
        // Unless kinds are named, all are custom, and their rules do not depend on the version.
        if kube_version.is_none() && !args.kinds.is_empty() {
            kube_version = cluster.version()?.map(KubeVersion::nearest_supported);
        }
    }
    let kinds = if !args.kinds.is_empty() {
        KindSelection::named(&args.kinds, &catalog)?
    } else if args.crds.are_given() {
        KindSelection::AllCustom
    } else {
        KindSelection::AllBuiltIn
    };
    let options = DeriveOptions {
        kube_version: kube_version.unwrap_or_default(),
        is_strict: args.strict,
        from_descriptions: args.from_descriptions,
    };
    let derived = derive::settings(catalog, &kinds, options, &mut output.notes)?;
    output.verbatim(&derived.yaml);
    Ok(derived.is_valid)
}
