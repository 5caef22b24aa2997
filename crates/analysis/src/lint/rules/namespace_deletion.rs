//! Finds `denyDelete` with an exception that admits the namespace controller. Deleting the Namespace
//! then deletes the protected objects in it.
//!
//! **Fix:** Add a rule with `denyDelete` for those Namespaces.
//!
//! This lint skips a rule that applies only while `anyObject` finds something in the same namespace,
//! since that is deleted too.

use crate::lint::conditions::{
    have_same_test, is_lookup_of, looks_up_own_namespace, reads_metadata_field,
};
use crate::lint::exceptions::admitting_controller;
use crate::lint::prelude::*;
use crate::lint::selection::checks_deletion;

pub(super) const LINT: Lint = Lint::warning("namespace-deletion");

pub(super) fn check(context: &RuleContext<'_>) {
    let may_be_namespaced =
        context.kinds.is_empty() || context.kinds.iter().any(|kind| kind.is_namespaced);
    if checks_deletion(context.rule)
        && may_be_namespaced
        && !context
            .rule
            .when
            .iter()
            .any(needs_an_object_in_own_namespace)
        && let Some(exception) =
            admitting_controller(context.settings, context.rule, "namespace-controller")
        && !are_namespaces_protected(context)
    {
        context.report(LINT).at(
            key("denyDelete"),
            format!("the exception {} admits the namespace controller, so deleting a Namespace deletes the objects in it", exception.name),
            "add a rule with apiGroups: [\"\"], kinds: [Namespace] and denyDelete: true for those namespaces",
        );
    }
}

fn needs_an_object_in_own_namespace(condition: &Condition) -> bool {
    let query = condition.subject.query();
    !condition.is_negated && query.is_some_and(|query| query.namespace.is_none())
}

/// Whether some rule protects all the Namespaces in which this rule protects objects.
fn are_namespaces_protected(context: &RuleContext<'_>) -> bool {
    let rule = context.rule;
    let is_implied = |theirs| rule.when.iter().any(|own| implies(own, theirs));
    let mut guards = context.policy_set.namespace_guards(rule).into_iter();
    guards.any(|guard| checks_deletion(guard) && guard.when.iter().all(is_implied))
}

/// Whether a condition on a Namespace holds whenever a condition on an object in it does.
fn implies(on_object: &Condition, on_namespace: &Condition) -> bool {
    let both_test_the_name = on_object.subject.reads_own_object()
        && on_namespace.subject.reads_own_object()
        && reads_metadata_field(&on_object.subject, "namespace")
        && reads_metadata_field(&on_namespace.subject, "name")
        && on_object.operand().is_none()
        && have_same_test(on_object, on_namespace);
    both_test_the_name
        || (looks_up_own_namespace(on_object) && is_lookup_of(on_object, on_namespace))
}
