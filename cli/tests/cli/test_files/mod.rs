//! `field-guard test`: running cases, reporting them, and rule coverage.

mod errors;
mod requests;

use std::fs;

use field_guard_testkit::files::{self, example_names};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, Table, TestDir};

const FILE: &str = "a.guard-test.yaml";
const WIDGET: &str = "{apiVersion: example.com/v1, kind: Widget, \
    metadata: {name: w, namespace: dev}, spec: {size: 1, zone: a}}";

impl TestDir {
    /// Writes a test file for `policy.yaml`, with `WIDGET` stored. Its cases start on line 4.
    fn cases(&self, cases: &[&str]) -> &Self {
        let cases: String = cases.iter().map(|case| format!("- {{{case}}}\n")).collect();
        let text = format!("policy: policy.yaml\ndefaults: {{stored: {WIDGET}}}\ncases:\n{cases}");
        self.write(FILE, text)
    }

    fn test(&self, flags: &str) -> Run {
        self.run(&format!("test {FILE} {flags}"))
    }
}

const RESIZE: &str = "mergePatch: {spec: {size: 2}}";

fn with_an_exception() -> Value {
    let exception = json!({"name": "ops", "groups": ["ops"], "action": "allow"});
    json!({"createOnly": "spec.size", "exceptions": [exception]})
}

#[test]
fn the_examples_pass_with_full_coverage_as_settings_and_as_policies() {
    let dir = TestDir::empty();
    dir.run("test @/examples --strict").exits_with(0);

    for objects in files::list("examples/tests/objects", "yaml") {
        dir.write(
            &format!("objects/{}.yaml", files::stem(&objects)),
            files::read(&objects),
        );
    }
    for name in example_names() {
        let test_file = files::read(format!("examples/tests/{name}.guard-test.yaml"));
        let bare = format!("policy: ../settings/{name}.yaml");
        assert!(test_file.contains(&bare), "{name}");
        dir.write("policy.yaml", files::read(format!("examples/{name}.yaml")))
            .write(FILE, test_file.replace(&bare, "policy: policy.yaml"))
            .test("--strict")
            .exits_with(0);
    }
}

#[test]
fn the_schema_is_what_the_types_generate() {
    let generated = TestDir::empty().run("test --schema").exits_with(0).stdout;
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(files::root().join("test.schema.json"), &generated).unwrap();
    }
    assert!(
        files::read("test.schema.json") == generated,
        "run `make schema`"
    );
}

/// Each YAML snippet opens with its file's name, and each console snippet is one run.
#[test]
fn the_manual_shows_what_is_printed() {
    let (dir, mut runs) = (TestDir::empty(), 0);
    for snippet in files::read("docs/commands/test.md")
        .split("```")
        .skip(1)
        .step_by(2)
    {
        if let Some(command) = snippet.strip_prefix("console\n$ field-guard ") {
            let (arguments, printed) = command.split_once('\n').unwrap();
            assert_eq!(dir.run(arguments).stdout, printed);
            runs += 1;
        } else {
            let text = snippet.strip_prefix("yaml\n").unwrap();
            dir.write(
                text.lines().next().unwrap().strip_prefix("# ").unwrap(),
                text,
            );
        }
    }
    assert_eq!(runs, 2);
}

#[test]
fn each_part_of_an_expectation_can_pass_and_can_fail() {
    let rule = |name, path, action| json!({"name": name, "apiGroups": "example.com", "kinds": "Widget", "createOnly": path, "action": action});
    let exception = |name, user| json!({"name": name, "users": [user], "action": "revert"});
    let settings = json!({
        "rules": [rule("size", "spec.size", "deny"), rule("zone", "spec.zone", "deny")],
        "exceptions": [exception("tool", "tool"), exception("other", "other")],
    });
    let dir = TestDir::empty();
    dir.write("policy.yaml", settings.to_string());
    let expecting = |more: &str| {
        let case = format!("name: a, user: tool, {RESIZE}, expect: {{verdict: revert, {more}}}");
        dir.cases(&[&case]).test("")
    };
    let run = expecting(
        "rule: size, path: spec, exception: tool, message: create-only, revertedTo: {spec.size: 1}",
    );
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  a
    not reached: rule zone (policy.yaml:1): no case violates it
    not reached: exception other (policy.yaml:1): no case has a violation that it applies to
    1 case: 1 passed; 1 rule and 1 exception not reached
    ");
    let mut table = Table::default();
    for more in [
        "rule: zone",
        "path: spec.si",
        "rule: size, path: spec.zone",
        "exception: other",
        "rule: zone, exception: tool",
        "message: frozen",
        "revertedTo: {spec.size: 2}",
        "revertedTo: {spec.size: '1'}",
        "revertedTo: {spec.size: null}",
        "revertedTo: {spec.sise: null}",
        "revertedTo: {spec.x: 1}",
    ] {
        table.add(more.to_string(), expecting(more).exits_with(1));
    }
    assert_snapshot!("failed_expectations", table);
}

#[test]
fn only_a_violation_covers_a_rule_or_an_exception() {
    let dir = TestDir::with_rule(with_an_exception());
    let harmless = "name: harmless, groups: [ops], mergePatch: {spec: {zone: b}}, expect: allow";

    assert_snapshot!(dir.cases(&[harmless]).test(""), @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  harmless
    not reached: rule r (policy.yaml:1): no case violates it
    not reached: exception r/ops (policy.yaml:1): no case has a violation that it applies to
    1 case: 1 passed; 1 rule and 1 exception not reached
    ");
    assert_snapshot!(dir.test("--strict"), @"
    exit_code: 1
    ----- stdout -----
    a.guard-test.yaml
      passed  harmless
    not reached: rule r (policy.yaml:1): no case violates it
    not reached: exception r/ops (policy.yaml:1): no case has a violation that it applies to
    1 case: 1 passed; 1 rule and 1 exception not reached
    ");
    let run = dir
        .cases(&[&harmless.replace("allow", "{verdict: allow, exception: ops}")])
        .test("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    a.guard-test.yaml
      failed  harmless (a.guard-test.yaml:4)
        expected: the exception ops
        got: none
        request: UPDATE Widget dev/w
    not reached: rule r (policy.yaml:1): no case violates it
    not reached: exception r/ops (policy.yaml:1): no case has a violation that it applies to
    1 case: 1 failed; 1 rule and 1 exception not reached
    ");

    dir.cases(&[&format!(
        "name: excepted, groups: [ops], {RESIZE}, expect: allow"
    )]);
    assert_snapshot!(dir.test(""), @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  excepted
    not reached: rule r (policy.yaml:1): no case violates it
    1 case: 1 passed; 1 rule not reached
    ");

    // Another file for the same policy counts too, by whatever path it names it.
    let other = format!(
        "policy: ../policy.yaml\ncases: [{{name: a, stored: {WIDGET}, {RESIZE}, expect: deny}}]"
    );
    let run = dir
        .write("more/b.guard-test.yml", other)
        .run(&format!("test . more {FILE} --strict"));
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    ./a.guard-test.yaml
      passed  excepted
    ./more/b.guard-test.yml
      passed  a
    2 cases: 2 passed; every rule and exception is reached
    ");
}

#[test]
fn an_assumption_is_printed_until_it_is_resolved_or_accepted() {
    let namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
    let when = json!([{"object": namespace, "path": "metadata.labels.env", "in": ["production"]}]);
    let dir = TestDir::with_rule(json!({"createOnly": "spec.size", "when": when}));
    let production =
        "{apiVersion: v1, kind: Namespace, metadata: {name: dev, labels: {env: production}}}";
    let resolved = format!("name: mended, objects: [{production}], {RESIZE}, expect: deny");
    let assumed = format!("name: assumed, {RESIZE}, expect: deny");

    let run = dir.cases(&[&resolved, &assumed]).test("--quiet");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  assumed
        note: a condition reads a Namespace that was not given, so the condition is undecided, and the rule applies; give it under objects
    2 cases: 2 passed; 1 note; every rule and exception is reached
    ");
    assert_snapshot!(dir.test("--strict"), @"
    exit_code: 1
    ----- stdout -----
    a.guard-test.yaml
      passed  mended
      failed  assumed (a.guard-test.yaml:5)
        note: a condition reads a Namespace that was not given, so the condition is undecided, and the rule applies; give it under objects
        strict: fix the cause of each note, or list the note under acceptNotes
    2 cases: 1 passed, 1 failed; 1 note; every rule and exception is reached
    ");
    let run = dir
        .cases(&[
            &resolved,
            &format!("{assumed}, acceptNotes: [reads a Namespace]"),
        ])
        .test("--strict");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  mended
      passed  assumed
    2 cases: 2 passed; every rule and exception is reached
    ");
}

#[test]
fn cases_are_chosen_by_name() {
    let dir = TestDir::with_rule(with_an_exception());
    dir.cases(&[
        &format!("name: the right one, {RESIZE}, expect: deny"),
        &format!("name: the wrong one, {RESIZE}, expect: allow"),
    ]);
    assert_snapshot!(dir.test("--case right --strict"), @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  the right one
    1 case: 1 passed; only the cases that match --case were run
    ");
    assert_snapshot!(dir.test("--case right --case wrong"), @"
    exit_code: 1
    ----- stdout -----
    a.guard-test.yaml
      passed  the right one
      failed  the wrong one (a.guard-test.yaml:5)
        expected: allow
        got: deny
        request: UPDATE Widget dev/w
        deny: r: spec.size is create-only: cannot change 1 to 2
    2 cases: 1 passed, 1 failed; only the cases that match --case were run
    ");
    assert_snapshot!(dir.test("--case right --case left"), @r#"
    exit_code: 2
    ----- stderr -----
    error: --case: no case has "left" in its name
    "#);
}

#[test]
fn the_junit_report_has_every_result_and_is_escaped() {
    let dir = TestDir::with_rule(with_an_exception());
    dir.cases(&[
        &format!(r#"name: "<a> & \"b\"\n\e[2J\uffff", {RESIZE}, expect: deny"#),
        &format!("name: wrong, {RESIZE}, expect: warn"),
        "name: idle, mergePatch: {}, expect: allow",
    ]);
    let run = dir.test("--junit report.xml").exits_with(1);
    assert!(!run.stdout.contains('\u{1b}'));
    assert_snapshot!(dir.read("report.xml"));
    dir.test("--junit report.xml --strict").exits_with(1);
    assert_eq!(dir.read("report.xml").matches("<failure").count(), 3);
    assert_snapshot!(dir.test("--junit missing/report.xml"), @"
    exit_code: 2
    ----- stderr -----
    error: missing/report.xml: No such file or directory (os error [ERRNO])
    ");
}

#[test]
fn no_test_file_is_skipped_silently() {
    let dir = TestDir::with_rule(with_an_exception());
    assert_snapshot!(dir.run("test ."), @"
    exit_code: 2
    ----- stderr -----
    error: .: no test file found; name each NAME.guard-test.yaml
    ");
    assert_snapshot!(dir.run("test missing"), @"
    exit_code: 2
    ----- stderr -----
    error: missing: No such file or directory (os error [ERRNO])
    ");

    dir.cases(&[&format!("name: a, {RESIZE}, expect: deny")]);
    let text = dir.read(FILE);
    let run = dir
        .write("values.test.yaml", "cases: {{ policy }}: [")
        .write(".old/b.guard-test.yaml", &text)
        .run("test .");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    ./a.guard-test.yaml
      passed  a
    not reached: exception r/ops (./policy.yaml:1): no case has a violation that it applies to
    1 case: 1 passed; 1 exception not reached
    ----- stderr -----
    note: ./.old/b.guard-test.yaml: skipped, since it is hidden
    ");

    let mut table = Table::default();
    for (name, misnamed) in [("invalid YAML", format!("{text}]")), ("valid YAML", text)] {
        table.add(
            name.to_string(),
            dir.write("b_test.yaml", misnamed)
                .run("test .")
                .exits_with(2),
        );
    }
    assert_snapshot!("misnamed_test_files", table);
    assert_snapshot!(dir.run("test . b_test.yaml"), @"
    exit_code: 0
    ----- stdout -----
    ./a.guard-test.yaml
      passed  a
    b_test.yaml
      passed  a
    not reached: exception r/ops (./policy.yaml:1): no case has a violation that it applies to
    2 cases: 2 passed; 1 exception not reached
    ----- stderr -----
    note: ./.old/b.guard-test.yaml: skipped, since it is hidden
    ");
}

#[test]
fn a_misspelled_field_of_a_built_in_kind_gets_a_note() {
    let dir =
        TestDir::with_rule(json!({"apiGroups": "", "kinds": "Pod", "createOnly": "spec.hostname"}));
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {newer: 1}}";
    let case =
        format!("name: a, stored: {pod}, mergePatch: {{spec: {{hostnmae: a}}}}, expect: allow");
    let run = dir.cases(&[&case]).test("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  a
        note: a Pod has no field spec.hostnmae; is it misspelled?
    not reached: rule r (policy.yaml:1): no case violates it
    1 case: 1 passed; 1 note; 1 rule not reached
    ");
}

#[test]
fn a_case_to_which_a_window_matters_needs_a_time() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec.size", "during": [{"days": "Sat"}]}));
    dir.cases(&[
        &format!("name: Saturday, now: '2030-01-05T12:00:00Z', {RESIZE}, expect: deny"),
        &format!("name: Monday, now: '2030-01-07T12:00:00Z', {RESIZE}, expect: allow"),
        "name: any day, mergePatch: {spec: {zone: b}}, expect: allow",
    ]);
    dir.test("").exits_with(0);

    dir.cases(&[&format!("name: today, {RESIZE}, expect: allow")]);
    assert_snapshot!(dir.test("").exits_with(2).stderr, @r#"error: a.guard-test.yaml:4: a time window matters to this case, so it needs a time; add one such as now: "2030-12-24T18:00:00Z""#);
    dir.cases(&[&format!(
        "name: soon, now: tomorrow, {RESIZE}, expect: allow"
    )]);
    assert_snapshot!(dir.test("").exits_with(2).stderr, @"error: a.guard-test.yaml:4: expected an RFC 3339 time, such as 2030-12-24T18:00:00Z");
}

#[test]
fn a_case_can_give_the_requests_options_and_the_users_extra() {
    let when = json!([
        {"request": "options.gracePeriodSeconds", "in": [0]},
        {"request": "userInfo.extra.role[*]", "notIn": ["node"]},
    ]);
    let dir = TestDir::with_rule(json!({"denyDelete": true, "when": when}));
    let forced = "delete: true, options: {gracePeriodSeconds: 0}";
    dir.cases(&[
        "name: ordinary, delete: true, expect: allow",
        &format!("name: forced, {forced}, expect: deny"),
        &format!("name: by a node, {forced}, userExtra: {{role: [node]}}, expect: allow"),
    ]);
    dir.test("--strict").exits_with(0);
}
