//! Which rules match a request, and with which exception.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use chrono::{DateTime, Utc};

use super::rule_check::may_be_violated;
use crate::budget::{self, Work};
use crate::checks::LookupMode;
use crate::checks::condition::ConditionEvaluator;
use crate::glob::{Glob, Globs, matches_or_unset};
use crate::lookup::LookupCache;
use crate::request::Request;
use crate::settings::{Action, Bypass, Exception, Rule, Window};
use crate::walk::Truth;

/// A rule that matches a request.
#[derive(Clone, Copy)]
pub struct MatchedRule<'s> {
    /// The rule.
    pub rule: &'s Rule,
    /// The first of its exceptions that matches the request.
    pub exception: Option<&'s Exception>,
    /// Whether its `when` is known to hold. If not, the `when` is evaluated again with each of its
    /// checks.
    pub when_certainly_holds: bool,
}

impl MatchedRule<'_> {
    /// The exception's action if one matched, and otherwise the rule's.
    pub fn action(&self) -> Action {
        self.exception
            .map_or(self.rule.action, |exception| exception.action)
    }
}

/// Matches rules against one request.
pub struct RuleMatcher<'r, 's> {
    request: &'r Request<'r>,
    shared: &'s [Exception],
    /// The first shared exception that matches at some time. It is cached, since it is the same for
    /// every rule.
    first_shared: OnceCell<Option<&'s Exception>>,
}

impl<'r, 's> RuleMatcher<'r, 's> {
    /// Creates a matcher. `shared` are the top-level exceptions.
    pub fn new(request: &'r Request<'r>, shared: &'s [Exception]) -> Self {
        RuleMatcher {
            request,
            shared,
            first_shared: OnceCell::new(),
        }
    }

    /// Matches the namespace, name, `when`, `during` and exceptions of a rule that selects the
    /// request's type. `None` if the rule does not apply.
    pub fn match_rule(&self, rule: &'s Rule, lookups: &LookupCache<'_>) -> Option<MatchedRule<'s>> {
        let request = self.request;
        let is_selected = rule
            .namespaces
            .as_ref()
            .is_none_or(|globs| globs.matches(request.namespace()))
            && rule
                .names
                .as_ref()
                .is_none_or(|globs| globs.matches(request.name()));
        let truth = match &rule.when[..] {
            _ if !is_selected => Some(Truth::Fails),
            [] => Some(Truth::Holds),
            // Its conditions are about the scaled object, which only a check's context has.
            _ if request.is_scale() => None,
            when => Some(
                ConditionEvaluator::new(request, lookups, LookupMode::Deferred).evaluate_all(when),
            ),
        };
        if truth == Some(Truth::Fails) {
            return None;
        }
        let first_of = |all: &'s [Exception], now| {
            all.iter()
                .find(|exception| matches(exception, request, now))
        };
        let shared = || {
            *self
                .first_shared
                .get_or_init(|| first_of(self.shared, None))
        };
        let matched = MatchedRule {
            rule,
            when_certainly_holds: truth == Some(Truth::Holds),
            exception: first_of(&rule.exceptions, None).or_else(shared),
        };
        let exception_has_window = matched
            .exception
            .is_some_and(|first| first.during.is_some());
        if rule.during.is_none() && !exception_has_window {
            return Some(matched);
        }

        // The time matters only to a request that may violate the rule.
        if !may_be_violated(matched, request) {
            return None;
        }
        let now = Some(lookups.now()?);
        is_open(rule.during.as_deref(), request, now).then(|| MatchedRule {
            exception: first_of(&rule.exceptions, now).or_else(|| first_of(self.shared, now)),
            ..matched
        })
    }
}

/// Whether a `during` is absent, or has a window that is open `now`. With no time, any time will do.
fn is_open(during: Option<&[Window]>, request: &Request<'_>, now: Option<DateTime<Utc>>) -> bool {
    let annotations = |key: &str| request.annotation(key);
    during.is_none_or(|windows| {
        budget::until_exhausted(windows).any(|window| match now {
            Some(now) => window.contains(now, &annotations),
            None => window.exists(&annotations),
        })
    })
}

/// Whether the request's user or one of their groups is in the bypass.
pub fn is_bypassed(bypass: &Bypass, request: &Request<'_>) -> bool {
    let is_among = |names: &[String], name: &str| {
        let is_name =
            |listed: &String| budget::try_spend(Work::Read(4 + listed.len())) && listed == name;
        names.iter().any(is_name)
    };
    is_among(&bypass.users, request.user)
        || (!bypass.groups.is_empty()
            && request
                .groups()
                .any(|group| is_among(&bypass.groups, group)))
}

/// Whether a request matches every key of an exception: at the time `now`, or else at some time.
fn matches(exception: &Exception, request: &Request<'_>, now: Option<DateTime<Utc>>) -> bool {
    let Exception {
        dry_run,
        users,
        groups,
        terminating,
        labels,
        annotations,
        during,
        name: _,
        action: _,
    } = exception;
    let carries = |map: &str, wanted: &BTreeMap<String, Glob>| {
        wanted.iter().all(|(key, glob)| {
            let value = request.metadata(map).and_then(|map| map.get(key)?.as_str());
            value.is_some_and(|value| glob.matches(value))
        })
    };
    let is_in = |groups: &Globs| request.groups().any(|group| groups.matches(group));
    budget::try_spend(Work::Match)
        && dry_run.is_none_or(|wanted| wanted == request.dry_run)
        && matches_or_unset(users, request.user)
        && groups.as_ref().is_none_or(is_in)
        && terminating.is_none_or(|wanted| wanted == request.is_terminating())
        && carries("labels", labels)
        && carries("annotations", annotations)
        && is_open(during.as_deref(), request, now)
}
