//! Finds out whether a rule refuses an [`Edit`], by running the rule's own checks on it.
//!
//! The made-up objects of an edit hold only one field, so an entry's `when` cannot be evaluated on
//! them. Instead the checks are run once for each [`Scenario`], in which every `when` is assumed to
//! hold or to fail.

use std::{ptr, vec};

use field_guard_policy::checks::{CheckContext, Enforcement, LookupMode};
use field_guard_policy::json::Tokens;
use field_guard_policy::managed_fields::OBJECT_LAYOUT;
use field_guard_policy::path::Path;
use field_guard_policy::request::Request;
use field_guard_policy::settings::{
    Check, Condition, CreateOnly, EscapeHatch, Forbidden, Location, Mutable, Operand, OperandStart,
    Operation, Ownership, Predicate, Reference, Rule, Settings,
};
use field_guard_policy::walk::OldNew;
use serde_json::json;

use super::conditions::is_among;
use super::edit::{Edit, EveryObjectExists, example_of};
use super::paths;

/// Says whether a condition is known to hold or to fail. `None` if it could do either.
pub type KnownConditions<'a> = dyn Fn(&Condition) -> Option<bool> + 'a;

/// Chooses which of a rule's checks to run.
pub type CheckFilter = fn(&Check<'_>) -> bool;

/// The [`CheckFilter`] for all checks.
pub fn any_check(_: &Check<'_>) -> bool {
    true
}

/// The [`CheckFilter`] for the checks whose violations can be reverted.
pub fn revertible_check(check: &Check<'_>) -> bool {
    check.info().can_be_reverted
}

/// Whether no condition of a `when` is known to fail.
pub fn may_hold(when: &[Condition], known: &KnownConditions<'_>) -> bool {
    when.iter().all(|condition| known(condition) != Some(false))
}

/// Whether every condition of a `when` is known to hold.
pub fn surely_holds(when: &[Condition], known: &KnownConditions<'_>) -> bool {
    when.iter().all(|condition| known(condition) == Some(true))
}

/// The location of an entry that refuses an edit in some scenario, if the rule's `when` may hold.
pub fn entry_that_may_refuse(
    rule: &Rule,
    edit: &Edit<'_>,
    filter: CheckFilter,
    known: &KnownConditions<'_>,
) -> Option<Location> {
    Scenario::possible(rule, edit.field, known)
        .find_map(|scenario| scenario.refusing_entry(edit, filter))
}

/// Whether a rule refuses an edit in every scenario. The rule's own `when` is assumed to hold.
pub fn always_refuses(
    rule: &Rule,
    edit: &Edit<'_>,
    filter: CheckFilter,
    known: &KnownConditions<'_>,
) -> bool {
    Scenario::all(rule, &[edit.field], known).all(|scenario| scenario.refuses(edit, filter))
}

/// A rule in which each entry either applies or does not, whatever the objects hold.
pub struct Scenario<'r> {
    /// The rule.
    pub rule: &'r Rule,
    /// The conditions that are assumed to hold, besides those that are known to.
    assumed: &'r [Condition],
    /// The `when` of each entry that does not apply.
    failing: Vec<&'r [Condition]>,
    /// Those of `failing` that another scenario assumes to hold.
    assumed_to_fail: Vec<&'r [Condition]>,
    /// The rule with a constant in place of each entry's `when`. `None` if no entry has a `when`.
    with_constant_whens: Option<Rule>,
}

impl<'r> Scenario<'r> {
    /// The scenarios that matter for some fields.
    ///
    /// One entry decides each field. So it is enough to assume that no unknown `when` holds, and then
    /// that each one holds on its own.
    pub fn all(
        rule: &'r Rule,
        fields: &[&Path],
        known: &KnownConditions<'_>,
    ) -> vec::IntoIter<Self> {
        let is_relevant = |path: &Path| fields.iter().any(|field| field.overlaps(path));
        let (mut entry_whens, mut unknown) = (Vec::new(), Vec::new());
        for clause in rule.when_clauses() {
            let (Some(paths), when) = (clause.paths, clause.conditions) else {
                continue;
            };
            entry_whens.push(when);
            if paths.iter().any(is_relevant) && may_hold(when, known) && !surely_holds(when, known)
            {
                unknown.push(when);
            }
        }
        let mut scenarios = Vec::new();
        let nothing: &[Condition] = &[];
        for &assumed in [nothing].iter().chain(&unknown) {
            let holds =
                |condition| known(condition).unwrap_or_else(|| is_among(condition, assumed));
            let fails = |when: &&'r [Condition]| !when.iter().all(holds);
            let mut scenario = Scenario {
                rule,
                assumed,
                failing: entry_whens.iter().copied().filter(fails).collect(),
                assumed_to_fail: unknown.iter().copied().filter(fails).collect(),
                with_constant_whens: None,
            };
            if !entry_whens.is_empty() {
                scenario.with_constant_whens = scenario.replace_whens();
            }
            scenarios.push(scenario);
        }
        scenarios.into_iter()
    }

    /// Like [`Scenario::all`] for one field, but there are none if the rule's own `when` is known to fail.
    pub fn possible(
        rule: &'r Rule,
        field: &Path,
        known: &KnownConditions<'_>,
    ) -> vec::IntoIter<Self> {
        if !may_hold(&rule.when, known) {
            return vec::IntoIter::default();
        }
        Scenario::all(rule, &[field], known)
    }

    /// Whether a condition, perhaps of another rule, holds in this scenario. `is_equivalent` says
    /// whether it tests the same as a condition of this rule.
    pub fn decides(&self, is_equivalent: impl Fn(&Condition) -> bool) -> Option<bool> {
        let mut holding = self.rule.when.iter().chain(self.assumed);
        if holding.any(&is_equivalent) {
            return Some(true);
        }
        let is_only_condition = |when: &&[Condition]| matches!(when, [only] if is_equivalent(only));
        let fails = self.assumed_to_fail.iter().any(is_only_condition);
        fails.then_some(false)
    }

    /// Whether one of the chosen checks refuses an edit.
    pub fn refuses(&self, edit: &Edit<'_>, filter: CheckFilter) -> bool {
        self.refusing_check(edit, filter).is_some()
    }

    /// The first of the chosen checks that refuses an edit.
    pub fn refusing_check(&self, edit: &Edit<'_>, filter: CheckFilter) -> Option<Check<'r>> {
        edit.with_request(|request| self.first_violated(request, filter))
    }

    /// The location of the entry by which one of the chosen checks refuses an edit.
    pub fn refusing_entry(&self, edit: &Edit<'_>, filter: CheckFilter) -> Option<Location> {
        self.entry_for(self.refusing_check(edit, filter)?, edit.field)
    }

    /// The `ownership` entry that refuses to let `manager` change a field that another manager owns.
    pub fn entry_refusing_takeover(&self, field: &Path, manager: &str) -> Option<Location> {
        let keys = field.plain_keys()?;
        let entries = self.rule.ownership.iter();
        let listed = entries.flat_map(|entry| entry.owned_by.as_deref().unwrap_or_default());
        let mut owners = listed.map(example_of).chain(["owner".to_owned()]);
        let check = owners.find_map(|owner| {
            let old = owned_object(&keys, 1, &owner);
            let new = owned_object(&keys, 2, manager);
            let old = Tokens::parse_with(&OBJECT_LAYOUT, &old).ok()?;
            let new = Tokens::parse_with(&OBJECT_LAYOUT, &new).ok()?;
            let request = Request::update(OldNew::of(Some(old.root()), Some(new.root())));
            self.first_violated(&request, |check| matches!(check, Check::Ownership(_)))
        })?;
        self.entry_for(check, field)
    }

    /// Whether a `createOnly` check treats an unset replica count differently from a count of 0.
    pub fn distinguishes_unset_from_zero(&self, check: Check<'r>, count: &Path) -> bool {
        let answer = Edit::new(count, Some("1"), Some("1")).with_request(|request| {
            self.with_context(request, check, |context| {
                Some(context.distinguishes_unset_from_zero(count.steps().len()))
            })
        });
        answer == Some(true)
    }

    /// The location of the entry of a check that applies, and whose path is closest to a field.
    pub fn entry_for(&self, check: Check<'_>, field: &Path) -> Option<Location> {
        paths::overlapping(self.rule, field)
            .filter(|entry| entry.check.is_some_and(|own| own.is(check)))
            .filter(|entry| self.applies(entry.when))
            .max_by_key(|entry| (entry.path.steps().len(), !entry.when.is_empty()))
            .map(|entry| entry.location())
    }

    /// The first of the chosen checks that an UPDATE request violates.
    fn first_violated(&self, request: &Request<'_>, filter: CheckFilter) -> Option<Check<'r>> {
        let is_violated = |context: CheckContext<'_, '_>| {
            let mut is_violated = false;
            context.run(Enforcement::RuleAction, &mut |_| is_violated = true);
            is_violated
        };
        self.rule
            .checks()
            .filter(|check| check.runs_for(Operation::Update) && filter(check))
            .find(|check| self.with_context(request, *check, is_violated))
    }

    /// Calls `evaluate` with the context in which a check runs on a request in this scenario.
    fn with_context<T>(
        &self,
        request: &Request<'_>,
        check: Check<'r>,
        evaluate: impl FnOnce(CheckContext<'_, '_>) -> T,
    ) -> T {
        // A check takes its paths and their conditions from this rule.
        let rule = self.with_constant_whens.as_ref().unwrap_or(self.rule);
        let context = CheckContext::new(
            request,
            rule,
            check,
            &EveryObjectExists,
            LookupMode::Deferred,
        );
        evaluate(context)
    }

    /// Whether the entry with this `when` applies.
    fn applies(&self, when: &[Condition]) -> bool {
        !self.failing.iter().any(|failing| ptr::eq(*failing, when))
    }

    /// A `when` that always holds or always fails, as this scenario assumes. It is not simply dropped,
    /// because an entry with a `when` takes precedence over others with the same path.
    fn constant_when(&self, when: &[Condition]) -> Vec<Condition> {
        if when.is_empty() {
            return Vec::new();
        }
        vec![Condition {
            subject: Operand::new(
                OperandStart::Root,
                paths::from_keys(["field-guard-never-set"]),
            ),
            predicate: Predicate::Exists,
            is_negated: self.applies(when),
            compare: None,
        }]
    }

    /// The rule's entries in their order, each with a constant `when`. They have only what a walk
    /// needs to know about a path, since a check takes the other options from the real entries.
    fn replace_whens(&self) -> Option<Rule> {
        let blank =
            br#"{"rules": [{"name": "r", "apiGroups": "", "kinds": "*", "denyDelete": true}]}"#;
        let mut copy = Settings::parse(blank).ok()?.rules.pop()?;
        let rule = self.rule;
        for check in rule.checks() {
            match check {
                Check::CreateOnly(entries) => {
                    copy.create_only
                        .extend(entries.iter().map(|entry| CreateOnly {
                            path: entry.path.clone(),
                            when: self.constant_when(&entry.when),
                            compare: entry.compare,
                            precision: entry.precision,
                            zero_is_unset: entry.zero_is_unset,
                            empty_is_value: entry.runs_when_unset(),
                            ..CreateOnly::default()
                        }))
                }
                Check::References(entries) => {
                    copy.references
                        .extend(entries.iter().map(|entry| Reference {
                            path: entry.path.clone(),
                            when: self.constant_when(&entry.when),
                            targets: Vec::new(),
                            namespace: None,
                            ..*entry
                        }))
                }
                Check::EscapeHatches(entries) => {
                    copy.escape_hatches
                        .extend(entries.iter().map(|entry| EscapeHatch {
                            path: entry.path.clone(),
                            when: self.constant_when(&entry.when),
                            key_field: None,
                            reserved: Default::default(),
                            shadows: Default::default(),
                            ..*entry
                        }))
                }
                Check::Forbidden(entries) => {
                    copy.forbidden.extend(entries.iter().map(|entry| Forbidden {
                        path: entry.path.clone(),
                        when: self.constant_when(&entry.when),
                    }))
                }
                Check::Ownership(entries) => {
                    copy.ownership.extend(entries.iter().map(|entry| Ownership {
                        path: entry.path.clone(),
                        when: self.constant_when(&entry.when),
                        owned_by: None,
                        taken_by: None,
                    }))
                }
                Check::DenyDelete => {}
            }
        }
        copy.mutable
            .extend(rule.mutable.iter().map(|entry| Mutable {
                path: entry.path.clone(),
                when: self.constant_when(&entry.when),
            }));
        Some(copy)
    }
}

/// The JSON of an object with one value, which one field manager owns.
fn owned_object(keys: &[&str], value: u8, manager: &str) -> String {
    let mut object = json!(value);
    let mut fields = json!({});
    for key in keys.iter().rev() {
        object = json!({*key: object});
        fields = json!({format!("f:{key}"): fields});
    }
    if let Some(top) = object.as_object_mut()
        && let Some(metadata) = top.entry("metadata").or_insert(json!({})).as_object_mut()
    {
        let entries = json!([{"manager": manager, "operation": "Update", "fieldsV1": fields}]);
        metadata.insert("managedFields".to_owned(), entries);
    }
    object.to_string()
}
