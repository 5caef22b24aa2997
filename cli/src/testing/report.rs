//! The results of a run, as text for people.

use super::coverage::Target;
use super::expectation::Mismatch;
use crate::output::{BAD, GOOD, NOTABLE, Output, PLAIN, counted};
use field_guard_deploy::admission::{Exemption, Judgement};
use field_guard_manifests::error::Origin;

pub struct Report {
    pub suites: Vec<SuiteResult>,
    /// `None` if only some of the cases were run.
    pub unreached: Option<Vec<Target>>,
    pub is_strict: bool,
}

pub struct SuiteResult {
    pub file: String,
    pub cases: Vec<CaseResult>,
}

pub struct CaseResult {
    pub name: String,
    pub origin: Origin,
    pub mismatches: Vec<Mismatch>,
    pub judgement: Judgement,
    pub exemptions: Vec<Exemption>,
    /// Those that the case does not accept.
    pub notes: Vec<String>,
}

impl CaseResult {
    /// Why it fails, in one line. `None` if it passes.
    pub fn failure(&self, is_strict: bool) -> Option<String> {
        match self.mismatches.first() {
            Some(Mismatch { expected, got }) => Some(format!("expected {expected}, got {got}")),
            None if is_strict && !self.notes.is_empty() => Some(UNACCEPTED.to_owned()),
            None => None,
        }
    }

    /// What there is to say under its name, each line with its label.
    pub fn details(&self, is_strict: bool) -> Vec<(&'static str, String)> {
        let mut lines = Vec::new();
        for Mismatch { expected, got } in &self.mismatches {
            lines.extend([("expected", expected.clone()), ("got", got.clone())]);
        }
        if !self.mismatches.is_empty() {
            lines.extend(self.answer());
        }
        lines.extend(self.notes.iter().map(|it| ("note", it.clone())));
        if self.mismatches.is_empty() {
            lines.extend(self.failure(is_strict).map(|it| ("strict", it)));
        }
        lines
    }

    fn answer(&self) -> Vec<(&'static str, String)> {
        let mut lines = vec![("request", self.judgement.request())];
        for it in &self.judgement.violations {
            lines.push((it.action.word(), format!("{}: {}", it.rule, it.text)));
        }
        lines.extend((self.judgement.unexplained_denial()).map(|it| ("deny", it.clone())));
        for Exemption { rule, exception } in &self.exemptions {
            lines.push(("exception", format!("{rule}/{exception}")));
        }
        lines
    }
}

const UNACCEPTED: &str = "mend the cause of each note, or name the note under acceptNotes";

impl Report {
    fn cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.suites.iter().flat_map(|it| &it.cases)
    }

    fn has_failed(&self, case: &CaseResult) -> bool {
        case.failure(self.is_strict).is_some()
    }

    pub fn unreached(&self) -> &[Target] {
        self.unreached.as_deref().unwrap_or_default()
    }

    pub fn has_passed(&self) -> bool {
        let reaches_enough = !self.is_strict || self.unreached().is_empty();
        reaches_enough && self.cases().all(|it| !self.has_failed(it))
    }

    pub fn print(&self, is_quiet: bool, output: &mut Output) {
        let is_shown = |it: &&CaseResult| !is_quiet || self.has_failed(it) || !it.notes.is_empty();
        for suite in &self.suites {
            let shown = Vec::from_iter(suite.cases.iter().filter(is_shown));
            if !shown.is_empty() {
                output.line(PLAIN, "", &suite.file);
            }
            for case in shown {
                self.print_case(case, output);
            }
        }
        for target in self.unreached() {
            let style = if self.is_strict { BAD } else { NOTABLE };
            let text = format!("{target} ({}): {}", target.origin, target.lack());
            output.line(style, "not reached: ", &text);
        }
        output.line(PLAIN, "", &self.tally());
    }

    fn print_case(&self, case: &CaseResult, output: &mut Output) {
        match self.has_failed(case) {
            true => output.line(
                BAD,
                "  failed  ",
                &format!("{} ({})", case.name, case.origin),
            ),
            false => output.line(GOOD, "  passed  ", &case.name),
        }
        for (label, text) in case.details(self.is_strict) {
            let style = if label == "note" { NOTABLE } else { PLAIN };
            output.line(style, &format!("    {label}: "), &text);
        }
    }

    /// Such as `3 cases: 2 passed, 1 failed; 1 note; 1 rule not reached`.
    fn tally(&self) -> String {
        let total = self.cases().count();
        let failed = self.cases().filter(|it| self.has_failed(it)).count();
        let outcomes = [(total - failed, "passed"), (failed, "failed")].into_iter();
        let outcomes = outcomes.filter(|(count, _)| *count > 0);
        let outcomes = Vec::from_iter(outcomes.map(|(count, word)| format!("{count} {word}")));
        let mut parts = vec![format!(
            "{}: {}",
            counted(total, "case"),
            outcomes.join(", ")
        )];

        let if_any = |count: usize, noun| (count > 0).then(|| counted(count, noun));
        parts.extend(if_any(self.cases().map(|it| it.notes.len()).sum(), "note"));
        let rules = self.unreached().iter().filter(|it| it.is_a_rule()).count();
        let exceptions = self.unreached().len() - rules;
        let unreached = [if_any(rules, "rule"), if_any(exceptions, "exception")];
        let unreached = Vec::from_iter(unreached.into_iter().flatten());
        parts.push(match self.unreached {
            None => "only those of --case were run".to_owned(),
            Some(_) if unreached.is_empty() => "every rule and exception is reached".to_owned(),
            Some(_) => format!("{} not reached", unreached.join(" and ")),
        });
        parts.join("; ")
    }
}
