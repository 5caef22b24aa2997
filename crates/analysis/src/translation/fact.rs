//! What can be true or false of an update.

use std::rc::Rc;

use super::gap::Gap;
use super::place::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Stored,
    Incoming,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Stored, Side::Incoming];

    pub fn other(self) -> Side {
        match self {
            Side::Stored => Side::Incoming,
            Side::Incoming => Side::Stored,
        }
    }

    pub fn at(self, place: &Place) -> Field {
        Field {
            place: place.clone(),
            side: self,
        }
    }
}

/// A place in one of the two objects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    pub place: Place,
    pub side: Side,
}

impl Field {
    pub fn is_within(&self, other: &Field) -> bool {
        self.side == other.side && self.place.is_within(&other.place)
    }

    pub fn counterpart(&self) -> Field {
        self.side.other().at(&self.place)
    }

    pub fn is(&self, test: Test) -> Claim {
        Fact::Passes(self.clone(), test).holds()
    }

    pub fn is_not(&self, test: Test) -> Claim {
        self.is(test).negated()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Boolean(bool),
    Integer(i64),
    Text(Rc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compare {
    Exact,
    Quantity,
    Duration,
}

/// A test of one value. What is absent passes none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    /// As CEL's `has` says: an empty list is there.
    Present,
    /// It is a list with items.
    Filled,
    Equal(Scalar),
    Matching(&'static str),
    /// It is a list, and some item has these texts in its key fields, and `value` in `field`. With no
    /// field, the item is that value.
    Holding {
        keys: Vec<(String, Rc<str>)>,
        field: Option<String>,
        value: Scalar,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operand {
    Field(Field),
    Literal(Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Below,
    AtMost,
    Same,
}

/// Each is false unless the objects have all the fields that it speaks of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    Passes(Field, Test),
    /// The two objects have different values at the place.
    Differs(Place),
    /// They have equal ones.
    Stays(Place),
    Relates(Operand, Relation, Operand, Compare),
    /// Something that could not be translated.
    Unknown(Gap),
}

impl Fact {
    pub fn holds(self) -> Claim {
        Claim {
            fact: self,
            holds: true,
        }
    }

    pub fn fields(&self) -> Vec<Field> {
        match self {
            Fact::Passes(field, _) => vec![field.clone()],
            Fact::Differs(place) | Fact::Stays(place) => Side::BOTH.map(|it| it.at(place)).into(),
            Fact::Relates(left, _, right, _) => [left, right]
                .into_iter()
                .filter_map(|operand| match operand {
                    Operand::Field(field) => Some(field.clone()),
                    Operand::Literal(_) => None,
                })
                .collect(),
            Fact::Unknown(_) => Vec::new(),
        }
    }
}

/// A fact, or its opposite.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub fact: Fact,
    pub holds: bool,
}

impl Claim {
    pub fn negated(&self) -> Claim {
        Claim {
            fact: self.fact.clone(),
            holds: !self.holds,
        }
    }

    /// Its field and test, if it is about one value.
    pub fn test(&self) -> Option<(&Field, &Test)> {
        match &self.fact {
            Fact::Passes(field, test) => Some((field, test)),
            _ => None,
        }
    }
}
