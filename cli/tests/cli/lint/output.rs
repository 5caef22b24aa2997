//! How findings are printed.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{TestDir, policy_document};

/// Settings with an error on line 6, and a warning on line 5.
const SETTINGS: &str = "\
rules:
  - name: r
    apiGroups: [apps]
    kinds: [Deployment]
    namespaces: [kubewarden]
    createOnly: [spec.selecter] # é
";

#[test]
fn a_finding_shows_its_line_in_any_encoding() {
    let crlf = SETTINGS.replace('\n', "\r\n");
    let with_mark = format!("\u{feff}{crlf}");
    let lint = |bytes: Vec<u8>| TestDir::empty().write("p.yaml", bytes).run("lint p.yaml");
    let plain = lint(SETTINGS.into());
    assert_snapshot!(plain, @"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:6: rules[0].createOnly[0]: spec.selecter is not in the schema of Deployment: spec has no field selecter [unknown-path]
          6 |     createOnly: [spec.selecter] # é
        fix: did you mean spec.selector?
    1 finding.
    ----- stderr -----
    note: p.yaml:5: rules[0].namespaces[0]: Kubewarden usually runs in kubewarden, and by default the writes in that namespace are not sent to any policy; set allowInsideAdmissionControllerNamespace: true in the policy, or use RBAC to limit who may write there [kubewarden-namespace]
          5 |     namespaces: [kubewarden]
    ");
    for bytes in [
        SETTINGS.replace('\n', "\r").into_bytes(),
        with_mark
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        with_mark.into_bytes(),
        crlf.into_bytes(),
    ] {
        assert_eq!(lint(bytes), plain);
    }
    let piped = TestDir::empty().run_with_input("lint -", SETTINGS);
    assert_eq!(
        piped.stdout,
        plain.stdout.replace("p.yaml", "standard input")
    );
}

#[test]
fn each_file_of_a_folder_gives_its_own_line() {
    let run = TestDir::empty()
        .write("all/a.yaml", SETTINGS)
        .write("all/b.yaml", SETTINGS.replace("selecter", "pausd"))
        .run("lint all");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    finding: all/a.yaml:6: rules[0].createOnly[0]: spec.selecter is not in the schema of Deployment: spec has no field selecter [unknown-path]
          6 |     createOnly: [spec.selecter] # é
        fix: did you mean spec.selector?
    finding: all/b.yaml:6: rules[0].createOnly[0]: spec.pausd is not in the schema of Deployment: spec has no field pausd [unknown-path]
          6 |     createOnly: [spec.pausd] # é
        fix: did you mean spec.paused?
    2 findings.
    ----- stderr -----
    note: all/a.yaml:5: rules[0].namespaces[0]: Kubewarden usually runs in kubewarden, and by default the writes in that namespace are not sent to any policy; set allowInsideAdmissionControllerNamespace: true in the policy, or use RBAC to limit who may write there [kubewarden-namespace]
          5 |     namespaces: [kubewarden]
    note: all/b.yaml:5: rules[0].namespaces[0]: Kubewarden usually runs in kubewarden, and by default the writes in that namespace are not sent to any policy; set allowInsideAdmissionControllerNamespace: true in the policy, or use RBAC to limit who may write there [kubewarden-namespace]
          5 |     namespaces: [kubewarden]
    ");
}

#[test]
fn a_source_line_is_escaped_and_truncated() {
    let comment = format!("# \u{202e}\t{}", "é".repeat(1000));
    let settings = SETTINGS
        .replace("# é", &comment)
        .replace("[kubewarden]", "[kubewarden] # \u{202e}");
    let run = TestDir::empty().run_with_input("lint -", &settings);
    assert_snapshot!(run, @r"
    exit_code: 1
    ----- stdout -----
    finding: standard input:6: rules[0].createOnly[0]: spec.selecter is not in the schema of Deployment: spec has no field selecter [unknown-path]
          6 |     createOnly: [spec.selecter] # \u202e\téééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé…
        fix: did you mean spec.selector?
    1 finding.
    ----- stderr -----
    note: standard input:5: rules[0].namespaces[0]: Kubewarden usually runs in kubewarden, and by default the writes in that namespace are not sent to any policy; set allowInsideAdmissionControllerNamespace: true in the policy, or use RBAC to limit who may write there [kubewarden-namespace]
          5 |     namespaces: [kubewarden] # \u202e
    ");
}

#[test]
fn json_is_one_document() {
    let dir = TestDir::empty();
    let run = dir.write("p.yaml", SETTINGS).run("lint p.yaml -o json");
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    {
      "findings": [
        {
          "code": "unknown-path",
          "fix": "did you mean spec.selector?",
          "ignored": false,
          "message": "spec.selecter is not in the schema of Deployment: spec has no field selecter",
          "place": "rules[0].createOnly[0]",
          "rule": "r",
          "severity": "fault",
          "source": {
            "file": "p.yaml",
            "line": 6
          },
          "sourceLine": "    createOnly: [spec.selecter] # é"
        },
        {
          "code": "kubewarden-namespace",
          "fix": "set allowInsideAdmissionControllerNamespace: true in the policy, or use RBAC to limit who may write there",
          "ignored": false,
          "message": "Kubewarden usually runs in kubewarden, and by default the writes in that namespace are not sent to any policy",
          "place": "rules[0].namespaces[0]",
          "rule": "r",
          "severity": "advice",
          "source": {
            "file": "p.yaml",
            "line": 5
          },
          "sourceLine": "    namespaces: [kubewarden]"
        }
      ],
      "passed": false
    }
    "#);

    dir.write(
        "p.yaml",
        SETTINGS
            .replace("selecter", "selector")
            .replace("kubewarden", "prod"),
    );
    let clean = dir.run("lint p.yaml -o json").exits_with(0);
    assert_eq!(clean.json(), json!({"passed": true, "findings": []}));
}

#[test]
fn a_finding_about_the_whole_policy_has_no_rule() {
    let policy = policy_document(
        json!({"createOnly": "spec.disk"}),
        json!({"mode": "monitor"}),
    );
    let run = TestDir::empty()
        .run_with_input("lint - --crd @/tests/crds -o json", &format!("{policy:#}"));
    let report = run.exits_with(0).json();
    let finding = &report["findings"][0];
    assert_eq!(report["passed"], true);
    assert_eq!(finding["sourceLine"], r#"    "mode": "monitor","#);
    assert!(
        finding["rule"].is_null() && finding["place"].is_null(),
        "{finding}"
    );
}
