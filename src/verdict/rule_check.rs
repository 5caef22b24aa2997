//! One check of one matched rule: the unit of work of an evaluation.

use super::matching::MatchedRule;
use super::scale;
use crate::checks::{CheckContext, Enforcement, Explain, LookupMode, Violation};
use crate::lookup::{Lookup, NoLookups};
use crate::request::Request;
use crate::settings::{Action, Check};
use crate::walk::{ObjectField, Truth};

/// Receives a violation, the fields that a revert would restore to fix it, and a way to explain it.
pub type RecordViolation<'f, 'a> =
    dyn FnMut(&Violation<'_, '_>, &[ObjectField<'a>], &Explain<'_>) + 'f;

/// The entries of one check of a matched rule that have the same [`Enforcement`].
#[derive(Clone, Copy)]
pub struct RuleCheck<'s> {
    /// The rule, and the exception that matched.
    pub matched: MatchedRule<'s>,
    check: Check<'s>,
    enforcement: Enforcement,
}

/// The checks that a rule has to run for a request, skipping those whose action is `allow`.
pub fn rule_checks<'s>(
    matched: MatchedRule<'s>,
    request: &Request<'_>,
) -> impl Iterator<Item = RuleCheck<'s>> {
    all_rule_checks(matched, request).filter(|check| check.action() != Action::Allow)
}

/// Whether a request may violate a rule, whatever the action, and whatever is in the cluster.
pub fn may_be_violated(matched: MatchedRule<'_>, request: &Request<'_>) -> bool {
    all_rule_checks(matched, request).any(|check| check.may_be_violated(request, &NoLookups))
}

/// The checks that a rule has for a request.
fn all_rule_checks<'s>(
    matched: MatchedRule<'s>,
    request: &Request<'_>,
) -> impl Iterator<Item = RuleCheck<'s>> {
    let checks = matched.rule.checks().filter(|check| {
        check.runs_for(request.operation) && (check.info().checks_scale || !request.is_scale())
    });
    checks.flat_map(move |check| {
        let is_used = move |enforcement: &Enforcement| {
            check.entries().any(|entry| enforcement.is_used_by(&entry))
        };
        let enforcements = [Enforcement::RuleAction, Enforcement::WarnOnly]
            .into_iter()
            .filter(is_used);
        enforcements.map(move |enforcement| RuleCheck {
            matched,
            check,
            enforcement,
        })
    })
}

impl<'s> RuleCheck<'s> {
    /// Runs the check. Returns `false` if the rule's `when` turns out not to hold.
    pub fn run<'a>(
        &self,
        request: &Request<'a>,
        lookups: &dyn Lookup,
        lookup_mode: LookupMode,
        record: &mut RecordViolation<'_, 'a>,
    ) -> bool
    where
        's: 'a,
    {
        let rule = self.matched.rule;
        if !request.is_scale() {
            let context = CheckContext::new(request, rule, self.check, lookups, lookup_mode);
            return self.run_in(&context, &mut |violation, explain| {
                record(violation, violation.revert_at, explain)
            });
        }
        let (revert_at, mut when_may_hold) = ([scale::count_in(request)], true);
        scale::on_parent(request, rule, self.check, lookups, lookup_mode, |context| {
            when_may_hold = self.run_in(context, &mut |violation, explain| {
                record(violation, &revert_at, explain)
            });
        });
        when_may_hold
    }

    /// Whether the check finds a violation while the conditions that need a lookup are undecided. A
    /// rule or entry with an undecided condition applies, so otherwise no such lookup could matter.
    pub fn may_be_violated(&self, request: &Request<'_>, lookups: &dyn Lookup) -> bool {
        let mut is_violated = false;
        self.run(request, lookups, LookupMode::Deferred, &mut |_, _, _| {
            is_violated = true
        });
        is_violated
    }

    /// Runs the check in a context, if the rule's `when` may hold there. Returns whether it may.
    fn run_in<'t>(
        &self,
        context: &CheckContext<'t, '_>,
        record: &mut dyn FnMut(&Violation<'t, '_>, &Explain<'_>),
    ) -> bool {
        let truth = if self.matched.when_certainly_holds {
            Truth::Holds
        } else {
            context.conditions.evaluate_all(&context.rule.when)
        };
        if truth != Truth::Fails {
            context.run(self.enforcement, &mut |violation| {
                let violation = violation.depending_on(truth.undecided().into());
                record(&violation, &|| {
                    context.conditions.explain(&violation, &context.rule.when)
                });
            });
        }
        truth != Truth::Fails
    }

    /// The action for this check's violations.
    pub fn action(&self) -> Action {
        let matched = self.matched;
        let action = matched.rule.action_for(self.check, matched.action());
        match self.enforcement {
            Enforcement::WarnOnly if action != Action::Allow => Action::Warn,
            Enforcement::WarnOnly | Enforcement::RuleAction => action,
        }
    }

    /// Whether a violation can end in a denial.
    pub fn can_deny(&self) -> bool {
        self.action().can_deny()
    }

    /// Whether any condition of the rule reads another object.
    pub fn reads_other_objects(&self) -> bool {
        let mut conditions = self.matched.rule.conditions_on_other_objects();
        conditions.next().is_some()
    }

    /// Whether the check looks up references.
    pub fn follows_references(&self) -> bool {
        self.check.entries().any(|entry| !entry.targets.is_empty())
    }
}
