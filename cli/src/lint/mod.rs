//! `field-guard lint`: finds settings that are valid but would silently do nothing.

mod installation;
mod loopholes;
mod nearest;
mod schemas;
mod selectors;

use field_guard_policy::internal::{Location, Rule};

use crate::args::LintArgs;
use crate::error::{Origin, Result};
use crate::kinds::Catalog;
use crate::output::{BAD, GOOD, Output, PLAIN, counted};
use crate::policy::{self, Policy};

pub struct Finding {
    pub origin: Origin,
    pub problem: String,
    pub fix: String,
}

/// One rule under review.
struct Review<'a> {
    policy: &'a Policy,
    index: usize,
    rule: &'a Rule,
    catalog: &'a Catalog,
    findings: &'a mut Vec<Finding>,
    notes: &'a mut Vec<String>,
}

impl Review<'_> {
    /// Reports a place within the rule.
    fn report(&mut self, place: Location, problem: String, fix: String) {
        let location = Location::default()
            .key("rules")
            .index(self.index)
            .then(place);
        let origin = self.policy.source.origin_of(&location);
        self.report_at(origin, format!("{location}: {problem}"), fix);
    }

    fn note_no_schema(&mut self, kinds: &str) {
        let rule = &self.rule.name;
        self.notes.push(format!(
            "no schema for {kinds}, so the paths of rule {rule} are not checked; --crd adds schemas"
        ));
    }

    /// A policy and its twin would otherwise give each finding in their settings twice.
    fn report_at(&mut self, origin: Origin, problem: String, fix: String) {
        if !self
            .findings
            .iter()
            .any(|it| it.problem == problem && it.origin.file == origin.file)
        {
            self.findings.push(Finding {
                origin,
                problem,
                fix,
            });
        }
    }
}

fn key(key: &str) -> Location {
    Location::default().key(key)
}

/// The findings, and notes on what could not be checked.
pub fn review(policies: &[Policy], catalog: &Catalog) -> (Vec<Finding>, Vec<String>) {
    let (mut findings, mut notes) = (Vec::new(), Vec::new());
    for policy in policies {
        for (index, rule) in policy.settings.rules.iter().enumerate() {
            let review = &mut Review {
                policy,
                index,
                rule,
                catalog,
                findings: &mut findings,
                notes: &mut notes,
            };
            schemas::review(review);
            loopholes::review(review);
            installation::review(review, policies);
        }
    }
    (findings, notes)
}

pub fn run(args: &LintArgs, output: &mut Output) -> Result<bool> {
    let (findings, notes) = review(
        &policy::read(&args.policy)?,
        &Catalog::load(&args.crds.paths)?,
    );
    notes.into_iter().for_each(|note| output.note(note));
    for Finding {
        origin,
        problem,
        fix,
    } in &findings
    {
        output.line(BAD, "finding: ", &format!("{origin}: {problem}"));
        output.line(PLAIN, "    fix: ", fix);
    }
    match findings.len() {
        0 => output.line(GOOD, "No findings.", ""),
        count => output.line(PLAIN, &counted(count, "finding"), "."),
    }
    Ok(findings.is_empty())
}
