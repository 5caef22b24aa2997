//! Finds `createOnly` that refuses the removal of a finalizer, with no exception or bypass that admits
//! anybody. A deleted object then stays in the cluster for ever.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [ConfigMap]
//! createOnly: [metadata.finalizers]
//! ```
//!
//! **Fix:** Add an exception for the finalizer's controller.
//!
//! This lint assumes that a `when` on anything but names, labels and annotations lets the finalizer go
//! in the end, and that a `during` does too.

use field_guard_policy::settings::Exception;

use crate::lint::conditions::{
    looks_up_own_namespace, reads_name_or_namespace, reads_only, reads_only_stored,
};
use crate::lint::edit::{ARBITRARY, Edit, example_of};
use crate::lint::prelude::*;
use crate::lint::scenario::{always_refuses, any_check, entry_that_may_refuse, surely_holds};

pub(super) const LINT: Lint = Lint::error("stuck-finalizer");

pub(super) fn check(context: &RuleContext<'_>) {
    if context.rule.during.is_none()
        && !admits_someone_while_terminating(context.settings, context.rule)
        && let Some(location) = entry_keeping_finalizer(context.rule)
    {
        context.report(LINT).at(
            location,
            "nobody may remove a finalizer that this entry guards, so a deleted object never goes away",
            "add an exception with action: allow for the user or group of the finalizer's controller",
        );
    }
}

/// Whether anybody at all gets a violation past a rule, on an object that is being deleted.
fn admits_someone_while_terminating(settings: &Settings, rule: &Rule) -> bool {
    let admits = |exception: &Exception| {
        !exception.action.can_deny()
            && exception.dry_run != Some(true)
            && exception.terminating != Some(false)
    };
    let has_bypass = !settings.bypass.users.is_empty() || !settings.bypass.groups.is_empty();
    !rule.action.can_deny() || has_bypass || settings.exceptions_of(rule).any(admits)
}

/// The entry that is sure to refuse the removal of some finalizer from an object that is being deleted.
fn entry_keeping_finalizer(rule: &Rule) -> Option<Location> {
    let finalizers = paths::dotted("metadata.finalizers");
    let timestamp = paths::dotted("metadata.deletionTimestamp");
    let since = Some(r#""2000-01-01T00:00:00Z""#);
    let terminating = Edit::new(&timestamp, since, since);
    let known = terminating.decides_or(|condition| only_selects_objects(condition).then_some(true));
    if !surely_holds(&rule.when, &known) {
        return None;
    }

    let named =
        paths::overlapping(rule, &finalizers).filter_map(|entry| match entry.path.steps().last() {
            Some(Step::Scalars(glob)) => Some(example_of(glob)),
            _ => None,
        });
    named.chain([ARBITRARY.to_owned()]).find_map(|finalizer| {
        let list = format!("[{}]", quoted(&finalizer));
        let removal = Edit::new(&finalizers, Some(&list), None);
        if !always_refuses(rule, &removal, any_check, &known) {
            return None;
        }
        entry_that_may_refuse(rule, &removal, any_check, &known)
    })
}

/// Whether a condition only says which objects are meant. Any other condition may be waiting for a
/// controller's work, and then let the finalizer go.
fn only_selects_objects(condition: &Condition) -> bool {
    let is_name_or_label = |operand: &Operand| {
        reads_name_or_namespace(operand)
            || (operand.starts_at_root() && paths::split_label(&operand.path).is_some())
    };
    (!condition.needs_lookup() || looks_up_own_namespace(condition))
        && reads_only_stored(condition)
        && reads_only(condition, is_name_or_label)
}
