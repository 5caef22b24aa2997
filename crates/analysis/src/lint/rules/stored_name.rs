//! Finds an object's `name` or `namespace` that has no `from`, and reads a field which the rule guards. The condition
//! then tests the object that the stored value names, and not the one that an update asks for.
//!
//! **Fix:** Write `from: incoming`, or `from: stored` if that is what you mean.

use field_guard_policy::settings::Check;

use crate::lint::conditions::{reads_name_or_namespace, reads_only_incoming_items};
use crate::lint::guarded_paths::entries_guarding;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("stored-name");

pub(super) fn check(context: &RuleContext<'_>) {
    let runs_for_updates = |check: Check<'_>| check.runs_for(Operation::Update);
    let is_guarded = |field: &Path| {
        let mut entries = entries_guarding(context.rule, field).into_iter();
        entries.any(|entry| entry.check.is_some_and(runs_for_updates))
    };
    for site in context.conditions() {
        for (location, object) in site.other_objects() {
            for (key, operand) in object.operands() {
                if operand.reads_own_object()
                    && operand.from.is_none()
                    && !(operand.starts_at_item() && reads_only_incoming_items(site.when))
                    && !reads_name_or_namespace(operand)
                    && let fields = operand.paths_from_root(site.entry_paths())
                    && fields.iter().any(is_guarded)
                {
                    context.report(LINT).at(
                        location.clone().key("object").key(key),
                        format!("the rule guards {}, but tests the object that its stored value names, and not the one that the new value names", operand.path),
                        format!("add from: incoming to the {key}, or from: stored if that is intended"),
                    );
                }
            }
        }
    }
}
