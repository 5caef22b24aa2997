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

use crate::lint::conditions::{is_lookup_of, looks_up_own_namespace};
use crate::lint::editable_labels::example_labels;
use crate::lint::label_edits::LabelEdits;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("liftable-namespace-label");

pub(super) fn check(context: &RuleContext<'_>) {
    let guards = LazyCell::new(|| context.policy_set.namespace_guards(context.rule));
    for site in context.conditions() {
        let is_mutable_entry = site.when.paths.is_some() && site.when.check.is_none();
        let path = &site.condition.subject.path;
        if looks_up_own_namespace(site.condition)
            && *path != paths::label(paths::NAMESPACE_NAME_LABEL)
            && is_editable(site.condition, is_mutable_entry, &guards)
        {
            context.report(LINT).at(
                site.location(),
                format!("anyone who may update the Namespace can edit its {path}, which this condition depends on"),
                format!("add a rule with apiGroups: [\"\"], kinds: [Namespace] and {path} in createOnly"),
            );
        }
    }
}

/// Whether no guard stops the edits that make a condition fail, or for a `mutable` entry make it hold.
fn is_editable(condition: &Condition, is_mutable_entry: bool, guards: &[&Rule]) -> bool {
    let known = |theirs: &Condition| is_lookup_of(condition, theirs).then_some(!is_mutable_entry);
    let subject = &condition.subject;
    example_labels(&subject.path, guards).iter().any(|label| {
        let edits = LabelEdits::failing_condition(condition, subject, label, guards);
        edits.is_some_and(|edits| {
            let edits = edits.reversed_if(is_mutable_entry);
            !guards
                .iter()
                .any(|guard| edits.are_prevented_by(guard, label, &known))
        })
    })
}
