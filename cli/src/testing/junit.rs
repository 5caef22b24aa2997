//! Writes the results of a run as a JUnit report.

use std::fs;
use std::path::Path;

use field_guard_manifests::error::{Origin, Result};
use field_guard_policy::quote::printable;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::coverage::CoverageItem;
use super::report::{CaseResult, TestReport};

/// Writes one JUnit suite for each test file, and one for the rules and exceptions not reached.
pub fn write(report: &TestReport, file: &Path) -> Result<()> {
    let mut junit = quick_junit::Report::new("field-guard");
    for result in &report.suites {
        let mut suite = TestSuite::new(escape(&result.file));
        suite.add_test_cases(result.cases.iter().map(for_case));
        junit.add_test_suite(suite);
    }
    if !report.unreached().is_empty() {
        let mut suite = TestSuite::new("not reached");
        for item in report.unreached() {
            suite.add_test_case(for_unreached(item, report.strict));
        }
        junit.add_test_suite(suite);
    }
    let origin = Origin::of(&file.to_string_lossy());
    let xml = junit.to_string().map_err(|cause| origin.error(cause))?;
    fs::write(file, xml).map_err(|cause| origin.error(cause))
}

/// The JUnit case for a case that ran.
fn for_case(result: &CaseResult) -> TestCase {
    let line = |(label, text): &(&str, String)| format!("{label}: {}", escape(text));
    let details = result
        .details
        .iter()
        .map(line)
        .collect::<Vec<_>>()
        .join("\n");
    let mut case = test_case(&result.name, &result.origin, TestCaseStatus::success());
    if let Some(failure) = &result.failure {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status.set_message(escape(failure));
        case.status.set_description(details);
    } else if !details.is_empty() {
        case.set_system_out(details);
    }
    case
}

/// The JUnit case for a rule or an exception that is not reached.
fn for_unreached(item: &CoverageItem, strict: bool) -> TestCase {
    let mut status = if strict {
        TestCaseStatus::non_success(NonSuccessKind::Failure)
    } else {
        TestCaseStatus::skipped()
    };
    status.set_message(item.unreached_reason());
    test_case(&item.to_string(), &item.origin, status)
}

fn test_case(name: &str, origin: &Origin, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(escape(name), status);
    case.set_classname(escape(&origin.file));
    case.extra
        .insert("file".into(), escape(&origin.file).into());
    if let Some(line) = origin.line {
        case.extra.insert("line".into(), line.to_string().into());
    }
    case
}

/// Escapes the characters that XML cannot represent: most control characters, U+FFFE and U+FFFF.
fn escape(text: &str) -> String {
    printable(text)
        .replace('\u{fffe}', "\\ufffe")
        .replace('\u{ffff}', "\\uffff")
}
