//! Translates the CEL transition rules of a CRD into the changes that they deny.
//!
//! `analyzer` evaluates a rule symbolically, which gives the updates that fail it as a disjunction of
//! conjunctions. `denial` restates each conjunction as the settings would: one change to one path,
//! under some conditions. Whatever the settings cannot express is left out and recorded as a gap, so a
//! translation may deny less than its rule, but never more.

mod analyzer;
mod budget;
mod change;
mod conjunction;
mod denial;
mod disjunction;
mod fact;
mod gap;
mod ignored_differences;
mod path;
pub mod schema;

use std::collections::HashMap;

use cel::Program;
use field_guard_apiserver::Schema;
use field_guard_apiserver::cel::parse::parse;
use field_guard_apiserver::kinds::Kind;
use field_guard_policy::path::Path;
use field_guard_policy::settings::Allow;
use serde_json::Value;

use analyzer::failing_updates;
use budget::{MAX_STEPS_PER_RULE, STEPS_PER_PARSED_BYTE};

pub use budget::{STEPS_PER_DENIAL, WorkBudget};
pub use change::{ChangeDirection, ChangeType, DeniedUpdate};
pub use conjunction::Conjunction;
pub use denial::Denials;
pub use fact::{Assertion, Constant, Fact, FieldRef, RelationKind, RelationOperand, ValueTest};
pub use gap::TranslationGap;
pub use ignored_differences::IgnoredDifferences;
pub use path::{PathPattern, PatternStep};

/// A change that one of a CRD's rules refuses, at least under some conditions.
pub struct RefusedChange<'k> {
    /// The field.
    pub path: Path,
    /// The change, as the word in `allow` that would permit it.
    pub change: Allow,
    /// The CEL source of the rule.
    pub rule: &'k str,
}

/// One transition rule of a CRD, and the changes that it denies.
pub struct Translation<'s> {
    /// Where in the schema the rule is.
    pub path: PathPattern,
    /// The CEL source of the rule.
    pub rule: &'s str,
    /// The rule's message.
    pub message: Option<&'s str>,
    /// The changes that the rule denies, as far as the settings can express them.
    pub denials: Vec<DeniedUpdate>,
    /// Why `denials` does not cover the whole rule, if it does not.
    pub gap: Option<TranslationGap>,
}

/// Translates the rules of any number of CRDs. It caches syntax trees, since most rules are identical.
#[derive(Default)]
pub struct Translator {
    /// The syntax tree of each rule, or `None` if the rule does not read `oldSelf`.
    parsed: HashMap<String, Result<Option<Program>, TranslationGap>>,
    /// What [`Translator::refused_changes`] has left for each CRD, by group and kind.
    budgets: HashMap<(String, String), WorkBudget>,
}

impl Translator {
    /// Returns the changes that one version of a custom kind refuses. A built-in kind has none.
    pub fn refused_changes<'k>(&mut self, kind: &'k Kind) -> Vec<RefusedChange<'k>> {
        if kind.is_built_in() {
            return Vec::new();
        }
        let crd = (kind.group.clone(), kind.name.clone());
        let budget = self
            .budgets
            .remove(&crd)
            .unwrap_or_else(WorkBudget::for_crd);
        let mut refused = Vec::new();
        for translation in self.translate(kind.schema(), &budget) {
            refused.extend(translation.denials.iter().filter_map(|denial| {
                Some(RefusedChange {
                    path: denial.path.to_path()?,
                    change: permitting_word(denial),
                    rule: translation.rule,
                })
            }));
        }
        self.budgets.insert(crd, budget);
        refused
    }

    /// Translates every transition rule in the schema of one version.
    pub fn translate<'s>(&mut self, root: Schema<'s>, budget: &WorkBudget) -> Vec<Translation<'s>> {
        let mut translations = Vec::new();
        schema::walk(root, &mut Vec::new(), &mut |steps, schema| {
            let validations = schema.keyword("x-kubernetes-validations").as_array();
            for validation in validations.into_iter().flatten() {
                translations.extend(self.translate_rule(validation, steps, root, budget));
            }
            true
        });
        translations
    }

    /// Translates one item of `x-kubernetes-validations`. Returns `None` unless it is a transition rule.
    fn translate_rule<'s>(
        &mut self,
        validation: &'s Value,
        steps: &[PatternStep],
        root: Schema<'s>,
        budget: &WorkBudget,
    ) -> Option<Translation<'s>> {
        let rule = validation["rule"]
            .as_str()
            .filter(|rule| rule.contains("oldSelf"))?;
        let mut translation = Translation {
            path: PathPattern::new(steps),
            rule,
            message: validation["message"].as_str(),
            denials: Vec::new(),
            gap: None,
        };
        if !budget.spend(STEPS_PER_PARSED_BYTE * rule.len()) {
            translation.gap = Some(TranslationGap::TooComplex);
            return Some(translation);
        }
        let parsed = self.parsed.entry(rule.to_owned());
        match parsed.or_insert_with(|| parse_transition_rule(rule)) {
            Ok(None) => return None,
            Err(gap) => translation.gap = Some(gap.clone()),
            Ok(_) if !steps.iter().all(PatternStep::is_correlatable) => {
                translation.gap = Some(TranslationGap::UncorrelatedItems);
            }
            Ok(Some(program)) => {
                let granted = budget.left().min(MAX_STEPS_PER_RULE);
                let rule_budget = &WorkBudget::new(granted);
                let is_optional = validation["optionalOldSelf"] == true;
                let (test, path) = (program.expression(), &translation.path);
                for updates in failing_updates(test, root, path, is_optional, rule_budget).iter() {
                    let Denials { changes, gap } = Denials::of(updates, root, rule_budget);
                    rule_budget.spend(STEPS_PER_DENIAL * changes.len());
                    translation.denials.extend(changes);
                    translation.gap = translation.gap.into_iter().chain(gap).min();
                }
                budget.spend(granted - rule_budget.left());
            }
        }
        Some(translation)
    }
}

/// Parses a rule. The result is `None` if the rule does not read `oldSelf`.
fn parse_transition_rule(rule: &str) -> Result<Option<Program>, TranslationGap> {
    let program = parse(rule).map_err(|error| TranslationGap::Syntax(error.to_string().into()))?;
    let reads_old_self = program.references().has_variable("oldSelf");
    Ok(reads_old_self.then_some(program))
}

/// Returns the word in `allow` that would permit a denied change.
fn permitting_word(denial: &DeniedUpdate) -> Allow {
    match (denial.change, denial.direction) {
        (ChangeType::Modified, ChangeDirection::Any) => Allow::Change,
        (ChangeType::Modified, ChangeDirection::Up) => Allow::Increase,
        (ChangeType::Modified, ChangeDirection::Down) => Allow::Decrease,
        (ChangeType::Set, _) => Allow::Set,
        (ChangeType::Unset, _) => Allow::Unset,
        (ChangeType::Added, _) => Allow::Add,
        (ChangeType::Removed, _) => Allow::Remove,
    }
}
