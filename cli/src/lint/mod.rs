//! `field-guard lint`: finds settings that are valid but would silently do nothing.

mod installation;
mod loopholes;
mod problem;
mod schemas;
mod selectors;

use std::collections::BTreeSet;
use std::fmt;

use field_guard_policy::internal::{Location, Rule};

use crate::args::LintArgs;
use crate::error::{Origin, Result};
use crate::kinds::Catalog;
use crate::output::{BAD, GOOD, Output, PLAIN, counted};
use crate::policy::{self, Policy};
use problem::{Problem, Severity};

/// A problem, and where it is.
pub struct Finding {
    origin: Origin,
    /// `None` outside the settings.
    location: Option<Location>,
    pub problem: Problem,
}

impl Finding {
    pub fn is_fault(&self) -> bool {
        self.problem.severity() == Severity::Fault
    }

    fn without_line(&self) -> String {
        match &self.location {
            Some(location) => format!("{location}: {}", self.problem),
            None => self.problem.to_string(),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.origin, self.without_line())
    }
}

/// One rule under review.
struct Review<'a> {
    policy: &'a Policy,
    index: usize,
    rule: &'a Rule,
    catalog: &'a Catalog,
    findings: &'a mut Vec<Finding>,
}

impl Review<'_> {
    /// Reports a place within the rule.
    fn report(&mut self, place: Location, problem: Problem) {
        let location = key("rules").index(self.index).then(place);
        self.findings.push(Finding {
            origin: self.policy.source.origin_of(&location),
            location: Some(location),
            problem,
        });
    }

    /// Reports a line of the policy document.
    fn report_at(&mut self, origin: Origin, problem: Problem) {
        self.findings.push(Finding {
            origin,
            location: None,
            problem,
        });
    }
}

fn key(key: &str) -> Location {
    Location::default().key(key)
}

pub fn review(policies: &[Policy], catalog: &Catalog) -> Vec<Finding> {
    let mut findings = Vec::new();
    for policy in policies {
        for (index, rule) in policy.settings.rules().iter().enumerate() {
            let review = &mut Review {
                policy,
                index,
                rule,
                catalog,
                findings: &mut findings,
            };
            schemas::review(review);
            loopholes::review(review);
            installation::review(review, policies);
        }
    }
    // A policy and its twin would otherwise give each finding in their settings twice.
    let mut seen = BTreeSet::new();
    findings.retain(|it| seen.insert((it.origin.file.clone(), it.without_line())));
    findings
}

pub fn run(args: &LintArgs, output: &mut Output) -> Result<bool> {
    let policies = policy::read(&args.policy)?;
    let findings = review(&policies, &Catalog::load(&args.crds.paths)?);
    let mut faults = 0;
    for finding in &findings {
        let Finding { problem, .. } = finding;
        let (code, fix) = (problem.code(), problem.fix());
        if finding.is_fault() {
            faults += 1;
            output.line(BAD, "finding: ", &format!("{finding} [{code}]"));
            output.line(PLAIN, "    fix: ", &fix);
        } else {
            output.note(format!("{problem}; {fix} [{code}]"));
        }
    }
    match faults {
        0 => output.line(GOOD, "No findings.", ""),
        count => output.line(PLAIN, &counted(count, "finding"), "."),
    }
    Ok(faults == 0)
}
