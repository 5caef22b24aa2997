//! Evaluates a filter on [`GoValue`]s as cel-go would. It supports only what filters use.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::OnceLock;

use cel::IdedExpr;
use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, ListExpr, LiteralValue, MapExpr, operators,
};
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use regex_automata::meta::Regex;

use super::go_values::GoValue::{
    self, Bool, Double, Int, List, Map, Null, Optional, Quantity, Str, Type,
};
use super::go_values::{GoRepresentation, nanos_of};

/// A value, or the reason why the evaluation failed.
type GoResult = Result<GoValue, String>;

/// An interpreter. It holds the variables in scope, the innermost last.
struct Interpreter<'e>(Vec<(&'e str, GoResult)>);

/// Evaluates a boolean expression for a request.
pub fn holds(
    expression: &IdedExpr,
    request: &AdmissionRequest,
    representation: GoRepresentation,
) -> Result<bool, String> {
    let variables = [
        ("object", request.object()),
        ("oldObject", request.old_object()),
        ("request", &request.attributes()),
    ];
    let variables =
        variables.map(|(name, json)| (name, Ok(GoValue::from_json(json, representation))));
    as_bool(Interpreter(variables.into()).evaluate(expression))
}

fn as_bool(result: GoResult) -> Result<bool, String> {
    match result? {
        Bool(value) => Ok(value),
        other => Err(format!("a {} is not a bool", other.type_name())),
    }
}

impl<'e> Interpreter<'e> {
    fn evaluate(&mut self, expression: &'e IdedExpr) -> GoResult {
        match &expression.expr {
            Expr::Literal(LiteralValue::Null) => Ok(Null),
            Expr::Literal(LiteralValue::Boolean(value)) => Ok(Bool(*value.inner())),
            Expr::Literal(LiteralValue::Int(value)) => Ok(Int(*value.inner())),
            Expr::Literal(LiteralValue::Double(value)) => Ok(Double(*value.inner())),
            Expr::Literal(LiteralValue::String(text)) => Ok(Str(text.inner().into())),
            Expr::Ident(name) => self.variable(name),
            Expr::Select(select) => {
                let key = Str(select.field.as_str().into());
                let found = member(&self.evaluate(&select.operand)?, &key)?;
                if select.test {
                    return Ok(Bool(found.is_some()));
                }
                found.ok_or_else(|| format!("no such key: {}", select.field))
            }
            Expr::List(list) => self.list(list),
            Expr::Map(map) => self.map(map),
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(comprehension) => self.comprehension(comprehension),
            other => panic!("the model lacks {other:?}"),
        }
    }

    fn variable(&self, name: &str) -> GoResult {
        if let Some((_, value)) = self.0.iter().rfind(|(known, _)| *known == name) {
            return value.clone();
        }
        let mut types = ["bool", "double", "int", "list", "map", "string"].into_iter();
        let known = types.find(|known| *known == name);
        known.map(Type).ok_or(format!("no such variable: {name}"))
    }

    fn list(&mut self, list: &'e ListExpr) -> GoResult {
        // cel-go's checker refuses some optional items, and panics on others.
        assert!(list.optional_indices.is_empty());
        let items = list.elements.iter().map(|item| self.evaluate(item));
        Ok(List(
            items.collect::<Result<_, _>>()?,
            GoRepresentation::Unstructured,
        ))
    }

    fn map(&mut self, map: &'e MapExpr) -> GoResult {
        let mut members = BTreeMap::new();
        for entry in &map.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else {
                panic!("a map has no struct fields");
            };
            let Str(key) = self.evaluate(&entry.key)? else {
                panic!("the model has only strings as keys");
            };
            members.insert(key.to_string(), self.evaluate(&entry.value)?);
        }
        Ok(Map(members.into(), GoRepresentation::Unstructured))
    }

    fn call(&mut self, call: &'e CallExpr) -> GoResult {
        match (call.func_name.as_str(), &call.args[..]) {
            (operators::LOGICAL_OR, [left, right]) => self.logical_operator(true, left, right),
            (operators::LOGICAL_AND, [left, right]) => self.logical_operator(false, left, right),
            (operators::CONDITIONAL, [condition, then, otherwise]) => {
                let holds = as_bool(self.evaluate(condition))?;
                self.evaluate(if holds { then } else { otherwise })
            }
            (operators::NOT_STRICTLY_FALSE, [operand]) => {
                Ok(Bool(as_bool(self.evaluate(operand)) != Ok(false)))
            }
            (function, arguments) => {
                let operands: Result<Vec<GoValue>, String> = call
                    .target
                    .as_deref()
                    .into_iter()
                    .chain(arguments)
                    .map(|operand| self.evaluate(operand))
                    .collect();
                apply(function, &operands?)
            }
        }
    }

    /// Evaluates `||` or `&&`. An operand that equals `decisive` overrides an error in the other.
    fn logical_operator(
        &mut self,
        decisive: bool,
        left: &'e IdedExpr,
        right: &'e IdedExpr,
    ) -> GoResult {
        let left = as_bool(self.evaluate(left));
        if left == Ok(decisive) {
            return Ok(Bool(decisive));
        }
        let right = as_bool(self.evaluate(right));
        if right == Ok(decisive) {
            return Ok(Bool(decisive));
        }
        left.and(right).map(Bool)
    }

    fn comprehension(&mut self, comprehension: &'e ComprehensionExpr) -> GoResult {
        let range: Vec<GoValue> = match self.evaluate(&comprehension.iter_range)? {
            List(items, _) => items.to_vec(),
            Map(members, _) => members.keys().map(|key| Str(key.as_str().into())).collect(),
            other => return Err(format!("a {} has no members", other.type_name())),
        };
        let outside = self.0.len();
        let start = self.evaluate(&comprehension.accu_init);
        self.0.push((&comprehension.accu_var, start));
        for item in range {
            if as_bool(self.evaluate(&comprehension.loop_cond)) == Ok(false) {
                break;
            }
            self.0.push((&comprehension.iter_var, Ok(item)));
            self.0[outside].1 = self.evaluate(&comprehension.loop_step);
            self.0.pop();
        }
        let result = self.evaluate(&comprehension.result);
        self.0.pop();
        result
    }
}

fn apply(function: &str, operands: &[GoValue]) -> GoResult {
    let no_overload = || {
        let types: Vec<&str> = operands.iter().map(GoValue::type_name).collect();
        format!("no overload of {function} takes {types:?}")
    };
    Ok(match (function, operands) {
        (operators::EQUALS, [a, b]) => Bool(a.operator_equals(b).ok_or_else(no_overload)?),
        (operators::NOT_EQUALS, [a, b]) => Bool(a.operator_equals(b) != Some(true)),
        (operators::IN, [value, List(items, _)]) => {
            Bool(items.iter().any(|item| value.equals(item) == Some(true)))
        }
        (operators::LOGICAL_NOT, [Bool(value)]) => Bool(!value),
        (operators::LESS, [a, b]) => Bool(order(a, b).ok_or_else(no_overload)?.is_lt()),
        (operators::LESS_EQUALS, [a, b]) => Bool(order(a, b).ok_or_else(no_overload)?.is_le()),
        (operators::GREATER, [a, b]) => Bool(order(a, b).ok_or_else(no_overload)?.is_gt()),
        (operators::GREATER_EQUALS, [a, b]) => Bool(order(a, b).ok_or_else(no_overload)?.is_ge()),
        (operators::MULTIPLY, [Double(a), Double(b)]) => Double(a * b),
        (operators::ADD, [List(a, _), List(b, _)]) => List(
            [&a[..], &b[..]].concat().into(),
            GoRepresentation::Unstructured,
        ),
        (operators::INDEX, [container, key]) => member(container, key)?.ok_or("no such key")?,
        (operators::OPT_SELECT | operators::OPT_INDEX, [container, key]) => {
            Optional(member(container, key)?.map(Rc::new))
        }
        ("hasValue", [Optional(value)]) => Bool(value.is_some()),
        ("value", [Optional(Some(value))]) => GoValue::clone(value),
        ("orValue", [Optional(value), other]) => value.as_deref().unwrap_or(other).clone(),
        ("dyn", [value]) => value.clone(),
        ("type", [value]) => Type(value.type_name()),
        ("size", [Str(text)]) => Int(text.chars().count() as i64),
        ("size", [List(items, _)]) => Int(items.len() as i64),
        ("size", [Map(members, _)]) => Int(members.len() as i64),
        ("startsWith", [Str(text), Str(part)]) => Bool(text.starts_with(&**part)),
        ("endsWith", [Str(text), Str(part)]) => Bool(text.ends_with(&**part)),
        ("contains", [Str(text), Str(part)]) => Bool(text.contains(&**part)),
        ("string", [text @ Str(_)]) => text.clone(),
        ("string", [Int(number)]) => Str(number.to_string().into()),
        ("matches", [Str(text), Str(pattern)]) => Bool(matches(text, pattern)),
        ("quantity", [Str(text)]) => Quantity(nanos_of(text).ok_or("not a quantity")?),
        ("compareTo", [Quantity(a), Quantity(b)]) => Int(a.cmp(b) as i64),
        ("format", [Str(pattern), List(arguments, _)]) if &**pattern == "%s" => {
            match &arguments[..] {
                [text @ Str(_)] => text.clone(),
                [other] => Str(other.formatted().ok_or_else(no_overload)?.into()),
                _ => return Err(no_overload()),
            }
        }
        _ => return Err(no_overload()),
    })
}

/// Orders two strings or two numbers. An integer is rounded to compare it with a float.
fn order(a: &GoValue, b: &GoValue) -> Option<Ordering> {
    match (a, b) {
        (Str(a), Str(b)) => Some(a.cmp(b)),
        (Int(a), Int(b)) => Some(a.cmp(b)),
        (Double(a), Double(b)) => a.partial_cmp(b),
        (Int(a), Double(b)) => (*a as f64).partial_cmp(b),
        (Double(a), Int(b)) => a.partial_cmp(&(*b as f64)),
        _ => None,
    }
}

/// Matches the one pattern that filters have, which is compiled only once.
fn matches(text: &str, pattern: &str) -> bool {
    static COMPILED: OnceLock<(String, Regex)> = OnceLock::new();
    let compile = || (pattern.to_owned(), Regex::new(pattern).unwrap());
    let (source, regex) = COMPILED.get_or_init(compile);
    assert_eq!(source, pattern);
    regex.is_match(text)
}

/// Selects a member. A scalar has none, and a key of the wrong type may be an error.
fn member(container: &GoValue, key: &GoValue) -> Result<Option<GoValue>, String> {
    match (container, key) {
        (Optional(Some(inner)), _) => member(inner, key),
        (Map(members, _), Str(key)) => Ok(members.get(&**key).cloned()),
        (List(items, _), Int(position)) => Ok(items.get(*position as usize).cloned()),
        (List(..) | Map(_, GoRepresentation::GoMaps | GoRepresentation::GoStructs), _) => {
            Err(format!(
                "a {} is not a key of a {}",
                key.type_name(),
                container.type_name()
            ))
        }
        _ => Ok(None),
    }
}
