//! The shared cases on the native build. `e2e-tests` runs the same on the module.

use field_guard_testkit::case::{self, Case};
use field_guard_testkit::engine::Native;
use field_guard_testkit::{bad_input, files};

#[test]
fn every_case_gets_its_right_answer() {
    case::assert_all_cases_pass(&Native);
}

#[test]
fn bad_input_is_refused_and_never_panics() {
    bad_input::assert_all_is_refused(&Native);
}

#[test]
fn a_denial_for_another_reason_fails_its_case() {
    let run = |expectations: &str| {
        let text = format!(
            "{{name: x, rule: {{createOnly: spec}}, old: {{}}, new: {{spec: {{ab: 1}}}}, \
             expect: deny, {expectations}}}"
        );
        let case: Case = serde_json::from_value(files::yaml(&text)).unwrap();
        case.run(&Native).map(drop)
    };
    assert_eq!(run("names: [spec.ab]"), Ok(()));
    for (expectations, fault) in [
        ("says: [spec.ab]", "needs names or text"),
        ("names: [spec.a]", "no violation is at spec.a "),
        ("names: [ab]", "no violation is at ab "),
        (
            "request: {oldObject: null}, \
             text: 'field-guard cannot judge this request: request.oldObject is missing'",
            "expected code 403",
        ),
    ] {
        let found = run(expectations).unwrap_err();
        assert!(found.contains(fault), "{expectations}: {found}");
    }
}

#[test]
fn the_case_files_can_be_read_without_scrolling() {
    for file in files::list("tests/cases", "yaml") {
        for (line, number) in files::read(&file).lines().zip(1..) {
            assert!(line.chars().count() <= 100, "{}:{number}", file.display());
        }
    }
}
