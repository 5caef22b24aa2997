//! From a request and settings to a response: rules, exceptions, actions and the revert.

mod scale;
mod select;

use crate::checks::{self, Violation};
use crate::json::Node;
use crate::lookup::{Cluster, Lookups};
use crate::report::{Detail, Effect, Finding, Report};
use crate::request::Request;
use crate::response::Response;
use crate::revert::{Edits, reverted};
use crate::settings::{Action, Rule, Settings};
use crate::walk::{Place, Sides};

const FORBIDDEN: u16 = 403;
const CONFLICT: u16 = 409;
pub const INTERNAL_ERROR: u16 = 500;

/// The answer to a request, and the violations behind it.
#[derive(Debug)]
pub struct Verdict {
    pub response: Response,
    pub findings: Vec<Finding>,
}

impl From<Response> for Verdict {
    fn from(response: Response) -> Self {
        let findings = Vec::new();
        Verdict { response, findings }
    }
}

pub fn judge(
    request: &Request<'_>,
    settings: &Settings,
    cluster: &mut dyn Cluster,
    detail: Detail,
) -> Verdict {
    let mut lookups = Lookups::new(cluster);
    let mut pass = Pass::new(request, detail);
    pass.judge(settings, &mut lookups);
    let Pass {
        report,
        edits,
        exceptions,
        ..
    } = pass;
    let mut verdict = if report.denies() {
        denial(request, report)
    } else if edits.is_empty() {
        admission(report, None)
    } else {
        match reverted(request.objects, edits, |object| {
            judge_again(request, object, settings, &mut lookups, detail)
        }) {
            Ok((_, second)) if second.denies() => denial(request, second),
            Ok((object, _)) => admission(report, Some(object)),
            Err(error) => Response::unjudged(INTERNAL_ERROR, &error).into(),
        }
    };
    verdict.response.exceptions = exceptions;
    verdict
}

/// Putting one value back can break another rule, and a second revert might undo the first.
fn judge_again(
    request: &Request<'_>,
    reverted: Node<'_>,
    settings: &Settings,
    lookups: &mut Lookups<'_>,
    detail: Detail,
) -> Report {
    let request = request.with_objects(Sides::of(request.objects.old, Some(reverted)));
    let mut pass = Pass {
        may_revert: false,
        ..Pass::new(&request, detail)
    };
    pass.judge(settings, lookups);
    pass.report
}

fn admission(report: Report, mutated_object: Option<String>) -> Verdict {
    Verdict {
        response: Response::admit(report.warnings(), mutated_object),
        findings: report.into_findings(),
    }
}

fn denial(request: &Request<'_>, report: Report) -> Verdict {
    let code = if report.rests_on_failed_lookups() {
        INTERNAL_ERROR
    } else if request.is_stale() {
        CONFLICT
    } else {
        FORBIDDEN
    };
    Verdict {
        response: Response::deny(code, report.denial()),
        findings: report.into_findings(),
    }
}

/// One evaluation of every rule.
struct Pass<'a> {
    request: Request<'a>,
    may_revert: bool,
    report: Report,
    edits: Edits<'a>,
    /// The `rule/exception` pairs that matched.
    exceptions: Vec<String>,
}

impl<'a> Pass<'a> {
    fn new(request: &Request<'a>, detail: Detail) -> Self {
        Pass {
            request: *request,
            may_revert: true,
            report: Report::new(detail, request.is_core("Secret")),
            edits: Edits::default(),
            exceptions: Vec::new(),
        }
    }

    fn judge(&mut self, settings: &'a Settings, lookups: &mut Lookups<'_>) {
        let request = &{ self.request };
        let rules = self.rules_to_run(settings);
        if request.is_scale() {
            for (rule, action) in rules {
                scale::check(request, rule, &mut |it, undo| {
                    self.record(rule, action, it, Some(undo))
                });
            }
            return;
        }
        // References that can deny are looked up first, so that no others use up the limit.
        let mut later = Vec::new();
        for (rule, action) in rules {
            let found =
                &mut |it: Violation<'a, '_>| self.record(rule, action, &it, it.undo.as_ref());
            checks::create_only::check(request, rule, found);
            checks::deletion::check(request, rule, found);
            match without_revert(rule, action) {
                Action::Allow => {}
                Action::Warn => later.extend([(rule, true), (rule, false)]),
                Action::Deny | Action::Revert => {
                    checks::references::check(request, rule, true, lookups, found);
                    later.push((rule, false));
                }
            }
            checks::escape_hatches::check(request, rule, found);
            checks::forbidden::check(request, rule, found);
            checks::ownership::check(request, rule, found);
        }
        for (rule, required) in later {
            let found = &mut |it: Violation<'a, '_>| self.record(rule, Action::Warn, &it, None);
            checks::references::check(request, rule, required, lookups, found);
        }
    }

    /// The matching rules with the action that each has for this request, less those that allow it.
    fn rules_to_run(&mut self, settings: &'a Settings) -> Vec<(&'a Rule, Action)> {
        let request = &self.request;
        let matching = settings
            .rules
            .iter()
            .filter(|rule| select::rule_matches(rule, request));
        let with_actions = matching.map(|rule| {
            let exception = settings
                .exceptions_of(rule)
                .find(|it| select::exception_matches(it, request));
            self.exceptions
                .extend(exception.map(|it| format!("{}/{}", rule.name, it.name)));
            (rule, exception.map_or(rule.action, |it| it.action))
        });
        with_actions
            .filter(|(_, action)| *action != Action::Allow)
            .collect()
    }

    fn record(
        &mut self,
        rule: &Rule,
        action: Action,
        violation: &Violation<'_, '_>,
        undo: Option<&Place<'a>>,
    ) {
        let action = if undo.is_some() {
            action
        } else {
            without_revert(rule, action)
        };
        let effect = match (action, undo) {
            (Action::Allow, _) => return,
            (Action::Warn, _) => Effect::Warn,
            (Action::Revert, Some(place)) if self.may_revert && self.edits.has_room() => {
                self.edits.restore(place);
                Effect::Revert
            }
            (Action::Deny | Action::Revert, _) => Effect::Deny,
        };
        self.report.add(rule, effect, violation);
    }
}

/// The action for a violation that a revert cannot mend.
fn without_revert(rule: &Rule, action: Action) -> Action {
    match (action, rule.action) {
        (Action::Revert, Action::Revert) => Action::Deny,
        (Action::Revert, own) => own,
        _ => action,
    }
}
