//! Gathers the judgements of a run, in the form that was asked for.

use std::collections::BTreeMap;

use serde_json::json;

use super::args::CheckArgs;
use super::writes::Write;
use super::{annotate, print};
use crate::admission::{Judgement, Outcome};
use crate::annotations::{Annotation, github, sarif};
use crate::flags::Format;
use crate::output::{Output, PLAIN, counted};

pub struct Report {
    format: Format,
    is_quiet: bool,
    counts: BTreeMap<Outcome, usize>,
    /// For JSON.
    results: Vec<Judgement>,
    /// For GitHub and SARIF.
    annotations: Vec<Annotation>,
}

impl Report {
    pub fn new(args: &CheckArgs) -> Report {
        Report {
            format: args.output,
            is_quiet: args.quiet,
            counts: BTreeMap::new(),
            results: Vec::new(),
            annotations: Vec::new(),
        }
    }

    /// `judgement` is one of those that `write` got.
    pub fn add(&mut self, judgement: Judgement, write: &Write, output: &mut Output) {
        *self.counts.entry(judgement.verdict).or_default() += 1;
        if self.is_quiet && judgement.is_silent() {
            return;
        }
        match self.format {
            Format::Text => print::judgement(&judgement, output),
            Format::Json => self.results.push(judgement),
            Format::Github | Format::Sarif => {
                (self.annotations).extend(annotate::annotations(&judgement, write))
            }
        }
    }

    /// Whether all is admitted.
    pub fn finish(self, output: &mut Output) -> bool {
        let allowed = !self.counts.contains_key(&Outcome::Deny);
        match self.format {
            Format::Text => output.line(PLAIN, "", &self.tally()),
            Format::Json => output.json(&json!({"allowed": allowed, "results": self.results})),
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
