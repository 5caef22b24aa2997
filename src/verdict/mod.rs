//! From a request and settings to a response, within one budget.

mod pass;
mod scale;
mod select;

use crate::budget::{self, Memory};
use crate::lookup::{Lookups, Objects};
use crate::report::{self, Detail, Objection, Report};
use crate::request::Request;
use crate::response::{CONFLICT, FORBIDDEN, INTERNAL_ERROR, Response};
use crate::revert::reverted;
use crate::settings::{Exception, Rule, Settings};
use crate::walk::Sides;
use pass::{Pass, Reverts};

/// The answer to a request, and the violations behind it.
#[derive(Debug)]
pub struct Verdict {
    pub response: Response,
    /// The denials if there are any, and otherwise the reverts and the warnings.
    pub objections: Vec<Objection>,
}

impl From<Response> for Verdict {
    fn from(response: Response) -> Self {
        let objections = Vec::new();
        Verdict {
            response,
            objections,
        }
    }
}

/// What the passes over one request share.
struct Trial<'s, 'o> {
    /// Those that select the request's subject.
    rules: Vec<&'s Rule>,
    shared_exceptions: &'s [Exception],
    lookups: Lookups<'o>,
    detail: Detail,
    /// The one to name if the budget runs out.
    current_rule: Option<&'s Rule>,
}

pub fn judge(
    request: &Request<'_>,
    settings: &Settings,
    objects: &mut dyn Objects,
    detail: Detail,
) -> Verdict {
    let rules = settings.rules.iter();
    let mut trial = Trial {
        rules: rules.filter(|it| it.selects(request.subject())).collect(),
        shared_exceptions: &settings.exceptions,
        lookups: Lookups::new(objects),
        detail,
        current_rule: None,
    };
    if trial.rules.is_empty() {
        return Response::admit(Vec::new(), None).into();
    }
    let verdict = budget::within_budget(|| {
        let _memory = Memory::of(request.memory + settings.memory_with(&trial.rules));
        trial.verdict(request)
    });
    verdict.unwrap_or_else(|overrun| {
        // No check can object to this, and denying it could lock an object for good.
        if request.changes_nothing() {
            return Response::admit(Vec::new(), None).into();
        }
        let cause = report::overrun(overrun, trial.current_rule);
        Response::unjudged(INTERNAL_ERROR, &cause).into()
    })
}

impl Trial<'_, '_> {
    fn verdict(&mut self, request: &Request<'_>) -> Verdict {
        let reverts = match scale::has_no_count_to_go_back_to(request) {
            true => Reverts::AreDenied,
            false => Reverts::AreMade,
        };
        let Pass {
            report,
            edits,
            exceptions,
            memory_of_exceptions: _held,
            ..
        } = Pass::run(self, request, reverts);
        let mut verdict = if report.denies() {
            denial(request, report)
        } else if edits.is_empty() {
            admission(report, None)
        } else {
            // Putting one value back can break another rule, so the result is judged again. A second
            // revert might undo the first.
            let judged = reverted(request, edits, |object| {
                let request = request.with_objects(Sides::of(request.objects.old, Some(object)));
                Pass::run(self, &request, Reverts::AreDenied).report
            });
            match judged {
                Ok((_, again)) if again.denies() => denial(request, again),
                Ok((object, again)) => admission(report.with_warnings_of(again), Some(object)),
                Err(error) => Response::unjudged(INTERNAL_ERROR, &error).into(),
            }
        };
        verdict.response.exceptions = exceptions;
        verdict
    }
}

fn admission(report: Report<'_>, mutated_object: Option<String>) -> Verdict {
    Verdict {
        response: Response::admit(report.warnings(), mutated_object),
        objections: report.into_objections(),
    }
}

fn denial(request: &Request<'_>, report: Report<'_>) -> Verdict {
    let code = if report.rests_on_failed_lookups() {
        INTERNAL_ERROR
    } else if request.is_stale() {
        CONFLICT
    } else {
        FORBIDDEN
    };
    Verdict {
        response: Response::deny(code, report.denial()),
        objections: report.into_objections(),
    }
}
