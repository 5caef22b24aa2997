//! Finds an object's `name` that is taken from the request, for a cluster-scoped kind or for another
//! namespace. A user can then have any such object tested, and learn from the verdict whether it
//! passes. The request's own Namespace and its own object do not count.
//!
//! **Fix:** Write the name out, or accept the finding.

use field_guard_policy::settings::OtherObject;

use crate::lint::conditions::{dynamic_lookups, looks_up_own_namespace, looks_up_own_object};
use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};

pub(super) const LINT: Lint = Lint::warning("open-lookup", Topic::OtherObjects, 4);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    for when in context.rule.when_clauses() {
        for lookup in dynamic_lookups(&when) {
            if is_outside_namespace(context, lookup.object)
                && !looks_up_own_namespace(lookup.condition)
                && !looks_up_own_object(lookup.condition, context.rule)
            {
                report.at(
                    lookup.location,
                    format!(
                        "a requester picks the {} that is tested, outside the request's namespace, and can tell from the answer whether it passes",
                        lookup.object.target.kind
                    ),
                    "write the name out, or use --ignore open-lookup if the answer is no secret",
                );
            }
        }
    }
}

fn is_outside_namespace(context: &RuleContext<'_>, object: &OtherObject) -> bool {
    let is_only_selected_namespace = |namespace: &str| {
        let selected = context.rule.namespaces.as_ref();
        selected.is_some_and(|globs| globs.iter().all(|glob| glob.literal() == Some(namespace)))
    };
    let kind = context
        .catalog
        .find(object.target.group(), &object.target.kind);
    kind.is_some_and(|kind| !kind.is_namespaced)
        || object
            .namespace
            .as_deref()
            .is_some_and(|namespace| !is_only_selected_namespace(namespace))
}
