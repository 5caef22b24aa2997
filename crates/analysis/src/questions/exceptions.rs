//! Who gets past a rule by its exceptions.

use std::collections::BTreeMap;

use field_guard_policy::glob::{Glob, selects};
use field_guard_policy::settings::{Exception, Rule, Settings};

/// The group that every user is in.
pub const EVERYONE: &str = "system:authenticated";

pub trait SettingsExceptions {
    /// The name of an exception that admits a user's writes, and not just anyone's.
    fn exception_that_admits<'s>(
        &'s self,
        rule: &'s Rule,
        user: &str,
        groups: &[&str],
    ) -> Option<&'s str>;

    /// The name of the first exception that admits what the rule would otherwise deny or revert.
    fn exception_that_relaxes<'s>(&'s self, rule: &'s Rule) -> Option<&'s str>;

    /// Whether anybody at all gets a violation past a rule, on an object that is being deleted.
    fn admits_someone_while_terminating(&self, rule: &Rule) -> bool;

    /// A rule's exceptions that admit a violation, and that any writer can meet.
    fn open_exceptions_of<'s>(&'s self, rule: &'s Rule) -> Vec<&'s Exception>;

    /// Of the exceptions for some writer, those that admit and that no earlier one takes the place of.
    fn admitting_exceptions<'s>(
        &'s self,
        rule: &'s Rule,
        is_for_the_writer: impl Fn(&Exception) -> bool,
    ) -> Vec<&'s Exception>;
}

impl SettingsExceptions for Settings {
    fn exception_that_admits<'s>(
        &'s self,
        rule: &'s Rule,
        user: &str,
        groups: &[&str],
    ) -> Option<&'s str> {
        let is_for_the_user = |it: &Exception| {
            let has_group = |own: &&str| selects(&it.groups, own);
            it.is_for_real_writes() && selects(&it.users, user) && groups.iter().any(has_group)
        };
        let admitting = self.admitting_exceptions(rule, is_for_the_user);
        let special = admitting.into_iter().find(|it| !it.is_for_anyone());
        special.map(|it| it.name.as_str())
    }

    fn exception_that_relaxes<'s>(&'s self, rule: &'s Rule) -> Option<&'s str> {
        let mut exceptions = self.exceptions_of(rule).filter(|_| rule.action.can_deny());
        let relaxing = exceptions.find(|it| !it.action.can_deny());
        relaxing.map(|it| it.name.as_str())
    }

    fn admits_someone_while_terminating(&self, rule: &Rule) -> bool {
        let admits = |it: &Exception| {
            !it.action.can_deny() && it.dry_run != Some(true) && it.terminating != Some(false)
        };
        let has_a_bypass = !self.bypass.users.is_empty() || !self.bypass.groups.is_empty();
        !rule.action.can_deny() || has_a_bypass || self.exceptions_of(rule).any(admits)
    }

    fn open_exceptions_of<'s>(&'s self, rule: &'s Rule) -> Vec<&'s Exception> {
        self.admitting_exceptions(rule, Exception::is_for_anyone)
    }

    fn admitting_exceptions<'s>(
        &'s self,
        rule: &'s Rule,
        is_for_the_writer: impl Fn(&Exception) -> bool,
    ) -> Vec<&'s Exception> {
        let mut reached: Vec<&Exception> = Vec::new();
        for exception in self.exceptions_of(rule).filter(|it| is_for_the_writer(it)) {
            if !reached.iter().any(|it| it.asks_no_more_than(exception)) {
                reached.push(exception);
            }
        }
        reached.retain(|it| !it.action.can_deny());
        reached
    }
}

pub trait ExceptionExceptions {
    /// Whether it has every label and annotation that it needs wherever the other has.
    fn asks_no_more_than(&self, other: &Exception) -> bool;

    fn needs_no_metadata(&self) -> bool;

    /// Labels and annotations do not count, since any writer can set them.
    fn is_for_anyone(&self) -> bool;

    /// A dry-run stores nothing, and a terminating object is lost already.
    fn is_for_real_writes(&self) -> bool;
}

impl ExceptionExceptions for Exception {
    fn asks_no_more_than(&self, other: &Exception) -> bool {
        let follows = |mine: &BTreeMap<String, Glob>, theirs: &BTreeMap<String, Glob>| {
            mine.iter().all(|(key, glob)| {
                (theirs.get(key)).is_some_and(|their| glob.matches(&their.to_string()))
            })
        };
        follows(&self.labels, &other.labels) && follows(&self.annotations, &other.annotations)
    }

    fn needs_no_metadata(&self) -> bool {
        self.labels.is_empty() && self.annotations.is_empty()
    }

    fn is_for_anyone(&self) -> bool {
        let has_every_user =
            (self.users.as_ref()).is_none_or(|users| users.iter().any(Glob::matches_everything));
        self.is_for_real_writes() && has_every_user && selects(&self.groups, EVERYONE)
    }

    fn is_for_real_writes(&self) -> bool {
        self.dry_run != Some(true) && self.terminating != Some(true)
    }
}
