//! Finds a field that the `when` of a rule with `denyDelete` tests, and that no rule guards. One request
//! can change the field, and the next can delete the object.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Service]
//! when: [{path: spec.type, in: [LoadBalancer]}]
//! denyDelete: true
//! ```
//!
//! **Fix:** Add the field to `createOnly`.
//!
//! This lint skips labels and annotations, which [`liftable-condition`](#liftable-condition) covers. It
//! also skips `status`, the fields that the API server writes, and a few immutable fields such as a
//! Secret's `type`.

use field_guard_apiserver::kinds::builtin;
use field_guard_policy::value::is_label_map;

use crate::lint::conditions::{is_among, reads_name_or_namespace, reads_only_stored};
use crate::lint::guarded_paths::surely_guards;
use crate::lint::prelude::*;
use crate::lint::scenario::surely_holds;
use crate::lint::selection::checks_deletion;

pub(super) const LINT: Lint = Lint::warning("edit-then-delete");

pub(super) fn check(context: &RuleContext<'_>) {
    if !checks_deletion(context.rule) {
        return;
    }
    for site in context.conditions() {
        if site.when.paths.is_some() || matches!(site.condition.predicate, Predicate::Changed) {
            continue;
        }
        for (location, operand) in site.own_object_operands() {
            let field = &operand.path;
            if is_ordinary_field(operand)
                && !is_guarded(context, field)
                && !is_immutable(field, &context.kinds)
            {
                context.report(LINT).at(
                    location,
                    format!("no rule guards {field}, so a user can change it, and then delete the object in a second request"),
                    format!("add {field} to createOnly, in a rule whose when reads only stored values, or use --ignore edit-then-delete if that is intended"),
                );
            }
        }
    }
}

/// Whether an operand reads a field that an ordinary update can change, other than a label or an annotation.
fn is_ordinary_field(operand: &Operand) -> bool {
    let key_at = |index: usize| operand.path.steps().get(index).and_then(Step::literal_key);
    !matches!(key_at(0), Some("apiVersion" | "kind" | "status"))
        && !reads_name_or_namespace(operand)
        && !paths::is_server_written(&operand.path)
        && !is_label_map(key_at(0), key_at(1))
}

/// Whether some rule with no loophole is sure to guard a field of the objects that this rule protects.
fn is_guarded(context: &RuleContext<'_>, field: &Path) -> bool {
    let (rule, policy_set) = (context.rule, context.policy_set);
    let known = |condition: &Condition| {
        (reads_only_stored(condition) && is_among(condition, &rule.when)).then_some(true)
    };
    policy_set.covering(rule).into_iter().any(|other| {
        surely_holds(&other.rule.when, &known)
            && policy_set.loopholes(other, rule).is_empty()
            && surely_guards(other.rule, field, &known)
    })
}

/// Whether the API server itself refuses to change a field, in all of these kinds.
fn is_immutable(field: &Path, kinds: &[&Kind]) -> bool {
    let contains_field = |parent: &&str| {
        parent
            .parse()
            .is_ok_and(|path| paths::is_within(field, &path))
    };
    let is_immutable_in = |kind: &&Kind| builtin::immutable_fields(kind).iter().any(contains_field);
    !kinds.is_empty() && kinds.iter().all(is_immutable_in)
}
