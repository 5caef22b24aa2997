//! Statements that can be true or false of an update.

use std::rc::Rc;

use field_guard_policy::settings::Side;
use field_guard_policy::value::Compare;

use super::gap::TranslationGap;
use super::path::PathPattern;

/// A field in one of the two objects.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldRef {
    /// The path of the field.
    pub path: PathPattern,
    /// The object that it is read from.
    pub side: Side,
}

impl FieldRef {
    /// The field at a path in one of the objects.
    pub fn new(side: Side, path: &PathPattern) -> FieldRef {
        let path = path.clone();
        FieldRef { path, side }
    }

    /// Refers to the field at a path in the stored object, and in the incoming one.
    pub fn both(path: &PathPattern) -> [FieldRef; 2] {
        [
            FieldRef::new(Side::Stored, path),
            FieldRef::new(Side::Incoming, path),
        ]
    }

    /// Returns whether it is `other`, or below it in the same object.
    pub fn is_within(&self, other: &FieldRef) -> bool {
        self.side == other.side && self.path.is_within(&other.path)
    }

    /// Returns the same field in the other object.
    pub fn counterpart(&self) -> FieldRef {
        let side = match self.side {
            Side::Stored => Side::Incoming,
            Side::Incoming => Side::Stored,
        };
        FieldRef::new(side, &self.path)
    }

    /// Asserts that the field is present.
    pub fn present(&self) -> Assertion {
        self.is(ValueTest::Present)
    }

    /// Asserts that the field is absent.
    pub fn absent(&self) -> Assertion {
        self.is_not(ValueTest::Present)
    }

    /// Asserts that the field passes a test.
    pub fn is(&self, test: ValueTest) -> Assertion {
        Fact::Passes(self.clone(), test).holds()
    }

    /// Asserts that the field does not pass a test.
    pub fn is_not(&self, test: ValueTest) -> Assertion {
        self.is(test).negated()
    }
}

/// A literal value in a rule.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constant {
    /// A boolean.
    Boolean(bool),
    /// An integer.
    Integer(i64),
    /// A string.
    String(Rc<str>),
}

/// A test of one value. An absent value passes no test.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueTest {
    /// The value is present, in the sense of CEL's `has`. An empty list is present.
    Present,
    /// The value is a list with at least one item.
    NonEmpty,
    /// The value equals a constant.
    Equal(Constant),
    /// The value matches a glob.
    Matches(&'static str),
    /// The value is a list with a certain item.
    HasItem {
        /// The fields that select the item, each with the string that it must have.
        keys: Vec<(String, Rc<str>)>,
        /// The field of the item that must equal `value`, or `None` for the item itself.
        field: Option<String>,
        /// The value to find.
        value: Constant,
    },
}

impl ValueTest {
    /// The test for `true`. A test for `false` is written as its negation, so that the two can be seen
    /// to contradict each other.
    pub const TRUE: ValueTest = ValueTest::Equal(Constant::Boolean(true));
}

/// One side of a [`RelationKind`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum RelationOperand {
    /// The value of a field.
    Field(FieldRef),
    /// A constant.
    Constant(Constant),
}

/// How one value compares with another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RelationKind {
    /// `<`.
    Less,
    /// `<=`.
    LessOrEqual,
    /// `==`.
    Equal,
}

/// A statement about an update. It is false unless the objects have every field that it mentions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// A field passes a test.
    Passes(FieldRef, ValueTest),
    /// The two objects have different values at a path.
    Changed(PathPattern),
    /// The two objects have equal values at a path.
    Unchanged(PathPattern),
    /// Two values are in a relation.
    Related(RelationOperand, RelationKind, RelationOperand, Compare),
    /// Something holds that could not be translated.
    Unknown(TranslationGap),
}

impl Fact {
    /// Asserts that the fact is true.
    pub fn holds(self) -> Assertion {
        Assertion {
            fact: self,
            holds: true,
        }
    }

    /// Returns the fields that it mentions.
    pub fn fields(&self) -> Vec<FieldRef> {
        match self {
            Fact::Passes(field, _) => vec![field.clone()],
            Fact::Changed(path) | Fact::Unchanged(path) => FieldRef::both(path).into(),
            Fact::Related(left, _, right, _) => [left, right]
                .into_iter()
                .filter_map(|operand| match operand {
                    RelationOperand::Field(field) => Some(field.clone()),
                    RelationOperand::Constant(_) => None,
                })
                .collect(),
            Fact::Unknown(_) => Vec::new(),
        }
    }
}

/// A fact, or its negation.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Assertion {
    /// The fact.
    pub fact: Fact,
    /// Whether the fact is asserted to be true, or to be false.
    pub holds: bool,
}

impl Assertion {
    /// Returns the opposite assertion.
    pub fn negated(&self) -> Assertion {
        self.clone().with_outcome(false)
    }

    /// Returns this assertion if `outcome` is true, and otherwise its opposite.
    pub fn with_outcome(mut self, outcome: bool) -> Assertion {
        self.holds = self.holds == outcome;
        self
    }

    /// Returns its field and test, if it is about a single value.
    pub fn as_test(&self) -> Option<(&FieldRef, &ValueTest)> {
        match &self.fact {
            Fact::Passes(field, test) => Some((field, test)),
            _ => None,
        }
    }
}
