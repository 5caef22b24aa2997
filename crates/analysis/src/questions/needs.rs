//! What a rule needs from its installation: requests, look-ups, and the right to mutate.

use std::collections::BTreeSet;

use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{
    Action, EntryFacts, Location, Operation, Rule, Settings, Target,
};

/// The two parts of an object that the API server may take different requests for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Status,
    /// All else, and the object as a whole.
    Main,
}

impl Part {
    fn of(path: &Path) -> Part {
        match path.steps().first().and_then(Step::literal_key) {
            Some("status") => Part::Status,
            _ => Part::Main,
        }
    }
}

pub trait RuleNeeds {
    /// The operations that some check judges for the sake of a part.
    fn operations_for(&self, part: Part) -> BTreeSet<Operation>;

    /// Whether an update that changes something at or under a place could be a violation.
    fn minds_updates_of(&self, place: &Path) -> bool;

    /// The kinds that it looks up, each with its place in the rule.
    fn targets(&self) -> Vec<(Location, &Target)>;

    /// Those of [`Rule::targets`] that a policy which only reverts looks up too.
    fn targets_of_conditions(&self) -> Vec<(Location, &Target)>;
}

impl RuleNeeds for Rule {
    fn operations_for(&self, part: Part) -> BTreeSet<Operation> {
        let is_about_it = |entry: EntryFacts<'_>| match entry.paths {
            [] => part == Part::Main,
            paths => paths.iter().any(|path| Part::of(path) == part),
        };
        let checks = self.checks().filter(|it| it.entries().any(is_about_it));
        let operations = checks.flat_map(|check| check.facts().operations);
        operations.copied().collect()
    }

    fn minds_updates_of(&self, place: &Path) -> bool {
        let checks = self.checks().filter(|it| it.judges(Operation::Update));
        let mut entries = checks.flat_map(|check| check.entries());
        entries.any(|entry| paths_read(&entry).iter().any(|path| path.overlaps(place)))
    }

    fn targets(&self) -> Vec<(Location, &Target)> {
        let mut targets = self.targets_of_conditions();
        for check in self.checks() {
            for (entry, facts) in check.entries().enumerate() {
                let place = |index| check.location(entry).key("targets").index(index);
                targets.extend((0..).map(place).zip(facts.targets));
            }
        }
        targets
    }

    fn targets_of_conditions(&self) -> Vec<(Location, &Target)> {
        let mut targets = Vec::new();
        for when in self.whens() {
            for (index, condition) in when.conditions.iter().enumerate() {
                let place = || when.location(index).key("object");
                targets.extend(condition.object.as_ref().map(|it| (place(), &it.target)));
            }
        }
        targets
    }
}

pub trait SettingsNeeds {
    /// Whether some request can make one of these settings' rules put a value back.
    fn may_revert(&self, rule: &Rule) -> bool;

    /// Whether one of these settings' rules denies some request with this operation.
    fn may_deny(&self, rule: &Rule, operation: Operation) -> bool;

    fn actions_of<'s>(&'s self, rule: &'s Rule) -> impl Iterator<Item = Action>;
}

impl SettingsNeeds for Settings {
    fn may_revert(&self, rule: &Rule) -> bool {
        rule.can_be_reverted() && self.actions_of(rule).any(|it| it == Action::Revert)
    }

    fn may_deny(&self, rule: &Rule, operation: Operation) -> bool {
        let mut checks = rule.checks().filter(|it| it.judges(operation));
        checks.any(|check| {
            let mut actions = self.actions_of(rule);
            check.entries().any(|entry| !entry.only_warns)
                && actions.any(|action| rule.action_for(check, action).can_deny())
        })
    }

    fn actions_of<'s>(&'s self, rule: &'s Rule) -> impl Iterator<Item = Action> {
        let exceptions = self.exceptions_of(rule).map(|it| it.action);
        exceptions.chain([rule.action])
    }
}

/// Every path that an entry reads, from the top of the object.
pub fn paths_read(entry: &EntryFacts<'_>) -> Vec<Path> {
    let mut paths = entry.paths.to_vec();
    for shadow in entry.shadows.into_iter().flat_map(|it| it.values()) {
        let holders = entry.paths.iter().flat_map(possible_holders);
        paths.extend(holders.map(|it| Path::from_steps([it, shadow.steps()].concat())));
    }
    if let Some(operand) = entry.default_from {
        paths.extend(operand.paths_from_top(entry.paths));
    }
    paths
}

/// The steps to the map that holds what a path selects. A `*` may go into a map or a list, so there
/// can be several.
fn possible_holders(path: &Path) -> Vec<&[Step]> {
    let mut holders = Vec::new();
    let mut steps = path.steps();
    while let Some((last, before)) = steps.split_last() {
        if matches!(last, Step::Field(_) | Step::Every) {
            holders.push(before);
        }
        if matches!(last, Step::Field(_)) {
            break;
        }
        steps = before;
    }
    holders
}
