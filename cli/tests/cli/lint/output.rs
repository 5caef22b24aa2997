//! How findings are printed.

use serde_json::json;

use crate::{Desk, installed};

/// One fault on line 6, and one piece of advice on line 5.
const SETTINGS: &str = "\
rules:
  - name: r
    apiGroups: [apps]
    kinds: [Deployment]
    namespaces: [kubewarden]
    createOnly: [spec.selecter] # é
";

const PRINTED: &str = "\
finding: p.yaml:6: rules[0].createOnly[0]: spec.selecter is not in the schema of Deployment: spec has no field selecter [unknown-path]
      6 |     createOnly: [spec.selecter] # é
    fix: did you mean spec.selector?
1 finding.
";

#[test]
fn a_finding_shows_its_line_in_any_encoding() {
    let crlf = SETTINGS.replace('\n', "\r\n");
    let with_mark = format!("\u{feff}{crlf}");
    for bytes in [
        SETTINGS.into(),
        SETTINGS.replace('\n', "\r").into_bytes(),
        with_mark
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        with_mark.into_bytes(),
        crlf.into_bytes(),
    ] {
        let run = Desk::empty()
            .put("p.yaml", bytes)
            .run("lint p.yaml")
            .gives(1, &[]);
        assert_eq!(run.stdout, PRINTED);
        assert!(
            run.stderr
                .starts_with("note: p.yaml:5: rules[0].namespaces[0]: "),
            "{run:?}"
        );
        assert!(
            run.stderr
                .ends_with(" [kubewarden-namespace]\n      5 |     namespaces: [kubewarden]\n"),
            "{run:?}"
        );
    }
    let piped = Desk::empty().run_with_input("lint -", SETTINGS);
    assert_eq!(piped.stdout, PRINTED.replace("p.yaml", "standard input"));
}

#[test]
fn each_file_of_a_folder_gives_its_own_line() {
    Desk::empty()
        .put("all/a.yaml", SETTINGS)
        .put("all/b.yaml", SETTINGS.replace("selecter", "pausd"))
        .run("lint all")
        .gives(
            1,
            &[
                "6 |     createOnly: [spec.selecter]",
                "6 |     createOnly: [spec.pausd]",
            ],
        );
}

#[test]
fn a_line_is_escaped_and_cut() {
    let comment = format!("# \u{202e}\t{}", "é".repeat(1000));
    let settings = SETTINGS
        .replace("# é", &comment)
        .replace("[kubewarden]", "[kubewarden] # \u{202e}");
    let run = Desk::empty()
        .run_with_input("lint -", &settings)
        .gives(1, &["# \\u202e\\téé", "é…\n"]);
    assert!(run.stdout.len() < 1000, "{run:?}");
    assert!(run.stderr.ends_with("# \\u202e\n"), "{run:?}");
}

#[test]
fn json_is_one_document() {
    let desk = Desk::empty();
    let run = desk
        .put("p.yaml", SETTINGS)
        .run("lint p.yaml -o json")
        .gives(1, &[]);
    assert_eq!(run.stderr, "");
    let report = run.json();
    assert_eq!(report["passed"], false);
    let fault = json!({
        "code": "unknown-path",
        "severity": "fault",
        "rule": "r",
        "message": "spec.selecter is not in the schema of Deployment: spec has no field selecter",
        "fix": "did you mean spec.selector?",
        "source": {"file": "p.yaml", "line": 6},
        "sourceLine": "    createOnly: [spec.selecter] # é",
        "place": "rules[0].createOnly[0]",
        "ignored": false,
    });
    assert_eq!(report["findings"][0], fault);
    assert_eq!(report["findings"][1]["severity"], "advice");

    desk.put(
        "p.yaml",
        SETTINGS
            .replace("selecter", "selector")
            .replace("kubewarden", "prod"),
    );
    let clean = desk.run("lint p.yaml -o json").gives(0, &[]);
    assert_eq!(clean.json(), json!({"passed": true, "findings": []}));
}

#[test]
fn a_finding_about_the_whole_policy_has_no_rule() {
    let policy = installed(
        json!({"createOnly": "spec.disk"}),
        json!({"mode": "monitor"}),
    );
    let run =
        Desk::empty().run_with_input("lint - --crd @/tests/crds -o json", &format!("{policy:#}"));
    let report = run.gives(0, &[]).json();
    let finding = &report["findings"][0];
    assert_eq!(report["passed"], true);
    assert_eq!(finding["sourceLine"], r#"    "mode": "monitor","#);
    assert!(
        finding["rule"].is_null() && finding["place"].is_null(),
        "{finding}"
    );
}
