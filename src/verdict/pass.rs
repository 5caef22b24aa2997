//! One evaluation of every rule: runs the checks, and gives each violation its effect.

use super::Hearing;
use super::job::{Job, jobs};
use super::select::{Ruling, Selection};
use crate::budget::{self, Memory, Work};
use crate::checks::{Asking, Undecided, Violation};
use crate::report::{Effect, Outcome, Report};
use crate::request::Request;
use crate::revert::Edits;
use crate::settings::{Action, PolicyRole};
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
    memory_of_exceptions: Memory,
    request: Request<'a>,
    reverts: Reverts,
    is_trial: bool,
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
                if only_reverts && (job.follows_references() || !job.can_deny()) {
                    continue;
                }
                if !job.can_deny() && (job.follows_references() || job.reads_other_objects()) {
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
        for &rule in budget::while_it_lasts(hearing.rules) {
            hearing.current_rule = Some(rule);
            let ruling = selection.ruling(rule, &hearing.lookups);
            if let Some(pair) = ruling.and_then(name_in_audit) {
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
        hearing.current_rule = Some(job.ruling.rule);
        let (request, lookups) = (self.request, &hearing.lookups);
        // An undecided condition guards. So if nothing is found without look-ups, none can matter.
        if job.reads_other_objects() {
            let mut may_be_violated = false;
            job.run(&request, lookups, Asking::NotYet, &mut |_, _, _| {
                may_be_violated = true
            });
            if !may_be_violated {
                return;
            }
        }
        let is_met = job.run(
            &request,
            lookups,
            Asking::Allowed,
            &mut |violation, undo, undecided| {
                self.record(job, violation, undo, undecided);
            },
        );
        if let Some(pair) = name_in_audit(job.ruling).filter(|_| !is_met) {
            budget::spend(Work::Values(self.exceptions.len()));
            self.exceptions.retain(|it| *it != pair);
        }
    }

    /// `undo` is where in the request's objects a revert would mend the violation.
    fn record(
        &mut self,
        job: Job<'s>,
        violation: &Violation<'_, '_>,
        undo: Option<&Place<'a>>,
        undecided: Option<Undecided<'_>>,
    ) {
        let Ruling {
            rule, exception, ..
        } = job.ruling;
        let action = match undo {
            // Nobody would notice a value that is put back for want of an answer.
            Some(_) if job.action() == Action::Revert && violation.rests_on_failed_lookup() => {
                Action::Deny
            }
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
        self.report.add(outcome, violation, undecided);
    }
}

fn name_in_audit(ruling: Ruling<'_>) -> Option<String> {
    Some(format!("{}/{}", ruling.rule.name, ruling.exception?.name))
}
