//! Analyzes `all` and `exists`, over the items of a list or the keys of a map.

use cel::common::ast::{ComprehensionExpr, Expr, IdedExpr, operators};
use field_guard_apiserver::cel::names::unescape;
use field_guard_policy::path::print::is_plain_key;

use super::RuleAnalyzer;
use super::comparisons::can_equal;
use super::values::{SymbolicValue, constant};
use crate::crd_translation::disjunction::Disjunction;
use crate::crd_translation::fact::{Constant, Fact, FieldRef, ValueTest};
use crate::crd_translation::gap::TranslationGap;
use crate::crd_translation::ignored_differences::IgnoredDifferences;
use crate::crd_translation::path::PatternStep;
use crate::crd_translation::schema::{CelType, is_list, is_map, list_map_keys, schema_at};

/// `exists(x, a && b)`, or `all(x, a || b)`, which is the negation of `exists(x, !a && !b)`.
struct Quantifier<'a> {
    is_all: bool,
    variable: &'a str,
    body: &'a IdedExpr,
}

/// An expression that reads a variable, or one field of a variable.
#[derive(PartialEq)]
struct VariableRead<'a> {
    variable: &'a str,
    field: Option<String>,
}

impl<'a> Quantifier<'a> {
    /// Recognizes the loop that the macro was expanded to.
    fn parse(expanded: &'a ComprehensionExpr) -> Option<Self> {
        let (Some(Constant::Boolean(is_all)), Expr::Call(step)) =
            (constant(&expanded.accu_init.expr), &expanded.loop_step.expr)
        else {
            return None;
        };
        let [_, body] = &step.args[..] else {
            return None;
        };
        expanded.iter_var2.is_none().then_some(Quantifier {
            is_all,
            variable: &expanded.iter_var,
            body,
        })
    }

    /// Returns the tests that its body joins: with `&&` for `exists`, and with `||` for `all`.
    fn clauses(&self) -> Vec<&'a IdedExpr> {
        let operator = if self.is_all {
            operators::LOGICAL_OR
        } else {
            operators::LOGICAL_AND
        };
        let (mut clauses, mut stack) = (Vec::new(), vec![self.body]);
        while let Some(test) = stack.pop() {
            match &test.expr {
                Expr::Call(call) if call.func_name == operator => {
                    stack.extend(call.args.iter().rev());
                }
                _ => clauses.push(test),
            }
        }
        clauses
    }

    /// If a clause selects items by equality, returns the item's field and what it must equal.
    fn equation(&self, clause: &'a IdedExpr) -> Option<(Option<String>, &'a IdedExpr)> {
        let operator = if self.is_all {
            operators::NOT_EQUALS
        } else {
            operators::EQUALS
        };
        let (left, right) = match &clause.expr {
            Expr::Call(call) if call.func_name == operator && call.args.len() == 2 => {
                (&call.args[0], &call.args[1])
            }
            _ => return None,
        };
        [(left, right), (right, left)]
            .into_iter()
            .find_map(|(own, other)| {
                let read = VariableRead::parse(own)?;
                (read.variable == self.variable).then_some((read.field, other))
            })
    }

    /// If a clause compares a field of the item with the same field of another variable, returns the
    /// read of that other variable.
    fn join_key(&self, clause: &'a IdedExpr) -> Option<VariableRead<'a>> {
        let (field, other) = self.equation(clause)?;
        VariableRead::parse(other)
            .filter(|read| read.field == field && read.variable != self.variable)
    }
}

impl<'a> VariableRead<'a> {
    fn parse(expression: &'a IdedExpr) -> Option<Self> {
        let (base, field) = match &expression.expr {
            Expr::Select(select) if !select.test => {
                (&select.operand.expr, Some(unescape(&select.field)))
            }
            other => (other, None),
        };
        match base {
            Expr::Ident(variable) => Some(VariableRead { variable, field }),
            _ => None,
        }
    }
}

impl<'a> RuleAnalyzer<'a> {
    /// Analyzes the loop that `all` or `exists` was expanded to.
    pub(super) fn quantifier(&self, expanded: &'a ComprehensionExpr, outcome: bool) -> Disjunction {
        let Some(quantifier) = Quantifier::parse(expanded) else {
            return TranslationGap::Items.into();
        };
        if !self.budget.spend(10 * quantifier.clauses().len()) {
            return TranslationGap::TooComplex.into();
        }
        // Whether the outcome means that a member was found, rather than that there is none.
        let is_found = outcome != quantifier.is_all;
        self.test_value(&expanded.iter_range, |range| match range {
            SymbolicValue::List(items) if items.is_empty() => Disjunction::constant(!is_found),
            SymbolicValue::Field(range) => self
                .search_for_counterpart(&quantifier, range, is_found)
                .or_else(|| self.search_for_constants(&quantifier, range, is_found))
                .or_else(|| self.some_member(&quantifier, range).filter(|_| is_found))
                .unwrap_or_else(|| TranslationGap::Items.into()),
            _ => TranslationGap::Items.into(),
        })
    }

    fn with_variable(&self, name: &'a str, value: SymbolicValue) -> RuleAnalyzer<'a> {
        let mut inner = self.clone();
        inner.variables.push((name, value));
        inner
    }

    /// Returns the updates in which some member makes the body of `exists` true, or that of `all` false.
    fn some_member(&self, quantifier: &Quantifier<'a>, range: &FieldRef) -> Option<Disjunction> {
        let schema = schema_at(self.root, &range.path)?;
        let join_fields = self.inner_join_fields(quantifier);
        let step = match list_map_keys(schema) {
            _ if is_map(schema) => PatternStep::MapValue,
            _ if !is_list(schema) => return None,
            Some(keys)
                if join_fields.is_empty() || keys.iter().all(|key| join_fields.contains(key)) =>
            {
                PatternStep::ByKey(keys.into())
            }
            _ if join_fields.is_empty() => PatternStep::ByValue,
            _ => PatternStep::ByFields(join_fields.into()),
        };
        let member = FieldRef::new(range.side, &range.path.join(step));
        // A conjunction can refer to only one member of a list, and an outer quantifier may do so already.
        let is_bound = self.variables.iter().any(|(_, value)| match value {
            SymbolicValue::Field(field) => field.path == member.path,
            SymbolicValue::MapKey(path) => *path == member.path,
            _ => false,
        });
        if is_bound {
            return None;
        }
        self.wildcards_introduced.update(|count| count + 1);
        let value = if is_map(schema) {
            SymbolicValue::MapKey(member.path.clone())
        } else {
            SymbolicValue::Field(member.clone())
        };
        let inner = self.with_variable(quantifier.variable, value);
        let updates = inner.updates_where(quantifier.body, !quantifier.is_all);
        Some(updates.and(&member.present().into(), self.budget))
    }

    /// Returns the fields by which the first quantifier nested in `outer` looks for the outer item.
    fn inner_join_fields(&self, outer: &Quantifier<'a>) -> Vec<String> {
        let mut stack = vec![outer.body];
        while let Some(expression) = stack.pop()
            && self.budget.spend(1)
        {
            match &expression.expr {
                Expr::Call(call) => stack.extend(call.args.iter().rev()),
                Expr::Comprehension(expanded) => {
                    let Some(inner) = Quantifier::parse(expanded) else {
                        break;
                    };
                    let mut fields: Vec<String> = inner
                        .clauses()
                        .into_iter()
                        .filter_map(|clause| inner.join_key(clause))
                        .filter(|read| read.variable == outer.variable)
                        .filter_map(|read| read.field)
                        .collect();
                    fields.sort();
                    fields.dedup();
                    return fields;
                }
                _ => {}
            }
        }
        Vec::new()
    }

    /// Analyzes a search of one object's list for the counterpart of an item in the other object's list.
    fn search_for_counterpart(
        &self,
        quantifier: &Quantifier<'a>,
        list: &FieldRef,
        is_found: bool,
    ) -> Option<Disjunction> {
        let clauses = quantifier.clauses();
        let first = clauses
            .iter()
            .find_map(|clause| quantifier.join_key(clause))?;
        let SymbolicValue::Field(item) = self.variable(first.variable)? else {
            return None;
        };
        if first.field.is_none() && clauses.len() == 1 {
            return Some(self.has_equal_item(list, item, is_found));
        }
        let step = step_in_other_object(item, list)?;
        let (PatternStep::ByKey(keys) | PatternStep::ByFields(keys)) = step else {
            return None;
        };
        let compared_key = |clause: &'a IdedExpr| {
            let read = quantifier.join_key(clause)?;
            read.field
                .filter(|field| read.variable == first.variable && keys.contains(field))
        };
        let is_compared = |key: &String| {
            clauses
                .iter()
                .any(|clause| compared_key(clause).as_ref() == Some(key))
        };
        let is_scalar = |key: &str| CelType::at(self.root, &item.path.field(key)).is_plain_scalar();
        let mut rest = clauses.clone();
        rest.retain(|clause| compared_key(clause).is_none());
        let is_unambiguous = step.is_correlatable() || rest.is_empty();
        if !is_unambiguous || !keys.iter().all(|key| is_compared(key) && is_scalar(key)) {
            return None;
        }
        let counterpart = item.counterpart();
        let is_present = counterpart.present();
        let inner = self.with_variable(quantifier.variable, SymbolicValue::Field(counterpart));
        let if_present = inner
            .join(rest, is_found, is_found != quantifier.is_all)
            .and(&is_present.clone().into(), self.budget);
        Some(if is_found {
            if_present
        } else {
            if_present.or(is_present.negated().into())
        })
    }

    /// Analyzes whether one object's list has an item that equals an item in the other object's list.
    pub(super) fn has_equal_item(
        &self,
        list: &FieldRef,
        item: &FieldRef,
        outcome: bool,
    ) -> Disjunction {
        let is_compared_exactly = || {
            IgnoredDifferences::at(self.root, &item.path, self.budget)
                .is_ok_and(|ignored| ignored.is_empty())
        };
        let by_presence = Disjunction::from(item.counterpart().present().with_outcome(outcome));
        let path = item.path.clone();
        match step_in_other_object(item, list) {
            Some(PatternStep::ByValue) if is_compared_exactly() => by_presence,
            Some(PatternStep::ByKey(_)) if outcome => Fact::Unchanged(path).holds().into(),
            Some(PatternStep::ByKey(_)) => by_presence.or(Fact::Changed(path).holds().into()),
            _ => TranslationGap::Items.into(),
        }
    }

    /// Analyzes a search such as `exists(c, c.type == 'Ready' && c.status == 'True')`.
    fn search_for_constants(
        &self,
        quantifier: &Quantifier<'a>,
        list: &FieldRef,
        is_found: bool,
    ) -> Option<Disjunction> {
        let equations = quantifier.clauses().into_iter().map(|clause| {
            let (field, value) = quantifier.equation(clause)?;
            Some((field, constant(&value.expr)?))
        });
        Some(self.has_item_with(list, equations.collect::<Option<_>>()?, is_found))
    }

    /// Analyzes whether a list has an item with these values in its fields. `None` is the item itself.
    pub(super) fn has_item_with(
        &self,
        list: &FieldRef,
        values: Vec<(Option<String>, Constant)>,
        outcome: bool,
    ) -> Disjunction {
        let item = list.path.join(PatternStep::ByPosition);
        let has_matching_type = |(field, value): &(Option<String>, Constant)| {
            let path = field.as_ref().map_or(item.clone(), |name| item.field(name));
            can_equal(CelType::at(self.root, &path), value)
        };
        if self.type_of(list) == CelType::List
            && values.iter().all(has_matching_type)
            && let Some(test) = item_test(values)
        {
            list.is(test).with_outcome(outcome).into()
        } else {
            TranslationGap::Items.into()
        }
    }
}

/// Splits an item's values into those that a path selects by, and the one that a condition tests.
/// A path selects only by strings, so at most one value may have another type.
fn item_test(mut values: Vec<(Option<String>, Constant)>) -> Option<ValueTest> {
    values.sort_by_key(|(_, value)| !matches!(value, Constant::String(_)));
    let (field, value) = values.pop()?;
    let mut keys: Vec<(String, _)> = Vec::new();
    for pair in values {
        let (Some(key), Constant::String(string)) = pair else {
            return None;
        };
        if !is_plain_key(&key) || keys.iter().any(|(earlier, _)| *earlier == key) {
            return None;
        }
        keys.push((key, string));
    }
    Some(ValueTest::HasItem { keys, field, value })
}

/// Returns the step that identifies `item`, if it is an item of the same list in the other object.
fn step_in_other_object<'f>(item: &'f FieldRef, list: &FieldRef) -> Option<&'f PatternStep> {
    let is_in_counterpart = item.path.is_child_of(&list.path) && item.side != list.side;
    item.path.steps().last().filter(|_| is_in_counterpart)
}
