//! Finds a label or an annotation that a condition reads, and that anyone who may update the object
//! can edit. One request can then turn the rule or an entry off, or a `mutable` entry on, and a second
//! request can make the guarded change. A label that is looked up in the rule's own object, as a rule
//! with `scale` does, counts too.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [ConfigMap]
//! when: [{path: metadata.labels.tier, in: [gold]}]
//! createOnly: [data]
//! ```
//!
//! **Fix:** Add the label to `createOnly` with no options, in a rule that has no exception for
//! everyone. It is not enough to freeze it with the listed value as its `default`, or under a looser
//! `compare` or `precision` than the condition's.
//!
//! This lint skips the cases that it cannot be sure of:
//!
//! - `changed`, and a label that is compared with its own stored value;
//! - the incoming value of a label that is all that the entry guards. The same goes for a rule, except
//!   with `in`, `notIn` and `exists`;
//! - an entry whose paths overlap those of other entries, since the entry that takes over may be stricter;
//! - a `mutable` entry with several conditions;
//! - a label that is compared with another field, and frozen under a looser `compare` or `precision`,
//!   other than `ignoreCase`;
//! - a label that is frozen with `defaultFrom`, although it can be removed while the other field has
//!   its value.

use std::cell::LazyCell;
use std::ptr;

use field_guard_policy::settings::Side;

use crate::lint::conditions::{compares_field_with_itself, looks_up_own_object, reads_only_stored};
use crate::lint::editable_labels::{EditableLabel, LabelDependency};
use crate::lint::label_edits::LabelEdits;
use crate::lint::prelude::*;
use crate::lint::selection::checks_deletion;

pub(super) const LINT: Lint = Lint::error("liftable-condition");

/// What a user gains by changing the outcome of a `when`.
#[derive(Clone, Copy, PartialEq)]
enum Gain {
    RuleOff,
    EntryOff,
    MutableOn,
}

pub(super) fn check(context: &RuleContext<'_>) {
    let rule = context.rule;
    let guards = LazyCell::new(|| context.policy_set.covering(rule));
    for when in &context.when_clauses {
        let Some(gain) = gain_from(rule, when) else {
            continue;
        };
        let mut true_conditions: Vec<&Condition> = rule.when.iter().collect();
        if gain == Gain::EntryOff {
            true_conditions.extend(when.conditions);
        }
        true_conditions.retain(|condition| reads_only_stored(condition) && !condition.reads_item());

        let consequence = match gain {
            Gain::RuleOff => "turn the rule off",
            Gain::EntryOff => "turn the entry off",
            Gain::MutableOn => "make these paths mutable",
        };
        for site in ConditionContext::all_in(when) {
            let condition = site.condition;
            // Comparing a field with itself tests what a request does to it.
            let is_looked_up =
                looks_up_own_object(condition, rule) && !compares_field_with_itself(condition);
            let looked_up = is_looked_up.then(|| (site.location(), &condition.subject));
            for (location, operand) in site.own_object_operands().chain(looked_up) {
                if operand.starts_at_item() || restricts_new_value(rule, site, operand) {
                    continue;
                }
                let dependency = LabelDependency {
                    rule,
                    whose: "this rule's",
                    path: &operand.path,
                    guards: &guards,
                    can_guard_itself: can_guard_itself(rule, site, operand),
                    true_conditions: &true_conditions,
                };
                let editable = dependency.find_editable(context.policy_set, |label, rules| {
                    let edits = LabelEdits::failing_condition(condition, operand, label, rules)?;
                    Some(edits.reversed_if(gain == Gain::MutableOn))
                });
                if let Some(EditableLabel { edit, fix }) = editable {
                    let message = format!(
                        "anyone who may update the object can {edit}, and so {consequence}"
                    );
                    context.report(LINT).at(location, message, fix);
                }
            }
        }
    }
}

/// What a user is sure to gain by changing the outcome of a `when`. If an entry stops applying, an
/// overlapping entry takes over, and that may be the stricter one.
fn gain_from(rule: &Rule, when: &WhenClause<'_>) -> Option<Gain> {
    let Some(paths) = when.paths else {
        return Some(Gain::RuleOff);
    };
    let mut others = rule.paths();
    others.retain(|other| other.check.is_some() && !ptr::eq(other.when, when.conditions));
    let overlaps_another = |path: &Path| others.iter().any(|other| other.path.overlaps(path));
    match (when.check, when.conditions) {
        (Some(_), _) => (!paths.iter().all(overlaps_another)).then_some(Gain::EntryOff),
        (None, [_]) if paths.iter().any(overlaps_another) => Some(Gain::MutableOn),
        // The user would have to satisfy the `mutable` entry's other conditions too.
        (None, _) => None,
    }
}

/// Whether a condition only says which new values the one guarded field may take.
fn restricts_new_value(rule: &Rule, site: ConditionContext<'_>, operand: &Operand) -> bool {
    let selects_objects = matches!(
        site.condition.predicate,
        Predicate::In(_) | Predicate::Exists
    );
    let is_only_guarded_field = match site.when.paths {
        Some(paths) => paths.iter().all(|path| *path == operand.path),
        // In a rule's own `when`, `in` and `exists` select objects, so they are still reported.
        None => {
            !selects_objects
                && !checks_deletion(rule)
                && rule.paths().iter().all(|entry| *entry.path == operand.path)
        }
    };
    operand.side() == Side::Incoming && is_only_guarded_field
}

/// Whether the rule still runs during an edit of the label that an operand reads.
fn can_guard_itself(rule: &Rule, site: ConditionContext<'_>, operand: &Operand) -> bool {
    let is_looked_up =
        site.condition.object().is_some() && ptr::eq(operand, &site.condition.subject);
    if is_looked_up {
        // A rule that tests for a new replica count does not run when only a label is edited.
        rule.when.iter().all(reads_only_stored)
    } else {
        operand.side() == Side::Stored || site.when.paths.is_some()
    }
}
