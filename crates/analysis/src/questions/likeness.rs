//! Whether two conditions ask the same, so that one holds wherever the other does.

use field_guard_policy::json::Node;
use field_guard_policy::request::is_its_own_namespace;
use field_guard_policy::settings::{
    Condition, Operand, OrOperand, OtherObject, Predicate, Rule, Source, Start,
};

pub trait ConditionLikeness {
    fn is_among(&self, others: &[Condition]) -> bool;

    fn asks_the_same_as(&self, other: &Condition) -> bool;

    /// Whether it asks of a looked-up object what the other asks of a request's stored one.
    fn mirrors(&self, other: &Condition) -> bool;

    /// Whether the two have the same operator, values and `compare`.
    fn has_the_test_of(&self, other: &Condition) -> bool;

    /// The values that it lists, or the one that it orders against.
    fn literals(&self) -> impl Iterator<Item = Node<'_>>;

    /// Whether what a request writes has no say in it.
    fn reads_only_what_is_stored(&self) -> bool;

    /// Whether it reads the Namespace that the request's object is in.
    fn is_on_own_namespace(&self) -> bool;

    /// Whether it looks up the very object that a rule's request is about.
    fn is_on_own_object_of(&self, rule: &Rule) -> bool;

    /// What it reads of a rule's own object by looking that up. A field that is held against itself
    /// does not count, since that says what a request does to it.
    fn subject_in_own_object_of(&self, rule: &Rule) -> Option<&Operand>;
}

impl ConditionLikeness for Condition {
    fn is_among(&self, others: &[Condition]) -> bool {
        others.iter().any(|it| self.asks_the_same_as(it))
    }

    fn asks_the_same_as(&self, other: &Condition) -> bool {
        let is_in_the_same_object = match (&self.object, &other.object) {
            (Some(mine), Some(theirs)) => mine.is_the_same_as(theirs),
            (mine, theirs) => mine.is_none() && theirs.is_none(),
        };
        is_in_the_same_object
            && self.subject.reads_the_same_as(&other.subject)
            && self.has_the_test_of(other)
    }

    fn mirrors(&self, other: &Condition) -> bool {
        self.object.is_some()
            && other.object.is_none()
            && self.operand().is_none()
            && self.subject.reads_the_same_as(&other.subject)
            && self.has_the_test_of(other)
    }

    fn has_the_test_of(&self, other: &Condition) -> bool {
        let json = |value: Node<'_>| serde_json::to_string(&value).ok();
        let has_the_same_values = match (&self.predicate, &other.predicate) {
            (Predicate::Matches(mine), Predicate::Matches(theirs)) => mine[..] == theirs[..],
            _ => self.literals().map(json).eq(other.literals().map(json)),
        };
        let has_the_same_operand = match (self.operand(), other.operand()) {
            (Some(mine), Some(theirs)) => mine.reads_the_same_as(theirs),
            (mine, theirs) => mine.is_none() && theirs.is_none(),
        };
        (self.operator(), self.is_negated) == (other.operator(), other.is_negated)
            && self.compare.unwrap_or_default() == other.compare.unwrap_or_default()
            && has_the_same_values
            && has_the_same_operand
    }

    fn literals(&self) -> impl Iterator<Item = Node<'_>> {
        let (listed, bound) = match &self.predicate {
            Predicate::In(values) => (Some(values), None),
            Predicate::Ordered(_, bound) if let OrOperand::Literal(literal) = &**bound => {
                (None, Some(literal.root()))
            }
            _ => (None, None),
        };
        listed.into_iter().flat_map(|it| it.iter()).chain(bound)
    }

    fn reads_only_what_is_stored(&self) -> bool {
        !matches!(self.predicate, Predicate::Changed)
            && (self.own_readings()).all(|(_, it)| it.source() == Source::Stored)
    }

    fn is_on_own_namespace(&self) -> bool {
        self.object.as_ref().is_some_and(|it| {
            is_its_own_namespace(it.target.group(), &it.target.kind) && it.is_named_by("namespace")
        })
    }

    fn is_on_own_object_of(&self, rule: &Rule) -> bool {
        self.object.as_ref().is_some_and(|it| {
            it.is_named_by("name")
                && it.namespace.is_none()
                && rule.api_groups.matches(it.target.group())
                && rule.kinds.matches(&it.target.kind)
        })
    }

    fn subject_in_own_object_of(&self, rule: &Rule) -> Option<&Operand> {
        let is_its_operand = self
            .operand()
            .is_some_and(|it| it.path == self.subject.path);
        (self.is_on_own_object_of(rule) && !is_its_operand).then_some(&self.subject)
    }
}

pub trait OtherObjectLikeness {
    fn is_the_same_as(&self, other: &OtherObject) -> bool;

    fn is_named_by(&self, field: &str) -> bool;
}

impl OtherObjectLikeness for OtherObject {
    fn is_the_same_as(&self, other: &OtherObject) -> bool {
        let has_the_same_name = match (&self.name, &other.name) {
            (OrOperand::Literal(mine), OrOperand::Literal(theirs)) => mine == theirs,
            (OrOperand::Operand(mine), OrOperand::Operand(theirs)) => {
                mine.reads_the_same_as(theirs)
            }
            _ => false,
        };
        has_the_same_name && self.target == other.target && self.namespace == other.namespace
    }

    fn is_named_by(&self, field: &str) -> bool {
        self.name.operand().is_some_and(|it| it.is_metadata(field))
    }
}

pub trait OperandLikeness {
    fn reads_the_same_as(&self, other: &Operand) -> bool;

    /// Whether it reads exactly this field of the object's `metadata`.
    fn is_metadata(&self, field: &str) -> bool;

    /// Whether it reads the object's name or namespace, which no update changes.
    fn is_identity(&self) -> bool;
}

impl OperandLikeness for Operand {
    fn reads_the_same_as(&self, other: &Operand) -> bool {
        (self.start, &self.path, self.source()) == (other.start, &other.path, other.source())
    }

    fn is_metadata(&self, field: &str) -> bool {
        self.start == Start::Top
            && (self.path.plain_keys()).is_some_and(|it| it == ["metadata", field])
    }

    fn is_identity(&self) -> bool {
        self.is_metadata("name") || self.is_metadata("namespace")
    }
}
