//! Benchmarks the module under the waPC host.

use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use field_guard_e2e::module::{Module, POLICY};
use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, payload};
use field_guard_testkit::hostile::{self, HostileCase, answer_to};
use field_guard_testkit::lists;
use serde_json::{Value, json};

use crate::baselines::Baselines;
use crate::timing::{Benchmark, TIME_PER_SET, TIME_PER_TABLE, medians, medians_over_first};
use crate::workload;

/// Prints the time and memory that each hostile case takes.
pub fn report_hostile_cases() -> Result<()> {
    list_overruns()?;
    growth("Large requests", hostile::large_requests::all())?;
    growth("Large settings", hostile::large_settings::all())?;
    growth("Conditions", hostile::conditions::all())?;
    overruns()
}

/// A benchmark of one call. It checks the answer first, so that a wrong answer is never timed.
fn benchmark<'a>(module: &'a Module, payload: Vec<u8>, expect: &str) -> Result<Benchmark<'a>> {
    let call = move || module.call("validate", &payload, FakeCluster::default());
    let response = serde_json::from_slice(&call()?.answer)?;
    ensure!(
        answer_to(&response) == expect,
        "expected {expect}, got {}",
        answer_to(&response)
    );
    Ok(Box::new(move || call().map(drop)))
}

/// Prints what ordinary requests cost, beside the baselines.
pub fn report_costs(baselines: &Baselines) -> Result<()> {
    let (empty, baseline) = (
        Module::compile(&baselines.empty)?,
        Module::compile(&baselines.sdk)?,
    );
    let mut columns = Vec::new();
    for env_entries in workload::ENV_ENTRIES {
        let clean = workload::update(env_entries);
        let violating = workload::violating(clean.clone());
        let cases = [
            (
                "no guarded field changed",
                workload::frozen("deny"),
                &clean,
                "allow",
            ),
            ("a denial", workload::frozen("deny"), &violating, "deny"),
            (
                "an ownership check that denies",
                workload::ownership(),
                &clean,
                "deny",
            ),
            ("a revert", workload::frozen("revert"), &violating, "revert"),
            (
                "100 more rules, for other kinds",
                workload::frozen_among_other_rules(100),
                &clean,
                "allow",
            ),
            (
                "1,000 more rules",
                workload::frozen_among_other_rules(1000),
                &clean,
                "allow",
            ),
        ];
        let plain = payload(&workload::for_baseline(), &clean);
        let mut column = vec![("request", format!("{} kB", plain.len() / 1000))];
        let mut benchmarks = vec![
            benchmark(&empty, plain.clone(), "allow")?,
            benchmark(&baseline, plain, "allow")?,
        ];
        for (_, settings, request, expect) in &cases {
            benchmarks.push(benchmark(&POLICY, payload(settings, request), expect)?);
        }
        let times = medians_over_first(benchmarks, TIME_PER_SET)?;
        let baseline_cost = times[1];
        column.push(("the empty policy's time", format!("{:.0}", times[0])));
        column.push(("the baseline", format!("{baseline_cost:.0}")));
        for ((name, ..), cost) in cases.iter().zip(&times[2..]) {
            column.push((name, format!("{cost:.0} ({:.2})", cost / baseline_cost)));
        }
        columns.push(column);
    }
    println!("\nCost in µs, and as a share of the baseline's\n");
    for (row, (name, _)) in columns[0].iter().enumerate() {
        let cells: Vec<&str> = columns
            .iter()
            .map(|column| column[row].1.as_str())
            .collect();
        println!(
            "| {name} | {} |{}",
            cells.join(" | "),
            if row == 0 { "\n|---|---|---|---|" } else { "" }
        );
    }
    Ok(())
}

/// Prints how time grows with size. The requests run in turn, so that a slow spell of the machine
/// affects them alike.
fn growth(title: &str, cases: Vec<HostileCase>) -> Result<()> {
    println!(
        "\n{title}\n\n| request | count | kB | ms | against a tenth of it | MiB |\n|---|---|---|---|---|---|"
    );
    let mut benchmarks = Vec::new();
    for case in &cases {
        for count in [case.full_count / 10, case.full_count] {
            let payload = case.payload(count);
            benchmarks.push(benchmark(&POLICY, payload, case.expect).context(case.name)?);
        }
    }
    let times = medians(benchmarks, TIME_PER_TABLE)?;
    for (case, [tenth, full]) in cases.iter().zip(times.as_chunks().0) {
        let payload = case.payload(case.full_count);
        println!(
            "| {} | {} | {} | {:.0} | {:.1}× | {} |",
            case.name,
            case.full_count,
            payload.len() / 1000,
            full / 1000.0,
            full / tenth,
            mebibytes(&payload)?,
        );
    }
    Ok(())
}

/// Prints what the requests that exceed the work budget cost.
fn overruns() -> Result<()> {
    println!("\nRequests over the budget\n\n| spent on | ms | MiB |\n|---|---|---|");
    let cases = hostile::over_budget::all();
    let payloads: Vec<_> = cases
        .iter()
        .map(|case| case.payload(case.full_count))
        .collect();
    let benchmarks = cases
        .iter()
        .zip(&payloads)
        .map(|(case, payload)| benchmark(&POLICY, payload.clone(), case.expect).context(case.name));
    let times = medians(benchmarks.collect::<Result<_>>()?, TIME_PER_TABLE)?;
    for ((case, payload), time) in cases.iter().zip(&payloads).zip(times) {
        let memory = mebibytes(payload)?;
        println!("| {} | {:.0} | {memory} |", case.name, time / 1000.0);
    }
    Ok(())
}

fn mebibytes(payload: &[u8]) -> Result<usize> {
    Ok(POLICY.peak_memory(payload, &FakeCluster::default())? >> 20)
}

/// Prints how long rules on 10,000 listed objects take to use the budget up. The times include the
/// test host's, which builds the list.
fn list_overruns() -> Result<()> {
    println!("\nLists over the budget\n\n| spent on | ms |\n|---|---|");
    // Compiling the module is not to be timed.
    LazyLock::force(&POLICY);
    type ConditionOfRule = fn(usize) -> Value;
    let cluster = FakeCluster::holding(lists::deployments(10_000, 0, false));
    let conditions: [(&str, ConditionOfRule); 3] = [
        (
            "one path",
            |_| json!({"path": "metadata.name", "in": ["x"]}),
        ),
        (
            "a path for each rule",
            |n| json!({"path": format!("metadata.labels.example.com/a{n}"), "exists": true}),
        ),
        (
            "wildcards",
            |_| json!({"path": "spec.*.*.*", "sameAs": {"path": "metadata.name"}}),
        ),
    ];
    for (name, condition) in conditions {
        let rule = |n| {
            let query =
                json!({"apiVersion": "apps/v1", "kind": "Deployment", "where": [condition(n)]});
            json!({"name": format!("r{n}"), "apiGroups": "", "kinds": "Secret", "denyDelete": true, "when": [{"anyObject": query}]})
        };
        let settings = json!({"rules": (0..3_000).map(rule).collect::<Value>()});
        let payload = payload(&settings, &lists::deletion());
        let start = Instant::now();
        let response = POLICY.validate(&payload, &cluster);
        ensure!(
            answer_to(&response) == hostile::OVER_BUDGET,
            "{name}: {response}"
        );
        println!("| {name} | {} |", start.elapsed().as_millis());
    }
    Ok(())
}
