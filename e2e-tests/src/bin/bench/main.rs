//! The benchmark that `make bench` runs. It prints Markdown tables.
//!
//! An argument selects one part: `--cluster` the latencies through the API server, `--lists` the cost
//! of lists, `--hostile` the requests that are built to be expensive, and `--lint`, `--report` or
//! `--check` the times of that subcommand. A number after `--check` replaces its 1,000 Deployments.

mod baselines;
mod chart;
mod check;
mod cluster;
mod cluster_rule;
mod lint;
mod lists;
mod module;
mod peak_memory;
mod report;
mod server;
mod timing;
mod workload;

use std::path::Path;

use anyhow::{Context, Result};
use field_guard_e2e::module::POLICY_WASM;

use baselines::Baselines;

fn main() -> Result<()> {
    let argument = std::env::args().nth(1);
    let argument = argument.context(
        "usage: bench BASELINES_FOLDER, bench --cluster, --lists, --hostile, --lint, --report, or --check [COUNT]",
    )?;
    if argument == "--cluster" {
        return cluster::report();
    }
    if argument == "--lists" {
        return lists::report();
    }
    if argument == "--hostile" {
        return module::report_hostile_cases();
    }
    if argument == "--lint" {
        return lint::report();
    }
    if argument == "--report" {
        return report::report();
    }
    if argument == "--check" {
        let count = std::env::args().nth(2).map(|count| count.parse());
        let count = count.transpose().context("COUNT must be a number")?;
        return check::report(count.unwrap_or(check::DEPLOYMENTS));
    }
    let baselines = Baselines::read(Path::new(&argument))?;
    println!("The module is {} kB.", POLICY_WASM.len() / 1000);
    module::report_costs(&baselines)?;
    server::report(&baselines)?;
    cluster::report()?;
    lists::report()?;
    module::report_hostile_cases()?;
    lint::report()?;
    report::report()?;
    check::report(check::DEPLOYMENTS)
}
