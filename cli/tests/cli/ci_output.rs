//! `--quiet`, `-o github` and `-o sarif`.

use serde_json::{Value, json};

use crate::Desk;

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

fn desk_with(paths: Value, new: &str) -> Desk {
    let desk = Desk::with_rule(json!({"createOnly": paths}));
    desk.put("old.yaml", WIDGET).put("new.yaml", new);
    desk
}

fn commands(desk: &Desk) -> Vec<String> {
    let run = desk.check("-o github");
    let commands = run.stdout.lines().filter(|it| it.starts_with("::"));
    commands.map(Into::into).collect()
}

fn results(sarif: &Value) -> &[Value] {
    assert_eq!(sarif["version"], "2.1.0");
    let run = &sarif["runs"][0];
    let results = run["results"].as_array().unwrap();
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    let has_rule = |result: &Value| rules.iter().any(|it| it["id"] == result["ruleId"]);
    assert!(results.iter().all(has_rule), "{sarif}");
    results
}

#[test]
fn quiet_leaves_out_silent_admissions_and_still_counts_them() {
    let other = WIDGET.replace("name: w", "name: other");
    let desk = desk_with(json!(["spec.note"]), "");
    desk.put("old.yaml", format!("{WIDGET}---\n{other}"));
    let changed = WIDGET.replace("free", "bound");
    desk.put("new.yaml", format!("{changed}---\n{other}"));
    let run = desk.check("--quiet");
    let run = run.gives(1, &["denied   UPDATE", "2 requests: 1 admitted, 1 denied"]);
    assert!(!run.stdout.contains("other"), "{run:?}");
    let json = desk.check("-q -o json").json();
    assert_eq!(json["results"].as_array().unwrap().len(), 1);
    assert_eq!(json["allowed"], false);
}

#[test]
fn quiet_keeps_an_admission_with_a_note() {
    let desk = desk_with(json!(["spec.disk"]), &WIDGET.replace("free", "bound"));
    let run = desk.check("--server-rules --quiet");
    run.gives(0, &["admitted UPDATE Widget w", "give its CRD"]);
}

#[test]
fn an_annotation_stands_at_the_changed_field() {
    for (path, from, to, line) in [
        ("spec.note", "free", "bound", 6),
        ("spec.ports[name=*].port", "port: 2", "port: 3", 11),
        ("spec.ports[*].port", "port: 1", "port: 3", 9),
        ("spec.tags[=*]", "- x", "- x\n    - z", 14),
        ("spec", "fast", "slow", 16),
        // What was removed has no line, so its parent's is the nearest.
        ("spec.disk.class", "    class: fast\n", "", 14),
    ] {
        let desk = desk_with(json!([path]), &WIDGET.replace(from, to));
        let commands = commands(&desk);
        let start = format!("::error file=new.yaml,line={line},title=field-guard%3A r::UPDATE");
        assert!(
            commands.len() == 1 && commands[0].starts_with(&start),
            "{path}: {commands:?}"
        );
        let sarif = desk.check("-o sarif").gives(1, &[]).json();
        let location = &results(&sarif)[0]["locations"][0]["physicalLocation"];
        assert_eq!(location["region"]["startLine"], line, "{path}");
    }
}

#[test]
fn the_servers_own_refusal_stands_at_the_string_data_that_caused_it() {
    let secret = |password: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\nimmutable: true\nstringData:\n  user: u\n  password: {password}\n"
        )
    };
    let desk = Desk::empty();
    desk.put("old.yaml", secret("hunter1"));
    desk.put("new.yaml", secret("hunter2"));
    let run = desk.run("check --old old.yaml --new new.yaml -o github");
    let run = run.gives(1, &["::error file=new.yaml,line=7,", "1 request: 1 denied"]);
    assert!(!run.stdout.contains("hunter"), "{run:?}");
}

#[test]
fn a_warning_does_not_fail_and_a_deletion_has_no_line() {
    let desk = Desk::with_rule(json!({"denyDelete": true, "action": "warn"}));
    desk.put("old.yaml", WIDGET);
    let run = desk.run("check policy.yaml --old old.yaml -o github");
    run.gives(0, &["::warning file=old.yaml,title="]);
}

#[test]
fn a_file_is_named_as_its_repository_knows_it() {
    let desk = desk_with(json!(["spec.note"]), "");
    desk.put("head/.git/HEAD", "");
    desk.put("head/apps/a,b:c%é.yaml", WIDGET.replace("free", "bound"));
    let check = "check policy.yaml --old old.yaml --new head/apps";
    let run = desk.run(&format!("{check} -o github"));
    run.gives(1, &["::error file=apps/a%2Cb%3Ac%25é.yaml,line=6,"]);
    let sarif = desk.run(&format!("{check} -o sarif")).json();
    let location = &results(&sarif)[0]["locations"][0]["physicalLocation"];
    assert_eq!(
        location["artifactLocation"]["uri"],
        "apps/a%2Cb%3Ac%25%C3%A9.yaml"
    );
}

#[test]
fn a_pipe_is_no_file_to_annotate() {
    let desk = desk_with(json!(["spec.note"]), "");
    let run = desk.run_with_input(
        "check policy.yaml --old old.yaml --new - -o github",
        &WIDGET.replace("free", "bound"),
    );
    run.gives(1, &["::error title=", "(standard input:6)"]);
}

#[test]
fn a_value_cannot_become_a_command_a_placeholder_or_a_link() {
    let value = r#""a\n::stop-commands::x %0A {0} [here](there)""#;
    let desk = desk_with(json!(["spec.note"]), &WIDGET.replace("free", value));
    let commands = commands(&desk);
    assert!(
        commands.len() == 1 && commands[0].contains("%250A"),
        "{commands:?}"
    );
    let sarif = desk.check("-o sarif").json();
    let text = results(&sarif)[0]["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"{{0}} \[here\](there)"), "{text}");
}

#[test]
fn a_clean_run_is_sarif_with_no_result() {
    let desk = desk_with(json!(["spec.note"]), WIDGET);
    let sarif = desk.check("-o sarif").gives(0, &[]).json();
    assert_eq!(results(&sarif).len(), 0);
}

#[test]
fn lint_annotates_the_findings_that_are_not_accepted() {
    let desk = Desk::empty();
    desk.put(
        "policy.yaml",
        "rules:\n  - name: r\n    apiGroups: [apps]\n    kinds: [Deployment]\n    createOnly:\n      - spec.selectr\n",
    );
    let run = desk.run("lint policy.yaml -o github");
    run.gives(
        1,
        &["::error file=policy.yaml,line=6,title=field-guard%3A unknown-path::"],
    );
    let sarif = desk.run("lint policy.yaml -o sarif").gives(1, &[]).json();
    let result = &results(&sarif)[0];
    assert_eq!(
        (&result["ruleId"], &result["level"]),
        (&json!("unknown-path"), &json!("error"))
    );
    let run = desk.run("lint policy.yaml -o sarif --ignore unknown-path");
    assert_eq!(results(&run.gives(0, &[]).json()).len(), 0);
}
