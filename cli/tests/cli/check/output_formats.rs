//! `--quiet`, `-o github` and `-o sarif`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::TestDir;

const WIDGET: &str = "\
apiVersion: example.com/v1
kind: Widget
metadata:
  name: w
spec:
  note: free
  ports:
    - name: a
      port: 1
    - name: b
      port: 2
  tags:
    - x
  disk:
    size: 1
    class: fast
";

fn dir_with(paths: Value, new: &str) -> TestDir {
    let dir = TestDir::with_rule(json!({"createOnly": paths}));
    dir.write("old.yaml", WIDGET).write("new.yaml", new);
    dir
}

fn commands(dir: &TestDir) -> Vec<String> {
    let run = dir.check("-o github");
    let commands = run.stdout.lines().filter(|line| line.starts_with("::"));
    commands.map(Into::into).collect()
}

fn results(sarif: &Value) -> &[Value] {
    assert_eq!(sarif["version"], "2.1.0");
    let run = &sarif["runs"][0];
    let results = run["results"].as_array().unwrap();
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    let has_rule = |result: &Value| rules.iter().any(|rule| rule["id"] == result["ruleId"]);
    assert!(results.iter().all(has_rule), "{sarif}");
    results
}

#[test]
fn quiet_leaves_out_silent_admissions_and_still_counts_them() {
    let other = WIDGET.replace("name: w", "name: other");
    let dir = dir_with(json!(["spec.note"]), "");
    dir.write("old.yaml", format!("{WIDGET}---\n{other}"));
    let changed = WIDGET.replace("free", "bound");
    dir.write("new.yaml", format!("{changed}---\n{other}"));
    let run = dir.check("--quiet");
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget w (new.yaml:1)
      deny: r: spec.note is create-only: cannot change "free" to "bound"
    2 requests: 1 admitted, 1 denied
    "#);

    let json = dir.check("-q -o json").json();
    assert_eq!(json["results"].as_array().unwrap().len(), 1);
    assert_eq!(json["allowed"], false);
}

#[test]
fn quiet_keeps_an_admission_with_a_note() {
    let dir = dir_with(json!(["spec.disk"]), &WIDGET.replace("free", "bound"));
    let run = dir.check("--server-rules --quiet");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget w (new.yaml:1)
      note: the API server's own rules were not checked: pass its CRD with --crd
    1 request: 1 admitted
    ");
}

#[test]
fn an_annotation_points_at_the_changed_field() {
    for (path, from, to, line) in [
        ("spec.note", "free", "bound", 6),
        ("spec.ports[name=*].port", "port: 2", "port: 3", 11),
        ("spec.ports[*].port", "port: 1", "port: 3", 9),
        ("spec.tags[=*]", "- x", "- x\n    - z", 14),
        ("spec", "fast", "slow", 16),
        // What was removed has no line, so its parent's is the nearest.
        ("spec.disk.class", "    class: fast\n", "", 14),
    ] {
        let dir = dir_with(json!([path]), &WIDGET.replace(from, to));
        let commands = commands(&dir);
        let start = format!("::error file=new.yaml,line={line},title=field-guard%3A r::UPDATE");
        assert!(
            commands.len() == 1 && commands[0].starts_with(&start),
            "{path}: {commands:?}"
        );
        let sarif = dir.check("-o sarif").exits_with(1).json();
        let location = &results(&sarif)[0]["locations"][0]["physicalLocation"];
        assert_eq!(location["region"]["startLine"], line, "{path}");
    }
}

#[test]
fn a_server_denial_points_at_the_string_data_that_caused_it() {
    let secret = |password: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\nimmutable: true\nstringData:\n  user: u\n  password: {password}\n"
        )
    };
    let dir = TestDir::empty();
    dir.write("old.yaml", secret("hunter1"));
    dir.write("new.yaml", secret("hunter2"));
    let run = dir.run("check --old old.yaml --new new.yaml -o github");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    ::error file=new.yaml,line=7,title=field-guard%3A immutable-secret::UPDATE Secret default/s: denied: data.password is create-only: cannot change <redacted> to <redacted>. Give the new Secret another name. Or delete this one, apply it again, and restart its Pods. (new.yaml:7)
    1 request: 1 denied
    ");
    assert!(!run.stdout.contains("hunter"), "{run:?}");
}

#[test]
fn a_warning_does_not_fail_and_a_deletion_has_no_line() {
    let dir = TestDir::with_rule(json!({"denyDelete": true, "action": "warn"}));
    dir.write("old.yaml", WIDGET);
    let run = dir.run("check policy.yaml --old old.yaml -o github");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    ::warning file=old.yaml,title=field-guard%3A r::DELETE Widget w: warned: this object is protected: this request deletes it (old.yaml)
    1 request: 1 warned
    ");
}

#[test]
fn annotated_paths_are_relative_to_the_repository() {
    let dir = dir_with(json!(["spec.note"]), "");
    dir.write("head/.git/HEAD", "");
    dir.write("head/apps/a,b:c%é.yaml", WIDGET.replace("free", "bound"));
    let check = "check policy.yaml --old old.yaml --new head/apps";
    let run = dir.run(&format!("{check} -o github"));
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    ::error file=apps/a%2Cb%3Ac%25é.yaml,line=6,title=field-guard%3A r::UPDATE Widget w: denied: spec.note is create-only: cannot change "free" to "bound" (head/apps/a,b:c%25é.yaml:6)
    1 request: 1 denied
    "#);
    let sarif = dir.run(&format!("{check} -o sarif")).json();
    let location = &results(&sarif)[0]["locations"][0]["physicalLocation"];
    assert_eq!(
        location["artifactLocation"]["uri"],
        "apps/a%2Cb%3Ac%25%C3%A9.yaml"
    );
}

#[test]
fn an_annotation_for_standard_input_has_no_file() {
    let dir = dir_with(json!(["spec.note"]), "");
    let run = dir.run_with_input(
        "check policy.yaml --old old.yaml --new - -o github",
        &WIDGET.replace("free", "bound"),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    ::error title=field-guard%3A r::UPDATE Widget w: denied: spec.note is create-only: cannot change "free" to "bound" (standard input:6)
    1 request: 1 denied
    "#);
}

#[test]
fn a_value_cannot_become_a_command_a_placeholder_or_a_link() {
    let value = r#""a\n::stop-commands::x %0A {0} [here](there)""#;
    let dir = dir_with(json!(["spec.note"]), &WIDGET.replace("free", value));
    let commands = commands(&dir);
    assert!(
        commands.len() == 1 && commands[0].contains("%250A"),
        "{commands:?}"
    );
    let sarif = dir.check("-o sarif").json();
    let text = results(&sarif)[0]["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"{{0}} \[here\](there)"), "{text}");
}

#[test]
fn a_clean_run_is_sarif_with_no_result() {
    let dir = dir_with(json!(["spec.note"]), WIDGET);
    let sarif = dir.check("-o sarif").exits_with(0).json();
    assert_eq!(results(&sarif).len(), 0);
}

#[test]
fn lint_annotates_the_findings_that_are_not_accepted() {
    let dir = TestDir::empty();
    dir.write(
        "policy.yaml",
        "rules:\n  - name: r\n    apiGroups: [apps]\n    kinds: [Deployment]\n    createOnly:\n      - spec.selectr\n",
    );
    let run = dir.run("lint policy.yaml -o github");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    ::error file=policy.yaml,line=6,title=field-guard%3A unknown-path::rules[0].createOnly[0]: spec.selectr is not in the schema of Deployment: spec has no field selectr; did you mean spec.selector? (policy.yaml:6)
    ");
    let sarif = dir.run("lint policy.yaml -o sarif").exits_with(1).json();
    let result = &results(&sarif)[0];
    assert_eq!(
        (&result["ruleId"], &result["level"]),
        (&json!("unknown-path"), &json!("error"))
    );
    let run = dir.run("lint policy.yaml -o sarif --ignore unknown-path");
    assert_eq!(results(&run.exits_with(0).json()).len(), 0);
}

#[test]
fn an_annotation_adds_no_full_stop_after_a_question() {
    let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, dat: {}}";
    let run = TestDir::empty()
        .write("new.yaml", manifest)
        .run("check --new new.yaml -o github");
    let output = run.to_string();
    assert!(output.contains("did you mean data? Correct"), "{output}");
}
