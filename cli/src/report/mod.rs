//! `field-guard report`: sums up the violation records in logs.
//!
//! `input` streams the lines, `line` finds the records in them, and `summary` counts those.

mod args;
mod duplicates;
mod exceptions;
mod input;
mod line;
mod print;
mod summary;

use field_guard_apiserver::wording::counted;
use field_guard_manifests::error::Result;
use field_guard_policy::record::RECORD_NAME;

use crate::flags::PlainFormat;
use crate::output::Output;
use duplicates::{MAX_REMEMBERED, SeenRecords};
use input::LogSummary;
use summary::Summary;

pub use args::ReportArgs;

/// Runs the subcommand, and returns whether no trial would have denied or reverted anything.
pub fn run(args: &ReportArgs, output: &mut Output) -> Result<bool> {
    let (mut summary, mut seen) = (Summary::default(), SeenRecords::default());
    let mut logs = Vec::new();
    for path in input::files_of(&args.paths)? {
        logs.push(input::read(&path, |log, logged| {
            if seen.insert(&logged) {
                summary.add(log, logged);
            } else {
                summary.add_duplicate(log, &logged.record);
            }
        })?);
    }
    add_notes(&logs, &summary, &seen, output);
    match args.output {
        PlainFormat::Text => print::text(&summary, &logs, output),
        PlainFormat::Json => print::json(&summary, &logs, output),
    }
    Ok(summary.totals.would_deny + summary.totals.would_revert == 0)
}

/// Notes whatever may be missing from the report.
fn add_notes(logs: &[LogSummary], summary: &Summary, seen: &SeenRecords, output: &mut Output) {
    for log in logs {
        if log.records == 0 && log.lines_mentioning_record > 0 {
            output.note(format!(
                "{}: no violation record can be read, although {RECORD_NAME} appears in {}; if a log collector has wrapped or reformatted the lines, restore their original form",
                log.name,
                counted(log.lines_mentioning_record, "line"),
            ));
        } else if log.records == 0 {
            output.note(format!(
                "{}: there is no violation record in {}; either no request violated a rule, or this is the wrong log",
                log.name,
                counted(log.lines, "line"),
            ));
        }
        if let Some(first) = log.first_cut_off_line {
            output.note(format!(
                "{}:{first}: this line is cut off, so a record may be missing ({} in this log)",
                log.name,
                counted(log.cut_off_lines, "cut-off line"),
            ));
        }
    }
    let totals = &summary.totals;
    if seen.duplicates > 0 {
        let records = counted(seen.duplicates, "duplicate record");
        output.note(format!("skipped {records}, because the logs overlap"));
    }
    if seen.is_full() {
        output.note(format!(
            "there are over {MAX_REMEMBERED} records, and the later ones may be counted twice if the logs overlap"
        ));
    }
    if totals.from_audit_scanner > 0 {
        let records = counted(totals.from_audit_scanner, "record");
        output.note(format!(
            "skipped {records} from Kubewarden's audit scanner, which writes nothing"
        ));
    }
    if totals.omitted_by_policy > 0 {
        let violations = counted(totals.omitted_by_policy, "violation");
        output.note(format!(
            "the records leave out {violations}, in requests that violated very many rules"
        ));
    }
    if totals.not_listed > 0 {
        let violations = counted(totals.not_listed, "violation");
        output.note(format!(
            "there are too many combinations of rule, user and kind, so the list leaves out {violations}; the totals are complete"
        ));
    }
}
