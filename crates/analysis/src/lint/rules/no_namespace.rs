//! Finds a rule that names the kind Namespace, and takes an object's `name` from `metadata.namespace`.
//! A Namespace does not have that field, so nothing is looked up and the tested path is always unset.
//!
//! **Fix:** Give Namespaces a rule of their own. Read their labels directly, and name any other object
//! by `metadata.name`.

use field_guard_policy::names::is_its_own_namespace;

use crate::lint::conditions::is_named_by;
use crate::lint::prelude::*;
use crate::lint::selection::is_namespace_kind;

pub(super) const LINT: Lint = Lint::error("no-namespace");

pub(super) fn check(context: &RuleContext<'_>, site: ConditionContext<'_>) {
    let Some(object) = site.condition.object() else {
        return;
    };
    if !is_named_by(object, "namespace") || !applies_to_namespaces(context.rule, site.when) {
        return;
    }
    let fix = if is_its_own_namespace(object.target.group(), &object.target.kind) {
        "write a separate rule for Namespaces, whose condition has no object"
    } else {
        "write a separate rule for Namespaces, with name: {path: metadata.name}"
    };
    context.report(LINT).at(
        site.location(),
        "a Namespace has no metadata.namespace, so for that kind nothing is looked up, and the path is always unset",
        fix,
    );
}

/// Whether a `when` of a rule is meant for the kind Namespace.
fn applies_to_namespaces(rule: &Rule, when: &WhenClause<'_>) -> bool {
    let is_in_metadata = |path| paths::starts_with_field(path, "metadata");
    // In a rule with several kinds, an entry outside `metadata` may be meant for the other kinds alone.
    let is_for_any_kind = when
        .paths
        .is_none_or(|paths| paths.iter().any(is_in_metadata));
    rule.api_groups.matches("")
        && rule.kinds.iter().any(is_namespace_kind)
        && (is_for_any_kind || rule.kinds.iter().all(is_namespace_kind))
}
