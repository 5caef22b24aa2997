//! One evaluation of every rule: runs the checks, and gives each violation its effect.

use super::EvalContext;
use super::matching::{MatchedRule, RuleMatcher};
use super::rule_check::{RuleCheck, rule_checks};
use crate::budget::{self, MemoryReservation, Work};
use crate::checks::{Explain, LookupMode, Violation};
use crate::report::{Decision, Effect, Redactor, ViolationReport};
use crate::request::Request;
use crate::revert::{Edits, RevertPlan, Unrevertible};
use crate::settings::{Action, PolicyRole};
use crate::walk::ObjectField;

/// The memory per byte of a name in the audit annotation. The name is copied several times, and
/// escaping may lengthen it.
const MEMORY_PER_BYTE_OF_AUDIT: usize = 16;

/// What happens to a violation whose action is `revert`.
#[derive(Clone, Copy, PartialEq)]
pub enum RevertMode {
    /// The stored value is restored.
    Apply,
    /// The request is denied.
    Deny,
}

/// The result of an evaluation. `'a` is the lifetime of the objects, and `'s` that of the settings.
pub struct EvaluationResult<'a, 's> {
    /// The violations, in words.
    pub report: ViolationReport<'s>,
    /// The edits that revert them.
    pub edits: Edits<'a>,
    /// The `rule/exception` pairs that matched.
    pub exceptions: Vec<String>,
    _memory_of_exceptions: MemoryReservation,
}

/// One evaluation of all rules, in progress.
pub struct Evaluation<'a, 's> {
    report: ViolationReport<'s>,
    redactor: Redactor<'a>,
    /// This is built even if reverts are denied, to tell the client what could not have been
    /// reverted.
    plan: RevertPlan<'a>,
    unrevertible: Unrevertible,
    exceptions: Vec<String>,
    memory_of_exceptions: MemoryReservation,
    request: Request<'a>,
    revert_mode: RevertMode,
    is_trial: bool,
}

impl<'a, 's: 'a> Evaluation<'a, 's> {
    /// Runs every rule. If some violations turn out not to be revertible, it runs them again and
    /// denies those.
    pub fn run(
        context: &mut EvalContext<'s, '_>,
        request: &Request<'a>,
        revert_mode: RevertMode,
    ) -> EvaluationResult<'a, 's> {
        let (first, failure) =
            Self::run_once(context, request, revert_mode, Unrevertible::default());
        let Some(unrevertible) = failure else {
            return first;
        };
        drop(first);
        // If the plan fails again, the second evaluation has denied the request and needs no edits.
        Self::run_once(context, request, revert_mode, unrevertible).0
    }

    /// Ends the evaluation. If its reverts would lose other changes, the result has no edits, and
    /// comes with the containers that prevent them.
    fn finish(self) -> (EvaluationResult<'a, 's>, Option<Unrevertible>) {
        let applies_edits = self.revert_mode == RevertMode::Apply && !self.is_trial;
        let (edits, unrevertible) = match self.plan.finish() {
            Ok(edits) if applies_edits => (edits, None),
            other => (Edits::default(), other.err()),
        };
        let result = EvaluationResult {
            report: self.report,
            edits,
            exceptions: self.exceptions,
            _memory_of_exceptions: self.memory_of_exceptions,
        };
        (result, unrevertible)
    }

    /// Runs every rule once, denying the violations that are in `unrevertible` containers.
    fn run_once(
        context: &mut EvalContext<'s, '_>,
        request: &Request<'a>,
        revert_mode: RevertMode,
        unrevertible: Unrevertible,
    ) -> (EvaluationResult<'a, 's>, Option<Unrevertible>) {
        let mut evaluation = Evaluation {
            report: ViolationReport::new(context.detail),
            redactor: Redactor::new(request, &context.settings.redactions),
            plan: RevertPlan::new(request.objects),
            unrevertible,
            exceptions: Vec::new(),
            memory_of_exceptions: MemoryReservation::default(),
            request: *request,
            revert_mode,
            is_trial: context.settings.is_trial,
        };
        let only_reverts = context.settings.role == Some(PolicyRole::Revert);
        // Lookups are limited, so checks that can only warn must not use them up before those that
        // can deny.
        let mut postponed = Vec::new();
        for matched in evaluation.matched_rules(context) {
            for check in rule_checks(matched, request) {
                if only_reverts && (check.follows_references() || !check.can_deny()) {
                    continue;
                }
                if !check.can_deny() && (check.follows_references() || check.reads_other_objects())
                {
                    postponed.push(check);
                } else {
                    evaluation.run_check(check, context);
                }
            }
        }
        for check in postponed {
            evaluation.run_check(check, context);
        }
        evaluation.finish()
    }

    /// The rules that match the request. Their exceptions are recorded for the audit annotation.
    fn matched_rules(&mut self, context: &mut EvalContext<'s, '_>) -> Vec<MatchedRule<'s>> {
        let request = self.request;
        let matcher = RuleMatcher::new(&request, &context.settings.exceptions);
        let mut matched_rules = Vec::new();
        for &rule in budget::until_exhausted(context.rules) {
            context.current_rule = Some(rule);
            let matched = matcher.match_rule(rule, &context.lookups);
            if let Some(pair) = matched.and_then(audit_name) {
                self.memory_of_exceptions
                    .grow(MEMORY_PER_BYTE_OF_AUDIT * pair.len());
                self.exceptions.push(pair);
            }
            matched_rules.extend(matched);
        }
        matched_rules
    }

    /// Runs one check, and records its violations.
    fn run_check(&mut self, check: RuleCheck<'s>, context: &mut EvalContext<'s, '_>) {
        if budget::is_exhausted() {
            return;
        }
        context.current_rule = Some(check.matched.rule);
        let (request, lookups) = (self.request, &context.lookups);
        if check.reads_other_objects() && !check.may_be_violated(&request, lookups) {
            return;
        }
        let when_may_hold = check.run(
            &request,
            lookups,
            LookupMode::Enabled,
            &mut |violation, revert_at, explain| {
                self.record(check, violation, revert_at, explain);
            },
        );
        if let Some(pair) = audit_name(check.matched).filter(|_| !when_may_hold) {
            budget::spend(Work::Values(self.exceptions.len()));
            self.exceptions.retain(|name| *name != pair);
        }
    }

    /// Gives a violation its effect, and reports it. `revert_at` are the fields that a revert would
    /// restore.
    fn record(
        &mut self,
        check: RuleCheck<'s>,
        violation: &Violation<'_, '_>,
        revert_at: &[ObjectField<'a>],
        explain: &Explain<'_>,
    ) {
        let MatchedRule {
            rule, exception, ..
        } = check.matched;
        let mut not_revertible_in = None;
        let action = match check.action() {
            Action::Revert if revert_at.is_empty() => rule.action_if_not_revertible(Action::Revert),
            // Nobody would notice a value that is reverted only because a lookup failed.
            Action::Revert if violation.depends_on_failed_lookup() => Action::Deny,
            Action::Revert => {
                not_revertible_in = revert_at
                    .iter()
                    .find_map(|field| self.unrevertible.around(field));
                if not_revertible_in.is_none() && self.plan.has_room() {
                    revert_at.iter().for_each(|field| self.plan.restore(field));
                    Action::Revert
                } else {
                    Action::Deny
                }
            }
            other => other,
        };
        let effect = match action {
            Action::Allow => return,
            Action::Warn => Effect::Warn,
            Action::Deny | Action::Revert if self.is_trial => Effect::Warn,
            Action::Revert if self.revert_mode == RevertMode::Apply => Effect::Revert,
            Action::Deny | Action::Revert => Effect::Deny,
        };
        let decision = Decision {
            effect,
            rule,
            exception: exception.filter(|exception| exception.action == action),
            action_without_trial: Some(action).filter(|action| self.is_trial && action.can_deny()),
        };
        let hidden = self.redactor.for_violation(rule, &violation.field);
        let not_revertible_in = not_revertible_in.as_ref();
        self.report
            .add(decision, violation, explain, not_revertible_in, hidden);
    }
}

/// The `rule/exception` pair for the audit annotation, if an exception matched.
fn audit_name(matched: MatchedRule<'_>) -> Option<String> {
    Some(format!("{}/{}", matched.rule.name, matched.exception?.name))
}
