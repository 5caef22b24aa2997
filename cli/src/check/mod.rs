//! `field-guard check`: predicts whether the cluster would admit a change.

mod annotate;
mod args;
mod print;
mod report;

use field_guard_analysis::policy;
use field_guard_client::{ClusterClient, Impersonation};
use field_guard_deploy::{AdmissionResult, ChangeLocation, DeploymentCheck};
use field_guard_manifests::error::{Origin, Result};

use crate::output::Output;
use report::CheckReport;

pub use args::CheckArgs;

/// An `--as-group` without `--as`.
#[derive(Debug, thiserror::Error)]
#[error("with --live it needs --as, since the cluster cannot impersonate a group without a user")]
struct GroupsWithoutUser;

/// Runs the subcommand, and returns whether every request is admitted.
pub fn run(args: &CheckArgs, output: &mut Output) -> Result<bool> {
    let policies = args.policy.as_deref().map(policy::read).transpose()?;
    let check = DeploymentCheck {
        policies: policies.unwrap_or_default(),
        files: args.files(),
        options: args.options(),
    };
    let mut report = CheckReport::new(args.output, args.quiet);
    // The check adds notes while the report writes to the rest of the output.
    let mut notes = std::mem::take(&mut output.notes);
    let on_result =
        |result: AdmissionResult, location: &ChangeLocation| report.add(&result, location, output);
    if args.crds.live {
        let cluster = ClusterClient::connect(&args.crds.cluster.options(), impersonation(args)?)?;
        check.run_live(cluster, &mut notes, on_result)?;
    } else if let Some(reviews) = &args.request {
        check.run_recorded(reviews, &mut notes, on_result)?;
    } else {
        check.run_offline(&mut notes, on_result)?;
    }
    output.notes = notes;
    Ok(report.finish(output))
}

/// The user that dry runs impersonate, if `--as` names one.
fn impersonation(args: &CheckArgs) -> Result<Option<Impersonation>> {
    let user = args.user.clone().filter(|user| !user.is_empty());
    if user.is_none() && !args.groups.is_empty() {
        return Err(Origin::of("--as-group").error(GroupsWithoutUser));
    }
    let groups = args.groups.clone();
    Ok(user.map(|user| Impersonation { user, groups }))
}
