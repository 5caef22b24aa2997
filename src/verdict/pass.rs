//! One evaluation of every rule: runs the checks, and gives each violation its effect.

use super::select::{Ruling, Selection};
use super::{Hearing, scale};
use crate::budget::{self, Memory};
use crate::checks::{Task, Violation, Weight};
use crate::report::{Effect, Outcome, Report};
use crate::request::Request;
use crate::revert::Edits;
use crate::settings::{Action, Check, PolicyRole};
use crate::walk::Place;

/// A name in the audit annotation is copied several times, and escaping may lengthen it.
const MEMORY_PER_BYTE_OF_AUDIT: usize = 16;

/// Whether a violation under `revert` is put back, or denied.
#[derive(Clone, Copy, PartialEq)]
pub enum Reverts {
    AreMade,
    AreDenied,
}

/// What a pass over the objects `'a` found under the settings `'s`.
pub struct Pass<'a, 's> {
    pub report: Report<'s>,
    pub edits: Edits<'a>,
    /// The `rule/exception` pairs that matched.
    pub exceptions: Vec<String>,
    pub memory_of_exceptions: Memory,
    request: Request<'a>,
    reverts: Reverts,
    is_trial: bool,
}

/// Some of the entries of one check.
#[derive(Clone, Copy)]
struct Job<'s> {
    ruling: Ruling<'s>,
    check: Check<'s>,
    weight: Weight,
}

impl<'a, 's: 'a> Pass<'a, 's> {
    pub fn run(hearing: &mut Hearing<'s, '_>, request: &Request<'a>, reverts: Reverts) -> Self {
        let mut pass = Pass {
            report: Report::new(hearing.detail, request.is_secret()),
            edits: Edits::default(),
            exceptions: Vec::new(),
            memory_of_exceptions: Memory::default(),
            request: *request,
            reverts,
            is_trial: hearing.settings.is_trial,
        };
        let only_reverts = hearing.settings.role == Some(PolicyRole::Revert);
        // A request has few look-ups, and those that can deny it must not find them used up.
        let mut postponed = Vec::new();
        for ruling in pass.rulings(hearing) {
            for job in jobs(ruling, request) {
                if only_reverts && (job.looks_up() || !job.can_deny()) {
                    continue;
                }
                if job.looks_up() && !job.can_deny() {
                    postponed.push(job);
                } else {
                    pass.work_on(job, hearing);
                }
            }
        }
        for job in postponed {
            pass.work_on(job, hearing);
        }
        pass
    }

    fn rulings(&mut self, hearing: &mut Hearing<'s, '_>) -> Vec<Ruling<'s>> {
        let request = self.request;
        let selection = Selection::new(&request, &hearing.settings.exceptions);
        let mut rulings = Vec::new();
        for &rule in budget::while_it_lasts(&hearing.rules) {
            hearing.current_rule = Some(rule);
            let ruling = selection.ruling(rule);
            if let Some(exception) = ruling.and_then(|it| it.exception) {
                let pair = format!("{}/{}", rule.name, exception.name);
                (self.memory_of_exceptions).take(MEMORY_PER_BYTE_OF_AUDIT * pair.len());
                self.exceptions.push(pair);
            }
            rulings.extend(ruling);
        }
        rulings
    }

    fn work_on(&mut self, job: Job<'s>, hearing: &mut Hearing<'s, '_>) {
        if budget::is_spent() {
            return;
        }
        let (request, rule) = (self.request, job.ruling.rule);
        hearing.current_rule = Some(rule);
        let lookups = &mut hearing.lookups;
        if request.is_scale() {
            let undo = scale::count_in(&request);
            scale::on_parent(&request, rule, job.check, |task| {
                task.run(job.weight, lookups, &mut |it| {
                    self.record(job, &it, Some(&undo))
                });
            });
        } else {
            Task::new(&request, rule, job.check).run(job.weight, lookups, &mut |it| {
                self.record(job, &it, it.undo.as_ref());
            });
        }
    }

    /// `undo` is where in the request's objects a revert would mend the violation.
    fn record(&mut self, job: Job<'s>, violation: &Violation<'_, '_>, undo: Option<&Place<'a>>) {
        let Ruling { rule, exception } = job.ruling;
        let action = match undo {
            Some(_) => job.action(),
            None => rule.short_of_reverting(job.action()),
        };
        let can_revert = self.reverts == Reverts::AreMade && self.edits.has_room();
        let effect = match (action, undo) {
            (Action::Allow, _) => return,
            (Action::Warn, _) => Effect::Warn,
            (Action::Deny | Action::Revert, _) if self.is_trial => Effect::Warn,
            (Action::Revert, Some(place)) if can_revert => {
                self.edits.restore(place);
                Effect::Revert
            }
            (Action::Deny | Action::Revert, _) => Effect::Deny,
        };
        let outcome = Outcome {
            effect,
            rule,
            exception: exception.filter(|it| it.action == action),
            outside_the_trial: Some(action).filter(|it| self.is_trial && it.can_deny()),
        };
        self.report.add(outcome, violation);
    }
}

/// What a rule has to do for a request, less what would be allowed anyway.
fn jobs<'s>(ruling: Ruling<'s>, request: &Request<'_>) -> impl Iterator<Item = Job<'s>> {
    let checks = ruling.rule.checks().filter(|check| {
        check.judges(request.operation) && (check.facts().judges_scale || !request.is_scale())
    });
    let jobs = checks.flat_map(move |check| {
        let is_used = move |weight: &Weight| check.entries().any(|it| Weight::of(&it) == *weight);
        let weights = [Weight::Binding, Weight::Advisory]
            .into_iter()
            .filter(is_used);
        weights.map(move |weight| Job {
            ruling,
            check,
            weight,
        })
    });
    jobs.filter(|job| job.action() != Action::Allow)
}

impl Job<'_> {
    fn action(&self) -> Action {
        let action = self
            .ruling
            .rule
            .action_for(self.check, self.ruling.action());
        match self.weight {
            Weight::Advisory if action != Action::Allow => Action::Warn,
            Weight::Advisory | Weight::Binding => action,
        }
    }

    fn can_deny(&self) -> bool {
        self.action().can_deny()
    }

    fn looks_up(&self) -> bool {
        self.check.entries().any(|entry| !entry.targets.is_empty())
    }
}
