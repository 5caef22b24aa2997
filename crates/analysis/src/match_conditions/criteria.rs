//! Describes the requests on which a rule may do more than allow silently.

use field_guard_policy::checks::KUBECTL_MANAGERS;
use field_guard_policy::glob::{Glob, Globs};
use field_guard_policy::managed_fields::Alias;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{
    Action, Check, Condition, Operation, Ownership, PolicyRole, Predicate, Rule, Scale, Settings,
    Side,
};
use field_guard_policy::value::{Compare, ValueList};
use field_guard_policy::walk::Scope;
use serde_json::Value;

use super::field_mask::{FieldMask, MaskBuilder};
use crate::rule_facts::{active_rules, paths_read};

/// What must be true of a request for a rule to report a violation.
///
/// The criteria may match more requests than the rule does, but never fewer.
pub struct MatchCriteria<'s> {
    /// The rule, which selects the kinds, namespaces and names.
    pub rule: &'s Rule,
    /// The request comes from one of these. `None` matches anyone.
    pub requesters: Option<Vec<Requester<'s>>>,
    /// All of these conditions hold.
    pub conditions: Vec<FieldCondition<'s>>,
    /// The request makes one of these changes.
    pub triggers: Triggers,
}

/// The changes that can violate a rule.
#[derive(Clone, Default)]
pub struct Triggers {
    /// Whether deleting an object that is not yet terminating is one.
    pub deletion: bool,
    /// Creating an object that has a value in this mask.
    pub creation: FieldMask,
    /// Updating an object so that it differs in one of these masks.
    pub update: Vec<FieldMask>,
    /// Updating a Scale so that it differs in this mask.
    pub scale: FieldMask,
    /// Updating an object so that a field manager takes over one of these fields.
    pub takeovers: Vec<TakeoverCriteria>,
}

/// What an exception requires of the client that makes a request.
pub struct Requester<'s> {
    /// The user names to match, or `None` for any.
    pub users: Option<&'s Globs>,
    /// The groups to match, or `None` for any.
    pub groups: Option<&'s Globs>,
    /// The required value of `dryRun`, if there is one.
    pub dry_run: Option<bool>,
}

/// One of a rule's conditions, on a path that has only literal keys.
pub struct FieldCondition<'s> {
    /// The keys of the path.
    pub keys: Vec<&'s str>,
    /// The object that the path is read from.
    pub from: Side,
    /// What the value must be.
    pub expected: ExpectedValue,
}

/// What a [`FieldCondition`] requires. Listed values are either all strings or all booleans.
pub enum ExpectedValue {
    /// One of these values.
    OneOf(Vec<Value>),
    /// None of these values.
    NoneOf(Vec<Value>),
    /// Any value.
    Set,
    /// No value.
    Unset,
}

/// The changes of ownership that one `ownership` entry forbids.
#[derive(Clone)]
pub struct TakeoverCriteria {
    /// The keys of each protected field, as `managedFields` names them. Nested fields are included.
    pub fields: Vec<Vec<String>>,
    /// The managers whose fields are protected, or `None` for any.
    pub owners: Option<Vec<Glob>>,
    /// The managers that must not take the fields, or `None` for any.
    pub takers: Option<Vec<Glob>>,
}

/// Returns the criteria of each rule that can act in the settings' role.
pub fn match_criteria(settings: &Settings) -> Vec<MatchCriteria<'_>> {
    active_rules(settings)
        .map(|rule| MatchCriteria::new(settings, rule))
        .collect()
}

impl<'s> MatchCriteria<'s> {
    fn new(settings: &'s Settings, rule: &'s Rule) -> Self {
        let only_reverts = settings.role == Some(PolicyRole::Revert);
        let has_effect = |action: Action| {
            if only_reverts {
                action == Action::Revert
            } else {
                action != Action::Allow
            }
        };
        let requesters = settings
            .exceptions_of(rule)
            .filter(|exception| has_effect(exception.action))
            .map(|exception| Requester {
                users: exception.users.as_ref(),
                groups: exception.groups.as_ref(),
                dry_run: exception.dry_run,
            });
        // A Scale may keep its replica count in another field than its parent does.
        let conditions = if rule.scale.is_none() {
            rule.when.iter().filter_map(field_condition).collect()
        } else {
            Vec::new()
        };
        let checks = rule
            .checks()
            .filter(|check| !only_reverts || check.info().can_be_reverted);
        MatchCriteria {
            rule,
            requesters: (!has_effect(rule.action)).then(|| requesters.collect()),
            conditions,
            triggers: triggers(rule, checks),
        }
    }
}

fn triggers<'r>(rule: &'r Rule, checks: impl Iterator<Item = Check<'r>>) -> Triggers {
    let all_paths = || rule.paths().into_iter().map(|rule_path| rule_path.path);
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
                let builder = MaskBuilder::new(Scope::Checked, all_paths());
                triggers.update.push(builder.build(&paths, &always_mutable));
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
                let takeovers = entries.iter().map(|entry| takeover_criteria(rule, entry));
                triggers.takeovers.extend(takeovers);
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
    let builder = MaskBuilder::new(Scope::Everything, all_paths());
    triggers.update.push(builder.build(&on_update, &[]));
    triggers
}

fn prefix_before_wildcards(path: &Path) -> Path {
    let prefix = path.steps().iter().take_while(|step| !step.is_wildcard());
    Path::from_steps(prefix.cloned().collect())
}

fn takeover_criteria(rule: &Rule, entry: &Ownership) -> TakeoverCriteria {
    let literal_prefix = |path: &Path| -> Vec<String> {
        let keys = path.steps().iter().map_while(Step::literal_key);
        keys.map(str::to_owned).collect()
    };
    let mut fields: Vec<Vec<String>> = entry.path.iter().map(literal_prefix).collect();
    if rule.api_groups.matches("") && rule.kinds.matches("Secret") {
        // A manager that writes `stringData` owns the key under that name, and not under `data`.
        let under_string_data = |keys: &Vec<String>| {
            let (first, rest) = keys.split_first()?;
            let alias = Alias::STRING_DATA.written_name(first)?;
            Some([&[alias.to_owned()], rest].concat())
        };
        let aliases: Vec<_> = fields.iter().filter_map(under_string_data).collect();
        fields.extend(aliases);
    }
    TakeoverCriteria {
        fields,
        owners: entry.owned_by.as_ref().map(with_kubectl_aliases),
        takers: entry.taken_by.as_ref().map(with_kubectl_aliases),
    }
}

/// Adds kubectl's other manager names if the globs match one of them.
fn with_kubectl_aliases(managers: &Globs) -> Vec<Glob> {
    let mut all = managers.to_vec();
    if KUBECTL_MANAGERS.iter().any(|name| managers.matches(name)) {
        let missing = KUBECTL_MANAGERS
            .iter()
            .filter(|name| !managers.matches(name));
        all.extend(missing.map(|name| Glob::literal_of(name)));
    }
    all
}

/// Returns `None` for a condition that is too hard to restate in CEL, which is then assumed to hold.
fn field_condition(condition: &Condition) -> Option<FieldCondition<'_>> {
    if condition.object.is_some() {
        return None;
    }
    let listed = |values: &ValueList| {
        let values: Vec<Value> = values
            .iter()
            .map(|value| serde_json::to_value(value).ok())
            .collect::<Option<_>>()?;
        let have_one_type =
            values.iter().all(Value::is_string) || values.iter().all(Value::is_boolean);
        let is_exact = condition.compare.unwrap_or_default() == Compare::Exact;
        (have_one_type && is_exact).then_some(values)
    };
    let expected = match (&condition.predicate, condition.is_negated) {
        (Predicate::In(values), false) => ExpectedValue::OneOf(listed(values)?),
        (Predicate::In(values), true) => ExpectedValue::NoneOf(listed(values)?),
        (Predicate::Exists, true) => ExpectedValue::Unset,
        // None of these can hold without a value.
        (
            Predicate::Exists
            | Predicate::Matches(_)
            | Predicate::SameAs(_)
            | Predicate::Ordered(..),
            false,
        ) => ExpectedValue::Set,
        (Predicate::Changed, _) | (_, true) => return None,
    };
    Some(FieldCondition {
        keys: condition.subject.path.plain_keys()?,
        from: condition.subject.source(),
        expected,
    })
}
