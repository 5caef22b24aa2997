//! Finds an object's `name` that is taken from the request, for a cluster-scoped kind or for another
//! namespace, and a `namespace` that is taken from the request. A user can then have any such object
//! tested, and learn from the verdict whether it passes. The request's own Namespace and its own object
//! do not count.
//!
//! **Fix:** Write the name or the namespace out, or accept the finding.

use field_guard_policy::names::is_its_own_namespace;
use field_guard_policy::settings::{LiteralOrOperand, OtherObject};

use crate::lint::conditions::{is_named_by, is_own_object, reads_metadata_field};
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("open-lookup");

pub(super) fn check(context: &RuleContext<'_>) {
    let report = |location: Location, key: &str, kind: &str| {
        context.report(LINT).at(
            location.key(key),
            format!("the user chooses the {kind} that is tested, outside the request's namespace, and can tell from the verdict whether it meets the condition"),
            format!("write a fixed {key}, or use --ignore open-lookup if that is not a secret"),
        );
    };
    for site in context.conditions() {
        for (location, object) in site.other_objects() {
            if let Some(key) = chosen_key(context, object) {
                report(location.key("object"), key, &object.target.kind);
            }
        }
        if let Some(query) = site.condition.subject.query()
            && query.namespace_operand().is_some_and(is_chosen_namespace)
        {
            let location = site.location().key(site.condition.operator());
            report(location, "namespace", &query.target.kind);
        }
    }
}

/// The key with which a user can choose an object outside the request's namespace, if there is one.
fn chosen_key(context: &RuleContext<'_>, object: &OtherObject) -> Option<&'static str> {
    let target = &object.target;
    let kind = context.catalog.find(target.group(), &target.kind);
    let is_outside = match &object.namespace {
        _ if kind.is_some_and(|kind| !kind.is_namespaced) => true,
        None => false,
        Some(LiteralOrOperand::Literal(namespace)) => !is_only_namespace(context.rule, namespace),
        Some(LiteralOrOperand::Operand(operand)) if is_chosen_namespace(operand) => {
            return Some("namespace");
        }
        Some(LiteralOrOperand::Operand(operand)) => !operand.reads_own_object(),
    };
    let is_own_namespace =
        is_its_own_namespace(target.group(), &target.kind) && is_named_by(object, "namespace");
    let is_chosen = object.name.operand().is_some_and(Operand::reads_own_object);
    (is_chosen && is_outside && !is_own_namespace && !is_own_object(object, context.rule))
        .then_some("name")
}

/// Whether a namespace is read from a field that a user can set to any value.
fn is_chosen_namespace(operand: &Operand) -> bool {
    operand.reads_own_object() && !reads_metadata_field(operand, "namespace")
}

/// Whether a rule selects no other namespace than this one.
fn is_only_namespace(rule: &Rule, namespace: &str) -> bool {
    let selected = rule.namespaces.as_ref();
    selected.is_some_and(|globs| globs.iter().all(|glob| glob.literal() == Some(namespace)))
}
