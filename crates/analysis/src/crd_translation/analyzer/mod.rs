//! Evaluates a rule's syntax tree symbolically, to find the updates that fail it.
//!
//! In CEL a test is true, false or an error, and a rule fails unless it is true. An error never makes a
//! rule pass where a boolean in its place would make it fail. So an error counts as both true and
//! false here, and if one is overlooked, the translation only denies less.

mod comparisons;
mod quantifiers;
mod values;

use std::cell::Cell;

use cel::common::ast::{CallExpr, Expr, IdedExpr, operators};
use field_guard_apiserver::Schema;

use super::budget::WorkBudget;
use super::conjunction::Conjunction;
use super::disjunction::Disjunction;
use super::fact::{Constant, FieldRef, ValueTest};
use super::gap::TranslationGap;
use super::path::PathPattern;
use super::schema::CelType;
use values::SymbolicValue;

const MAX_DEPTH: usize = 48;

/// Returns the updates that fail a rule, which is at `path` in the schema `root`.
pub fn failing_updates(
    rule: &IdedExpr,
    root: Schema<'_>,
    path: &PathPattern,
    has_optional_old_self: bool,
    budget: &WorkBudget,
) -> Disjunction {
    let [old, new] = FieldRef::both(path);
    let with_old_self = |old_self: SymbolicValue, premise| {
        let analyzer = RuleAnalyzer {
            root,
            budget,
            variables: vec![
                ("self", SymbolicValue::Field(new.clone())),
                ("oldSelf", old_self),
            ],
            depth: &Cell::new(0),
            wildcards_introduced: &Cell::new(0),
        };
        let rule_runs = Disjunction::from(Conjunction::of([premise, new.present()]));
        rule_runs.and(&analyzer.updates_where(rule, false), budget)
    };
    let stored = SymbolicValue::Field(old.clone());
    let failing = if has_optional_old_self {
        with_old_self(SymbolicValue::Optional(None), old.absent())
            .or(with_old_self(stored.into_optional(), old.present()))
    } else {
        with_old_self(stored, old.present())
    };
    failing.simplified(budget)
}

/// The state of the symbolic evaluation. Its methods are spread over this module's files.
#[derive(Clone)]
struct RuleAnalyzer<'a> {
    root: Schema<'a>,
    budget: &'a WorkBudget,
    /// The variables in scope, the innermost last.
    variables: Vec<(&'a str, SymbolicValue)>,
    depth: &'a Cell<usize>,
    /// How many times "some item of a list" or "some value of a map" has been turned into a wildcard.
    wildcards_introduced: &'a Cell<usize>,
}

impl<'a> RuleAnalyzer<'a> {
    /// Returns the updates for which a test evaluates to `outcome`, or to an error.
    fn updates_where(&self, test: &'a IdedExpr, outcome: bool) -> Disjunction {
        let updates = self.descend(|| match &test.expr {
            Expr::Call(call) if is_boolean_form(&test.expr) => self.boolean_call(call, outcome),
            Expr::Call(call) if call.func_name == operators::CONDITIONAL => {
                self.ternary(&call.args, outcome)
            }
            Expr::Select(select) if select.test => self.test_value(&select.operand, |parent| {
                self.has_field(parent, &select.field, outcome)
            }),
            Expr::Comprehension(comprehension) => self.quantifier(comprehension, outcome),
            _ => self.test_value(test, |value| self.as_boolean(value, outcome)),
        });
        updates.unwrap_or_else(|| TranslationGap::TooComplex.into())
    }

    /// Runs `analyze` one level deeper. Returns `None` if that is too deep, or the budget has run out.
    fn descend<T>(&self, analyze: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.get();
        (depth < MAX_DEPTH && self.budget.spend(10)).then(|| {
            self.depth.set(depth + 1);
            let result = analyze();
            self.depth.set(depth);
            result
        })
    }

    /// Analyzes a call for which [`is_boolean_form`] holds.
    fn boolean_call(&self, call: &'a CallExpr, outcome: bool) -> Disjunction {
        let name = call.func_name.as_str();
        match (name, call.target.as_deref(), &call.args[..]) {
            (operators::LOGICAL_NOT, None, [test]) => self.updates_where(test, !outcome),
            (operators::LOGICAL_AND | operators::LOGICAL_OR, None, tests) => {
                let needs_all = outcome == (name == operators::LOGICAL_AND);
                self.join(tests, needs_all, outcome)
            }
            ("hasValue", Some(optional), []) => self.test_value(optional, |value| match value {
                SymbolicValue::Optional(inner) => Disjunction::constant(inner.is_some() == outcome),
                _ => TranslationGap::Comparison.into(),
            }),
            (operators::IN, None, [needle, container]) => {
                self.test_pair(needle, container, |needle, container| {
                    self.membership(needle, container, outcome)
                })
            }
            (_, None, [left, right]) | (_, Some(left), [right]) => {
                self.test_pair(left, right, |left, right| {
                    self.comparison(name, left, right, outcome)
                })
            }
            _ => TranslationGap::Function(name.into()).into(),
        }
    }

    /// Returns the updates for which all of the tests, or else any of them, evaluate to `outcome`.
    fn join(
        &self,
        tests: impl IntoIterator<Item = &'a IdedExpr>,
        needs_all: bool,
        outcome: bool,
    ) -> Disjunction {
        let mut joined = Disjunction::constant(needs_all);
        let mut tests_with_wildcards = 0;
        for test in tests {
            let wildcards_before = self.wildcards_introduced.get();
            let updates = self.updates_where(test, outcome);
            if self.wildcards_introduced.get() > wildcards_before {
                tests_with_wildcards += 1;
            }
            joined = if needs_all {
                joined.and(&updates, self.budget)
            } else {
                joined.or(updates)
            };
        }
        // Each test may be satisfied by a different item, but a conjunction can refer to only one.
        if needs_all && tests_with_wildcards > 1 {
            joined.or(TranslationGap::Items.into())
        } else {
            joined
        }
    }

    /// Analyzes `condition ? then : otherwise` as a test.
    fn ternary(&self, operands: &'a [IdedExpr], outcome: bool) -> Disjunction {
        let [condition, then, otherwise] = operands else {
            return TranslationGap::Comparison.into();
        };
        let [if_true, if_false, if_error] = self.outcomes(condition);
        if_true
            .and(&self.updates_where(then, outcome), self.budget)
            .or(if_false.and(&self.updates_where(otherwise, outcome), self.budget))
            .or(if_error)
    }

    /// Returns the updates for which a test is true, those for which it is false, and its errors.
    fn outcomes(&self, test: &'a IdedExpr) -> [Disjunction; 3] {
        let if_true = self.updates_where(test, true);
        let if_false = self.updates_where(test, false);
        let if_error = if_true.and(&if_false, self.budget);
        [if_true, if_false, if_error]
    }

    /// Applies a test to each value that an expression can have.
    fn test_value(
        &self,
        expression: &'a IdedExpr,
        test: impl Fn(&SymbolicValue) -> Disjunction,
    ) -> Disjunction {
        self.test_each(&self.possible_values(expression), test)
    }

    /// Applies a test to each pair of values that two expressions can have.
    fn test_pair(
        &self,
        left: &'a IdedExpr,
        right: &'a IdedExpr,
        test: impl Fn(&SymbolicValue, &SymbolicValue) -> Disjunction,
    ) -> Disjunction {
        let right_values = self.possible_values(right);
        self.test_value(left, |left| {
            self.test_each(&right_values, |right| test(left, right))
        })
    }

    /// Applies a test to each value, within the updates for which the expression has that value.
    fn test_each(
        &self,
        values: &[(Conjunction, SymbolicValue)],
        test: impl Fn(&SymbolicValue) -> Disjunction,
    ) -> Disjunction {
        let mut all = Disjunction::default();
        for (updates, value) in values {
            let passing = match value {
                _ if !self.budget.spend(10) => TranslationGap::TooComplex.into(),
                SymbolicValue::Error => Disjunction::constant(true),
                SymbolicValue::Unknown(gap) => gap.clone().into(),
                _ => test(value),
            };
            all = all.or(passing.and(&updates.clone().into(), self.budget));
        }
        all
    }

    /// Analyzes `has(parent.name)`.
    fn has_field(&self, parent: &SymbolicValue, name: &str, outcome: bool) -> Disjunction {
        match parent {
            SymbolicValue::Optional(None) => Disjunction::constant(!outcome),
            SymbolicValue::Optional(Some(parent)) => self.has_field(parent, name, outcome),
            SymbolicValue::Field(parent) => match self.field_of(parent, name) {
                Ok(field) => field.present().with_outcome(outcome).into(),
                Err(gap) => gap.into(),
            },
            _ => TranslationGap::Comparison.into(),
        }
    }

    /// Analyzes a value that is used as a test by itself.
    fn as_boolean(&self, value: &SymbolicValue, outcome: bool) -> Disjunction {
        match value {
            SymbolicValue::Constant(Constant::Boolean(value)) => {
                Disjunction::constant(*value == outcome)
            }
            SymbolicValue::Field(field) if self.type_of(field) == CelType::Boolean => {
                field.is(ValueTest::TRUE).with_outcome(outcome).into()
            }
            _ => TranslationGap::Comparison.into(),
        }
    }

    /// Returns the CEL type of a field.
    fn type_of(&self, field: &FieldRef) -> CelType {
        CelType::at(self.root, &field.path)
    }
}

/// Returns whether an expression is a test that [`RuleAnalyzer::updates_where`] takes apart itself.
fn is_boolean_form(expression: &Expr) -> bool {
    const FUNCTIONS: [&str; 5] = [
        operators::LOGICAL_NOT,
        operators::LOGICAL_AND,
        operators::LOGICAL_OR,
        operators::IN,
        "hasValue",
    ];
    match expression {
        Expr::Call(CallExpr { func_name, .. }) => {
            FUNCTIONS.contains(&func_name.as_str()) || comparisons::is_comparison(func_name)
        }
        Expr::Select(select) => select.test,
        Expr::Comprehension(_) => true,
        _ => false,
    }
}
