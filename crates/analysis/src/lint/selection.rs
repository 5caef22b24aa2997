//! Which requests a rule selects, and whether one rule selects all that another does.

use field_guard_policy::glob::{Glob, Globs};
use field_guard_policy::settings::{Operation, Rule, Window};

/// Whether one of a rule's checks runs on DELETE.
pub fn checks_deletion(rule: &Rule) -> bool {
    rule.checks().any(|check| check.runs_for(Operation::Delete))
}

/// Whether `rule` can deny or has the same action as `other`, and runs whenever that does.
pub fn is_as_strict(rule: &Rule, other: &Rule) -> bool {
    (rule.action == other.action || rule.action.can_deny())
        && covers_in_time(rule.during.as_deref(), other.during.as_deref())
}

/// Whether one `during` has all the windows of another. `None` is always.
pub fn covers_in_time(wider: Option<&[Window]>, narrower: Option<&[Window]>) -> bool {
    wider.is_none_or(|wider| {
        narrower.is_some_and(|narrower| narrower.iter().all(|window| wider.contains(window)))
    })
}

/// Whether a rule selects every request that `other` does, and is as strict. Their kinds and
/// conditions are not compared.
pub fn is_as_wide_and_strict(rule: &Rule, other: &Rule) -> bool {
    is_as_strict(rule, other)
        && rule.api_groups.covers(&other.api_groups)
        && covers(rule.api_versions.as_ref(), other.api_versions.as_ref())
        && covers(rule.namespaces.as_ref(), other.namespaces.as_ref())
        && covers(rule.names.as_ref(), other.names.as_ref())
}

/// Whether a rule selects the Namespace objects with these names, if its `when` holds. `None` means
/// all of them.
pub fn selects_namespace_objects(rule: &Rule, names: Option<&Globs>) -> bool {
    rule.selects_kind("", "v1", "Namespace")
        && covers(rule.namespaces.as_ref(), names)
        && covers(rule.names.as_ref(), names)
}

/// Whether an item of a rule's `kinds` is exactly `Namespace`.
pub fn is_namespace_kind(kind: &Glob) -> bool {
    kind.literal() == Some("Namespace")
}

/// Whether `wider` matches all that `narrower` does. `None` matches everything.
fn covers(wider: Option<&Globs>, narrower: Option<&Globs>) -> bool {
    match (wider, narrower) {
        (None, _) => true,
        (Some(wider), None) => wider.iter().any(Glob::matches_everything),
        (Some(wider), Some(narrower)) => wider.covers(narrower),
    }
}
