//! Describes the requests on which a rule may do more than allow silently.

use field_guard_apiserver::kinds::Catalog;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{
    Action, Check, Condition, Exception, Operation, PolicyRole, Rule, Scale, Settings,
};
use field_guard_policy::walk::Scope;

use super::create_only;
use super::expr::Expr;
use super::field_mask::FieldMask;
use super::managed_fields::may_have_takeover;
use super::permitted;
use super::shape::Shape;
use crate::rule_facts::paths_read;

/// What must be true of a request for a rule to report a violation.
///
/// The criteria may match more requests than the rule does, but never fewer.
pub struct MatchCriteria<'s> {
    /// The rule, which selects the kinds, namespaces and names, and has the conditions.
    pub rule: &'s Rule,
    /// The shape of the objects that it selects.
    pub shape: Shape<'s>,
    /// The request's client matches one of these. `None` matches anyone.
    pub exceptions: Option<Vec<&'s Exception>>,
    /// The request makes one of these changes.
    pub triggers: Triggers,
    /// The same triggers without the changes that `allow` plainly permits, if there are any.
    pub narrower_triggers: Option<Triggers>,
}

/// The changes that can violate a rule.
#[derive(Default)]
pub struct Triggers {
    /// Whether deleting an object that is not yet terminating is one.
    pub deletion: bool,
    /// Creating an object that has a value in this mask.
    pub creation: FieldMask,
    /// Updating an object in one of these ways.
    pub update: Vec<Change>,
    /// Updating a Scale in this way.
    pub scale: Change,
    /// Updating an object so that its `managedFields` differ, and pass this test.
    pub ownership: Option<Expr>,
}

/// An update after which the object differs within a mask, unless the difference is permitted.
pub struct Change {
    /// The parts of the object that matter.
    pub mask: FieldMask,
    /// Tests whether the difference is certain to be permitted.
    pub is_permitted: Expr,
}

impl From<FieldMask> for Change {
    fn from(mask: FieldMask) -> Change {
        let is_permitted = Expr::False;
        Change { mask, is_permitted }
    }
}

impl Default for Change {
    fn default() -> Change {
        FieldMask::Nothing.into()
    }
}

impl<'s> MatchCriteria<'s> {
    /// Returns the criteria of a rule that can act in the settings' role.
    pub fn of(settings: &'s Settings, rule: &'s Rule, built_in: &'s Catalog) -> Self {
        let only_reverts = settings.role == Some(PolicyRole::Revert);
        let has_effect =
            |action: Action| action == Action::Revert || (!only_reverts && action != Action::Allow);
        let exceptions = settings
            .exceptions_of(rule)
            .filter(|exception| has_effect(exception.action));
        let checks = || {
            let all = rule.checks();
            all.filter(|check| !only_reverts || check.info().can_be_reverted)
        };
        let shape = Shape::of_rule(rule, built_in);
        let allows_changes = rule.create_only.iter().any(|entry| !entry.allow.is_empty());
        MatchCriteria {
            rule,
            exceptions: (!has_effect(rule.action)).then(|| exceptions.collect()),
            triggers: triggers(rule, checks(), None),
            narrower_triggers: allows_changes.then(|| triggers(rule, checks(), Some(&shape))),
            shape,
        }
    }
}

/// Returns the changes that can violate some of a rule's checks. With the shape of its objects, they
/// leave out what `allow` plainly permits.
fn triggers<'r>(
    rule: &'r Rule,
    checks: impl Iterator<Item = Check<'r>>,
    shape: Option<&Shape<'_>>,
) -> Triggers {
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
                let changes = create_only::changes(rule, &pairing, shape);
                triggers.update.extend(changes);
                for entry in check.entries() {
                    match entry.default_from {
                        // Another member may come to have the key.
                        Some(operand) if operand.same_key.is_some() => {
                            on_update.push(prefix_before_wildcards(&operand.path))
                        }
                        Some(operand) => on_update.extend(operand.paths_from_root(entry.paths)),
                        None => {}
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
        if let Some(scale) = rule.scale.as_ref().filter(|_| check.info().checks_scale) {
            let replicas = Path::from_steps(Scale::REPLICAS.map(Step::field).into());
            triggers.scale = FieldMask::covering(&[replicas]).into();
            if shape.is_some() {
                triggers.scale.is_permitted = permitted::scaling(rule, &scale.replicas_path());
            }
        }
    }
    triggers.creation = FieldMask::covering(&on_create);
    let mask = FieldMask::new(Scope::Everything, &on_update, &[], &pairing);
    triggers.update.push(mask.into());
    triggers
}

fn prefix_before_wildcards(path: &Path) -> Path {
    let prefix = path.steps().iter().take_while(|step| !step.is_wildcard());
    Path::from_steps(prefix.cloned().collect())
}
