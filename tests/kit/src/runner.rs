//! Helpers for test targets that list their tests at run time, with `libtest-mimic`.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Completion, Trial};

use crate::case::all_cases;
use crate::engine::Engine;

/// Runs the tests that the arguments select. A filter that matches no test is an error, so that a
/// typo cannot pass for a success.
pub fn run(arguments: &Arguments, tests: Vec<Trial>) -> ExitCode {
    if let Some(filter) = &arguments.filter
        && !arguments.list
        && tests.iter().all(|test| arguments.is_filtered_out(test))
    {
        eprintln!(
            "error: no test here matches {filter:?}. `-- --list` prints their names, and cargo's \
             `--test NAME` or `--lib` chooses other tests."
        );
        return ExitCode::FAILURE;
    }
    libtest_mimic::run(arguments, tests).exit_code()
}

/// A test that panics to fail, as a `#[test]` function does.
pub fn test(name: impl Into<String>, body: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        body();
        Ok(())
    })
}

/// A test that cannot run on this machine. It shows as ignored, with the reason.
pub fn ignored(name: impl Into<String>, reason: String) -> Trial {
    Trial::ignorable_test(name, || Ok(Completion::ignored_with(reason)))
}

/// One test for each case in `tests/cases`, named `file::case`. `engine` is called only when a case
/// runs, so that listing the tests compiles no module.
pub fn case_tests(engine: fn() -> &'static dyn Engine) -> Vec<Trial> {
    let mut tests = Vec::new();
    for case in all_cases() {
        tests.push(Trial::test(case.name.clone(), move || {
            case.run(engine())?;
            Ok(())
        }));
    }
    tests
}
