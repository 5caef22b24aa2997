//! The ways in which a rule's entries may be there or not.
//!
//! A stand-in holds one field, so an entry's `when` says nothing true on it. A question is therefore
//! asked of each case in turn, in which every `when` is supposed to hold or to fail.

use super::prelude::*;
use std::ptr;

use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{
    Check, Condition, CreateOnly, EscapeHatch, Forbidden, Location, Mutable, Operand, Ownership,
    Predicate, Reference, Rule, RulePath, Settings, Start,
};

/// Whether a condition holds, where the question that is asked settles that.
pub type Known<'k> = dyn Fn(&Condition) -> Option<bool> + 'k;

/// A rule, with each of its entries either there or not.
pub struct Case<'r> {
    pub rule: &'r Rule,
    /// The conditions that are supposed to hold, besides those that are known to.
    supposed: &'r [Condition],
    /// The `when` of each entry that is not there.
    failing: Vec<&'r [Condition]>,
    /// Those of them that other cases suppose to hold.
    refuted: Vec<&'r [Condition]>,
    /// `None` if no entry has a `when`.
    outline: Option<Rule>,
}

pub trait RuleCases {
    /// One entry decides a field, so it is enough to suppose no `when`, and then each on its own.
    fn cases(&self, fields: &[&Path], known: &Known<'_>) -> Vec<Case<'_>>;

    /// Whether its own `when` can hold.
    fn may_run(&self, known: &Known<'_>) -> bool;

    fn surely_runs(&self, known: &Known<'_>) -> bool;
}

impl RuleCases for Rule {
    fn cases(&self, fields: &[&Path], known: &Known<'_>) -> Vec<Case<'_>> {
        let is_about_a_field = |path: &Path| fields.iter().any(|it| it.overlaps(path));
        let is_open = |when: &&[Condition]| {
            when.iter().all(|it| known(it) != Some(false))
                && when.iter().any(|it| known(it).is_none())
        };
        let open = (self.whens().into_iter())
            .filter(|it| it.paths.is_some_and(|it| it.iter().any(is_about_a_field)))
            .map(|it| it.conditions)
            .filter(is_open)
            .collect::<Vec<_>>();
        let supposed = [&[][..]].into_iter().chain(open.iter().copied());
        supposed
            .map(|it| Case::new(self, it, &open, known))
            .collect()
    }

    fn may_run(&self, known: &Known<'_>) -> bool {
        self.when.iter().all(|it| known(it) != Some(false))
    }

    fn surely_runs(&self, known: &Known<'_>) -> bool {
        self.when.iter().all(|it| known(it) == Some(true))
    }
}

impl<'r> Case<'r> {
    fn new(
        rule: &'r Rule,
        supposed: &'r [Condition],
        open: &[&'r [Condition]],
        known: &Known<'_>,
    ) -> Self {
        let holds = |it: &Condition| known(it).unwrap_or_else(|| it.is_among(supposed));
        let fails = |when: &&[Condition]| !when.iter().all(holds);
        let of_entries = || rule.whens().into_iter().filter(|it| it.paths.is_some());
        let whens = of_entries().map(|it| it.conditions);
        let mut case = Case {
            rule,
            supposed,
            failing: whens.filter(fails).collect(),
            refuted: open.iter().copied().filter(fails).collect(),
            outline: None,
        };
        case.outline = of_entries().next().and_then(|_| case.draw_outline());
        case
    }

    /// The rule from which a task is to take its paths and their conditions.
    pub fn outline(&self) -> &Rule {
        self.outline.as_ref().unwrap_or(self.rule)
    }

    /// What this case says of a condition, which may be another rule's. `is_alike` says whether that
    /// asks the same as one of this rule's.
    pub fn truth_of(&self, is_alike: impl Fn(&Condition) -> bool) -> Option<bool> {
        if self.rule.when.iter().chain(self.supposed).any(&is_alike) {
            return Some(true);
        }
        let fails = |when: &&[Condition]| matches!(when, [only] if is_alike(only));
        self.refuted.iter().any(fails).then_some(false)
    }

    /// The entry of a check that is there, and whose path comes nearest to a field.
    pub fn entry_for(&self, check: Check<'_>, field: &Path) -> Option<Location> {
        let is_about_it = |it: &RulePath<'_>| {
            it.check.is_some_and(|own| own.is(check))
                && self.is_there(it.when)
                && it.path.overlaps(field)
        };
        let candidates = self.rule.paths().into_iter().filter(is_about_it);
        let deepest = candidates.max_by_key(|it| (it.path.steps().len(), !it.when.is_empty()));
        deepest.map(|it| it.location())
    }

    fn is_there(&self, when: &[Condition]) -> bool {
        !self.failing.iter().any(|it| ptr::eq(*it, when))
    }

    /// An entry keeps a `when`, since that puts it before others of the same path.
    fn settled(&self, when: &[Condition]) -> Vec<Condition> {
        let constant = |_| Condition {
            subject: Operand {
                start: Start::Top,
                path: Path::from_steps(vec![Step::field("field-guard-never-set")]),
                from: None,
            },
            object: None,
            predicate: Predicate::Exists,
            is_negated: self.is_there(when),
            compare: None,
        };
        when.first().map(constant).into_iter().collect()
    }

    /// The rule's entries in their order, each with its `when` settled. They have only what a walk
    /// needs to know of a path, since a check takes the other options from the real entries.
    fn draw_outline(&self) -> Option<Rule> {
        let blank =
            br#"{"rules": [{"name": "r", "apiGroups": "", "kinds": "*", "denyDelete": true}]}"#;
        let mut outline = Settings::parse(blank).ok()?.rules.pop()?;
        let rule = self.rule;
        outline.create_only = Vec::from_iter(rule.create_only.iter().map(|it| CreateOnly {
            path: it.path.clone(),
            when: self.settled(&it.when),
            compare: it.compare,
            precision: it.precision,
            zero_is_unset: it.zero_is_unset,
            empty_is_value: it.judges_unset(),
            ..CreateOnly::default()
        }));
        outline.references = Vec::from_iter(rule.references.iter().map(|it| Reference {
            path: it.path.clone(),
            when: self.settled(&it.when),
            targets: Vec::new(),
            namespace: None,
            ..*it
        }));
        outline.escape_hatches = Vec::from_iter(rule.escape_hatches.iter().map(|it| EscapeHatch {
            path: it.path.clone(),
            when: self.settled(&it.when),
            key_field: None,
            reserved: Default::default(),
            shadows: Default::default(),
            ..*it
        }));
        outline.forbidden = Vec::from_iter(rule.forbidden.iter().map(|it| Forbidden {
            path: it.path.clone(),
            when: self.settled(&it.when),
        }));
        outline.ownership = Vec::from_iter(rule.ownership.iter().map(|it| Ownership {
            path: it.path.clone(),
            when: self.settled(&it.when),
            owned_by: None,
            taken_by: None,
        }));
        outline.mutable = Vec::from_iter(rule.mutable.iter().map(|it| Mutable {
            path: it.path.clone(),
            when: self.settled(&it.when),
        }));
        Some(outline)
    }
}
