//! Runs each case in `tests/cases` on the native build. `e2e-tests` runs the same on the module.
//!
//! `cargo test --test cases ownership::` runs one file's cases, and a part of a case's name runs
//! that case.

use std::collections::BTreeSet;
use std::process::ExitCode;

use field_guard_testkit::case::{Case, all_cases};
use field_guard_testkit::engine::Native;
use field_guard_testkit::{bad_input, files, runner};
use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let mut tests = runner::case_tests(|| &Native);
    tests.extend([
        runner::test("bad input is refused and never panics", || {
            bad_input::assert_all_is_refused(&Native)
        }),
        runner::test(
            "a denial for another reason fails its case",
            a_denial_for_another_reason_fails_its_case,
        ),
        runner::test("no two cases have the same name", names_are_unique),
        runner::test("the case files fit in 100 columns", lines_are_short),
    ]);
    runner::run(&Arguments::from_args(), tests)
}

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
    for (expectations, expected) in [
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
        assert!(found.contains(expected), "{expectations}: {found}");
    }
}

fn names_are_unique() {
    let mut names = BTreeSet::new();
    for case in all_cases() {
        assert!(names.insert(case.name.clone()), "{}", case.name);
    }
}

fn lines_are_short() {
    for file in files::list("tests/cases", "yaml") {
        for (line, number) in files::read(&file).lines().zip(1..) {
            assert!(line.chars().count() <= 100, "{}:{number}", file.display());
        }
    }
}
