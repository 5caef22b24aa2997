//! Sums up a request's violations by rule, for the violation record.

use super::Decision;
use super::path::path_without_values;
use crate::budget;
use crate::checks::Violation;
use crate::quote::shortened;
use crate::record::{Failure, RecordedViolation, recorded_name};
use crate::settings::{Action, Exception, Rule};

/// The most rules that are kept for each action.
const MAX_RULES: usize = 32;
/// The most paths that are kept for each rule.
const MAX_PATHS: usize = 10;
/// How many of a rule's violations are searched for new paths. A list's items often share one.
const MAX_SEARCHED: usize = 32;
const MAX_KEY_BYTES: usize = 128;
const MAX_PATH_BYTES: usize = 256;

/// Violations, summed up by rule and action.
#[derive(Default)]
pub struct Tally<'s> {
    rules: Vec<RuleTally<'s>>,
    /// The number of violations of the rules beyond [`MAX_RULES`].
    pub omitted: usize,
}

/// The violations of one rule that have the same action.
struct RuleTally<'s> {
    rule: &'s Rule,
    action: Action,
    exception: Option<&'s Exception>,
    /// Whether every one of them depends on a failed lookup.
    depends_on_failed_lookups: bool,
    count: usize,
    paths: Vec<String>,
}

impl<'s> Tally<'s> {
    /// Counts a violation.
    pub fn add(&mut self, decision: Decision<'s>, violation: &Violation<'_, '_>) {
        let Some(tally) = self.tally_for(decision) else {
            self.omitted += 1;
            return;
        };
        tally.count += 1;
        tally.depends_on_failed_lookups &= violation.depends_on_failed_lookup();
        if tally.count > MAX_SEARCHED || tally.paths.len() == MAX_PATHS {
            return;
        }
        // The limits bound this work, and keeping a record must not change the verdict.
        let path = budget::unmetered(|| path_without_values(&violation.field, MAX_KEY_BYTES));
        let path = shortened(path.to_string(), MAX_PATH_BYTES);
        if !path.is_empty() && !tally.paths.contains(&path) {
            tally.paths.push(path);
        }
    }

    /// The tally of a decision's rule and action. `None` if there is no room for another.
    fn tally_for(&mut self, decision: Decision<'s>) -> Option<&mut RuleTally<'s>> {
        let (rule, action) = (decision.rule, decision.action());
        let is_same = |own: &RuleTally<'_>| std::ptr::eq(own.rule, rule) && own.action == action;
        if let Some(position) = self.rules.iter().rposition(is_same) {
            return self.rules.get_mut(position);
        }
        if self.with_action(action).count() == MAX_RULES {
            return None;
        }
        self.rules.push(RuleTally {
            rule,
            action,
            exception: decision.exception,
            depends_on_failed_lookups: true,
            count: 0,
            paths: Vec::new(),
        });
        self.rules.last_mut()
    }

    fn with_action(&self, action: Action) -> impl Iterator<Item = &RuleTally<'s>> {
        self.rules.iter().filter(move |own| own.action == action)
    }

    /// The record's items for one action, each with its number of violations.
    pub fn recorded(&self, action: Action) -> impl Iterator<Item = (RecordedViolation, usize)> {
        self.with_action(action).map(|own| {
            let error = Some(Failure::Lookup).filter(|_| own.depends_on_failed_lookups);
            let violation = RecordedViolation {
                rule: recorded_name(&own.rule.name),
                action: own.action,
                exception: own.exception.map(|chosen| recorded_name(&chosen.name)),
                error: error.map(|error| error.as_str().to_owned()),
                paths: own.paths.clone(),
            };
            (violation, own.count)
        })
    }
}
