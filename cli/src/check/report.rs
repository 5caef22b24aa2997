//! Collects the results of a run in the requested output format.

use std::collections::BTreeMap;

use field_guard_apiserver::wording::counted;
use field_guard_deploy::{AdmissionDecision, AdmissionResult, ChangeLocation};
use field_guard_policy::quote::printable;
use serde_json::json;

use super::{annotate, print};
use crate::annotations::{Annotation, github, sarif};
use crate::flags::Format;
use crate::output::{Output, PLAIN};

/// The output of `check`, built one result at a time.
pub struct CheckReport {
    format: Format,
    quiet: bool,
    counts: BTreeMap<AdmissionDecision, usize>,
    /// The items of the JSON output's `results`, as text, which needs far less memory than values.
    json_results: String,
    /// The annotations for GitHub and SARIF output.
    annotations: Vec<Annotation>,
}

impl CheckReport {
    /// An empty report. If `quiet` is set, it only counts the results that have nothing to show.
    pub fn new(format: Format, quiet: bool) -> Self {
        CheckReport {
            format,
            quiet,
            counts: BTreeMap::new(),
            json_results: String::new(),
            annotations: Vec::new(),
        }
    }

    /// Adds the result of a request that the change at `location` causes.
    pub fn add(
        &mut self,
        result: &AdmissionResult,
        location: &ChangeLocation,
        output: &mut Output,
    ) {
        *self.counts.entry(result.decision).or_default() += 1;
        if self.quiet && result.is_clean() {
            return;
        }
        match self.format {
            Format::Text => print::result(result, output),
            Format::Json => self.add_json(result),
            Format::Github | Format::Sarif => {
                let annotations = annotate::annotations(result, location);
                self.annotations.extend(annotations);
            }
        }
    }

    /// Appends a result to the JSON text, indented as an item of `results`.
    fn add_json(&mut self, result: &AdmissionResult) {
        if !self.json_results.is_empty() {
            self.json_results.push(',');
        }
        for line in format!("{:#}", json!(result)).split('\n') {
            self.json_results.push_str("\n    ");
            self.json_results.push_str(&printable(line));
        }
    }

    /// Writes the rest of the output, and returns the most severe decision.
    pub fn finish(self, output: &mut Output) -> AdmissionDecision {
        let worst = self
            .counts
            .keys()
            .max()
            .copied()
            .unwrap_or(AdmissionDecision::Allow);
        let allowed = worst != AdmissionDecision::Deny;
        match self.format {
            Format::Text => output.line(PLAIN, "", &self.summary()),
            Format::Json => output.verbatim_owned(json_document(self.json_results, allowed)),
            Format::Github => {
                github::print(&self.annotations, output);
                output.verbatim(&format!("{}\n", self.summary()));
            }
            Format::Sarif => sarif::print(&self.annotations, output),
        }
        worst
    }

    /// The last line, such as `3 requests: 2 admitted, 1 denied`.
    fn summary(&self) -> String {
        let total = counted(self.counts.values().sum(), "request");
        let parts: Vec<String> = self
            .counts
            .iter()
            .map(|(decision, count)| format!("{count} {}", print::past_tense(*decision)))
            .collect();
        if parts.is_empty() {
            total
        } else {
            format!("{total}: {}", parts.join(", "))
        }
    }
}

/// Wraps the results in place, to give the text that [`Output::json`] would print for the whole.
fn json_document(mut results: String, allowed: bool) -> String {
    let start = format!("{{\n  \"allowed\": {allowed},\n  \"results\": [");
    let indent = if results.is_empty() { "" } else { "\n  " };
    results.insert_str(0, &start);
    results + indent + "]\n}\n"
}
