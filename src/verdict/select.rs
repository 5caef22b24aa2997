//! Which rules a request meets, and under which exception.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crate::budget::{self, Work};
use crate::checks::Asking;
use crate::checks::condition::Conditions;
use crate::glob::{Glob, Globs, selects};
use crate::lookup::Ask;
use crate::request::Request;
use crate::settings::{Action, Bypass, Exception, Rule};
use crate::walk::Truth;

/// A rule that a request meets, and the exception that it meets with it.
#[derive(Clone, Copy)]
pub struct Ruling<'s> {
    pub rule: &'s Rule,
    pub exception: Option<&'s Exception>,
    /// Whether its `when` is known to hold. If not, that is tried again with each of its checks.
    pub is_sure: bool,
}

impl Ruling<'_> {
    pub fn action(&self) -> Action {
        self.exception.map_or(self.rule.action, |it| it.action)
    }
}

pub struct Selection<'r, 's> {
    request: &'r Request<'r>,
    shared: &'s [Exception],
    /// The first of the shared exceptions that matches is the same for every rule.
    first_shared: OnceCell<Option<&'s Exception>>,
}

impl<'r, 's> Selection<'r, 's> {
    pub fn new(request: &'r Request<'r>, shared: &'s [Exception]) -> Self {
        Selection {
            request,
            shared,
            first_shared: OnceCell::new(),
        }
    }

    /// For a rule that selects the request's subject. `None` if the request does not meet it.
    pub fn ruling(&self, rule: &'s Rule, lookups: &dyn Ask) -> Option<Ruling<'s>> {
        let request = self.request;
        let is_met = (rule.namespaces.as_ref()).is_none_or(|it| it.matches(request.namespace()))
            && (rule.names.as_ref()).is_none_or(|it| it.matches(request.name()));
        let truth = match &rule.when[..] {
            _ if !is_met => Some(Truth::Fails),
            [] => Some(Truth::Holds),
            // Its conditions are about the parent, which only a check's task has.
            _ if request.is_scale() => None,
            when => Some(Conditions::new(request, lookups, Asking::NotYet).try_all(when)),
        };
        let first_of = |all: &'s [Exception]| all.iter().find(|it| matches(it, request));
        let shared = || *self.first_shared.get_or_init(|| first_of(self.shared));
        (truth != Some(Truth::Fails)).then(|| Ruling {
            rule,
            is_sure: truth == Some(Truth::Holds),
            exception: first_of(&rule.exceptions).or_else(shared),
        })
    }
}

pub fn is_bypassed(bypass: &Bypass, request: &Request<'_>) -> bool {
    let is_among = |names: &[String], name: &str| {
        let is_it = |it: &String| budget::affords(Work::Read(4 + it.len())) && it == name;
        names.iter().any(is_it)
    };
    is_among(&bypass.users, request.user)
        || (!bypass.groups.is_empty() && request.groups().any(|it| is_among(&bypass.groups, it)))
}

fn matches(exception: &Exception, request: &Request<'_>) -> bool {
    let Exception {
        dry_run,
        users,
        groups,
        terminating,
        labels,
        annotations,
        name: _,
        action: _,
    } = exception;
    let carries = |map: &str, wanted: &BTreeMap<String, Glob>| {
        wanted.iter().all(|(key, glob)| {
            let value = request.metadata(map).and_then(|map| map.get(key)?.text());
            value.is_some_and(|value| glob.matches(value))
        })
    };
    let is_in = |groups: &Globs| request.groups().any(|group| groups.matches(group));
    budget::affords(Work::Match)
        && dry_run.is_none_or(|wanted| wanted == request.dry_run)
        && selects(users, request.user)
        && groups.as_ref().is_none_or(is_in)
        && terminating.is_none_or(|wanted| wanted == request.is_terminating())
        && carries("labels", labels)
        && carries("annotations", annotations)
}
