//! `field-guard test`: runs a team's own expectations of its settings.

mod args;
mod change;
mod coverage;
mod declared_owners;
mod discovery;
mod error;
mod expectation;
mod format;
mod junit;
mod patches;
mod report;
mod runner;
mod scene;
mod sources;
mod suite;
mod write;

use field_guard_policy::quote::quoted;

use crate::output::Output;
pub use args::TestArgs;
use coverage::Coverage;
use error::BadRun;
use field_guard_manifests::error::{Origin, Result};
use report::Report;
use suite::Suite;

pub fn run(args: &TestArgs, output: &mut Output) -> Result<bool> {
    if args.schema {
        output.json(&format::schema());
        return Ok(true);
    }
    let files = discovery::test_files(&args.paths, output)?;
    let suites = files.iter().map(|it| Suite::read(it));
    let suites = suites.collect::<Result<Vec<_>>>()?;
    let names = || suites.iter().flat_map(|it| &it.cases).map(|it| &it.name);
    if let Some(text) = (args.cases.iter()).find(|text| !names().any(|it| it.contains(*text))) {
        return Err(Origin::of("--case").error(BadRun::NoSuchCase(quoted(text))));
    }

    let mut coverage = Coverage::default();
    let mut results = Vec::new();
    for suite in &suites {
        if suite.cases.iter().any(|it| args.selects(&it.name)) {
            results.push(runner::run(suite, args, &mut coverage, output)?);
        }
    }
    let report = Report {
        suites: results,
        // A part of the cases says nothing of what all of them reach.
        unreached: args.cases.is_empty().then(|| coverage.unreached()),
        is_strict: args.strict,
    };
    if let Some(file) = &args.junit {
        junit::write(&report, file)?;
    }
    report.print(args.quiet, output);
    Ok(report.has_passed())
}
