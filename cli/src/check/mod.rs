//! `field-guard check`: predicts whether a deployment will succeed and lose no data.

mod annotate;
mod args;
mod print;
mod report;
mod verdict_flags;

use field_guard_analysis::policy;
use field_guard_client::ClusterClient;
use field_guard_deploy::{AdmissionDecision, AdmissionResult, ChangeLocation, DeploymentCheck};
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;

use crate::output::Output;
use report::CheckReport;

pub use args::CheckArgs;
pub use verdict_flags::VerdictFlags;

/// Receives each result of a check.
pub type OnResult<'a> = &'a mut dyn FnMut(AdmissionResult, &ChangeLocation);

/// Runs the subcommand, and returns whether the change passes.
pub fn run(args: &CheckArgs, output: &mut Output) -> Result<bool> {
    let policies = args.policy.as_deref().map(policy::read).transpose()?;
    let check = DeploymentCheck {
        policies: policies.unwrap_or_default(),
        files: args.files(),
        options: args.options(),
    };
    report(&args.verdict, output, |notes, on_result| {
        if args.crds.live {
            let writer = args.verdict.impersonation()?;
            let cluster = ClusterClient::connect(&args.crds.cluster.options(), writer)?;
            check.run_live(cluster, notes, on_result)
        } else if let Some(reviews) = &args.request {
            check.run_recorded(reviews, notes, on_result)
        } else {
            check.run_offline(notes, on_result)
        }
    })
}

/// Runs a check and prints its results. Returns whether the change passes.
pub fn report(
    flags: &VerdictFlags,
    output: &mut Output,
    run_check: impl FnOnce(&mut Notes, OnResult<'_>) -> Result<()>,
) -> Result<bool> {
    let mut report = CheckReport::new(flags.output, flags.quiet);
    // The check adds notes while the report writes to the rest of the output.
    let mut notes = std::mem::take(&mut output.notes);
    run_check(&mut notes, &mut |result, location| {
        report.add(&result, location, output)
    })?;
    output.notes = notes;
    let worst = report.finish(output);
    Ok(worst == AdmissionDecision::Allow || (worst != AdmissionDecision::Deny && !flags.strict))
}
