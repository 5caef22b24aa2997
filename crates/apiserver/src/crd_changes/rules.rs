//! Finds the new CEL rules of a schema, except those that the old schema already satisfies.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use cel::common::ast::{Expr, LiteralValue, operators};
use cel::{IdedExpr, Program};
use serde_json::Value;

use super::change::{Category, Change, Step, path_name, shown};
use crate::cel::names::unescape;
use crate::cel::parse::parse;
use crate::cel::{OLD_SELF, SELF};
use crate::json::ValueExt;

const VALIDATIONS: &str = "x-kubernetes-validations";
/// How much CEL is parsed for one CRD. Any further new rule is reported without being read.
const MAX_PARSED_BYTES: usize = 50_000;
/// The longest enum that is searched for a value in a rule.
const MAX_ENUM_VALUES: usize = 1000;

/// Compares rules, and caches those that it has parsed.
#[derive(Default)]
pub(super) struct RuleComparison<'a> {
    programs: HashMap<&'a str, Option<Rc<Program>>>,
    parsed_bytes: usize,
}

impl<'a> RuleComparison<'a> {
    /// The changes to the rules of the node that `steps` lead to.
    pub fn changes(&mut self, old: &'a Value, new: &'a Value, steps: &[Step]) -> Vec<Change<'a>> {
        if old[VALIDATIONS] == new[VALIDATIONS] {
            return Vec::new();
        }
        let old_rules = old[VALIDATIONS].as_items().iter();
        let mut known: HashSet<_> = old_rules.map(comparable).collect();
        let rules = new[VALIDATIONS].as_items().iter();
        rules
            .filter(|rule| known.insert(comparable(rule)))
            .filter_map(|rule| self.change(rule["rule"].as_str()?, [old, new], steps))
            .collect()
    }

    /// The change that a new rule makes, unless it holds for all that the old schema allowed.
    fn change(
        &mut self,
        rule: &'a str,
        [old, new]: [&Value; 2],
        steps: &[Step],
    ) -> Option<Change<'a>> {
        if let Some(program) = self.parse(rule) {
            let expression = program.expression();
            if (OldValues { old, new }).truth(expression) == Some(true) {
                return None;
            }
            if let Some(fields) = immutable_field(expression) {
                // A field that is new cannot have been changed by anyone.
                schema_at(old, &fields)?;
                let below = fields.iter().map(|name| Step::Field(name));
                let steps: Vec<_> = steps.iter().copied().chain(below).collect();
                let path = path_name(&steps);
                return Some(Change::new(
                    Category::TransitionRule,
                    path,
                    "is now immutable",
                ));
            }
        }
        let text = shown(&rule.split_whitespace().collect::<Vec<_>>().join(" "));
        let (category, description) = if rule.contains(OLD_SELF) {
            (
                Category::TransitionRule,
                format!("may now be immutable, by the new or changed rule `{text}`"),
            )
        } else {
            (
                Category::Validation,
                format!("has the new or changed rule `{text}`"),
            )
        };
        Some(Change::new(category, path_name(steps), description))
    }

    fn parse(&mut self, rule: &'a str) -> Option<Rc<Program>> {
        let program = self.programs.entry(rule).or_insert_with(|| {
            self.parsed_bytes += rule.len();
            let program = (self.parsed_bytes <= MAX_PARSED_BYTES).then(|| parse(rule));
            program?.ok().map(Rc::new)
        });
        program.clone()
    }
}

/// What decides a rule's verdict: its text without the layout, and `optionalOldSelf`.
fn comparable(rule: &Value) -> (String, bool) {
    let mut text = String::new();
    let (mut open_quote, mut is_escaped) = (None, false);
    for character in rule["rule"].as_str().unwrap_or_default().chars() {
        match (open_quote, character) {
            (None, _) if character.is_whitespace() => {}
            (None, '"' | '\'') => {
                open_quote = Some(character);
                text.push('"');
            }
            (Some(quote), _) if character == quote && !is_escaped => {
                open_quote = None;
                text.push('"');
            }
            _ => text.push(character),
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    if text == "oldSelf==self" {
        text = "self==oldSelf".to_owned();
    }
    (text, rule["optionalOldSelf"] == true)
}

/// The fields that a rule such as `self.a == oldSelf.a` selects. There are none in `self == oldSelf`.
fn immutable_field(rule: &IdedExpr) -> Option<Vec<String>> {
    let (operators::EQUALS, [left, right]) = as_call(rule)? else {
        return None;
    };
    let (left, right) = (selection(left)?, selection(right)?);
    (left.0 != right.0 && left.1 == right.1).then_some(left.1)
}

/// The variable and the fields of an expression that only selects from `self` or `oldSelf`.
fn selection(expression: &IdedExpr) -> Option<(&str, Vec<String>)> {
    match &expression.expr {
        Expr::Ident(name) if name == SELF || name == OLD_SELF => Some((name, Vec::new())),
        Expr::Select(select) if !select.test => {
            let (variable, mut fields) = selection(&select.operand)?;
            fields.push(unescape(&select.field));
            Some((variable, fields))
        }
        _ => None,
    }
}

fn as_call(expression: &IdedExpr) -> Option<(&str, &[IdedExpr])> {
    match &expression.expr {
        Expr::Call(call) => Some((&call.func_name, &call.args)),
        _ => None,
    }
}

/// The schema of the value under some fields. `None` if pruning leaves no such value, and null if
/// the value is free-form.
fn schema_at<'s>(schema: &'s Value, fields: &[String]) -> Option<&'s Value> {
    fields.iter().try_fold(schema, |schema, name| {
        let is_closed = schema["type"] == "object"
            && schema["additionalProperties"].is_null()
            && schema["x-kubernetes-preserve-unknown-fields"] != true
            && !["apiVersion", "kind", "metadata", "name", "generateName"].contains(&name.as_str());
        let undeclared = (!is_closed).then_some(&Value::Null);
        schema["properties"].get(name).or(undeclared)
    })
}

/// The values that an old schema allowed, with the defaults that the new one gives them.
///
/// Most new rules come with a new field or enum value, and say nothing about objects without it.
struct OldValues<'s> {
    old: &'s Value,
    new: &'s Value,
}

impl OldValues<'_> {
    /// The result of a condition, if it is plainly the same for all of the values.
    fn truth(&self, condition: &IdedExpr) -> Option<bool> {
        match &condition.expr {
            Expr::Literal(LiteralValue::Boolean(value)) => return Some(*value.inner()),
            Expr::Select(select) if select.test => {
                let (_, mut fields) = selection(&select.operand)?;
                fields.push(unescape(&select.field));
                return self.is_never_set(&fields).then_some(false);
            }
            _ => {}
        }
        match as_call(condition)? {
            (operators::LOGICAL_NOT, [operand]) => self.truth(operand).map(|truth| !truth),
            (operators::LOGICAL_OR, [left, right]) => self.either_is(true, left, right),
            (operators::LOGICAL_AND, [left, right]) => self.either_is(false, left, right),
            (operators::EQUALS, [left, right]) => self.are_equal(left, right),
            (operators::NOT_EQUALS, [left, right]) => self.are_equal(left, right).map(|are| !are),
            (operators::CONDITIONAL, [test, then, otherwise]) => {
                let (then, otherwise) = (self.truth(then), self.truth(otherwise));
                match self.truth(test) {
                    Some(true) => then,
                    Some(false) => otherwise,
                    None => then.filter(|_| then == otherwise),
                }
            }
            _ => None,
        }
    }

    /// The result of `||` or `&&`, which one operand settles by being `decisive`.
    fn either_is(&self, decisive: bool, left: &IdedExpr, right: &IdedExpr) -> Option<bool> {
        let operands = [self.truth(left), self.truth(right)];
        if operands.contains(&Some(decisive)) {
            Some(decisive)
        } else {
            (!operands.contains(&None)).then_some(!decisive)
        }
    }

    fn are_equal(&self, left: &IdedExpr, right: &IdedExpr) -> Option<bool> {
        let Expr::Literal(LiteralValue::String(text)) = &right.expr else {
            return Some(self.truth(left)? == self.truth(right)?);
        };
        let allowed = schema_at(self.old, &selection(left)?.1)?["enum"].as_items();
        let is_new_value = (1..=MAX_ENUM_VALUES).contains(&allowed.len())
            && !allowed.iter().any(|value| value == text.inner());
        is_new_value.then_some(false)
    }

    /// Whether a field is new, and gets no default.
    fn is_never_set(&self, fields: &[String]) -> bool {
        let has_default = |schema: &Value| !schema["default"].is_null();
        schema_at(self.old, fields).is_none()
            && !(1..=fields.len())
                .any(|length| schema_at(self.new, &fields[..length]).is_some_and(has_default))
    }
}
