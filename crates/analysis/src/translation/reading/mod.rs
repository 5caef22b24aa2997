//! Reads a rule's syntax tree into the cases in which it fails.
//!
//! In CEL a test is true, false or an error, and a rule fails unless it is true. An error never makes
//! a rule pass that a truth value in its place would fail. So it is counted with both truth values,
//! and where one is overlooked, the translation only refuses less.

mod comparing;
mod items;
mod terms;

use std::cell::Cell;

use cel::common::ast::{CallExpr, Expr, IdedExpr, operators};

use super::case::Case;
use super::cases::{Budget, Cases};
use super::fact::{Claim, Scalar, Side, Test};
use super::gap::Gap;
use super::node::{Node, Type};
use super::place::Place;
use terms::Term;

const MOST_DEPTH: usize = 48;

/// The updates that a rule refuses, where it stands at `place` in the schema `root`.
pub fn failures(
    rule: &IdedExpr,
    root: Node<'_>,
    place: &Place,
    has_optional_old_self: bool,
    budget: &Budget,
) -> Cases {
    let (old, new) = (Side::Stored.at(place), Side::Incoming.at(place));
    let with_old_self = |old_self: Term, premise| {
        let reader = Reader {
            root,
            budget,
            variables: vec![("self", Term::Field(new.clone())), ("oldSelf", old_self)],
            depth: &Cell::new(0),
            members_chosen: &Cell::new(0),
        };
        let fires = Cases::all_of([premise, new.is(Test::Present)]);
        fires.and(&reader.cases(rule, false), budget)
    };
    let (stored, is_stored) = (Term::Field(old.clone()), old.is(Test::Present));
    let cases = match has_optional_old_self {
        false => with_old_self(stored, is_stored),
        true => with_old_self(Term::Optional(None), is_stored.negated())
            .or(with_old_self(stored.optional(), is_stored)),
    };
    cases.simplified(budget)
}

#[derive(Clone)]
struct Reader<'a> {
    root: Node<'a>,
    budget: &'a Budget,
    /// The innermost comes last.
    variables: Vec<(&'a str, Term)>,
    depth: &'a Cell<usize>,
    /// How often "some member" of a list or a map has been read.
    members_chosen: &'a Cell<usize>,
}

impl<'a> Reader<'a> {
    /// Where a test comes out as `outcome`, or as an error.
    fn cases(&self, test: &'a IdedExpr, outcome: bool) -> Cases {
        let cases = self.deeper(|| match &test.expr {
            Expr::Call(call) if is_a_test(&test.expr) => self.cases_of_call(call, outcome),
            Expr::Call(call) if call.func_name == operators::CONDITIONAL => {
                self.cases_of_choice(&call.args, outcome)
            }
            Expr::Select(select) if select.test => {
                self.for_each(&select.operand, |it| self.has(it, &select.field, outcome))
            }
            Expr::Comprehension(quantifier) => self.cases_of_quantifier(quantifier, outcome),
            _ => self.for_each(test, |it| self.truth_of(it, outcome)),
        });
        cases.unwrap_or_else(|| Gap::TooComplex.into())
    }

    fn deeper<T>(&self, read: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.get();
        (depth < MOST_DEPTH && self.budget.affords(10)).then(|| {
            self.depth.set(depth + 1);
            let result = read();
            self.depth.set(depth);
            result
        })
    }

    fn cases_of_call(&self, call: &'a CallExpr, outcome: bool) -> Cases {
        match (
            call.func_name.as_str(),
            call.target.as_deref(),
            &call.args[..],
        ) {
            (operators::LOGICAL_NOT, None, [test]) => self.cases(test, !outcome),
            (name @ (operators::LOGICAL_AND | operators::LOGICAL_OR), None, tests) => {
                let needs_all = outcome == (name == operators::LOGICAL_AND);
                self.joined(tests, needs_all, outcome)
            }
            ("hasValue", Some(optional), []) => self.for_each(optional, |it| match it {
                Term::Optional(value) => Cases::always_if(value.is_some() == outcome),
                _ => Gap::Comparison.into(),
            }),
            (operators::IN, None, [sought, container]) => {
                self.for_each_pair(sought, container, |a, b| self.is_in(a, b, outcome))
            }
            (name, None, [left, right]) | (name, Some(left), [right]) => {
                self.for_each_pair(left, right, |a, b| self.compared(name, a, b, outcome))
            }
            (name, ..) => Gap::Function(name.into()).into(),
        }
    }

    /// Where all of some tests come out as `outcome`, or any does.
    fn joined(
        &self,
        tests: impl IntoIterator<Item = &'a IdedExpr>,
        needs_all: bool,
        outcome: bool,
    ) -> Cases {
        let (mut joined, mut choosers) = (Cases::always_if(needs_all), 0);
        for test in tests {
            let chosen_before = self.members_chosen.get();
            let cases = self.cases(test, outcome);
            choosers += usize::from(self.members_chosen.get() > chosen_before);
            joined = match needs_all {
                true => joined.and(&cases, self.budget),
                false => joined.or(cases),
            };
        }
        // Each test may be met by another member, and a case speaks of only one.
        match needs_all && choosers > 1 {
            true => joined.or(Gap::Items.into()),
            false => joined,
        }
    }

    fn cases_of_choice(&self, parts: &'a [IdedExpr], outcome: bool) -> Cases {
        let [condition, first, second] = parts else {
            return Gap::Comparison.into();
        };
        let [holds, fails, errs] = self.outcomes(condition);
        (holds.and(&self.cases(first, outcome), self.budget))
            .or(fails.and(&self.cases(second, outcome), self.budget))
            .or(errs)
    }

    /// Where a test is true, where it is false, and where it is an error.
    fn outcomes(&self, test: &'a IdedExpr) -> [Cases; 3] {
        let (holds, fails) = (self.cases(test, true), self.cases(test, false));
        let errs = holds.and(&fails, self.budget);
        [holds, fails, errs]
    }

    /// Asks about each thing that a value may be, where it is that.
    fn for_each(&self, value: &'a IdedExpr, ask: impl Fn(&Term) -> Cases) -> Cases {
        self.among(&self.terms(value), ask)
    }

    fn for_each_pair(
        &self,
        left: &'a IdedExpr,
        right: &'a IdedExpr,
        ask: impl Fn(&Term, &Term) -> Cases,
    ) -> Cases {
        let rights = self.terms(right);
        self.for_each(left, |left| self.among(&rights, |right| ask(left, right)))
    }

    fn among(&self, terms: &[(Case, Term)], ask: impl Fn(&Term) -> Cases) -> Cases {
        terms.iter().fold(Cases::default(), |all, (case, term)| {
            let answer = match term {
                _ if !self.budget.affords(10) => Gap::TooComplex.into(),
                Term::Error => Cases::always_if(true),
                Term::Unknown(gap) => gap.clone().into(),
                _ => ask(term),
            };
            all.or(answer.and(&case.clone().into(), self.budget))
        })
    }

    fn has(&self, holder: &Term, name: &str, outcome: bool) -> Cases {
        match holder {
            Term::Optional(None) => Cases::always_if(!outcome),
            Term::Optional(Some(holder)) => self.has(holder, name, outcome),
            Term::Field(holder) => match self.field_of(holder, name) {
                Ok(field) => either(field.is(Test::Present), outcome),
                Err(gap) => gap.into(),
            },
            _ => Gap::Comparison.into(),
        }
    }

    fn truth_of(&self, term: &Term, outcome: bool) -> Cases {
        match term {
            Term::Literal(Scalar::Boolean(value)) => Cases::always_if(*value == outcome),
            Term::Field(field) if self.root.type_at(&field.place) == Type::Boolean => {
                either(field.is(Test::Equal(Scalar::Boolean(true))), outcome)
            }
            _ => Gap::Comparison.into(),
        }
    }
}

/// The claim, or its opposite.
fn either(claim: Claim, holds: bool) -> Cases {
    Cases::all_of([if holds { claim } else { claim.negated() }])
}

/// Whether it is one of the forms that [`Reader::cases`] takes apart by itself.
fn is_a_test(expression: &Expr) -> bool {
    const TESTS: [&str; 5] = [
        operators::LOGICAL_NOT,
        operators::LOGICAL_AND,
        operators::LOGICAL_OR,
        operators::IN,
        "hasValue",
    ];
    match expression {
        Expr::Call(CallExpr { func_name, .. }) => {
            TESTS.contains(&func_name.as_str()) || comparing::is_a_comparison(func_name)
        }
        Expr::Select(select) => select.test,
        Expr::Comprehension(_) => true,
        _ => false,
    }
}
