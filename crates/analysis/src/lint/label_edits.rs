//! The edits of a label or an annotation that make a condition or a label selector stop matching.

use std::collections::BTreeSet;
use std::ptr;

use field_guard_policy::json::{JsonRef, Tokens};
use field_guard_policy::path::Path;
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::{
    Condition, LiteralOrOperand, Operand, Predicate, Relation, Rule,
};
use field_guard_policy::value::{Compare, Equivalence};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kube_core::Selector;

use super::conditions::compares_field_with_itself;
use super::edit::{ARBITRARY, Edit};
use super::label_values::{extremes, values_named_by_rules, values_tested_by, values_to_try};
use super::scenario::{KnownConditions, always_refuses, any_check, surely_holds};
use crate::policy::user_options::requirements_of;

/// What a selector requires, as expressions. An invalid selector requires nothing.
pub fn valid_requirements(selector: Option<&LabelSelector>) -> Vec<LabelSelectorRequirement> {
    let valid = selector.filter(|&selector| Selector::try_from(selector.clone()).is_ok());
    valid.map(requirements_of).unwrap_or_default()
}

/// Every edit of a label from one of some values to one of some others. The values are JSON, and
/// `None` is unset.
pub struct LabelEdits {
    before: Vec<Option<String>>,
    after: Vec<Option<String>>,
}

impl LabelEdits {
    /// The edits that make a condition fail, where its `operand` reads `label`. `rules` are those that
    /// may guard the label. `None` if the label does not switch the condition on and off.
    pub fn failing_condition(
        condition: &Condition,
        operand: &Operand,
        label: &Path,
        rules: &[&Rule],
    ) -> Option<LabelEdits> {
        // Comparing a label with its own stored value tests what a request does to it.
        if condition.subject.reads_own_object() && compares_field_with_itself(condition) {
            return None;
        }
        let is_left_side = ptr::eq(operand, &condition.subject);
        let right_side = condition.operand();
        let is_right_side = right_side.is_some_and(|right| ptr::eq(right, operand));
        if !is_left_side && !is_right_side {
            // The label names the object to look up, and without a name every field is unset. To make
            // a negative test fail would take another object, which may not exist.
            let edits = Self::failing_test([ARBITRARY.to_owned()].into(), |_| Some(true));
            return (!condition.is_negated).then(|| edits.or_to_another_value());
        }

        let compare = condition.compare.unwrap_or_default();
        let equivalence = Equivalence::of(compare);
        let values = values_to_try(label, values_tested_by(condition), compare, rules);
        let edits = match &condition.predicate {
            Predicate::Changed => return None,
            Predicate::Exists => Self::failing_test(values, |_| Some(true)),
            Predicate::Matches(globs) => {
                Self::failing_test(values, |value| Some(globs.matches(value)))
            }
            Predicate::In(listed) => Self::failing_test(values, |value| {
                with_json_string(value, |value| Some(listed.contains(value, equivalence)))
            }),
            // The other field may hold anything, so any one value will do for it.
            Predicate::SameAs(_) => {
                Self::failing_test(values, |value| Some(value == ARBITRARY)).or_to_another_value()
            }
            Predicate::Ordered(relation, bound) => match &**bound {
                LiteralOrOperand::Literal(bound) => Self::failing_test(values, |value| {
                    let order =
                        with_json_string(value, |value| equivalence.order(value, bound.root()))?;
                    Some(relation.holds_for(order))
                }),
                LiteralOrOperand::Operand(_) => {
                    let [low, high] = extremes(compare)?.map(|value| Some(quoted(value)));
                    let left_must_be_lower = matches!(relation, Relation::Below | Relation::AtMost);
                    let (before, after) = if left_must_be_lower == is_left_side {
                        (low, high)
                    } else {
                        (high, low)
                    };
                    LabelEdits {
                        before: vec![before],
                        after: vec![None, after],
                    }
                }
            },
        };
        Some(edits.reversed_if(condition.is_negated))
    }

    /// The edits that make a selector's requirement fail. `rules` are those that may guard the label.
    pub fn failing_requirement(
        requirement: &LabelSelectorRequirement,
        label: &Path,
        rules: &[&Rule],
    ) -> LabelEdits {
        let operator = requirement.operator.as_str();
        let edits = if matches!(operator, "In" | "NotIn") {
            let listed = requirement.values.as_deref().unwrap_or_default();
            let values = values_to_try(label, listed.to_vec(), Compare::Exact, rules);
            Self::failing_test(values, |value| {
                Some(listed.iter().any(|item| item == value))
            })
        } else {
            Self::failing_test(values_named_by_rules(label, rules), |_| Some(true))
        };
        edits.reversed_if(matches!(operator, "NotIn" | "DoesNotExist"))
    }

    /// The edits that make a test fail, for a test that an unset label fails. Values for which it is
    /// undecided are left out.
    fn failing_test(values: BTreeSet<String>, passes: impl Fn(&str) -> Option<bool>) -> LabelEdits {
        let (mut before, mut after) = (Vec::new(), vec![None]);
        for value in values {
            match passes(&value) {
                Some(true) => before.push(Some(quoted(&value))),
                Some(false) => after.push(Some(quoted(&value))),
                None => {}
            }
        }
        LabelEdits { before, after }
    }

    /// Adds the edits that change the label to some other value.
    fn or_to_another_value(mut self) -> LabelEdits {
        self.after.push(Some(quoted(&format!("{ARBITRARY}-2"))));
        self
    }

    /// The opposite edits if `is_reversed`, which make the same test pass.
    pub fn reversed_if(mut self, is_reversed: bool) -> LabelEdits {
        if is_reversed {
            std::mem::swap(&mut self.before, &mut self.after);
        }
        self
    }

    /// What the edits do to the label, for a message. `None` if there are no edits, because the test
    /// always has the same outcome.
    pub fn verb(&self) -> Option<&'static str> {
        match (&self.before[..], &self.after[..]) {
            ([], _) | (_, []) => None,
            (_, [None]) => Some("remove"),
            (_, [None, ..]) => Some("remove or change"),
            ([None], _) => Some("set"),
            _ => Some("set or change"),
        }
    }

    /// Whether a rule's own `when` holds during each of the edits.
    pub fn all_reach(&self, rule: &Rule, label: &Path, known: &KnownConditions<'_>) -> bool {
        self.edits(label)
            .all(|edit| surely_holds(&rule.when, &edit.decides_or(known)))
    }

    /// Whether a rule refuses each of the edits, provided that its own `when` holds.
    pub fn all_refused_by(&self, rule: &Rule, label: &Path, known: &KnownConditions<'_>) -> bool {
        self.edits(label)
            .all(|edit| always_refuses(rule, &edit, any_check, &edit.decides_or(known)))
    }

    /// Whether a rule's own `when` holds during each of the edits, and the rule refuses each.
    pub fn are_prevented_by(&self, rule: &Rule, label: &Path, known: &KnownConditions<'_>) -> bool {
        self.all_reach(rule, label, known) && self.all_refused_by(rule, label, known)
    }

    fn edits<'a>(&'a self, label: &'a Path) -> impl Iterator<Item = Edit<'a>> {
        self.before.iter().flat_map(move |old| {
            let after = self.after.iter();
            after.map(move |new| Edit::new(label, old.as_deref(), new.as_deref()))
        })
    }
}

fn with_json_string<T>(value: &str, evaluate: impl FnOnce(JsonRef<'_>) -> Option<T>) -> Option<T> {
    evaluate(Tokens::parse(&quoted(value)).ok()?.root())
}
