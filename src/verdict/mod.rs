//! Judges a request against the settings, within one budget.
//!
//! `judge` runs an evaluation of all rules. If that reverts anything, it runs a second one on the
//! reverted object.

mod evaluation;
mod matching;
mod rule_check;
mod scale;

use crate::budget::{self, MemoryReservation};
use crate::lookup::{LookupCache, ObjectSource};
use crate::record::{Failure, Record};
use crate::report::{self, Detail, ViolationMessage, ViolationReport};
use crate::request::Request;
use crate::response::{CONFLICT, FORBIDDEN, INTERNAL_ERROR, Response};
use crate::revert::{Edits, RevertError, reverted};
use crate::settings::{PolicyRole, Rule, Settings};
use crate::walk::OldNew;
use evaluation::{Evaluation, RevertMode};

/// The answer to a request, and the violations behind it.
#[derive(Debug)]
pub struct Verdict {
    /// The response for Kubewarden.
    pub response: Response,
    /// The denials if there are any, and otherwise the reverts and the warnings.
    pub violations: Vec<ViolationMessage>,
}

impl From<Response> for Verdict {
    fn from(response: Response) -> Self {
        Verdict {
            response,
            violations: Vec::new(),
        }
    }
}

/// What all evaluations of one request share.
struct EvalContext<'s, 'o> {
    /// The rules that select the request's kind or resource.
    rules: &'s [&'s Rule],
    settings: &'s Settings,
    lookups: LookupCache<'o>,
    detail: Detail,
    /// The rule to name if the budget runs out.
    current_rule: Option<&'s Rule>,
}

/// Judges a request.
pub(crate) fn judge(
    request: &Request<'_>,
    settings: &Settings,
    objects: &mut dyn ObjectSource,
    detail: Detail,
) -> Verdict {
    let rules = settings.rules.iter();
    let rules: Vec<&Rule> = rules
        .filter(|rule| rule.selects(request.requested_type()))
        .collect();
    let mut context = EvalContext {
        rules: &rules,
        settings,
        lookups: LookupCache::new(objects, &rules),
        detail,
        current_rule: None,
    };
    let only_reverts = settings.role == Some(PolicyRole::Revert);
    if context.rules.is_empty() || (only_reverts && settings.is_trial) {
        return admit_silently();
    }
    let verdict = budget::within_budget(|| {
        let _memory = MemoryReservation::new(request.memory + settings.memory_with(context.rules));
        if matching::is_bypassed(&settings.bypass, request) {
            admit_silently()
        } else if only_reverts {
            context.mutating_verdict(request)
        } else {
            context.verdict(request)
        }
    });
    let (failure, cause) = match verdict {
        Ok(_) if context.lookups.has_clock_failed() => {
            (Failure::Clock, report::NO_CLOCK.to_owned())
        }
        Ok(verdict) => return verdict,
        Err(_) if settings.is_trial => (Failure::OverBudget, report::OVER_BUDGET.to_owned()),
        Err(exceeded) => (
            Failure::OverBudget,
            report::why_over_budget(exceeded, context.current_rule),
        ),
    };
    // An update that changes nothing cannot violate a rule, and denying it could lock an object
    // forever. And whatever the mutating policy does not revert still has to pass the validating
    // policy.
    if request.changes_nothing() || only_reverts {
        return admit_silently();
    }
    let response = if settings.is_trial {
        Response::unjudged_in_trial(&cause)
    } else {
        Response::unjudged(INTERNAL_ERROR, &cause)
    };
    context.failure(request, response, failure)
}

impl<'s> EvalContext<'s, '_> {
    /// The verdict of a policy that may deny.
    fn verdict(&mut self, request: &Request<'_>) -> Verdict {
        let evaluation = Evaluation::run(self, request, self.revert_mode(request));
        let (report, edits) = (evaluation.report, evaluation.edits);
        let mut verdict = if report.denies() {
            self.denial(request, report)
        } else if edits.is_empty() {
            self.admission(request, report, None)
        } else {
            match self.revert(request, edits) {
                Ok((_, recheck)) if recheck.denies() => self.denial(request, recheck),
                Ok((object, recheck)) => {
                    self.admission(request, report.with_warnings_of(recheck), Some(object))
                }
                Err(error) => {
                    let response = Response::unjudged(INTERNAL_ERROR, &error);
                    self.failure(request, response, Failure::Revert)
                }
            }
        };
        verdict.response.exceptions = evaluation.exceptions;
        verdict
    }

    /// The verdict of the mutating policy, which never denies. It sees an object that the API
    /// server has yet to complete: a Service that is replaced has no `clusterIP` yet. So what looks
    /// like a violation here may not be one.
    fn mutating_verdict(&mut self, request: &Request<'_>) -> Verdict {
        let evaluation = Evaluation::run(self, request, self.revert_mode(request));
        let (report, edits) = (evaluation.report, evaluation.edits);
        if edits.is_empty() {
            return admit_silently();
        }
        match self.revert(request, edits) {
            // Revert only if that removes no denial, so that the validating policy still denies.
            Ok((object, recheck)) if recheck.denials() >= report.denials() => {
                let mut verdict =
                    self.admission(request, report.with_reverts_alone(), Some(object));
                verdict.response.exceptions = evaluation.exceptions;
                verdict
            }
            Ok(_) | Err(_) => admit_silently(),
        }
    }

    /// Whether this policy can revert this request, or has to deny it instead.
    fn revert_mode(&self, request: &Request<'_>) -> RevertMode {
        let may_not_mutate = self.settings.role == Some(PolicyRole::Validate);
        if may_not_mutate || scale::has_no_stored_count(request) {
            RevertMode::Deny
        } else {
            RevertMode::Apply
        }
    }

    /// Applies the edits, and returns the reverted object with the report of evaluating it, since
    /// restoring one value can break another rule. That evaluation reverts nothing more, since a
    /// second revert might undo the first.
    fn revert<'a>(
        &mut self,
        request: &Request<'a>,
        edits: Edits<'a>,
    ) -> Result<(String, ViolationReport<'s>), RevertError> {
        reverted(request, edits, |object| {
            let request = request.with_objects(OldNew::of(request.objects.old, Some(object)));
            Evaluation::run(self, &request, RevertMode::Deny).report
        })
    }

    /// Admits a request, with the report's warnings.
    fn admission(
        &self,
        request: &Request<'_>,
        report: ViolationReport<'_>,
        mutated_object: Option<String>,
    ) -> Verdict {
        let response = Response::admit(report.warnings(), mutated_object);
        self.with_violations(request, response, report)
    }

    /// Denies a request, with the HTTP status that tells the client whether to retry.
    fn denial(&self, request: &Request<'_>, report: ViolationReport<'_>) -> Verdict {
        let code = if report.depends_on_failed_lookups() {
            INTERNAL_ERROR
        } else if request.is_stale() {
            CONFLICT
        } else {
            FORBIDDEN
        };
        self.with_violations(request, Response::deny(code, report.denial()), report)
    }

    /// Completes a response with the violations behind it, and with their record.
    fn with_violations(
        &self,
        request: &Request<'_>,
        response: Response,
        report: ViolationReport<'_>,
    ) -> Verdict {
        let record = budget::unmetered(|| report.record(request, self.settings.is_trial));
        Verdict {
            response: response.with_record(record),
            violations: report.into_violations(),
        }
    }

    /// Completes the response to a request that could not be judged, with a record of the failure.
    fn failure(&self, request: &Request<'_>, response: Response, failure: Failure) -> Verdict {
        let record = Record::of_failure(Some(request), self.settings.is_trial, failure);
        response.with_record(Some(record)).into()
    }
}

fn admit_silently() -> Verdict {
    Response::admit(Vec::new(), None).into()
}
