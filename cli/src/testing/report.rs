//! The results of a run, and their text output.

use field_guard_deploy::admission::UsedException;
use field_guard_deploy::{AdmissionDecision, AdmissionResult};
use field_guard_manifests::error::Origin;

use super::coverage::CoverageItem;
use super::expectation::Mismatch;
use crate::output::{BAD, GOOD, NOTABLE, Output, PLAIN, counted};

const UNACCEPTED_NOTES: &str = "fix the cause of each note, or list the note under acceptNotes";

/// The results of a whole run.
pub struct TestReport {
    /// The results of each test file.
    pub suites: Vec<SuiteResult>,
    /// The rules and exceptions that no case reached, or `None` if only some of the cases ran.
    pub unreached: Option<Vec<CoverageItem>>,
    /// Whether notes, and rules and exceptions that are not reached, count as failures.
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
    /// How the outcome differs from the expectation.
    pub mismatches: Vec<Mismatch>,
    /// The result of the case's request.
    pub admission: AdmissionResult,
    /// The exceptions that the request used.
    pub exceptions: Vec<UsedException>,
    /// The notes that are not under `acceptNotes`.
    pub notes: Vec<String>,
}

impl CaseResult {
    /// Why the case fails, in one line, or `None` if it passes.
    pub fn failure(&self, strict: bool) -> Option<String> {
        match self.mismatches.first() {
            Some(Mismatch { expected, got }) => Some(format!("expected {expected}, got {got}")),
            None if strict && !self.notes.is_empty() => Some(UNACCEPTED_NOTES.to_owned()),
            None => None,
        }
    }

    /// The lines to show under the case's name, each with its label.
    pub fn details(&self, strict: bool) -> Vec<(&'static str, String)> {
        let mut lines = Vec::new();
        for Mismatch { expected, got } in &self.mismatches {
            lines.extend([("expected", expected.clone()), ("got", got.clone())]);
        }
        if !self.mismatches.is_empty() {
            lines.extend(self.admission_details());
        }
        lines.extend(self.notes.iter().map(|note| ("note", note.clone())));
        if self.mismatches.is_empty() {
            lines.extend(self.failure(strict).map(|failure| ("strict", failure)));
        }
        lines
    }

    fn admission_details(&self) -> Vec<(&'static str, String)> {
        let mut lines = vec![("request", self.admission.title())];
        for violation in &self.admission.violations {
            let label = AdmissionDecision::from(violation.effect).as_str();
            lines.push((label, format!("{}: {}", violation.rule, violation.text)));
        }
        if let Some(denial) = self.admission.denial_without_violation() {
            lines.push(("deny", denial.to_owned()));
        }
        for UsedException { rule, exception } in &self.exceptions {
            lines.push(("exception", format!("{rule}/{exception}")));
        }
        lines
    }
}

impl TestReport {
    fn cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.suites.iter().flat_map(|suite| &suite.cases)
    }

    fn fails(&self, case: &CaseResult) -> bool {
        case.failure(self.strict).is_some()
    }

    /// The rules and exceptions that are known not to be reached.
    pub fn unreached(&self) -> &[CoverageItem] {
        self.unreached.as_deref().unwrap_or_default()
    }

    /// Whether the run as a whole succeeds.
    pub fn passed(&self) -> bool {
        let has_enough_coverage = !self.strict || self.unreached().is_empty();
        has_enough_coverage && !self.cases().any(|case| self.fails(case))
    }

    /// Prints the report. If `quiet` is set, the cases that pass with no note are omitted.
    pub fn print(&self, quiet: bool, output: &mut Output) {
        let is_shown = |case: &&CaseResult| !quiet || self.fails(case) || !case.notes.is_empty();
        for suite in &self.suites {
            let shown: Vec<_> = suite.cases.iter().filter(is_shown).collect();
            if !shown.is_empty() {
                output.line(PLAIN, "", &suite.file);
            }
            for case in shown {
                self.print_case(case, output);
            }
        }
        for item in self.unreached() {
            let style = if self.strict { BAD } else { NOTABLE };
            let text = format!("{item} ({}): {}", item.origin, item.unreached_reason());
            output.line(style, "not reached: ", &text);
        }
        output.line(PLAIN, "", &self.summary());
    }

    fn print_case(&self, case: &CaseResult, output: &mut Output) {
        if self.fails(case) {
            let heading = format!("{} ({})", case.name, case.origin);
            output.line(BAD, "  failed  ", &heading);
        } else {
            output.line(GOOD, "  passed  ", &case.name);
        }
        for (label, text) in case.details(self.strict) {
            let style = if label == "note" { NOTABLE } else { PLAIN };
            output.line(style, &format!("    {label}: "), &text);
        }
    }

    /// The last line, such as `3 cases: 2 passed, 1 failed; 1 note; 1 rule not reached`.
    fn summary(&self) -> String {
        let total = self.cases().count();
        let failed = self.cases().filter(|case| self.fails(case)).count();
        let outcomes: Vec<String> = [(total - failed, "passed"), (failed, "failed")]
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, outcome)| format!("{count} {outcome}"))
            .collect();
        let mut summary = format!("{}: {}; ", counted(total, "case"), outcomes.join(", "));
        let notes = self.cases().map(|case| case.notes.len()).sum();
        if notes > 0 {
            summary += &format!("{}; ", counted(notes, "note"));
        }
        summary + &self.coverage_summary()
    }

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
