//! Finds an object's `name` that is taken from the request, for a cluster-scoped kind or for another
//! namespace. A user can then have any such object tested, and learn from the verdict whether it
//! passes. The request's own Namespace and its own object do not count.
//!
//! **Fix:** Write the name out, or accept the finding.

use field_guard_policy::settings::OtherObject;

use crate::lint::conditions::{looks_up_own_namespace, looks_up_own_object};
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("open-lookup");

pub(super) fn check(context: &RuleContext<'_>) {
    for site in context.conditions() {
        if let Some(object) = &site.condition.object
            && object.name.operand().is_some()
            && is_outside_namespace(context, object)
            && !looks_up_own_namespace(site.condition)
            && !looks_up_own_object(site.condition, context.rule)
        {
            context.report(LINT).at(
                site.location().key("object").key("name"),
                format!("the user chooses the {} that is tested, outside the request's namespace, and can tell from the verdict whether it meets the condition", object.target.kind),
                "write a fixed name, or use --ignore open-lookup if that is not a secret",
            );
        }
    }
}

/// Whether a looked-up object is cluster-scoped, or may be in another namespace than the request's.
fn is_outside_namespace(context: &RuleContext<'_>, object: &OtherObject) -> bool {
    let is_only_selected_namespace = |namespace: &str| {
        let selected = context.rule.namespaces.as_ref();
        selected.is_some_and(|globs| globs.iter().all(|glob| glob.literal() == Some(namespace)))
    };
    let (target, namespace) = (&object.target, object.namespace.as_deref());
    let kind = context.catalog.find(target.group(), &target.kind);
    kind.is_some_and(|kind| !kind.is_namespaced)
        || !namespace.is_none_or(is_only_selected_namespace)
}
