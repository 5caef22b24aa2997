//! Finds a condition on a label or an annotation of the request's Namespace that no rule guards. Anyone
//! who may update the Namespace can change the outcome of the condition.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [ConfigMap]
//! when:
//!   - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
//!     path: metadata.labels.tier
//!     in: [gold]
//! createOnly: [data]
//! ```
//!
//! **Fix:** Add the label to `createOnly` in a rule for Namespaces.

use std::cell::LazyCell;

use field_guard_policy::settings::{Condition, Rule};

use crate::lint::conditions::{is_lookup_of, looks_up_own_namespace};
use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::editable_labels::example_labels;
use crate::lint::label_edits::LabelEdits;
use crate::lint::paths;
use crate::lint::rule_index::RuleQuery;
use crate::lint::selection::selects_namespace_objects;

pub(super) const LINT: Lint = Lint::warning("liftable-namespace-label", Topic::OtherObjects, 2);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    let rule = context.rule;
    let guards = LazyCell::new(|| {
        let mut guards = context
            .policy_set
            .strict_candidates(rule, &RuleQuery::namespaces_of(rule));
        guards.retain(|guard| selects_namespace_objects(guard, rule.namespaces.as_ref()));
        guards
    });
    for when in rule.when_clauses() {
        let is_mutable_entry = when.paths.is_some() && when.check.is_none();
        for (index, condition) in when.conditions.iter().enumerate() {
            let path = &condition.subject.path;
            if looks_up_own_namespace(condition)
                && *path != paths::label(paths::NAMESPACE_NAME_LABEL)
                && is_editable(condition, is_mutable_entry, &guards)
            {
                report.at(
                    when.location(index),
                    format!("anyone who may update the Namespace can edit its {path}, which this condition depends on"),
                    format!("add a rule with apiGroups: [\"\"], kinds: [Namespace] and {path} in createOnly"),
                );
            }
        }
    }
}

/// Whether no guard stops the edits that make a condition fail, or for a `mutable` entry make it hold.
fn is_editable(condition: &Condition, is_mutable_entry: bool, guards: &[&Rule]) -> bool {
    let known = |theirs: &Condition| is_lookup_of(condition, theirs).then_some(!is_mutable_entry);
    example_labels(&condition.subject.path, guards)
        .iter()
        .any(|label| {
            LabelEdits::failing_condition(condition, &condition.subject, label, guards).is_some_and(
                |edits| {
                    let edits = edits.reversed_if(is_mutable_entry);
                    !guards
                        .iter()
                        .any(|guard| edits.are_prevented_by(guard, label, &known))
                },
            )
        })
}
