//! Finds a label in `objectSelector` that anyone who may update the object can edit. After that edit,
//! the object is no longer sent to the policy.
//!
//! **Fix:** Add the label to `createOnly`.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelectorRequirement;

use crate::lint::conditions::reads_only_stored;
use crate::lint::editable_labels::{EditableLabel, LabelDependency};
use crate::lint::label_edits::{LabelEdits, valid_requirements};
use crate::lint::policy_set::PolicySet;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("liftable-object-selector");

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    for requirement in valid_requirements(installation.chosen.object_selector.as_ref()) {
        let mut rules = context.policy.settings.rules.iter();
        let editable = rules.find_map(|rule| find_editable(context.policy_set, rule, &requirement));
        if let Some(EditableLabel { edit, fix }) = editable {
            context.report(LINT).at_spec(
                "objectSelector",
                format!("anyone who may update an object can {edit}, and then it is no longer sent to {}", installation.name),
                fix,
            );
        }
    }
}

/// The requirement's label, if a user can edit it on one of the rule's objects so that it fails.
fn find_editable(
    policy_set: PolicySet<'_>,
    rule: &Rule,
    requirement: &LabelSelectorRequirement,
) -> Option<EditableLabel> {
    let mut true_conditions: Vec<&Condition> = rule.when.iter().collect();
    true_conditions.retain(|condition| reads_only_stored(condition));
    let dependency = LabelDependency {
        rule,
        whose: &format!("rule {}'s", rule.name),
        path: &paths::label(&requirement.key),
        guards: &policy_set.covering(rule),
        // The edit itself is sent to the policy, since the stored object matches the selector.
        can_guard_itself: true,
        true_conditions: &true_conditions,
    };
    dependency.find_editable(policy_set, |label, rules| {
        Some(LabelEdits::failing_requirement(requirement, label, rules))
    })
}
