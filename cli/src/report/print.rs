//! Prints a summary, as text or as JSON.

use chrono::{DateTime, SecondsFormat, Utc};
use field_guard_apiserver::wording::counted;
use field_guard_policy::settings::Action;
use serde_json::{Value, json};

use super::exceptions;
use super::input::LogSummary;
use super::summary::{Group, GroupKey, Outcome, Sample, Summary, Totals};
use crate::output::{BAD, NOTABLE, Output, PLAIN};

/// Prints the groups, the exceptions and the totals.
pub fn text(summary: &Summary, logs: &[LogSummary], output: &mut Output) {
    for (outcome, key, group) in summary.groups() {
        heading(outcome, key, output);
        details(key, group, output);
        if logs.len() > 1 {
            sample("logs", &group.logs, output);
        }
    }
    let by_rule = exceptions::suggested(summary);
    if !by_rule.is_empty() {
        output.line(PLAIN, "", "");
        let advice = "To let an account make these writes, add its line below at the top of that rule's exceptions:";
        output.line(PLAIN, "", advice);
        for (rule, exceptions) in by_rule {
            output.line(PLAIN, "  # rule ", rule);
            for exception in exceptions {
                output.line(PLAIN, "  - ", &exception.to_yaml());
            }
        }
        output.line(PLAIN, "", "");
    }
    output.line(PLAIN, "", &totals(&summary.totals, logs));
}

/// Prints a group's outcome and its rule.
fn heading(outcome: Outcome, key: &GroupKey, output: &mut Output) {
    let (style, label) = match outcome {
        Outcome::WouldDeny => (BAD, "would deny"),
        Outcome::WouldRevert => (BAD, "would revert"),
        Outcome::Denied => (NOTABLE, "denied"),
        Outcome::Reverted => (NOTABLE, "reverted"),
        Outcome::Warned => (NOTABLE, "warned"),
    };
    let rule = match key.rule.as_str() {
        "" => ": could not be judged".to_owned(),
        rule => format!(": rule {rule}"),
    };
    output.line(style, label, &rule);
}

/// Prints the lines under a group's heading.
fn details(key: &GroupKey, group: &Group, output: &mut Output) {
    line("user", &key.user, output);
    line("kind", &key.kind, output);
    line("exception", key.exception.as_deref().unwrap_or(""), output);
    line("error", key.error.as_deref().unwrap_or(""), output);
    let counts = [(group.requests, "request"), (group.dry_runs, "dry-run")];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts: Vec<String> = counts.map(|&(count, noun)| counted(count, noun)).collect();
    line("count", &counts.join(" and "), output);
    sample("operations", &group.operations, output);
    sample("paths", &group.paths, output);
    sample("objects", &group.objects, output);
    if let Some((first, last)) = group.period {
        line("first", &timestamp(first), output);
        line("last", &timestamp(last), output);
    }
}

/// Prints a labelled value, unless it is empty.
fn line(label: &str, value: &str, output: &mut Output) {
    if !value.is_empty() {
        output.line(PLAIN, &format!("  {:<12}", format!("{label}:")), value);
    }
}

fn sample<const N: usize>(label: &str, sample: &Sample<N>, output: &mut Output) {
    let values: Vec<&str> = sample.values.iter().map(String::as_str).collect();
    let more = if sample.has_more { " and more" } else { "" };
    line(label, &(values.join(", ") + more), output);
}

/// The last line, such as `3 records in 120 lines: 2 would be denied, 1 warned`.
fn totals(totals: &Totals, logs: &[LogSummary]) -> String {
    let lines = counted(logs.iter().map(|log| log.lines).sum(), "line");
    if totals.records == 0 {
        return format!("no violation record in {lines}");
    }
    let outcomes = [
        (totals.would_deny, "would be denied"),
        (totals.would_revert, "would be reverted"),
        (totals.denied, "denied"),
        (totals.reverted, "reverted"),
        (totals.warned, "warned"),
    ];
    let outcomes = outcomes.iter().filter(|(count, _)| *count > 0);
    let outcomes: Vec<String> = outcomes
        .map(|(count, outcome)| format!("{count} {outcome}"))
        .collect();
    let dry_runs = match totals.dry_runs {
        0 => String::new(),
        count => format!(" ({} among them)", counted(count, "dry-run")),
    };
    let records = counted(totals.records, "record");
    format!("{records}{dry_runs} in {lines}: {}", outcomes.join(", "))
}

/// Prints everything as one JSON object.
pub fn json(summary: &Summary, logs: &[LogSummary], output: &mut Output) {
    let groups: Vec<Value> = summary.groups().map(group_json).collect();
    let by_rule = exceptions::suggested(summary);
    let exceptions = by_rule.iter().flat_map(|(rule, exceptions)| {
        let with_rule = move |exception| json!({"rule": rule, "exception": exception});
        exceptions.iter().map(with_rule)
    });
    output.json(&json!({
        "groups": groups,
        "exceptions": exceptions.collect::<Vec<_>>(),
        "totals": summary.totals,
        "logs": logs,
    }));
}

fn group_json((outcome, key, group): (Outcome, &GroupKey, &Group)) -> Value {
    let action = match outcome {
        Outcome::WouldDeny | Outcome::Denied => Action::Deny,
        Outcome::WouldRevert | Outcome::Reverted => Action::Revert,
        Outcome::Warned => Action::Warn,
    };
    json!({
        "rule": key.rule,
        "user": key.user,
        "kind": key.kind,
        "action": action,
        "admittedByTrial": matches!(outcome, Outcome::WouldDeny | Outcome::WouldRevert),
        "exception": key.exception,
        "error": key.error,
        "requests": group.requests,
        "dryRuns": group.dry_runs,
        "operations": group.operations.values,
        "paths": group.paths.values,
        "objects": group.objects.values,
        "logs": group.logs.values,
        "first": group.period.map(|(first, _)| timestamp(first)),
        "last": group.period.map(|(_, last)| timestamp(last)),
    })
}

fn timestamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}
