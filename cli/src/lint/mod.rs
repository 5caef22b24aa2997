//! `field-guard lint`: finds valid settings that can be got round, or would silently do nothing.
//!
//! To add a finding, give it a line in `code.rs`, a variant under `problem/` and a row in the manual,
//! and report it from the file for its topic.

mod actions;
mod args;
mod code;
mod crd_rules;
mod deletion;
mod finding;
mod generated;
mod ignore;
mod installation;
mod loopholes;
mod other_objects;
mod patterns;
mod policies;
mod print;
mod problem;
mod requests;
mod schemas;
mod selectors;
mod served_versions;
mod server;
mod versions;
mod webhook_index;
mod whole_policy;

use field_guard_analysis::questions::Peers;
use field_guard_analysis::questions::prelude::*;
use field_guard_policy::settings::{Location, Rule};

use crate::annotations::{github, sarif};
use crate::flags::Format;
use crate::output::Output;
pub use args::LintArgs;
use crd_rules::CrdRules;
use field_guard_analysis::policy::{self, Installation, Policy};
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Origin, Result};
pub use finding::Finding;
use finding::RuleName;
pub use ignore::{BadIgnore, Ignore};
use policies::Policies;
use problem::{ActionProblem, Problem};

/// Every finding, once each. Annotations that accept some are not looked at.
pub fn review(policies: &[Policy], catalog: &Catalog) -> Vec<Finding> {
    finding::once_each(
        findings_of_each(&Policies::new(policies), catalog),
        policies,
    )
}

pub fn run(args: &LintArgs, output: &mut Output) -> Result<bool> {
    let (policies, texts) = policy::read_with_texts(&args.policy)?;
    let indexed = Policies::new(&policies);
    let mut findings = findings_of_each(&indexed, &args.crds.catalog()?);
    ignore::mark(&mut findings, &args.ignored, &indexed, output)?;
    let findings = finding::once_each(findings, &policies);
    let passed = findings.iter().all(|it| it.is_ignored || !it.is_fault());
    match args.output {
        Format::Text => print::text(&findings, &texts, output),
        Format::Json => print::json(&findings, passed, &texts, output),
        Format::Github => github::print(&print::annotations(&findings), output),
        Format::Sarif => sarif::print(&print::annotations(&findings), output),
    }
    Ok(passed)
}

fn findings_of_each(policies: &Policies<'_>, catalog: &Catalog) -> Vec<Finding> {
    let (mut findings, mut crd_rules) = (Vec::new(), CrdRules::default());
    for (policy_index, policy) in policies.all.iter().enumerate() {
        let is_in_force = |member| policies.is_in_force_beside(policy_index, member);
        let rules = &policies.group(policy_index).rules;
        let peers = &Peers::new(&policy.settings, rules, &is_in_force);
        for (index, rule) in policy.settings.rules().iter().enumerate() {
            let review = &mut Review {
                policy,
                policy_index,
                peers,
                index,
                rule,
                catalog: &catalog.narrowed_to(rule),
                findings: &mut findings,
            };
            patterns::review(review);
            schemas::review(review);
            loopholes::review(review);
            actions::review(review);
            other_objects::review(review);
            deletion::review(review);
            server::review(review);
            crd_rules::review(review, &mut crd_rules);
            versions::review(review);
            installation::review(review, policies);
        }
        for (place, hidden) in policy.settings.hidden_shared_exceptions() {
            findings.push(Finding {
                problem: Box::new(ActionProblem::HiddenException(hidden)),
                origin: policy.source.origin_of(&place),
                policy: policy_index,
                rule: None,
                place_in_rule: Some(place),
                is_ignored: false,
            });
        }
        if let Some(installation) = &policy.installation {
            let review = &mut PolicyReview {
                policy,
                policy_index,
                peers,
                installation,
                findings: &mut findings,
            };
            whole_policy::review(review, policies);
            generated::review(review, policies, catalog);
        }
    }
    findings
}

/// One rule under review.
struct Review<'a> {
    policy: &'a Policy,
    policy_index: usize,
    peers: &'a Peers<'a>,
    index: usize,
    rule: &'a Rule,
    /// It is [narrowed](Catalog::narrowed_to) to the rule.
    catalog: &'a Catalog,
    findings: &'a mut Vec<Finding>,
}

impl Review<'_> {
    /// Reports a place within the rule.
    fn report(&mut self, place: Location, problem: impl Problem) {
        let location = key("rules").index(self.index).then(place.clone());
        self.add(
            self.policy.source.origin_of(&location),
            Some(place),
            problem,
        );
    }

    /// Reports a line of the policy document.
    fn report_at(&mut self, origin: Origin, problem: impl Problem) {
        self.add(origin, None, problem);
    }

    fn add(&mut self, origin: Origin, place_in_rule: Option<Location>, problem: impl Problem) {
        self.findings.push(Finding {
            problem: Box::new(problem),
            origin,
            policy: self.policy_index,
            rule: Some(RuleName {
                name: self.rule.name().to_owned(),
                index: self.index,
            }),
            place_in_rule,
            is_ignored: false,
        });
    }
}

/// One policy document under review, for what concerns no rule in particular.
struct PolicyReview<'a> {
    policy: &'a Policy,
    policy_index: usize,
    peers: &'a Peers<'a>,
    installation: &'a Installation,
    findings: &'a mut Vec<Finding>,
}

impl PolicyReview<'_> {
    /// Reports a key of the policy's `spec`.
    fn report(&mut self, key: &str, problem: impl Problem) {
        self.findings.push(Finding {
            problem: Box::new(problem),
            origin: self.installation.origin_of(key),
            policy: self.policy_index,
            rule: None,
            place_in_rule: None,
            is_ignored: false,
        });
    }
}

fn key(key: &str) -> Location {
    Location::default().key(key)
}
