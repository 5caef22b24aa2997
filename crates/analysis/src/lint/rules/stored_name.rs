//! Finds an object's `name` that has no `from`, and reads a field which the rule guards. The condition
//! then tests the object that the stored value names, and not the one that an update asks for.
//!
//! **Fix:** Write `from: incoming`, or `from: stored` if that is what you mean.

use field_guard_policy::path::Path;
use field_guard_policy::settings::{OperandStart, Operation};

use crate::lint::conditions::{
    DynamicLookup, dynamic_lookups, reads_name_or_namespace, reads_only_incoming_items,
};
use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::guarded_paths::entries_guarding;

pub(super) const LINT: Lint = Lint::warning("stored-name", Topic::OtherObjects, 3);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    let is_guarded = |field: &Path| {
        entries_guarding(context.rule, field).iter().any(|entry| {
            entry
                .check
                .is_some_and(|check| check.runs_for(Operation::Update))
        })
    };
    for when in context.rule.when_clauses() {
        for DynamicLookup { name, location, .. } in dynamic_lookups(&when) {
            let is_always_incoming =
                name.start == OperandStart::Item && reads_only_incoming_items(&when);
            if name.from.is_none()
                && !is_always_incoming
                && !reads_name_or_namespace(name)
                && name
                    .paths_from_root(when.paths.unwrap_or_default())
                    .iter()
                    .any(is_guarded)
            {
                report.at(
                    location,
                    format!("the rule guards {}, but tests the object that its stored value names, not the one that an update asks for", name.path),
                    "add from: incoming to the name, or from: stored if that is meant",
                );
            }
        }
    }
}
