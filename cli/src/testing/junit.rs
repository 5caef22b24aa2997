//! The results of a run, as a JUnit report.

use std::fs;
use std::path::Path;

use field_guard_policy::quote::printable;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::coverage::Target;
use super::report::{CaseResult, Report};
use field_guard_manifests::error::{Origin, Result};

const UNREACHED: &str = "not reached";

pub fn write(report: &Report, file: &Path) -> Result<()> {
    let mut junit = quick_junit::Report::new("field-guard");
    for result in &report.suites {
        let mut suite = TestSuite::new(text(&result.file));
        suite.add_test_cases(result.cases.iter().map(|it| of_case(it, report.is_strict)));
        junit.add_test_suite(suite);
    }
    if !report.unreached().is_empty() {
        let mut suite = TestSuite::new(UNREACHED);
        let targets = report.unreached().iter();
        suite.add_test_cases(targets.map(|it| of_unreached(it, report.is_strict)));
        junit.add_test_suite(suite);
    }
    let origin = Origin::of(&file.to_string_lossy());
    let xml = junit.to_string().map_err(|cause| origin.error(cause))?;
    fs::write(file, xml).map_err(|cause| origin.error(cause))
}

fn of_case(result: &CaseResult, is_strict: bool) -> TestCase {
    let details = result.details(is_strict).into_iter();
    let lines = Vec::from_iter(details.map(|(label, it)| format!("{label}: {}", text(&it))));
    let Some(failure) = result.failure(is_strict) else {
        let mut case = placed(&result.name, &result.origin, TestCaseStatus::success());
        if !lines.is_empty() {
            case.set_system_out(lines.join("\n"));
        }
        return case;
    };
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_message(text(&failure));
    status.set_description(lines.join("\n"));
    placed(&result.name, &result.origin, status)
}

fn of_unreached(target: &Target, is_strict: bool) -> TestCase {
    let mut status = match is_strict {
        true => TestCaseStatus::non_success(NonSuccessKind::Failure),
        false => TestCaseStatus::skipped(),
    };
    status.set_message(target.lack());
    placed(&target.to_string(), &target.origin, status)
}

fn placed(name: &str, origin: &Origin, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(text(name), status);
    case.set_classname(text(&origin.file));
    case.extra.insert("file".into(), text(&origin.file).into());
    if let Some(line) = origin.line {
        case.extra.insert("line".into(), line.to_string().into());
    }
    case
}

/// XML has no way to write most control characters, nor these two.
fn text(text: &str) -> String {
    printable(text)
        .replace('\u{fffe}', "\\ufffe")
        .replace('\u{ffff}', "\\uffff")
}
