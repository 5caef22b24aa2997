//! Finds a label in `objectSelector` that anyone who may update the object can edit. After that edit,
//! the object is no longer sent to the policy.
//!
//! **Fix:** Add the label to `createOnly`.

use field_guard_policy::settings::{Condition, Rule};

use crate::lint::conditions::reads_only_stored;
use crate::lint::context::PolicyContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::editable_labels::{EditableLabel, LabelDependency};
use crate::lint::label_edits::{LabelEdits, LabelRequirement};
use crate::lint::paths;
use crate::lint::policy_set::PolicySet;

pub(super) const LINT: Lint = Lint::error("liftable-object-selector", Topic::WholePolicies, 5);

pub(super) fn check(context: &PolicyContext<'_>, report: &mut Report<'_>) {
    let installation = context.installation;
    for requirement in LabelRequirement::all_in(installation.chosen.object_selector.as_ref()) {
        for rule in &context.policy.settings.rules {
            if let Some(label) = find_editable(context.policy_set, rule, &requirement) {
                report.at_spec(
                    "objectSelector",
                    format!("anyone who may update an object can {}, and then it is no longer sent to {}", label.edit(), installation.name),
                    label.fix(&format!("rule {}'s", rule.name)),
                );
                break;
            }
        }
    }
}

/// The requirement's label, if a user can edit it on one of the rule's objects so that it fails.
fn find_editable(
    policy_set: &PolicySet<'_>,
    rule: &Rule,
    requirement: &LabelRequirement,
) -> Option<EditableLabel> {
    let true_conditions: Vec<&Condition> = rule
        .when
        .iter()
        .filter(|condition| reads_only_stored(condition))
        .collect();
    let dependency = LabelDependency {
        rule,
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
