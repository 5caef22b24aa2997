//! Finds the values that an expression can have, and the updates for which it has each.

use cel::common::ast::{CallExpr, Expr, IdedExpr, LiteralValue, operators};
use field_guard_apiserver::cel::names::unescape;
use field_guard_policy::value::Compare;

use super::{RuleAnalyzer, is_boolean_form};
use crate::crd_translation::conjunction::Conjunction;
use crate::crd_translation::fact::{Constant, FieldRef};
use crate::crd_translation::gap::TranslationGap;
use crate::crd_translation::path::PathPattern;
use crate::crd_translation::schema::{CelType, is_map, is_present_with_parent, schema_at};

/// The value of an expression, in terms of the fields of the two objects.
#[derive(Clone)]
pub enum SymbolicValue {
    /// The value of a field that is present.
    Field(FieldRef),
    /// A constant.
    Constant(Constant),
    /// A list of constants.
    List(Vec<Constant>),
    /// An optional, which may be empty.
    Optional(Option<Box<SymbolicValue>>),
    /// The key of the map value at this path.
    MapKey(PathPattern),
    /// `size(field)`.
    Size(FieldRef),
    /// `string(field)`, for a field that may hold a number.
    Stringified(FieldRef),
    /// `quantity(value)` or `duration(value)`.
    Parsed(Box<SymbolicValue>, Compare),
    /// `a.compareTo(b)`, which is -1, 0 or 1.
    CompareTo(Box<[SymbolicValue; 2]>),
    /// An evaluation error.
    Error,
    /// A value that could not be translated.
    Unknown(TranslationGap),
}

impl SymbolicValue {
    /// Wraps it in an optional, unless it already is one or is not a value.
    pub fn into_optional(self) -> SymbolicValue {
        match self {
            SymbolicValue::Optional(_) | SymbolicValue::Error | SymbolicValue::Unknown(_) => self,
            value => SymbolicValue::Optional(Some(Box::new(value))),
        }
    }
}

/// The values that an expression can have, each with the updates for which it has that value.
type PossibleValues = Vec<(Conjunction, SymbolicValue)>;

fn always(value: SymbolicValue) -> PossibleValues {
    vec![(Conjunction::default(), value)]
}

fn unknown(gap: TranslationGap) -> PossibleValues {
    always(SymbolicValue::Unknown(gap))
}

/// Returns the value of a literal, if it is a boolean, a whole number or a string.
pub fn constant(expression: &Expr) -> Option<Constant> {
    let Expr::Literal(literal) = expression else {
        return None;
    };
    match literal {
        LiteralValue::Boolean(value) => Some(Constant::Boolean(**value)),
        LiteralValue::Int(value) => Some(Constant::Integer(**value)),
        LiteralValue::Double(value) => value.to_string().parse().ok().map(Constant::Integer),
        LiteralValue::String(value) => Some(Constant::String((**value).into())),
        _ => None,
    }
}

impl<'a> RuleAnalyzer<'a> {
    /// Returns the values that an expression can have.
    pub(super) fn possible_values(&self, expression: &'a IdedExpr) -> PossibleValues {
        let or_unknown = |value: Option<SymbolicValue>| {
            value.map_or_else(|| unknown(TranslationGap::Comparison), always)
        };
        let values = self.descend(|| match &expression.expr {
            test if is_boolean_form(test) => {
                let boolean = |value| always(SymbolicValue::Constant(Constant::Boolean(value)));
                self.choose(expression, boolean(true), boolean(false))
            }
            Expr::Ident(name) => match self.variable(name) {
                Some(value) => always(value.clone()),
                None => unknown(TranslationGap::Function(name.as_str().into())),
            },
            Expr::Select(select) => {
                self.flat_map(&select.operand, |parent| self.select(parent, &select.field))
            }
            Expr::Call(call) => self.call(call),
            Expr::List(list) if self.budget.spend(list.elements.len()) => {
                let items = list.elements.iter().map(|item| constant(&item.expr));
                or_unknown(items.collect::<Option<_>>().map(SymbolicValue::List))
            }
            other => or_unknown(constant(other).map(SymbolicValue::Constant)),
        });
        values.unwrap_or_else(|| unknown(TranslationGap::TooComplex))
    }

    /// Returns the value of the innermost variable that has this name.
    pub(super) fn variable(&self, name: &str) -> Option<&SymbolicValue> {
        let found = self.variables.iter().rfind(|(bound, _)| *bound == name);
        found.map(|(_, value)| value)
    }

    /// Returns the values of a call that is not a test.
    fn call(&self, call: &'a CallExpr) -> PossibleValues {
        let name = call.func_name.as_str();
        // In `optional.of(x)`, the target is a namespace and not an argument.
        let is_namespace =
            |target: &IdedExpr| matches!(&target.expr, Expr::Ident(name) if name == "optional");
        let target = call
            .target
            .as_deref()
            .filter(|target| !is_namespace(target));
        let arguments: Vec<&IdedExpr> = target.into_iter().chain(&call.args).collect();
        let unsupported = || unknown(TranslationGap::Function(describe(name).into()));
        match (name, &arguments[..]) {
            (operators::CONDITIONAL, [condition, then, otherwise]) => self.choose(
                condition,
                self.possible_values(then),
                self.possible_values(otherwise),
            ),
            (operators::OPT_SELECT, [parent, name]) => match constant(&name.expr) {
                Some(Constant::String(name)) => self.flat_map(parent, |parent| {
                    self.select(&parent.clone().into_optional(), &name)
                }),
                _ => unsupported(),
            },
            (operators::INDEX, [map, key]) => {
                self.flat_map(map, |map| self.flat_map(key, |key| self.index(map, key)))
            }
            (operators::OPT_INDEX, [map, key]) => self.flat_map(map, |map| {
                self.flat_map(key, |key| self.index(&map.clone().into_optional(), key))
            }),
            ("none", []) => always(SymbolicValue::Optional(None)),
            ("of", [value]) => self.flat_map(value, |value| always(value.clone().into_optional())),
            ("value", [optional]) => self.unwrap_or(optional, || always(SymbolicValue::Error)),
            ("orValue", [optional, fallback]) => {
                self.unwrap_or(optional, || self.possible_values(fallback))
            }
            ("compareTo", [left, right]) => self.flat_map(left, |left| {
                self.flat_map(right, |right| {
                    let operands = Box::new([left.clone(), right.clone()]);
                    always(SymbolicValue::CompareTo(operands))
                })
            }),
            (_, [argument]) => self.flat_map(argument, |value| {
                self.unary_function(name, value)
                    .map_or_else(unsupported, always)
            }),
            _ => unsupported(),
        }
    }

    /// Returns the result of a function of one argument, if it is supported.
    fn unary_function(&self, name: &str, argument: &SymbolicValue) -> Option<SymbolicValue> {
        use SymbolicValue::{Field, List, Parsed, Size, Stringified};
        let may_be_string =
            |field| matches!(self.type_of(field), CelType::String | CelType::IntOrString);
        let is_string_constant = matches!(argument, SymbolicValue::Constant(Constant::String(_)));
        let parsed_as = |compare| Parsed(Box::new(argument.clone()), compare);
        Some(match (name, argument) {
            ("dyn", _) => argument.clone(),
            ("size", Field(field)) => Size(field.clone()),
            ("size", List(items)) => SymbolicValue::Constant(Constant::Integer(items.len() as i64)),
            ("string", Field(field)) if may_be_string(field) => Stringified(field.clone()),
            ("quantity", Field(field) | Stringified(field)) if may_be_string(field) => {
                Parsed(Box::new(Field(field.clone())), Compare::Quantity)
            }
            ("duration", Field(field)) if may_be_string(field) => parsed_as(Compare::Duration),
            ("quantity", _) if is_string_constant => parsed_as(Compare::Quantity),
            ("duration", _) if is_string_constant => parsed_as(Compare::Duration),
            _ => return None,
        })
    }

    /// Returns the values in an optional, or those of `fallback` where it is empty.
    fn unwrap_or(
        &self,
        optional: &'a IdedExpr,
        fallback: impl Fn() -> PossibleValues,
    ) -> PossibleValues {
        self.flat_map(optional, |value| match value {
            SymbolicValue::Optional(Some(inner)) => always((**inner).clone()),
            SymbolicValue::Optional(None) => fallback(),
            _ => unknown(TranslationGap::Comparison),
        })
    }

    /// Returns the values of `condition ? then : otherwise`.
    fn choose(
        &self,
        condition: &'a IdedExpr,
        then: PossibleValues,
        otherwise: PossibleValues,
    ) -> PossibleValues {
        let mut values = PossibleValues::new();
        let branches = [then, otherwise, always(SymbolicValue::Error)];
        for (outcome, branch) in self.outcomes(condition).iter().zip(branches) {
            for updates in outcome.iter() {
                values.extend(self.restrict(branch.clone(), updates));
            }
        }
        values
    }

    /// Applies a function to each value that an expression can have. Errors and unknowns pass through.
    fn flat_map(
        &self,
        expression: &'a IdedExpr,
        function: impl Fn(&SymbolicValue) -> PossibleValues,
    ) -> PossibleValues {
        self.possible_values(expression)
            .into_iter()
            .flat_map(|(updates, value)| match value {
                SymbolicValue::Error | SymbolicValue::Unknown(_) => vec![(updates, value)],
                _ => self.restrict(function(&value), &updates),
            })
            .collect()
    }

    /// Restricts values to some updates, and drops those that cannot occur in them.
    fn restrict(&self, values: PossibleValues, updates: &Conjunction) -> PossibleValues {
        let mut restricted = PossibleValues::new();
        for (own_updates, value) in values {
            let both = own_updates.and(updates);
            if !self.budget.spend_on(&both) {
                return unknown(TranslationGap::TooComplex);
            }
            if both.is_satisfiable() {
                restricted.push((both, value));
            }
        }
        restricted
    }

    /// Returns whether a field is a map, rather than a struct.
    pub(super) fn is_map(&self, field: &FieldRef) -> bool {
        schema_at(self.root, &field.path).is_some_and(is_map)
    }

    /// Returns the field that `parent.name` reads.
    pub(super) fn field_of(
        &self,
        parent: &FieldRef,
        name: &str,
    ) -> Result<FieldRef, TranslationGap> {
        let path = if self.is_map(parent) {
            parent.path.field(name)
        } else {
            parent.path.field(&unescape(name))
        };
        match schema_at(self.root, &path) {
            Some(_) => Ok(FieldRef::new(parent.side, &path)),
            None => Err(TranslationGap::UndeclaredField(path.to_string().into())),
        }
    }

    /// Returns the field that `map[key]` reads.
    pub(super) fn map_value(
        &self,
        map: &FieldRef,
        key: &SymbolicValue,
    ) -> Result<FieldRef, TranslationGap> {
        match key {
            _ if !self.is_map(map) => Err(TranslationGap::Items),
            SymbolicValue::Constant(Constant::String(key)) => self.field_of(map, key),
            SymbolicValue::MapKey(path) if path.is_child_of(&map.path) => {
                Ok(FieldRef::new(map.side, path))
            }
            _ => Err(TranslationGap::Items),
        }
    }

    fn select(&self, parent: &SymbolicValue, name: &str) -> PossibleValues {
        self.read_child(parent, |parent| self.field_of(parent, name))
    }

    fn index(&self, map: &SymbolicValue, key: &SymbolicValue) -> PossibleValues {
        self.read_child(map, |map| self.map_value(map, key))
    }

    /// Reads the child that `find` names. An absent child is an error, or an empty optional if the
    /// parent is an optional.
    fn read_child(
        &self,
        parent: &SymbolicValue,
        find: impl Fn(&FieldRef) -> Result<FieldRef, TranslationGap>,
    ) -> PossibleValues {
        let (parent, is_optional) = match parent {
            SymbolicValue::Optional(None) => return always(parent.clone()),
            SymbolicValue::Optional(Some(inner)) => (&**inner, true),
            other => (other, false),
        };
        let SymbolicValue::Field(parent) = parent else {
            return unknown(TranslationGap::Comparison);
        };
        let field = match find(parent) {
            Ok(field) => field,
            Err(gap) => return unknown(gap),
        };
        let present = Conjunction::of([field.present()]);
        let absent = Conjunction::of([field.absent()]);
        let is_never_absent = is_present_with_parent(self.root, &field.path);
        let value = SymbolicValue::Field(field);
        if is_optional {
            let empty = SymbolicValue::Optional(None);
            vec![(present, value.into_optional()), (absent, empty)]
        } else if is_never_absent {
            vec![(present, value)]
        } else {
            vec![(present, value), (absent, SymbolicValue::Error)]
        }
    }
}

/// Names a function for a message. CEL's name for an operator has blanks for its operands, as in `_+_`.
fn describe(function: &str) -> String {
    if function.contains(char::is_alphabetic) {
        format!("{function}()")
    } else {
        format!("operator {}", function.replace('_', ""))
    }
}
