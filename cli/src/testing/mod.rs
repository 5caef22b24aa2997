//! `field-guard test`: runs the test cases that a team has written for its policy.

mod args;
mod change;
mod coverage;
mod declared_owners;
mod discovery;
mod error;
mod expectation;
mod fixture;
mod format;
mod junit;
mod patches;
mod report;
mod request;
mod runner;
mod sources;
mod suite;

use field_guard_manifests::error::{Origin, Result};
use field_guard_policy::quote::quoted;

use crate::output::Output;
use coverage::Coverage;
use report::TestReport;
use suite::Suite;

pub use args::TestArgs;

/// A `--case` that selects nothing.
#[derive(Debug, thiserror::Error)]
#[error("no case has {0} in its name")]
struct NoSuchCase(String);

/// Runs the subcommand, and returns whether every case passes.
pub fn run(args: &TestArgs, output: &mut Output) -> Result<bool> {
    if args.schema {
        output.json(&format::schema());
        return Ok(true);
    }
    let suites: Vec<Suite> = discovery::test_files(&args.paths, &mut output.notes)?
        .iter()
        .map(|file| Suite::read(file))
        .collect::<Result<_>>()?;
    for filter in &args.cases {
        let mut cases = suites.iter().flat_map(|suite| &suite.cases);
        if !cases.any(|case| case.name.contains(filter)) {
            return Err(Origin::of("--case").error(NoSuchCase(quoted(filter))));
        }
    }

    let mut coverage = Coverage::default();
    let mut results = Vec::new();
    for suite in &suites {
        if suite.cases.iter().any(|case| args.selects(&case.name)) {
            results.push(runner::run(suite, args, &mut coverage, &mut output.notes)?);
        }
    }
    let report = TestReport {
        suites: results,
        // Coverage means nothing if only some of the cases ran.
        unreached: args.cases.is_empty().then(|| coverage.unreached()),
        strict: args.strict,
    };
    if let Some(file) = &args.junit {
        junit::write(&report, file)?;
    }
    report.print(args.quiet, output);
    Ok(report.passed())
}
