//! Equality, order and membership between two terms.

use std::cmp::Ordering;

use cel::common::ast::operators;

use super::terms::Term;
use super::{Reader, either};
use crate::translation::cases::Cases;
use crate::translation::fact::{Compare, Fact, Field, Operand, Relation, Scalar, Test};
use crate::translation::gap::Gap;
use crate::translation::node::{Node, Type};
use crate::translation::place::Step;

/// The orders of left to right that a comparison is true for.
#[derive(Clone, Copy, PartialEq)]
struct Orders {
    less: bool,
    equal: bool,
    greater: bool,
}

impl Orders {
    fn of(function: &str) -> Option<Orders> {
        let (less, equal, greater) = match function {
            operators::EQUALS => (false, true, false),
            operators::NOT_EQUALS => (true, false, true),
            operators::LESS | "isLessThan" => (true, false, false),
            operators::LESS_EQUALS => (true, true, false),
            operators::GREATER | "isGreaterThan" => (false, false, true),
            operators::GREATER_EQUALS => (false, true, true),
            _ => return None,
        };
        Some(Orders::new(less, equal, greater))
    }

    fn new(less: bool, equal: bool, greater: bool) -> Orders {
        Orders {
            less,
            equal,
            greater,
        }
    }

    fn has(self, order: Ordering) -> bool {
        match order {
            Ordering::Less => self.less,
            Ordering::Equal => self.equal,
            Ordering::Greater => self.greater,
        }
    }

    fn opposite(self) -> Orders {
        Orders::new(!self.less, !self.equal, !self.greater)
    }

    fn swapped(self) -> Orders {
        Orders::new(self.greater, self.equal, self.less)
    }

    fn is_about_equality(self) -> bool {
        self.less == self.greater
    }
}

pub fn is_a_comparison(function: &str) -> bool {
    Orders::of(function).is_some()
}

impl Reader<'_> {
    pub(super) fn compared(
        &self,
        function: &str,
        left: &Term,
        right: &Term,
        outcome: bool,
    ) -> Cases {
        match Orders::of(function) {
            Some(orders) if outcome => self.in_order(left, orders, right),
            Some(orders) => self.in_order(left, orders.opposite(), right),
            None => Gap::Comparison.into(),
        }
    }

    fn in_order(&self, left: &Term, orders: Orders, right: &Term) -> Cases {
        let is_equality = orders.is_about_equality();
        match (left, right) {
            _ if is_equality && orders.less == orders.equal => Cases::always_if(orders.equal),
            (Term::Unknown(gap), _) | (_, Term::Unknown(gap)) => gap.clone().into(),
            (Term::Literal(left), Term::Literal(right)) => match (left, right) {
                (Scalar::Integer(_), Scalar::Integer(_)) => {
                    Cases::always_if(orders.has(left.cmp(right)))
                }
                _ if is_equality => Cases::always_if(orders.has(left.cmp(right))),
                _ => Gap::Comparison.into(),
            },
            (Term::List(left), Term::List(right)) if is_equality => {
                Cases::always_if(orders.has(left.cmp(right)))
            }
            (Term::Literal(_) | Term::List(_), Term::Field(_) | Term::Size(_) | Term::Sign(_)) => {
                self.in_order(right, orders.swapped(), left)
            }
            (Term::Optional(left), Term::Optional(right)) if is_equality => match (left, right) {
                (Some(left), Some(right)) => self.in_order(left, orders, right),
                _ => Cases::always_if(orders.has(left.is_some().cmp(&right.is_some()))),
            },
            (Term::Sign(sides), Term::Literal(Scalar::Integer(bound))) => {
                let [less, equal, greater] = [-1, 0, 1].map(|it: i64| orders.has(it.cmp(bound)));
                self.in_order(&sides[0], Orders::new(less, equal, greater), &sides[1])
            }
            (Term::Measured(left, compare), Term::Measured(right, other)) if compare == other => {
                related(left, orders, right, *compare)
            }
            (Term::Size(field), Term::Literal(Scalar::Integer(bound))) => {
                self.sized(field, orders, *bound)
            }
            (Term::Size(left), Term::Size(right)) => self.resized(left, orders, right),
            (Term::Field(list), Term::List(items)) if is_equality && items.is_empty() => {
                self.sized(list, orders, 0)
            }
            (Term::Field(field), Term::Literal(value)) if is_equality => {
                self.equal_to(field, value, orders.equal)
            }
            (Term::Field(left), Term::Field(right))
                if is_equality && *left == right.counterpart() =>
            {
                Cases::all_of([match orders.equal {
                    true => Fact::Stays(left.place.clone()).holds(),
                    false => Fact::Differs(left.place.clone()).holds(),
                }])
            }
            _ => {
                let is_comparable = |term: &Term| match term {
                    Term::Field(it) if is_equality => {
                        self.root.type_at(&it.place).is_plain_scalar()
                    }
                    Term::Field(it) => self.root.type_at(&it.place) == Type::Number,
                    other => matches!(other, Term::Literal(Scalar::Integer(_))),
                };
                match is_comparable(left) && is_comparable(right) {
                    true => related(left, orders, right, Compare::Exact),
                    false => Gap::Comparison.into(),
                }
            }
        }
    }

    fn equal_to(&self, field: &Field, value: &Scalar, is_equal: bool) -> Cases {
        match value {
            _ if !can_hold(self.root.type_at(&field.place), value) => Gap::Comparison.into(),
            // One spelling for both values lets their claims be seen to contradict.
            Scalar::Boolean(value) => either(
                field.is(Test::Equal(Scalar::Boolean(true))),
                *value == is_equal,
            ),
            _ => either(field.is(Test::Equal(value.clone())), is_equal),
        }
    }

    /// A list is longer than n just if it has an item at position n.
    fn sized(&self, field: &Field, orders: Orders, bound: i64) -> Cases {
        let value_type = self.root.type_at(&field.place);
        let is_longer_than = |length: i64, holds: bool| match (value_type, usize::try_from(length))
        {
            (_, Err(_)) => Cases::always_if(holds),
            (Type::Text, Ok(0)) => {
                either(field.is_not(Test::Equal(Scalar::Text("".into()))), holds)
            }
            (Type::List, Ok(0)) => either(field.is(Test::Filled), holds),
            (Type::List, Ok(position)) => {
                let item = field.side.at(&field.place.then(Step::At(position)));
                either(item.is(Test::Present), holds)
            }
            _ => Gap::Comparison.into(),
        };
        let before = bound.saturating_sub(1);
        match (orders.less, orders.equal, orders.greater) {
            (true, false, true) => is_longer_than(before, false).or(is_longer_than(bound, true)),
            (true, is_or_equal, _) => {
                is_longer_than(if is_or_equal { bound } else { before }, false)
            }
            (_, is_or_equal, true) => {
                is_longer_than(if is_or_equal { before } else { bound }, true)
            }
            _ => is_longer_than(before, true).and(&is_longer_than(bound, false), self.budget),
        }
    }

    /// One list is longer than another just if it has an item at some position that the other lacks.
    fn resized(&self, left: &Field, orders: Orders, right: &Field) -> Cases {
        if orders.equal
            || *left != right.counterpart()
            || self.root.type_at(&left.place) != Type::List
        {
            return Gap::Comparison.into();
        }
        self.members_chosen.update(|it| it + 1);
        let item = left.place.then(Step::ByPosition);
        let is_longer = |list: &Field, is_meant: bool| match is_meant {
            true => {
                let item = list.side.at(&item);
                Cases::all_of([
                    item.is(Test::Present),
                    item.counterpart().is_not(Test::Present),
                ])
            }
            false => Cases::default(),
        };
        is_longer(left, orders.greater).or(is_longer(right, orders.less))
    }

    /// `sought in container`.
    pub(super) fn is_in(&self, sought: &Term, container: &Term, outcome: bool) -> Cases {
        match (sought, container) {
            (_, Term::List(items)) => items.iter().fold(Cases::always_if(!outcome), |all, item| {
                let item = Term::Literal(item.clone());
                let cases = self.compared(operators::EQUALS, sought, &item, outcome);
                match outcome {
                    _ if !self.budget.affords(50) => Gap::TooComplex.into(),
                    true => all.or(cases),
                    false => all.and(&cases, self.budget),
                }
            }),
            (_, Term::Field(map)) if self.root.at(&map.place).is_some_and(Node::is_map) => {
                match self.member_of(map, sought) {
                    Ok(member) => either(member.is(Test::Present), outcome),
                    Err(gap) => gap.into(),
                }
            }
            (Term::Literal(value), Term::Field(list)) => {
                self.holding(list, vec![(None, value.clone())], outcome)
            }
            (Term::Field(item), Term::Field(list)) => self.has_equal_item(list, item, outcome),
            _ => Gap::Items.into(),
        }
    }
}

pub fn can_hold(value_type: Type, value: &Scalar) -> bool {
    matches!(
        (value_type, value),
        (Type::Boolean, Scalar::Boolean(_))
            | (Type::Number | Type::NumberOrText, Scalar::Integer(_))
            | (Type::Text | Type::NumberOrText, Scalar::Text(_))
    )
}

fn related(left: &Term, orders: Orders, right: &Term, compare: Compare) -> Cases {
    let operand = |term: &Term| match term {
        Term::Field(field) => Some(Operand::Field(field.clone())),
        Term::Literal(value) => Some(Operand::Literal(value.clone())),
        _ => None,
    };
    let (left, right) = match (operand(left), operand(right)) {
        (Some(Operand::Literal(left)), Some(Operand::Literal(right))) if left == right => {
            return Cases::always_if(orders.equal);
        }
        (Some(Operand::Literal(_)), Some(Operand::Literal(_))) | (None, _) | (_, None) => {
            return Gap::Comparison.into();
        }
        (Some(left), Some(right)) => (left, right),
    };
    let (low, high) = match orders.is_about_equality() {
        true => (left.clone().min(right.clone()), left.max(right)),
        false if orders.less => (left, right),
        false => (right, left),
    };
    let (relation, holds) = match (orders.is_about_equality(), orders.equal) {
        (true, is_equal) => (Relation::Same, is_equal),
        (false, true) => (Relation::AtMost, true),
        (false, false) => (Relation::Below, true),
    };
    either(Fact::Relates(low, relation, high, compare).holds(), holds)
}
