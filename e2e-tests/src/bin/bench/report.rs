//! Benchmarks the time and memory of `field-guard report`, on logs of two sizes.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use field_guard_e2e::programs::output_of;
use field_guard_testkit::engine::{Engine, Native, record_in};
use field_guard_testkit::logs;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::peak_memory::PeakMemory;
use crate::workload;

const MEGABYTES: [usize; 2] = [100, 1000];
/// One line in this many has a record.
const LINES_PER_RECORD: usize = 100;

/// Writes a log's line for a record.
type LineFor = fn(&Value) -> String;

/// Prints the table, or says that GNU time is missing.
pub fn report() -> Result<()> {
    let Some(memory) = PeakMemory::new() else {
        println!("\nSKIPPED the times of report: GNU time is not on PATH.");
        return Ok(());
    };
    println!("\n| log | MB | records | seconds | MiB |\n|---|---|---|---|---|");
    let folder = TempDir::new()?;
    let log = folder.path().join("log");
    let forms: [(&str, LineFor, &str); 3] = [
        (
            "policy-server, as text",
            logs::text_line,
            logs::OTHER_TEXT_LINE,
        ),
        (
            "policy-server, as JSON",
            logs::json_line,
            logs::OTHER_JSON_LINE,
        ),
        ("audit log", logs::audit_event, logs::OTHER_AUDIT_EVENT),
    ];
    for (title, line_for, other_line) in forms {
        for megabytes in MEGABYTES {
            let records = write_log(&log, megabytes, line_for, other_line)?;
            let start = Instant::now();
            let output = output_of(memory.command().arg("report").arg(&log))?;
            let seconds = start.elapsed().as_secs_f64();
            ensure!(
                output.ends_with(&format!(": {records} denied\n")),
                "{output}"
            );
            let kib = memory.kib()?;
            println!(
                "| {title} | {megabytes} | {records} | {seconds:.1} | {:.0} |",
                kib / 1024.0
            );
        }
    }
    Ok(())
}

/// Writes a log of some size, in which each record is about another object. Returns their number.
fn write_log(path: &Path, megabytes: usize, line_for: LineFor, other_line: &str) -> Result<usize> {
    let request = workload::violating(workload::update(0));
    let response = Native.judge(&workload::frozen("deny"), &request);
    let mut record = record_in(&response).expect("a denial has a record");
    let others = format!("{other_line}\n").repeat(LINES_PER_RECORD - 1);

    let mut file = BufWriter::new(File::create(path)?);
    let (mut bytes, mut records) = (0, 0);
    while bytes < megabytes * 1_000_000 {
        record["object"]["name"] = json!(format!("object-{records}"));
        let line = line_for(&record);
        writeln!(file, "{others}{line}")?;
        bytes += others.len() + line.len();
        records += 1;
    }
    file.flush()?;
    Ok(records)
}
