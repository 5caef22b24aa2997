//! Benchmarks offline `check` against a server-side dry run, and how it grows with its input.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use field_guard_e2e::cluster::{ApiServer, missing_program};
use field_guard_e2e::command::BINARY;
use field_guard_e2e::programs::output_of;
use tempfile::TempDir;

use crate::chart;
use crate::peak_memory::PeakMemory;
use crate::timing::{Benchmark, TIME_PER_SET, median, median_ratio, samples};

/// How many Deployments are compared with kubectl. The growth is measured up to 100 times as many.
pub const DEPLOYMENTS: usize = 1000;
/// Each multiple of that number, and how often it is run.
const MULTIPLES: [(usize, usize); 3] = [(1, 9), (10, 3), (100, 1)];
/// How many objects fit in a file, under the command's limit of 128 MiB.
const OBJECTS_PER_FILE: usize = 50_000;
const TOOL_FLAGS: [&str; 3] = ["", " --tool helm", " --tool kubectl"];

/// Prints the tables, for this number of Deployments.
pub fn report(count: usize) -> Result<()> {
    report_against_kubectl(count)?;
    report_growth(count)
}

fn report_against_kubectl(count: usize) -> Result<()> {
    if let Some(program) = missing_program() {
        println!("\nNot comparing check with kubectl, since {program} is not on PATH.");
        return Ok(());
    }
    let api = ApiServer::start()?;
    api.create_namespace(chart::NAMESPACE);
    let admin = api.admin();
    println!("\nTime of an offline check, and its share of a server-side dry run\n");
    println!("| objects | command | ms | share |\n|---|---|---|---|");
    for (title, upgrade) in [
        ("Deployments", Upgrade::of_deployments(count)?),
        ("in a small chart", Upgrade::write(chart::small)?),
    ] {
        let (upgrade, folder) = (&upgrade, upgrade.folder.path().display());
        admin.run(&format!("apply -f {folder}/old")).succeeds();
        let mut benchmarks: Vec<Benchmark<'_>> = vec![Box::new(|| {
            let output = admin.run(&format!("apply --dry-run=server -f {folder}/new"));
            let changed = output.stdout.matches(" configured ").count();
            ensure!(output.succeeded && changed == upgrade.count, "{output:?}");
            Ok(())
        })];
        for flags in TOOL_FLAGS {
            benchmarks.push(Box::new(move || {
                upgrade.check(Command::new(&*BINARY), flags)
            }));
        }
        let times = samples(benchmarks, TIME_PER_SET)?;
        let checks = TOOL_FLAGS.map(|flags| format!("field-guard check{flags}"));
        let commands = ["kubectl apply --dry-run=server".to_owned()]
            .into_iter()
            .chain(checks);
        for (command, own) in commands.zip(&times) {
            let (ms, share) = (median(own.clone()) / 1000.0, median_ratio(own, &times[0]));
            println!(
                "| {} {title} | `{command}` | {ms:.0} | {share:.3} |",
                upgrade.count
            );
        }
    }
    Ok(())
}

fn report_growth(count: usize) -> Result<()> {
    let Some(memory) = PeakMemory::new() else {
        println!("\nNot measuring how check grows, since GNU time is not on PATH.");
        return Ok(());
    };
    println!("\nGrowth of check. Each ratio is per object, and to the command's first row.\n");
    println!("| Deployments | command | s | µs each | ratio | peak MiB | KiB each | ratio |");
    println!("|---|---|---|---|---|---|---|---|");
    let mut smallest = [None; TOOL_FLAGS.len()];
    for (multiple, runs) in MULTIPLES {
        let upgrade = Upgrade::of_deployments(count * multiple)?;
        for (flags, smallest) in TOOL_FLAGS.into_iter().zip(&mut smallest) {
            let (mut times, mut peaks) = (Vec::new(), Vec::new());
            for _ in 0..runs {
                let start = Instant::now();
                upgrade.check(memory.command(), flags)?;
                times.push(start.elapsed().as_secs_f64());
                peaks.push(memory.kib()?);
            }
            let (seconds, kib, objects) = (median(times), median(peaks), upgrade.count as f64);
            let (micros_each, kib_each) = (seconds * 1e6 / objects, kib / objects);
            let (first_micros, first_kib) = *smallest.get_or_insert((micros_each, kib_each));
            println!(
                "| {objects} | `check{flags}` | {seconds:.2} | {micros_each:.0} | {:.2} | {:.0} | {kib_each:.1} | {:.2} |",
                micros_each / first_micros,
                kib / 1024.0,
                kib_each / first_kib,
            );
        }
    }
    Ok(())
}

/// Two versions of some objects, in the folders `old` and `new`.
struct Upgrade {
    folder: TempDir,
    count: usize,
}

impl Upgrade {
    fn of_deployments(count: usize) -> Result<Upgrade> {
        Upgrade::write(|version| (0..count).map(move |number| chart::deployment(number, version)))
    }

    /// Writes the files. `render` gives the objects of a version.
    fn write<I: IntoIterator<Item = String>>(render: impl Fn(u32) -> I) -> Result<Upgrade> {
        let (folder, mut count) = (TempDir::new()?, 0);
        for (name, version) in [("old", 1), ("new", 2)] {
            let side = folder.path().join(name);
            fs::create_dir(&side)?;
            let objects: Vec<_> = render(version).into_iter().collect();
            for (index, chunk) in objects.chunks(OBJECTS_PER_FILE).enumerate() {
                fs::write(side.join(format!("{index}.yaml")), chunk.concat())?;
            }
            count = objects.len();
        }
        Ok(Upgrade { folder, count })
    }

    /// Adds the arguments of `check` to a command and runs it. Every update must be admitted.
    fn check(&self, mut command: Command, flags: &str) -> Result<()> {
        command
            .args(["check", "--old", "old", "--new", "new"])
            .args(flags.split_whitespace());
        let output = output_of(command.current_dir(&self.folder))?;
        let summary = output.lines().last().context("check prints a summary")?;
        let expected = format!(": {} admitted", self.count);
        ensure!(summary.replace(',', "").contains(&expected), "{summary}");
        Ok(())
    }
}
