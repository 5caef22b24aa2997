//! Works out which changes the transition rules of a CRD refuse, in the terms of the settings.
//!
//! `reading/` turns a rule into the cases in which it fails, and `refusal/` puts each case as a
//! change of one place. Whatever cannot be said is left out and leaves a [`Gap`], so a translation
//! may refuse less than its rule, but never more.

mod case;
mod cases;
mod change;
mod fact;
mod gap;
mod leniency;
mod node;
mod place;
mod reading;
mod refusal;

use std::collections::HashMap;

use cel::Program;
use serde_json::Value;

pub use case::Case;
pub use cases::Budget;
pub use change::{Change, Direction};
pub use fact::{Claim, Compare, Fact, Field, Operand, Relation, Scalar, Side, Test};
use field_guard_apiserver::cel::parse::parse;
pub use gap::Gap;
pub use leniency::Leniency;
pub use node::Node;
pub use place::{Place, Step, is_plain};
pub use refusal::{Refusal, Refusals};

/// The costliest real rules take a few percent of these.
const MOST_STEPS_FOR_A_RULE: usize = 1_000_000;
const MOST_STEPS_FOR_A_CRD: usize = 5_000_000;
/// What it costs to make an entry of a refusal, and to find it a rule.
pub const STEPS_FOR_A_REFUSAL: usize = 1_000;
const STEPS_FOR_PARSING_A_BYTE: usize = 5;

/// One transition rule of a CRD, and what it comes to.
pub struct Translation<'s> {
    pub place: Place,
    pub rule: &'s str,
    pub message: Option<&'s str>,
    pub refusals: Vec<Refusal>,
    /// Why the refusals are not the whole of the rule.
    pub gap: Option<Gap>,
}

/// Keeps each rule's syntax tree, since most rules are one of a few texts.
#[derive(Default)]
pub struct Translator {
    /// `None` if it does not read `oldSelf`.
    parsed: HashMap<String, Result<Option<Program>, Gap>>,
}

impl Budget {
    /// All versions of a CRD share it, so that having many buys no more work.
    pub fn for_a_crd() -> Budget {
        Budget::of(MOST_STEPS_FOR_A_CRD)
    }
}

impl Translator {
    /// The transition rules in one version's `openAPIV3Schema`.
    pub fn translate<'s>(&mut self, root: Node<'s>, budget: &Budget) -> Vec<Translation<'s>> {
        let mut translations = Vec::new();
        root.walk(&mut Vec::new(), &mut |way, node| {
            let validations = node.0["x-kubernetes-validations"].as_array();
            for validation in validations.into_iter().flatten() {
                translations.extend(self.translation(validation, way, root, budget));
            }
            true
        });
        translations
    }

    fn translation<'s>(
        &mut self,
        validation: &'s Value,
        way: &[Step],
        root: Node<'s>,
        budget: &Budget,
    ) -> Option<Translation<'s>> {
        let rule = validation["rule"]
            .as_str()
            .filter(|it| it.contains("oldSelf"))?;
        let mut translation = Translation {
            place: Place::of(way),
            rule,
            message: validation["message"].as_str(),
            refusals: Vec::new(),
            gap: None,
        };
        if !budget.affords(STEPS_FOR_PARSING_A_BYTE * rule.len()) {
            translation.gap = Some(Gap::TooComplex);
            return Some(translation);
        }
        match self
            .parsed
            .entry(rule.to_owned())
            .or_insert_with(|| parsed(rule))
        {
            Ok(None) => return None,
            Err(gap) => translation.gap = Some(gap.clone()),
            Ok(_) if !way.iter().all(Step::has_identity) => translation.gap = Some(Gap::Unpaired),
            Ok(Some(program)) => {
                let granted = budget.left().min(MOST_STEPS_FOR_A_RULE);
                let own_budget = Budget::of(granted);
                let is_optional = validation["optionalOldSelf"] == true;
                translation.fill(program, is_optional, root, &own_budget);
                budget.affords(granted - own_budget.left());
            }
        }
        Some(translation)
    }
}

impl Translation<'_> {
    fn fill(
        &mut self,
        program: &Program,
        has_optional_old_self: bool,
        root: Node<'_>,
        budget: &Budget,
    ) {
        let rule = program.expression();
        for case in reading::failures(rule, root, &self.place, has_optional_old_self, budget).iter()
        {
            let Refusals { all, gap } = Refusals::of(case, root, budget);
            budget.affords(STEPS_FOR_A_REFUSAL * all.len());
            self.refusals.extend(all);
            self.gap = self.gap.take().into_iter().chain(gap).min();
        }
    }
}

fn parsed(rule: &str) -> Result<Option<Program>, Gap> {
    let program = parse(rule).map_err(|error| Gap::Unparsed(error.to_string().into()))?;
    let is_a_transition = program.references().has_variable("oldSelf");
    Ok(is_a_transition.then_some(program))
}
