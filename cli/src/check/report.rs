//! Gathers the judgements of a run, in the form that was asked for.

use std::collections::BTreeMap;

use field_guard_policy::quote::printable;
use serde_json::json;

use super::args::CheckArgs;
use super::writes::Write;
use super::{annotate, print};
use crate::annotations::{Annotation, github, sarif};
use crate::flags::Format;
use crate::output::{Output, PLAIN, counted};
use field_guard_deploy::admission::{Judgement, Outcome};

pub struct Report {
    format: Format,
    is_quiet: bool,
    allows_unjudged: bool,
    counts: BTreeMap<Outcome, usize>,
    /// For JSON: the items of `results`, as text, which takes a fraction of their memory.
    results: String,
    /// For GitHub and SARIF.
    annotations: Vec<Annotation>,
}

impl Report {
    pub fn new(args: &CheckArgs) -> Report {
        Report {
            format: args.output,
            is_quiet: args.quiet,
            allows_unjudged: args.allow_unjudged,
            counts: BTreeMap::new(),
            results: String::new(),
            annotations: Vec::new(),
        }
    }

    /// `judgement` is one of those that `write` got.
    pub fn add(&mut self, mut judgement: Judgement, write: &Write, output: &mut Output) {
        judgement.settle_unjudged(self.allows_unjudged);
        *self.counts.entry(judgement.verdict).or_default() += 1;
        if self.is_quiet && judgement.is_silent() {
            return;
        }
        match self.format {
            Format::Text => print::judgement(&judgement, output),
            Format::Json => self.add_result(&judgement),
            Format::Github | Format::Sarif => {
                (self.annotations).extend(annotate::annotations(&judgement, write))
            }
        }
    }

    fn add_result(&mut self, judgement: &Judgement) {
        if !self.results.is_empty() {
            self.results.push(',');
        }
        for line in format!("{:#}", json!(judgement)).split('\n') {
            self.results.push_str("\n    ");
            self.results.push_str(&printable(line));
        }
    }

    /// Whether all is admitted.
    pub fn finish(self, output: &mut Output) -> bool {
        let allowed = !self.counts.contains_key(&Outcome::Deny);
        match self.format {
            Format::Text => output.line(PLAIN, "", &self.tally()),
            Format::Json => output.verbatim_owned(json_around(self.results, allowed)),
            Format::Github => {
                github::print(&self.annotations, output);
                output.verbatim(&format!("{}\n", self.tally()));
            }
            Format::Sarif => sarif::print(&self.annotations, output),
        }
        allowed
    }

    /// Such as `3 requests: 2 admitted, 1 denied`.
    fn tally(&self) -> String {
        let total = counted(self.counts.values().sum(), "request");
        let part = |(outcome, count): (&Outcome, &usize)| {
            format!("{count} {}", print::appearance(*outcome).1)
        };
        match Vec::from_iter(self.counts.iter().map(part)) {
            parts if parts.is_empty() => total,
            parts => format!("{total}: {}", parts.join(", ")),
        }
    }
}

/// What [`Output::json`] would print for the whole.
fn json_around(mut results: String, allowed: bool) -> String {
    let end = if results.is_empty() { "" } else { "\n  " };
    results.insert_str(
        0,
        &format!("{{\n  \"allowed\": {allowed},\n  \"results\": ["),
    );
    results + end + "]\n}\n"
}
