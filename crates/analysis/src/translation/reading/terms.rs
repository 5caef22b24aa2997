//! What an expression's value may be, and in which case it is that.

use cel::common::ast::{CallExpr, Expr, IdedExpr, LiteralValue, operators};

use super::{Reader, is_a_test};
use crate::translation::case::Case;
use crate::translation::fact::{Compare, Field, Scalar, Test};
use crate::translation::gap::Gap;
use crate::translation::node::{Node, Type};
use crate::translation::place::{Place, Step};
use field_guard_apiserver::cel::names::unescape;

#[derive(Clone)]
pub enum Term {
    /// A field that is there.
    Field(Field),
    Literal(Scalar),
    List(Vec<Scalar>),
    Optional(Option<Box<Term>>),
    /// The key of a map's member.
    Key(Place),
    Size(Field),
    /// `string(…)` of a field that may hold a number.
    Spelt(Field),
    /// `quantity(…)` or `duration(…)`.
    Measured(Box<Term>, Compare),
    /// `compareTo`: -1, 0 or 1.
    Sign(Box<[Term; 2]>),
    Error,
    Unknown(Gap),
}

impl Term {
    pub fn optional(self) -> Term {
        match self {
            Term::Optional(_) | Term::Error | Term::Unknown(_) => self,
            value => Term::Optional(Some(Box::new(value))),
        }
    }
}

type Terms = Vec<(Case, Term)>;

fn only(term: Term) -> Terms {
    vec![(Case::default(), term)]
}

fn unknown(gap: Gap) -> Terms {
    only(Term::Unknown(gap))
}

pub fn literal(expression: &Expr) -> Option<Scalar> {
    let Expr::Literal(literal) = expression else {
        return None;
    };
    match literal {
        LiteralValue::Boolean(value) => Some(Scalar::Boolean(**value)),
        LiteralValue::Int(value) => Some(Scalar::Integer(**value)),
        LiteralValue::Double(value) => value.to_string().parse().ok().map(Scalar::Integer),
        LiteralValue::String(value) => Some(Scalar::Text((**value).into())),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    pub(super) fn terms(&self, value: &'a IdedExpr) -> Terms {
        let terms = self.deeper(|| match &value.expr {
            test if is_a_test(test) => {
                let truth = |it| only(Term::Literal(Scalar::Boolean(it)));
                self.chosen_by(value, truth(true), truth(false))
            }
            Expr::Ident(name) => only(match self.variable(name) {
                Some(term) => term.clone(),
                None => Term::Unknown(Gap::Function(name.as_str().into())),
            }),
            Expr::Select(select) => {
                self.mapped(&select.operand, |it| self.selected(it, &select.field))
            }
            Expr::Call(call) => self.terms_of_call(call),
            Expr::List(list) if self.budget.affords(list.elements.len()) => {
                let items = list.elements.iter().map(|it| literal(&it.expr));
                let items = items.collect::<Option<_>>();
                only(items.map_or(Term::Unknown(Gap::Comparison), Term::List))
            }
            other => only(literal(other).map_or(Term::Unknown(Gap::Comparison), Term::Literal)),
        });
        terms.unwrap_or_else(|| unknown(Gap::TooComplex))
    }

    pub(super) fn variable(&self, name: &str) -> Option<&Term> {
        let found = self.variables.iter().rfind(|(it, _)| *it == name);
        found.map(|(_, term)| term)
    }

    fn terms_of_call(&self, call: &'a CallExpr) -> Terms {
        let name = call.func_name.as_str();
        let is_namespace = |it: &IdedExpr| matches!(&it.expr, Expr::Ident(it) if it == "optional");
        let target = call.target.as_deref().filter(|it| !is_namespace(it));
        let arguments = Vec::from_iter(target.into_iter().chain(&call.args));
        let unsupported = || unknown(Gap::Function(describe(name).into()));
        match (name, &arguments[..]) {
            (operators::CONDITIONAL, [condition, first, second]) => {
                self.chosen_by(condition, self.terms(first), self.terms(second))
            }
            (operators::OPT_SELECT, [holder, name]) => match literal(&name.expr) {
                Some(Scalar::Text(name)) => {
                    self.mapped(holder, |it| self.selected(&it.clone().optional(), &name))
                }
                _ => unsupported(),
            },
            (operators::INDEX, [map, key]) => {
                self.mapped(map, |map| self.mapped(key, |key| self.indexed(map, key)))
            }
            (operators::OPT_INDEX, [map, key]) => self.mapped(map, |map| {
                self.mapped(key, |key| self.indexed(&map.clone().optional(), key))
            }),
            ("none", []) => only(Term::Optional(None)),
            ("of", [value]) => self.mapped(value, |it| only(it.clone().optional())),
            ("value", [optional]) => self.unwrapped(optional, || only(Term::Error)),
            ("orValue", [optional, fallback]) => self.unwrapped(optional, || self.terms(fallback)),
            ("compareTo", [left, right]) => self.mapped(left, |left| {
                let sign = |right: &Term| Term::Sign(Box::new([left.clone(), right.clone()]));
                self.mapped(right, |right| only(sign(right)))
            }),
            (_, [argument]) => self.mapped(argument, |it| {
                self.converted(name, it).map_or_else(unsupported, only)
            }),
            _ => unsupported(),
        }
    }

    /// A function of one value.
    fn converted(&self, function: &str, term: &Term) -> Option<Term> {
        let measured = |term: Term, compare| Term::Measured(Box::new(term), compare);
        let is_textual = |it: &Field| {
            matches!(
                self.root.type_at(&it.place),
                Type::Text | Type::NumberOrText
            )
        };
        Some(match (function, term) {
            ("dyn", _) => term.clone(),
            ("size", Term::Field(field)) => Term::Size(field.clone()),
            ("size", Term::List(items)) => Term::Literal(Scalar::Integer(items.len() as i64)),
            ("string", Term::Field(field)) if is_textual(field) => Term::Spelt(field.clone()),
            ("quantity", Term::Field(field) | Term::Spelt(field)) if is_textual(field) => {
                measured(Term::Field(field.clone()), Compare::Quantity)
            }
            ("duration", Term::Field(field)) if is_textual(field) => {
                measured(term.clone(), Compare::Duration)
            }
            ("quantity", Term::Literal(Scalar::Text(_))) => {
                measured(term.clone(), Compare::Quantity)
            }
            ("duration", Term::Literal(Scalar::Text(_))) => {
                measured(term.clone(), Compare::Duration)
            }
            _ => return None,
        })
    }

    fn unwrapped(&self, optional: &'a IdedExpr, fallback: impl Fn() -> Terms) -> Terms {
        self.mapped(optional, |it| match it {
            Term::Optional(Some(value)) => only((**value).clone()),
            Term::Optional(None) => fallback(),
            _ => unknown(Gap::Comparison),
        })
    }

    fn chosen_by(&self, condition: &'a IdedExpr, first: Terms, second: Terms) -> Terms {
        let mut terms = Terms::new();
        let choices = [first, second, only(Term::Error)];
        for (cases, choice) in self.outcomes(condition).iter().zip(choices) {
            (cases.iter()).for_each(|case| terms.extend(self.narrowed(choice.clone(), case)));
        }
        terms
    }

    /// Replaces each thing that a value may be by what becomes of it.
    fn mapped(&self, value: &'a IdedExpr, map: impl Fn(&Term) -> Terms) -> Terms {
        let terms = self.terms(value).into_iter();
        let mapped = terms.flat_map(|(case, term)| match term {
            Term::Error | Term::Unknown(_) => vec![(case, term)],
            _ => self.narrowed(map(&term), &case),
        });
        mapped.collect()
    }

    fn narrowed(&self, terms: Terms, case: &Case) -> Terms {
        let mut narrowed = Terms::new();
        for (own, term) in terms {
            let both = own.and(case);
            if !self.budget.affords_testing(&both) {
                return unknown(Gap::TooComplex);
            }
            narrowed.extend(both.is_possible().then_some((both, term)));
        }
        narrowed
    }

    /// What `holder.name` reads.
    pub(super) fn field_of(&self, holder: &Field, name: &str) -> Result<Field, Gap> {
        let place = match self.root.at(&holder.place).is_some_and(Node::is_map) {
            true => holder.place.field(name),
            false => holder.place.field(&unescape(name)),
        };
        match self.root.at(&place) {
            Some(_) => Ok(holder.side.at(&place)),
            None => Err(Gap::Undeclared(place.to_string().into())),
        }
    }

    /// What `map[key]` reads.
    pub(super) fn member_of(&self, map: &Field, key: &Term) -> Result<Field, Gap> {
        match key {
            _ if !self.root.at(&map.place).is_some_and(Node::is_map) => Err(Gap::Items),
            Term::Literal(Scalar::Text(key)) => self.field_of(map, key),
            Term::Key(member) if member.parent().as_ref() == Some(&map.place) => {
                Ok(map.side.at(member))
            }
            _ => Err(Gap::Items),
        }
    }

    fn selected(&self, holder: &Term, name: &str) -> Terms {
        self.entered(holder, &|holder| self.field_of(holder, name))
    }

    fn indexed(&self, map: &Term, key: &Term) -> Terms {
        self.entered(map, &|map| self.member_of(map, key))
    }

    /// To read what is absent is an error, or an empty optional if the holder is an optional.
    fn entered(&self, holder: &Term, find: &dyn Fn(&Field) -> Result<Field, Gap>) -> Terms {
        let (field, is_optional) = match holder {
            Term::Optional(None) => return only(holder.clone()),
            Term::Optional(Some(inner)) => match &**inner {
                Term::Field(holder) => (find(holder), true),
                _ => return unknown(Gap::Comparison),
            },
            Term::Field(holder) => (find(holder), false),
            _ => return unknown(Gap::Comparison),
        };
        let field = match field {
            Ok(field) => field,
            Err(gap) => return unknown(gap),
        };
        let [there, missing] =
            [field.is(Test::Present), field.is_not(Test::Present)].map(|it| Case::of([it]));
        let is_always_there = self.is_always_there(&field.place);
        match (Term::Field(field), is_optional) {
            (value, true) => vec![(there, value.optional()), (missing, Term::Optional(None))],
            (value, false) if is_always_there => vec![(there, value)],
            (value, false) => vec![(there, value), (missing, Term::Error)],
        }
    }

    fn is_always_there(&self, place: &Place) -> bool {
        let parent = place.parent().and_then(|it| self.root.at(&it));
        matches!((parent, place.steps().last()), (Some(parent), Some(Step::Field(name))) if parent.always_has(name))
    }
}

/// CEL's name for an operator has blanks for its operands, as in `_+_`.
fn describe(function: &str) -> String {
    match function.contains(char::is_alphabetic) {
        true => format!("{function}()"),
        false => format!("operator {}", function.replace('_', "")),
    }
}
