//! Which requests can get more from a rule than a silent admission.

use super::prelude::*;
use serde_json::Value;

use super::needs::paths_read;
use super::watch::{Watch, Watcher};
use field_guard_policy::checks::KUBECTL;
use field_guard_policy::glob::{Glob, Globs};
use field_guard_policy::managed_fields::Alias;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{
    Action, Check, Condition, Operation, Ownership, PolicyRole, Predicate, Rule, Scale, Settings,
    Source,
};
use field_guard_policy::value::{Compare, Values};
use field_guard_policy::walk::Scope;

/// All that a request must be for a rule to object to it, besides being for the rule's kinds. It may
/// say less than the rule does, and never more.
pub struct Interest<'s> {
    pub namespaces: Option<&'s Globs>,
    pub names: Option<&'s Globs>,
    /// It comes from one of these. `None` means anyone.
    pub requesters: Option<Vec<Requester<'s>>>,
    /// All of these hold.
    pub conditions: Vec<Precondition<'s>>,
    /// And it does one of these.
    pub triggers: Triggers,
}

#[derive(Clone)]
pub struct Triggers {
    /// It deletes an object that is not terminating.
    pub deletion: bool,
    /// It creates an object that has something here.
    pub creation: Watch,
    /// It updates an object so that one of these differs.
    pub update: Vec<Watch>,
    /// It changes this in a Scale.
    pub scale: Watch,
    /// It updates an object so that a manager claims something new.
    pub takeovers: Vec<Takeover>,
}

/// What an exception asks of who makes a request, and how.
pub struct Requester<'s> {
    pub users: Option<&'s Globs>,
    pub groups: Option<&'s Globs>,
    pub dry_run: Option<bool>,
}

/// A condition on a path of plain keys.
pub struct Precondition<'s> {
    pub keys: Vec<&'s str>,
    pub from: Source,
    pub expected: Expected,
}

/// The listed values are all strings, or all booleans.
pub enum Expected {
    OneOf(Vec<Value>),
    NoneOf(Vec<Value>),
    Set,
    Unset,
}

#[derive(Clone)]
pub struct Takeover {
    /// The keys of the fields, as `managedFields` has them. All that is under each is meant.
    pub places: Vec<Vec<String>>,
    /// `None` means any manager.
    pub owners: Option<Vec<Glob>>,
    pub takers: Option<Vec<Glob>>,
}

pub trait SettingsInterest {
    /// One for each rule that can do anything in these settings' role.
    fn interests(&self) -> Vec<(&Rule, Interest<'_>)>;

    fn interest_of<'s>(&'s self, rule: &'s Rule, only_reverts: bool) -> Interest<'s>;
}

impl SettingsInterest for Settings {
    fn interests(&self) -> Vec<(&Rule, Interest<'_>)> {
        let only_reverts = self.role == Some(PolicyRole::Revert);
        let is_active = |rule: &&Rule| !only_reverts || (self.may_revert(rule) && !self.is_trial);
        let rules = self.rules.iter().filter(is_active);
        rules
            .map(|rule| (rule, self.interest_of(rule, only_reverts)))
            .collect()
    }

    fn interest_of<'s>(&'s self, rule: &'s Rule, only_reverts: bool) -> Interest<'s> {
        let is_heard = |action: Action| match only_reverts {
            true => action == Action::Revert,
            false => action != Action::Allow,
        };
        let exceptions = self.exceptions_of(rule).filter(|it| is_heard(it.action));
        let requesters = exceptions.map(|it| Requester {
            users: it.users.as_ref(),
            groups: it.groups.as_ref(),
            dry_run: it.dry_run,
        });
        let checks = (rule.checks()).filter(|it| !only_reverts || it.facts().can_be_reverted);
        Interest {
            namespaces: rule.namespaces.as_ref(),
            names: rule.names.as_ref(),
            requesters: (!is_heard(rule.action)).then(|| requesters.collect()),
            // A Scale keeps its count in another place than its parent may.
            conditions: (rule.when.iter().filter(|_| rule.scale.is_none()))
                .filter_map(precondition)
                .collect(),
            triggers: triggers(rule, checks),
        }
    }
}

fn triggers<'r>(rule: &'r Rule, checks: impl Iterator<Item = Check<'r>>) -> Triggers {
    let pairing = || rule.paths().into_iter().map(|it| it.path);
    let mut triggers = Triggers {
        deletion: false,
        creation: Watch::Nothing,
        update: Vec::new(),
        scale: Watch::Nothing,
        takeovers: Vec::new(),
    };
    let (mut created, mut updated) = (Vec::new(), Vec::new());
    for check in checks {
        let paths = || check.entries().flat_map(|it| it.paths).cloned();
        match check {
            Check::CreateOnly(_) => {
                let watcher = Watcher::new(Scope::Judged, pairing());
                let always_mutable = rule.mutable.iter().filter(|it| it.when.is_empty());
                let freed = Vec::from_iter(always_mutable.flat_map(|it| it.path.clone()));
                let watch = watcher.watch(&Vec::from_iter(paths()), &freed);
                for entry in check.entries() {
                    let fallbacks = entry.default_from.map(|it| it.paths_from_top(entry.paths));
                    updated.extend(fallbacks.into_iter().flatten());
                }
                triggers.update.push(watch);
            }
            Check::DenyDelete => triggers.deletion = true,
            // Each of these tolerates what the stored object has already.
            Check::References(_) | Check::EscapeHatches(_) | Check::Forbidden(_) => {
                for entry in check.entries() {
                    updated.extend(paths_read(&entry));
                    // What it has counts as held only where its item met the conditions.
                    if entry.when.iter().any(Condition::reads_item) {
                        updated.extend(entry.paths.iter().map(before_its_wildcards));
                    }
                }
            }
            Check::Ownership(entries) => {
                let takeovers = entries.iter().map(|it| takeover(rule, it));
                triggers.takeovers.extend(takeovers);
            }
        }
        if check.judges(Operation::Create) {
            created.extend(paths());
        }
        if check.facts().judges_scale && rule.scale.is_some() {
            let count = Path::from_steps(Scale::REPLICAS.map(Step::field).into());
            triggers.scale = Watcher::new(Scope::Everything, []).watch(&[count], &[]);
        }
    }
    triggers.creation = Watcher::new(Scope::Everything, []).watch(&created, &[]);
    let watch = Watcher::new(Scope::Everything, pairing()).watch(&updated, &[]);
    triggers.update.push(watch);
    triggers
}

fn before_its_wildcards(path: &Path) -> Path {
    let first_wildcard = path.steps().iter().take_while(|it| !it.is_wildcard());
    Path::from_steps(first_wildcard.cloned().collect())
}

fn takeover(rule: &Rule, entry: &Ownership) -> Takeover {
    let keys = |path: &Path| -> Vec<String> {
        let keys = path.steps().iter().map_while(Step::literal_key);
        keys.map(str::to_owned).collect()
    };
    let mut places: Vec<Vec<String>> = entry.path.iter().map(keys).collect();
    if rule.api_groups.matches("") && rule.kinds.matches("Secret") {
        let respelt = |place: &Vec<String>| {
            let (first, rest) = place.split_first()?;
            let written = Alias::STRING_DATA.written_name(first)?;
            Some([&[written.to_owned()], rest].concat())
        };
        places.extend(Vec::from_iter(places.iter().filter_map(respelt)));
    }
    Takeover {
        places,
        owners: entry.owned_by.as_ref().map(with_all_names_of_kubectl),
        takers: entry.taken_by.as_ref().map(with_all_names_of_kubectl),
    }
}

fn with_all_names_of_kubectl(managers: &Globs) -> Vec<Glob> {
    let mut all = managers.to_vec();
    if KUBECTL.iter().any(|name| managers.matches(name)) {
        let missing = KUBECTL.iter().filter(|name| !managers.matches(name));
        all.extend(missing.map(|name| Glob::exactly(name)));
    }
    all
}

/// `None` for a condition that is too hard to restate, which is then taken to hold.
fn precondition(condition: &Condition) -> Option<Precondition<'_>> {
    let listed = |values: &Values| {
        let values = values.iter().map(|it| serde_json::to_value(it).ok());
        let values: Vec<Value> = values.collect::<Option<_>>()?;
        let are_alike = values.iter().all(Value::is_string) || values.iter().all(Value::is_boolean);
        (are_alike && condition.compare.unwrap_or_default() == Compare::Exact).then_some(values)
    };
    let subject = Some(&condition.subject).filter(|_| condition.object.is_none())?;
    Some(Precondition {
        keys: subject.path.plain_keys()?,
        from: subject.source(),
        expected: match (&condition.predicate, condition.is_negated) {
            (Predicate::In(values), false) => Expected::OneOf(listed(values)?),
            (Predicate::In(values), true) => Expected::NoneOf(listed(values)?),
            (Predicate::Exists, true) => Expected::Unset,
            // Each of these needs a value to pass.
            (
                Predicate::Exists
                | Predicate::Matches(_)
                | Predicate::SameAs(_)
                | Predicate::Ordered(..),
                false,
            ) => Expected::Set,
            (Predicate::Changed, _) | (_, true) => return None,
        },
    })
}
