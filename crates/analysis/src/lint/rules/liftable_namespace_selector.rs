//! Finds a label in `namespaceSelector` other than `kubernetes.io/metadata.name`. Anyone who may update
//! a Namespace can edit the label, and so turn the policy off there.
//!
//! **Fix:** Select namespaces by name. Or freeze the label in a rule for Namespaces, and run `manifest`
//! again. That rule counts in any of the linted policies that has no selector, or that `manifest`
//! printed for Namespaces under the same selector.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelectorRequirement;

use crate::lint::exceptions::open_to_anyone;
use crate::lint::label_edits::{LabelEdits, valid_requirements};
use crate::lint::paths::NAMESPACE_NAME_LABEL;
use crate::lint::prelude::*;
use crate::lint::selection::selects_namespace_objects;
use crate::policy::Policy;

pub(super) const LINT: Lint = Lint::warning("liftable-namespace-selector");

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    let selector = &installation.chosen.namespace_selector;
    let covers_these_namespaces = |guard: &&&Policy| {
        guard.installation.as_ref().is_some_and(|other| {
            other.chosen.namespace_selector.is_none()
                || other.chosen.namespace_selector == *selector
        })
    };
    // A policy for Namespaces tests the selector in its `objectSelector`.
    let spec_key = match installation.spec.namespace_selector {
        Some(_) => "namespaceSelector",
        None => "objectSelector",
    };
    let all_guards = &context.policy_set.index.namespace_policies;
    for requirement in valid_requirements(selector.as_ref()) {
        let mut guards = all_guards.iter().filter(covers_these_namespaces);
        if requirement.key != NAMESPACE_NAME_LABEL
            && !guards.any(|guard| freezes_label(&guard.settings, &requirement))
        {
            context.report(LINT).at_spec(
                spec_key,
                format!("anyone who may update a Namespace can edit its label {}, and so turn {} off there", requirement.key, installation.name),
                format!("select by {NAMESPACE_NAME_LABEL}, or freeze the label in a rule for Namespaces and run field-guard manifest again"),
            );
        }
    }
}

/// Whether some rule refuses every edit that would make a Namespace fail a requirement.
fn freezes_label(settings: &Settings, requirement: &LabelSelectorRequirement) -> bool {
    let label = paths::label(&requirement.key);
    let rules: Vec<&Rule> = settings.rules.iter().collect();
    let edits = LabelEdits::failing_requirement(requirement, &label, &rules);
    rules.iter().any(|rule| {
        selects_namespace_objects(rule, None)
            && rule.action.can_deny()
            && open_to_anyone(settings, rule).is_empty()
            && edits.are_prevented_by(rule, &label, &|_| None)
    })
}
