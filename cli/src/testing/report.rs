//! The results of a run, and their text output.

use field_guard_apiserver::wording::counted;
use field_guard_deploy::AdmissionDecision;
use field_guard_manifests::error::Origin;

use super::coverage::CoverageItem;
use super::expectation::{Mismatch, Outcome};
use super::suite::TestCase;
use crate::output::{BAD, GOOD, NOTABLE, Output, PLAIN};

/// The label of a note among a case's details.
const NOTE: &str = "note";
const UNACCEPTED_NOTES: &str = "fix the cause of each note, or list the note under acceptNotes";

/// The results of a whole run.
pub struct TestReport {
    /// The results of each test file.
    pub suites: Vec<SuiteResult>,
    /// The rules and exceptions that no case reached, or `None` if only some of the cases ran.
    pub unreached: Option<Vec<CoverageItem>>,
    /// Whether rules and exceptions that are not reached count as failures.
    pub strict: bool,
}

/// The results of one test file.
pub struct SuiteResult {
    /// The file's path.
    pub file: String,
    /// The results of the cases that ran.
    pub cases: Vec<CaseResult>,
}

/// The result of one case.
pub struct CaseResult {
    /// The case's name.
    pub name: String,
    /// Where the case is written.
    pub origin: Origin,
    /// Why the case fails, in one line, or `None` if it passes.
    pub failure: Option<String>,
    /// The lines to show under the case's name, each with its label.
    pub details: Vec<(&'static str, String)>,
}

impl CaseResult {
    /// Puts a case's outcome into words. If `strict` is set, a note is a failure.
    pub fn new(case: &TestCase, outcome: Outcome, mismatches: Vec<Mismatch>, strict: bool) -> Self {
        let Outcome {
            result, exceptions, ..
        } = outcome;
        let (mut failure, mut details) = (None, Vec::new());
        for Mismatch { expected, got } in mismatches {
            failure.get_or_insert(format!("expected {expected}, got {got}"));
            details.extend([("expected", expected), ("got", got)]);
        }
        if failure.is_some() {
            details.push(("request", result.title()));
            for violation in &result.violations {
                let label = AdmissionDecision::from(violation.effect).as_str();
                details.push((label, format!("{}: {}", violation.rule, violation.text)));
            }
            let denial = result.denial_without_violation();
            details.extend(denial.map(|denial| ("deny", denial.to_owned())));
            details.extend(
                exceptions
                    .iter()
                    .map(|used| ("exception", used.to_string())),
            );
        }
        details.extend(result.notes.iter().map(|note| (NOTE, note.clone())));
        if strict && failure.is_none() && !result.notes.is_empty() {
            failure = Some(UNACCEPTED_NOTES.to_owned());
            details.push(("strict", UNACCEPTED_NOTES.to_owned()));
        }
        CaseResult {
            name: case.name.clone(),
            origin: case.origin.clone(),
            failure,
            details,
        }
    }

    /// Prints the case's name, and its details.
    fn print(&self, output: &mut Output) {
        match self.failure {
            Some(_) => output.line(
                BAD,
                "  failed  ",
                &format!("{} ({})", self.name, self.origin),
            ),
            None => output.line(GOOD, "  passed  ", &self.name),
        }
        for (label, text) in &self.details {
            let style = if *label == NOTE { NOTABLE } else { PLAIN };
            output.line(style, &format!("    {label}: "), text);
        }
    }
}

impl TestReport {
    fn cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.suites.iter().flat_map(|suite| &suite.cases)
    }

    /// The rules and exceptions that are known not to be reached.
    pub fn unreached(&self) -> &[CoverageItem] {
        self.unreached.as_deref().unwrap_or_default()
    }

    /// Whether the run as a whole succeeds.
    pub fn passed(&self) -> bool {
        let has_enough_coverage = !self.strict || self.unreached().is_empty();
        has_enough_coverage && self.cases().all(|case| case.failure.is_none())
    }

    /// Prints the report. If `quiet` is set, the cases that pass with no note are omitted.
    pub fn print(&self, quiet: bool, output: &mut Output) {
        let is_shown = |case: &&CaseResult| !quiet || !case.details.is_empty();
        for suite in &self.suites {
            let shown: Vec<_> = suite.cases.iter().filter(is_shown).collect();
            if !shown.is_empty() {
                output.line(PLAIN, "", &suite.file);
            }
            for case in shown {
                case.print(output);
            }
        }
        for item in self.unreached() {
            let style = if self.strict { BAD } else { NOTABLE };
            let text = format!("{item} ({}): {}", item.origin, item.unreached_reason());
            output.line(style, "not reached: ", &text);
        }
        output.line(PLAIN, "", &self.summary());
    }

    /// The last line, such as `3 cases: 2 passed, 1 failed; 1 note; 1 rule not reached`.
    fn summary(&self) -> String {
        let total = self.cases().count();
        let failed = self.cases().filter(|case| case.failure.is_some()).count();
        let outcomes: Vec<String> = [(total - failed, "passed"), (failed, "failed")]
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, outcome)| format!("{count} {outcome}"))
            .collect();
        let mut summary = format!("{}: {}; ", counted(total, "case"), outcomes.join(", "));
        let details = self.cases().flat_map(|case| &case.details);
        let notes = details.filter(|(label, _)| *label == NOTE).count();
        if notes > 0 {
            summary += &format!("{}; ", counted(notes, "note"));
        }
        summary + &self.coverage_summary()
    }

    /// The end of the last line, such as `1 rule not reached`.
    fn coverage_summary(&self) -> String {
        let Some(unreached) = &self.unreached else {
            return "only the cases that match --case were run".to_owned();
        };
        if unreached.is_empty() {
            return "every rule and exception is reached".to_owned();
        }
        let rules = unreached.iter().filter(|item| item.is_rule()).count();
        let parts: Vec<String> = [(rules, "rule"), (unreached.len() - rules, "exception")]
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun))
            .collect();
        format!("{} not reached", parts.join(" and "))
    }
}
