//! `field-guard helm`: checks a `helm upgrade` against the cluster, and changes nothing.
//!
//! Helm renders the upgrade and reads the deployed release. The two manifests then go through the
//! same check as `check --live --old`. They stay in memory, since they have Secrets in them.

mod args;
mod capabilities;
mod deployed;
mod documents;
mod failure;
mod flag_names;
mod install;
mod message;
mod piped_values;
mod program;
mod release_check;
mod release_size;
mod render;
mod stream;
mod upgrade;

use field_guard_analysis::policy;
use field_guard_manifests::error::Result;

use crate::check;
use crate::output::Output;
use program::Helm;
use upgrade::Upgrade;

pub use args::HelmArgs;

/// Runs the subcommand, and returns whether the upgrade passes.
pub fn run(args: &HelmArgs, output: &mut Output) -> Result<bool> {
    let upgrade = Upgrade::parse(args.helm_arguments());
    let upgrade = upgrade.map_err(|cause| program::error("upgrade", cause))?;
    let policies = args.policy.as_deref().map(policy::read).transpose()?;
    let helm = Helm::new(upgrade)?;
    check::report(&args.verdict, output, |notes, on_result| {
        release_check::run(args, &helm, policies.unwrap_or_default(), notes, on_result)
    })
}
