//! Describes the requests on which a rule may do more than allow silently.

use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{
    Action, Check, Condition, Exception, Operation, PolicyRole, Rule, Scale, Settings,
};
use field_guard_policy::walk::Scope;

use super::expr::BoolExpr;
use super::field_mask::FieldMask;
use super::managed_fields::may_have_takeover;
use crate::rule_facts::{active_rules, paths_read};

/// What must be true of a request for a rule to report a violation.
///
/// The criteria may match more requests than the rule does, but never fewer.
pub struct MatchCriteria<'s> {
    /// The rule, which selects the kinds, namespaces and names, and has the conditions.
    pub rule: &'s Rule,
    /// The request's client matches one of these. `None` matches anyone.
    pub exceptions: Option<Vec<&'s Exception>>,
    /// The request makes one of these changes.
    pub triggers: Triggers,
}

/// The changes that can violate a rule.
#[derive(Default)]
pub struct Triggers {
    /// Whether deleting an object that is not yet terminating is one.
    pub deletion: bool,
    /// Creating an object that has a value in this mask.
    pub creation: FieldMask,
    /// Updating an object so that it differs in one of these masks.
    pub update: Vec<FieldMask>,
    /// Updating a Scale so that it differs in this mask.
    pub scale: FieldMask,
    /// Updating an object so that its `managedFields` differ, and pass this test.
    pub ownership: Option<BoolExpr>,
}

/// Returns the criteria of each rule that can act in the settings' role.
pub fn match_criteria(settings: &Settings) -> Vec<MatchCriteria<'_>> {
    let only_reverts = settings.role == Some(PolicyRole::Revert);
    let has_effect =
        |action: Action| action == Action::Revert || (!only_reverts && action != Action::Allow);
    let criteria = active_rules(settings).map(|rule| {
        let exceptions = settings
            .exceptions_of(rule)
            .filter(|exception| has_effect(exception.action));
        let checks = rule
            .checks()
            .filter(|check| !only_reverts || check.info().can_be_reverted);
        MatchCriteria {
            rule,
            exceptions: (!has_effect(rule.action)).then(|| exceptions.collect()),
            triggers: triggers(rule, checks),
        }
    });
    criteria.collect()
}

/// Returns the changes that can violate some of a rule's checks.
fn triggers<'r>(rule: &'r Rule, checks: impl Iterator<Item = Check<'r>>) -> Triggers {
    let pairing: Vec<&Path> = rule
        .paths()
        .into_iter()
        .map(|rule_path| rule_path.path)
        .collect();
    let mut triggers = Triggers::default();
    let (mut on_create, mut on_update) = (Vec::new(), Vec::new());
    for check in checks {
        let paths: Vec<Path> = check
            .entries()
            .flat_map(|entry| entry.paths)
            .cloned()
            .collect();
        match check {
            Check::CreateOnly(_) => {
                let always_mutable: Vec<Path> = rule
                    .mutable
                    .iter()
                    .filter(|entry| entry.when.is_empty())
                    .flat_map(|entry| entry.path.clone())
                    .collect();
                let mask = FieldMask::new(Scope::Checks, &paths, &always_mutable, &pairing);
                triggers.update.push(mask);
                for entry in check.entries() {
                    if let Some(operand) = entry.default_from {
                        on_update.extend(operand.paths_from_root(entry.paths));
                    }
                }
            }
            Check::DenyDelete => triggers.deletion = true,
            // These checks tolerate a violation that the stored object already has.
            Check::References(_) | Check::EscapeHatches(_) | Check::Forbidden(_) => {
                for entry in check.entries() {
                    on_update.extend(paths_read(&entry));
                    // A stored value is tolerated only if its list item met the conditions, so any
                    // change to the item matters.
                    if entry.when.iter().any(Condition::reads_item) {
                        on_update.extend(entry.paths.iter().map(prefix_before_wildcards));
                    }
                }
            }
            Check::Ownership(entries) => {
                triggers.ownership = Some(may_have_takeover(rule, entries))
            }
        }
        if check.runs_for(Operation::Create) {
            on_create.extend(paths);
        }
        if check.info().checks_scale && rule.scale.is_some() {
            let replicas = Path::from_steps(Scale::REPLICAS.map(Step::field).into());
            triggers.scale = FieldMask::covering(&[replicas]);
        }
    }
    triggers.creation = FieldMask::covering(&on_create);
    let mask = FieldMask::new(Scope::Everything, &on_update, &[], &pairing);
    triggers.update.push(mask);
    triggers
}

fn prefix_before_wildcards(path: &Path) -> Path {
    let prefix = path.steps().iter().take_while(|step| !step.is_wildcard());
    Path::from_steps(prefix.cloned().collect())
}
