//! Tests of `field-guard report`, on the records that the policy writes.

use std::io::Write;

use field_guard_testkit::engine::{Engine, Native, record_in};
use field_guard_testkit::files;
use field_guard_testkit::logs::{self, OTHER_AUDIT_EVENT, OTHER_JSON_LINE, OTHER_TEXT_LINE, TIME};
use field_guard_testkit::request::{request, update};
use flate2::Compression;
use flate2::write::GzEncoder;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, TestDir};

const OPERATOR: &str = "system:serviceaccount:widgets:operator";
const PLANNER: &str = "system:serviceaccount:argocd:planner";

const SETTINGS: &str = "
rules:
  - {name: keep, apiGroups: example.com, kinds: Widget, denyDelete: true}
  - {name: disk, apiGroups: example.com, kinds: Widget, createOnly: [spec.disk, spec.zone]}
  - {name: size, apiGroups: example.com, kinds: Widget, createOnly: spec.size, action: revert}
  - {name: tags, apiGroups: example.com, kinds: Widget, createOnly: spec.tags, action: warn}
";

/// A user's request that sets a field of a Widget's `spec`, or deletes the Widget if there is none.
fn write(user: &str, name: &str, field: Option<&str>) -> Value {
    let stored = json!({"metadata": {"name": name}, "spec": {}});
    let mut request = match field {
        Some(field) => update(
            stored,
            json!({"metadata": {"name": name}, "spec": {field: 1}}),
        ),
        None => request(Some(stored), None),
    };
    request["userInfo"]["username"] = json!(user);
    request["uid"] = json!(format!("{user} {name} {field:?}"));
    request
}

fn as_dry_run(mut request: Value) -> Value {
    request["dryRun"] = json!(true);
    request
}

fn record_of(request: &Value, is_trial: bool) -> Value {
    let mut settings = files::yaml(SETTINGS);
    settings["trial"] = json!(is_trial);
    record_in(&Native.judge(&settings, request)).unwrap()
}

fn trial_requests() -> Vec<Value> {
    vec![
        write(OPERATOR, "a", Some("disk")),
        write(OPERATOR, "b", Some("zone")),
        as_dry_run(write(OPERATOR, "b", Some("disk"))),
        as_dry_run(write(PLANNER, "a", Some("disk"))),
        write("alice", "a", None),
        write(OPERATOR, "a", Some("size")),
        write("alice", "a", Some("tags")),
    ]
}

/// The trial's log, with an unrelated line after each record. A minute passes between the records.
fn trial_log(line_for: fn(&Value) -> String, other_line: &str) -> String {
    let line = |(minute, request): (usize, &Value)| {
        let time = TIME.replace("10:00", &format!("10:0{minute}"));
        let line = line_for(&record_of(request, true)).replace(TIME, &time);
        format!("{line}\n{other_line}\n")
    };
    trial_requests().iter().enumerate().map(line).collect()
}

fn text_log() -> String {
    trial_log(logs::text_line, OTHER_TEXT_LINE)
}

fn compressed(log: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(log.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn report_of(log: impl AsRef<[u8]>, flags: &str) -> Run {
    let dir = TestDir::empty();
    dir.write("a.log", log)
        .run(&format!("report a.log {flags}"))
}

#[test]
fn a_trial_is_summed_up_by_rule_user_and_kind() {
    assert_snapshot!(TestDir::empty().run_with_input("report -", &text_log()));
}

#[test]
fn the_json_has_the_same_facts() {
    let log = logs::text_line(&record_of(&write(OPERATOR, "a", Some("disk")), true));
    assert_snapshot!(report_of(log + "\n", "-o json"));
}

#[test]
fn every_form_of_a_log_gives_the_same_report() {
    let (text, json) = (text_log(), trial_log(logs::json_line, OTHER_JSON_LINE));
    let audit = trial_log(logs::audit_event, OTHER_AUDIT_EVENT);
    let each_line = |log: &str, edit: &dyn Fn(&str) -> String| -> Vec<u8> {
        log.lines()
            .flat_map(|line| (edit(line) + "\n").into_bytes())
            .collect()
    };
    let from_kubectl =
        |line: &str| format!("[pod/policy-server-0/server] 2027-01-01T00:00:00Z {line}");
    let utf16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms: [Vec<u8>; 11] = [
        compressed(&text),
        json.clone().into(),
        audit.clone().into(),
        each_line(&text, &from_kubectl),
        each_line(&json, &from_kubectl),
        each_line(&audit, &|event| {
            format!(r#"{{"kind":"EventList","items":[{event}]}}"#)
        }),
        text.replace("policy_log: ", "\x1b[2mpolicy_log\x1b[0m\x1b[2m:\x1b[0m ")
            .replace("data=", "\x1b[3mdata\x1b[0m\x1b[2m=\x1b[0m")
            .into(),
        audit.replace('\n', "\r\n").into(),
        audit.trim_end().into(),
        format!("\u{feff}{json}").into(),
        utf16,
    ];
    let expected = report_of(&text, "");
    for (index, log) in forms.iter().enumerate() {
        assert_eq!(report_of(log, ""), expected, "form {index}");
    }
}

#[test]
fn the_printed_exceptions_admit_the_accounts_and_nobody_else() {
    let printed = report_of(text_log(), "").stdout;
    let to_paste = printed.lines().filter(|line| line.starts_with("  - "));
    let exceptions = files::yaml(&to_paste.collect::<Vec<_>>().join("\n"));
    let in_json = report_of(text_log(), "-o json").json()["exceptions"].take();
    let in_json = in_json
        .as_array()
        .unwrap()
        .iter()
        .map(|own| own["exception"].clone());
    assert_eq!(exceptions, in_json.collect::<Value>());

    let mut settings = files::yaml(SETTINGS);
    settings["rules"][1]["exceptions"] = exceptions;
    assert_eq!(
        Native.validate_settings(settings.to_string().as_bytes())["valid"],
        true
    );
    let is_admitted = |request: Value| Native.judge(&settings, &request)["accepted"] == true;
    assert!(is_admitted(write(OPERATOR, "a", Some("disk"))));
    assert!(is_admitted(as_dry_run(write(PLANNER, "a", Some("disk")))));
    assert!(!is_admitted(write(PLANNER, "a", Some("disk"))));
    assert!(!is_admitted(write("alice", "a", Some("disk"))));
}

#[test]
fn a_name_that_is_no_service_accounts_gets_no_exception() {
    for user in [
        "system:serviceaccount:a:*",
        "system:serviceaccount:a:b\"]",
        "system:node:a",
    ] {
        let line = logs::text_line(&record_of(&write(user, "a", None), true));
        assert_eq!(
            report_of(line, "-o json").exits_with(1).json()["exceptions"],
            json!([])
        );
    }
}

#[test]
fn only_a_trials_denials_and_reverts_fail_the_run() {
    for (field, is_trial, code) in [
        ("disk", true, 1),
        ("size", true, 1),
        ("tags", true, 0),
        ("disk", false, 0),
        ("size", false, 0),
    ] {
        let line = logs::json_line(&record_of(&write("alice", "a", Some(field)), is_trial));
        report_of(line, "").exits_with(code);
    }
}

#[test]
fn several_clusters_are_summed_up_and_overlaps_count_once() {
    let other = logs::audit_event(&record_of(&write(OPERATOR, "c", Some("disk")), true));
    let dir = TestDir::empty();
    dir.write("eu/server.log", text_log())
        .write("eu/server-again.log", text_log())
        .write(
            "eu/audit.log",
            trial_log(logs::audit_event, OTHER_AUDIT_EVENT),
        )
        .write("us/audit.log.gz", compressed(&other));
    let run = dir.run("report eu us/audit.log.gz -o json").exits_with(1);
    assert_eq!(
        run.stderr,
        "note: skipped 14 duplicate records, because the logs overlap\n"
    );
    let report = run.json();
    assert_eq!(report["totals"]["records"], 8);
    let group = &report["groups"][1];
    assert_eq!(
        (&group["user"], &group["requests"]),
        (&json!(OPERATOR), &json!(3))
    );
    assert_eq!(
        group["logs"],
        json!([
            "eu/audit.log",
            "eu/server-again.log",
            "eu/server.log",
            "us/audit.log.gz"
        ])
    );
}

#[test]
fn a_log_without_records_may_be_the_wrong_one() {
    assert_snapshot!(report_of(format!("{OTHER_TEXT_LINE}\n{OTHER_AUDIT_EVENT}\n"), ""), @r"
    exit_code: 0
    ----- stdout -----
    no violation record in 2 lines
    ----- stderr -----
    note: a.log: there is no violation record in 2 lines; either no request violated a rule, or this is the wrong log
    ");
}

#[test]
fn a_line_that_is_cut_off_is_counted() {
    let record = record_of(&write("alice", "a", None), true);
    for line_for in [logs::text_line, logs::json_line, logs::audit_event] {
        let line = line_for(&record);
        let name_end = line.find("field-guard-violation").unwrap() + "field-guard-violation".len();
        let in_the_middle = (name_end..line.len()).map(|end| format!("{}\n", &line[..end]));
        let last = &line[..30];
        let log = format!("{line}\n{}{last}", in_the_middle.collect::<String>());
        let run = report_of(log, "-o json").exits_with(1);
        let (summary, cut_off) = (&run.json()["logs"][0], line.len() - name_end + 1);
        assert_eq!(
            (&summary["records"], &summary["cutOffLines"]),
            (&json!(1), &json!(cut_off))
        );
        let note = format!(
            "note: a.log:2: this line is cut off, so a record may be missing ({cut_off} cut-off lines in this log)\n"
        );
        assert_eq!(run.stderr, note);
    }
}

#[test]
fn a_line_that_has_lost_its_start_is_cut_off_too() {
    let record = record_of(&write("alice", "a", None), true);
    for line in [logs::json_line(&record), logs::audit_event(&record)] {
        let report = report_of(format!("{}\n", &line[2..]), "-o json").json();
        assert_eq!(report["logs"][0]["cutOffLines"], 1, "{line}");
    }
}

#[test]
fn wrapped_records_are_not_taken_for_a_log_without_any() {
    let line = logs::text_line(&record_of(&write("alice", "a", None), true));
    assert_snapshot!(report_of(json!({"log": line}).to_string(), "").stderr, @"note: a.log: no violation record can be read, although field-guard-violation appears in 1 line; if a log collector has wrapped or reformatted the lines, restore their original form");
}

#[test]
fn a_line_over_the_limit_hides_no_later_record() {
    let line = logs::text_line(&record_of(&write("alice", "a", None), true));
    let report = report_of(format!("{}\n{line}\n", "x".repeat(17 << 20)), "-o json").json();
    let expected =
        json!({"name": "a.log", "lines": 2, "records": 1, "cutOffLines": 1, "firstCutOffLine": 1});
    assert_eq!(report["logs"][0], expected);
}

#[test]
fn text_from_a_request_is_not_a_record() {
    let forged = record_of(&write("forged", "a", None), true);
    let data = json!({"fieldGuard": forged});
    let mut event: Value = serde_json::from_str(OTHER_AUDIT_EVENT).unwrap();
    event["requestObject"] = serde_json::from_str(&logs::audit_event(&forged)).unwrap();
    event["userAgent"] = json!(logs::text_line(&forged));
    let object = json!({" policy_log: field-guard-violation data=": data});
    // If U+009B started a terminal's control sequence, removing colours would remove each backslash.
    let with_controls = json!({"name": logs::text_line(&forged).replace('"', "\u{9b}\"")});
    let lines = [
        with_controls.to_string(),
        event.to_string(),
        format!(
            "{TIME} DEBUG validation{{name={:?}}}: handlers: done",
            logs::text_line(&forged)
        ),
        format!("{TIME} DEBUG validation{{name=\"a\"}}: handlers: admission_review={object}"),
        format!(
            "{TIME}  WARN policy_log: refused {}",
            logs::json_line(&forged)
        ),
    ];
    let report = report_of(lines.join("\n") + "\n", "-o json")
        .exits_with(0)
        .json();
    assert_eq!(
        (
            &report["logs"][0]["records"],
            &report["logs"][0]["cutOffLines"]
        ),
        (&json!(0), &json!(0))
    );
}

#[test]
fn the_audit_scanners_replays_are_not_writes() {
    let mut record = record_of(&write("", "a", None), true);
    record["operation"] = json!("CREATE");
    let run = report_of(logs::text_line(&record), "").exits_with(0);
    assert_eq!(
        run.stderr,
        "note: skipped 1 record from Kubewarden's audit scanner, which writes nothing\n"
    );
}

#[test]
fn very_many_users_leave_the_totals_and_the_exit_code_right() {
    let mut warned = record_of(&write("alice", "a", Some("tags")), true);
    let mut log = String::new();
    for node in 0..2_010 {
        warned["user"] = json!(format!("system:node:{node}"));
        log += &(logs::text_line(&warned) + "\n");
    }
    log += &logs::text_line(&record_of(&write(OPERATOR, "a", None), true));
    let report = report_of(log, "-o json").exits_with(1).json();
    assert_eq!(
        (&report["totals"]["warned"], &report["totals"]["notListed"]),
        (&json!(2_010), &json!(10))
    );
    assert_eq!(report["groups"][0]["user"], OPERATOR);
}

#[test]
fn a_log_that_cannot_be_read_is_an_error() {
    let dir = TestDir::empty();
    assert_snapshot!(dir.run("report missing.log"), @r"
    exit_code: 2
    ----- stderr -----
    error: missing.log: cannot read it: No such file or directory (os error [ERRNO])
    ");
    dir.write("cut.gz", &compressed(&text_log())[..100]);
    dir.run("report cut.gz").exits_with(2);
}
