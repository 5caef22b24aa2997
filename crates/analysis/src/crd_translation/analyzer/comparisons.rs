//! Analyzes equality, ordering and `in` between two values.

use std::cmp::Ordering;

use cel::common::ast::operators;
use field_guard_policy::value::Compare;

use super::RuleAnalyzer;
use super::values::SymbolicValue;
use crate::crd_translation::conjunction::Conjunction;
use crate::crd_translation::disjunction::Disjunction;
use crate::crd_translation::fact::{
    Constant, Fact, FieldRef, RelationKind, RelationOperand, ValueTest,
};
use crate::crd_translation::gap::TranslationGap;
use crate::crd_translation::path::PatternStep;
use crate::crd_translation::schema::CelType;

/// The orderings of the left operand against the right one for which a comparison is true.
#[derive(Clone, Copy)]
struct Orderings {
    less: bool,
    equal: bool,
    greater: bool,
}

impl Orderings {
    fn new(less: bool, equal: bool, greater: bool) -> Orderings {
        Orderings {
            less,
            equal,
            greater,
        }
    }

    fn of(function: &str) -> Option<Orderings> {
        Some(match function {
            operators::EQUALS => Orderings::new(false, true, false),
            operators::NOT_EQUALS => Orderings::new(true, false, true),
            operators::LESS | "isLessThan" => Orderings::new(true, false, false),
            operators::LESS_EQUALS => Orderings::new(true, true, false),
            operators::GREATER | "isGreaterThan" => Orderings::new(false, false, true),
            operators::GREATER_EQUALS => Orderings::new(false, true, true),
            _ => return None,
        })
    }

    fn contains(self, ordering: Ordering) -> bool {
        match ordering {
            Ordering::Less => self.less,
            Ordering::Equal => self.equal,
            Ordering::Greater => self.greater,
        }
    }

    fn negated(self) -> Orderings {
        Orderings::new(!self.less, !self.equal, !self.greater)
    }

    fn swapped(self) -> Orderings {
        Orderings::new(self.greater, self.equal, self.less)
    }

    /// Returns whether it does not matter which operand is the greater, as for `==` and `!=`.
    fn is_symmetric(self) -> bool {
        self.less == self.greater
    }
}

/// Returns whether a CEL function compares two values.
pub fn is_comparison(function: &str) -> bool {
    Orderings::of(function).is_some()
}

/// Returns whether a field of some type can equal a constant.
pub fn can_equal(field_type: CelType, value: &Constant) -> bool {
    matches!(
        (field_type, value),
        (CelType::Boolean, Constant::Boolean(_))
            | (CelType::Number | CelType::IntOrString, Constant::Integer(_))
            | (CelType::String | CelType::IntOrString, Constant::String(_))
    )
}

impl RuleAnalyzer<'_> {
    /// Analyzes a call of a function that compares two values.
    pub(super) fn comparison(
        &self,
        function: &str,
        left: &SymbolicValue,
        right: &SymbolicValue,
        outcome: bool,
    ) -> Disjunction {
        match Orderings::of(function) {
            Some(orderings) if outcome => self.ordered(left, orderings, right),
            Some(orderings) => self.ordered(left, orderings.negated(), right),
            None => TranslationGap::Comparison.into(),
        }
    }

    /// Returns the updates for which `left` and `right` are in one of the orderings.
    fn ordered(
        &self,
        left: &SymbolicValue,
        orderings: Orderings,
        right: &SymbolicValue,
    ) -> Disjunction {
        use SymbolicValue::{
            CompareTo, Constant as Const, Field, List, Optional, Parsed, Size, Unknown,
        };
        let is_equality = orderings.is_symmetric();
        let known = |ordering| Disjunction::constant(orderings.contains(ordering));
        match (left, right) {
            _ if is_equality && orderings.less == orderings.equal => known(Ordering::Equal),
            (Unknown(gap), _) | (_, Unknown(gap)) => gap.clone().into(),
            (Const(Constant::Integer(left)), Const(Constant::Integer(right))) => {
                known(left.cmp(right))
            }
            (Const(left), Const(right)) if is_equality => known(left.cmp(right)),
            (Const(_), Const(_)) => TranslationGap::Comparison.into(),
            (List(left), List(right)) if is_equality => known(left.cmp(right)),
            (Const(_) | List(_), Field(_) | Size(_) | CompareTo(_)) => {
                self.ordered(right, orderings.swapped(), left)
            }
            (Optional(left), Optional(right)) if is_equality => match (left, right) {
                (Some(left), Some(right)) => self.ordered(left, orderings, right),
                _ => known(left.is_some().cmp(&right.is_some())),
            },
            (CompareTo(operands), Const(Constant::Integer(bound))) => {
                let [less, equal, greater] =
                    [-1, 0, 1].map(|sign: i64| orderings.contains(sign.cmp(bound)));
                let [left, right] = &**operands;
                self.ordered(left, Orderings::new(less, equal, greater), right)
            }
            (Parsed(left, compare), Parsed(right, other)) if compare == other => {
                relation(left, orderings, right, *compare)
            }
            (Size(field), Const(Constant::Integer(bound))) => {
                self.size_against_bound(field, orderings, *bound)
            }
            (Size(left), Size(right)) => self.size_against_size(left, orderings, right),
            (Field(list), List(items)) if is_equality && items.is_empty() => {
                self.size_against_bound(list, orderings, 0)
            }
            (Field(field), Const(value)) if is_equality => {
                self.equals_constant(field, value, orderings.equal)
            }
            (Field(left), Field(right)) if is_equality && *left == right.counterpart() => {
                let fact = if orderings.equal {
                    Fact::Unchanged
                } else {
                    Fact::Changed
                };
                fact(left.path.clone()).holds().into()
            }
            _ => {
                let is_comparable = |value: &SymbolicValue| match value {
                    Field(field) if is_equality => self.type_of(field).is_plain_scalar(),
                    Field(field) => self.type_of(field) == CelType::Number,
                    other => matches!(other, Const(Constant::Integer(_))),
                };
                if is_comparable(left) && is_comparable(right) {
                    relation(left, orderings, right, Compare::Exact)
                } else {
                    TranslationGap::Comparison.into()
                }
            }
        }
    }

    /// Analyzes `field == value`.
    fn equals_constant(&self, field: &FieldRef, value: &Constant, outcome: bool) -> Disjunction {
        match value {
            _ if !can_equal(self.type_of(field), value) => TranslationGap::Comparison.into(),
            Constant::Boolean(value) => field
                .is(ValueTest::TRUE)
                .with_outcome(*value == outcome)
                .into(),
            _ => field
                .is(ValueTest::Equal(value.clone()))
                .with_outcome(outcome)
                .into(),
        }
    }

    /// Compares a size with a constant. A list is longer than n exactly if it has an item at index n.
    fn size_against_bound(
        &self,
        field: &FieldRef,
        orderings: Orderings,
        bound: i64,
    ) -> Disjunction {
        let field_type = self.type_of(field);
        let is_longer_than = |length: i64, outcome: bool| {
            let is_longer = match (field_type, usize::try_from(length)) {
                (_, Err(_)) => return Disjunction::constant(outcome),
                (CelType::String, Ok(0)) => {
                    field.is_not(ValueTest::Equal(Constant::String("".into())))
                }
                (CelType::List, Ok(0)) => field.is(ValueTest::NonEmpty),
                (CelType::List, Ok(index)) => {
                    let item = field.path.join(PatternStep::Index(index));
                    FieldRef::new(field.side, &item).present()
                }
                _ => return TranslationGap::Comparison.into(),
            };
            is_longer.with_outcome(outcome).into()
        };
        let at_most = |length| is_longer_than(length, false);
        let more_than = |length| is_longer_than(length, true);
        let below = bound.saturating_sub(1);
        match (orderings.less, orderings.equal, orderings.greater) {
            (true, false, true) => at_most(below).or(more_than(bound)),
            (true, true, _) => at_most(bound),
            (true, false, false) => at_most(below),
            (false, true, true) => more_than(below),
            (false, false, true) => more_than(bound),
            (false, _, false) => more_than(below).and(&at_most(bound), self.budget),
        }
    }

    /// Compares the stored and the incoming size of a list. One is longer exactly if it has an item at
    /// some position that the other lacks.
    fn size_against_size(
        &self,
        left: &FieldRef,
        orderings: Orderings,
        right: &FieldRef,
    ) -> Disjunction {
        if orderings.equal || *left != right.counterpart() || self.type_of(left) != CelType::List {
            return TranslationGap::Comparison.into();
        }
        self.wildcards_introduced.update(|count| count + 1);
        let item_path = left.path.join(PatternStep::ByPosition);
        let mut updates = Disjunction::default();
        for (longer, is_included) in [(left, orderings.greater), (right, orderings.less)] {
            if is_included {
                let item = FieldRef::new(longer.side, &item_path);
                let is_extra = Conjunction::of([item.present(), item.counterpart().absent()]);
                updates = updates.or(is_extra.into());
            }
        }
        updates
    }

    /// Analyzes `needle in container`.
    pub(super) fn membership(
        &self,
        needle: &SymbolicValue,
        container: &SymbolicValue,
        outcome: bool,
    ) -> Disjunction {
        match (needle, container) {
            (_, SymbolicValue::List(items)) => {
                let mut updates = Disjunction::constant(!outcome);
                for item in items {
                    let item = SymbolicValue::Constant(item.clone());
                    let for_item = self.comparison(operators::EQUALS, needle, &item, outcome);
                    updates = if !self.budget.spend(50) {
                        TranslationGap::TooComplex.into()
                    } else if outcome {
                        updates.or(for_item)
                    } else {
                        updates.and(&for_item, self.budget)
                    };
                }
                updates
            }
            (_, SymbolicValue::Field(map)) if self.is_map(map) => match self.map_value(map, needle)
            {
                Ok(value) => value.present().with_outcome(outcome).into(),
                Err(gap) => gap.into(),
            },
            (SymbolicValue::Constant(value), SymbolicValue::Field(list)) => {
                self.has_item_with(list, vec![(None, value.clone())], outcome)
            }
            (SymbolicValue::Field(item), SymbolicValue::Field(list)) => {
                self.has_equal_item(list, item, outcome)
            }
            _ => TranslationGap::Items.into(),
        }
    }
}

/// Describes a comparison as a [`Fact::Related`], in the one form that is used for it everywhere.
fn relation(
    left: &SymbolicValue,
    orderings: Orderings,
    right: &SymbolicValue,
    compare: Compare,
) -> Disjunction {
    let operand = |value: &SymbolicValue| match value {
        SymbolicValue::Field(field) => Some(RelationOperand::Field(field.clone())),
        SymbolicValue::Constant(value) => Some(RelationOperand::Constant(value.clone())),
        _ => None,
    };
    let (Some(left), Some(right)) = (operand(left), operand(right)) else {
        return TranslationGap::Comparison.into();
    };
    if let (RelationOperand::Constant(left), RelationOperand::Constant(right)) = (&left, &right) {
        return if left == right {
            Disjunction::constant(orderings.equal)
        } else {
            TranslationGap::Comparison.into()
        };
    }
    if orderings.is_symmetric() {
        let (first, second) = (left.clone().min(right.clone()), left.max(right));
        let are_equal = Fact::Related(first, RelationKind::Equal, second, compare).holds();
        return are_equal.with_outcome(orderings.equal).into();
    }
    let (low, high) = if orderings.less {
        (left, right)
    } else {
        (right, left)
    };
    let relation = if orderings.equal {
        RelationKind::LessOrEqual
    } else {
        RelationKind::Less
    };
    Fact::Related(low, relation, high, compare).holds().into()
}
