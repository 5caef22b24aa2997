//! Which users a rule's exceptions let through.

use std::collections::BTreeMap;

use field_guard_policy::glob::{Glob, matches_or_unset};
use field_guard_policy::settings::{Exception, Rule, Settings};

use super::selection::covers_in_time;

/// The group that every user is in.
pub const EVERYONE: &str = "system:authenticated";

/// The groups of the service accounts that Kubernetes' own controllers use.
const CONTROLLER_GROUPS: [&str; 3] = [
    EVERYONE,
    "system:serviceaccounts",
    "system:serviceaccounts:kube-system",
];

/// The exceptions of a rule that admit a violation, and that any user can match.
pub fn open_to_anyone<'s>(settings: &'s Settings, rule: &'s Rule) -> Vec<&'s Exception> {
    admitting(settings, rule, is_for_anyone)
}

/// An exception that admits one of Kubernetes' own controllers, and not simply every user.
pub fn admitting_controller<'s>(
    settings: &'s Settings,
    rule: &'s Rule,
    controller: &str,
) -> Option<&'s Exception> {
    let username = format!("system:serviceaccount:kube-system:{controller}");
    let is_for_controller = |exception: &Exception| {
        let matches_group = |group: &&str| matches_or_unset(&exception.groups, group);
        is_for_real_writes(exception)
            && matches_or_unset(&exception.users, &username)
            && CONTROLLER_GROUPS.iter().any(matches_group)
    };
    admitting(settings, rule, is_for_controller)
        .into_iter()
        .find(|exception| !is_for_anyone(exception))
}

/// Whether every object that has the labels and annotations that `other` requires also has those
/// that `exception` requires, and `exception` has no narrower `during`.
pub fn requires_no_more_than(exception: &Exception, other: &Exception) -> bool {
    let is_implied = |required: &BTreeMap<String, Glob>, given: &BTreeMap<String, Glob>| {
        required.iter().all(|(key, glob)| {
            let value = given.get(key);
            value.is_some_and(|value| glob.matches(&value.to_string()))
        })
    };
    is_implied(&exception.labels, &other.labels)
        && is_implied(&exception.annotations, &other.annotations)
        && covers_in_time(exception.during.as_deref(), other.during.as_deref())
}

/// Of the exceptions that match some user, those that admit a violation and that no earlier one shadows.
fn admitting<'s>(
    settings: &'s Settings,
    rule: &'s Rule,
    matches_user: impl Fn(&Exception) -> bool,
) -> Vec<&'s Exception> {
    let mut reachable: Vec<&Exception> = Vec::new();
    for exception in settings.exceptions_of(rule) {
        let shadows = |earlier: &&Exception| requires_no_more_than(earlier, exception);
        if matches_user(exception) && !reachable.iter().any(shadows) {
            reachable.push(exception);
        }
    }
    reachable.retain(|exception| !exception.action.can_deny());
    reachable
}

/// Whether any user can match an exception. Labels and annotations are no obstacle, since any writer
/// can set them.
fn is_for_anyone(exception: &Exception) -> bool {
    let users = exception.users.as_ref();
    is_for_real_writes(exception)
        && users.is_none_or(|users| users.iter().any(Glob::matches_everything))
        && matches_or_unset(&exception.groups, EVERYONE)
}

/// Whether an exception covers more than dry runs, which store nothing, and terminating objects, which
/// are lost already.
fn is_for_real_writes(exception: &Exception) -> bool {
    exception.dry_run != Some(true) && exception.terminating != Some(true)
}
