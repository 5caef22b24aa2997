//! What a rule reads, what it looks up, and whether it can deny or revert.
//!
//! Every answer comes from the facts that the policy's own checks declare, so it cannot disagree with
//! what the policy does.

use std::collections::BTreeSet;

use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{
    Action, Condition, EntryInfo, Location, Operation, PolicyRole, Rule, Settings, Target,
};

/// The RBAC verbs that policy-server needs for a list, which it answers from a watch.
pub(crate) const LIST_VERBS: [&str; 2] = ["list", "watch"];

/// One of the two parts of an object that the API server may accept through different requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectPart {
    /// The `status` field.
    Status,
    /// Every other field, and the object as a whole.
    Main,
}

impl ObjectPart {
    fn containing(path: &Path) -> ObjectPart {
        match path.steps().first().and_then(Step::literal_key) {
            Some("status") => ObjectPart::Status,
            _ => ObjectPart::Main,
        }
    }
}

/// Returns the operations on which the rule checks something in one part of an object.
pub fn operations_for(rule: &Rule, part: ObjectPart) -> BTreeSet<Operation> {
    let is_in_part = |entry: EntryInfo<'_>| match entry.paths {
        [] => part == ObjectPart::Main,
        paths => paths
            .iter()
            .any(|path| ObjectPart::containing(path) == part),
    };
    rule.checks()
        .filter(|check| check.entries().any(is_in_part))
        .flat_map(|check| check.info().operations)
        .copied()
        .collect()
}

/// Returns whether an update that changes something at or under `field` could violate the rule.
pub fn checks_updates_of(rule: &Rule, field: &Path) -> bool {
    rule.checks()
        .filter(|check| check.runs_for(Operation::Update))
        .flat_map(|check| check.entries())
        .any(|entry| paths_read(&entry).iter().any(|path| path.overlaps(field)))
}

/// Returns the kinds that the rule looks up or lists, each with its location in the rule.
pub(crate) fn lookup_targets(rule: &Rule) -> Vec<(Location, &Target)> {
    [condition_lookup_targets(rule), reference_targets(rule)].concat()
}

/// Returns the kinds that the rule's conditions look up. A policy that only reverts needs no others.
pub(crate) fn condition_lookup_targets(rule: &Rule) -> Vec<(Location, &Target)> {
    [object_targets(rule), listed_targets(rule)].concat()
}

/// Returns the kinds of which the rule reads single objects, in conditions and references.
pub(crate) fn read_targets(rule: &Rule) -> Vec<(Location, &Target)> {
    [object_targets(rule), reference_targets(rule)].concat()
}

/// Returns the kinds that the rule's `anyObject` and `noObject` conditions list.
pub(crate) fn listed_targets(rule: &Rule) -> Vec<(Location, &Target)> {
    let listed = conditions(rule)
        .into_iter()
        .filter_map(|(location, condition)| {
            let query = condition.subject.query()?;
            Some((location.key(condition.operator()), &query.target))
        });
    listed.collect()
}

/// Returns the kind of each `object` in the rule's conditions.
fn object_targets(rule: &Rule) -> Vec<(Location, &Target)> {
    let mut targets = Vec::new();
    for (outer, condition) in conditions(rule) {
        for (inner, operand) in condition.operands() {
            if let Some(object) = &operand.object {
                targets.push((outer.clone().join(inner).key("object"), &object.target));
            }
        }
    }
    targets
}

/// Returns the `targets` of the rule's references.
fn reference_targets(rule: &Rule) -> Vec<(Location, &Target)> {
    let mut targets = Vec::new();
    for check in rule.checks() {
        for (entry, info) in check.entries().enumerate() {
            for (index, target) in info.targets.iter().enumerate() {
                targets.push((check.location(entry).key("targets").index(index), target));
            }
        }
    }
    targets
}

/// Returns the conditions of the rule and its entries, each with its location in the rule.
fn conditions(rule: &Rule) -> Vec<(Location, &Condition)> {
    let mut all = Vec::new();
    for when in rule.when_clauses() {
        let numbered = when.conditions.iter().enumerate();
        all.extend(numbered.map(|(index, condition)| (when.location(index), condition)));
    }
    all
}

/// Returns the kinds that `targets_of` finds in any of the rules.
pub(crate) fn distinct_targets(
    settings: &Settings,
    targets_of: fn(&Rule) -> Vec<(Location, &Target)>,
) -> BTreeSet<&Target> {
    let targets = settings.rules.iter().flat_map(targets_of);
    targets.map(|(_, target)| target).collect()
}

/// Returns whether some request can make `rule`, which belongs to `settings`, revert a value.
pub fn may_revert(settings: &Settings, rule: &Rule) -> bool {
    rule.can_be_reverted() && actions(settings, rule).any(|action| action == Action::Revert)
}

/// Returns whether `rule`, which belongs to `settings`, denies some request with this operation.
pub fn may_deny(settings: &Settings, rule: &Rule, operation: Operation) -> bool {
    rule.checks()
        .filter(|check| check.runs_for(operation))
        .filter(|check| check.entries().any(|entry| !entry.only_warns))
        .any(|check| {
            actions(settings, rule).any(|action| rule.action_for(check, action).can_deny())
        })
}

/// Returns whether a rule's groups and kinds include Namespace.
pub(crate) fn may_select_namespaces(rule: &Rule) -> bool {
    rule.api_groups.matches("") && rule.kinds.matches("Namespace")
}

/// Returns the rules that have an `ownership` check and can act in the settings' role.
pub fn ownership_rules(settings: &Settings) -> impl Iterator<Item = &Rule> {
    active_rules(settings).filter(|rule| !rule.ownership.is_empty())
}

/// Returns the rules that can act in the settings' role.
pub(crate) fn active_rules(settings: &Settings) -> impl Iterator<Item = &Rule> {
    let only_reverts = settings.role == Some(PolicyRole::Revert);
    settings
        .rules
        .iter()
        .filter(move |rule| !only_reverts || (may_revert(settings, rule) && !settings.is_trial))
}

/// Returns the actions of the rule's exceptions, and then its own.
fn actions<'s>(settings: &'s Settings, rule: &'s Rule) -> impl Iterator<Item = Action> {
    settings
        .exceptions_of(rule)
        .map(|exception| exception.action)
        .chain([rule.action])
}

/// Returns every path that an entry reads, starting from the root of the object.
pub(crate) fn paths_read(entry: &EntryInfo<'_>) -> Vec<Path> {
    let mut paths = entry.paths.to_vec();
    for shadow in entry.shadows.iter().flat_map(|shadows| shadows.values()) {
        for parent in entry.paths.iter().flat_map(possible_parent_maps) {
            paths.push(Path::from_steps([parent, shadow.steps()].concat()));
        }
    }
    if let Some(operand) = entry.default_from {
        paths.extend(operand.paths_from_root(entry.paths));
    }
    paths
}

/// Returns the steps to the nearest map above what a path selects. There can be several candidates,
/// because `*` can step into a map or into a list.
fn possible_parent_maps(path: &Path) -> Vec<&[Step]> {
    let mut parents = Vec::new();
    let mut steps = path.steps();
    while let Some((last, before)) = steps.split_last() {
        if matches!(last, Step::Field(_) | Step::Every) {
            parents.push(before);
        }
        if matches!(last, Step::Field(_)) {
            break;
        }
        steps = before;
    }
    parents
}
