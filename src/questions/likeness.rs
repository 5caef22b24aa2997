//! Whether two conditions ask the same, so that one holds wherever the other does.

use crate::json::Node;
use crate::request::is_its_own_namespace;
use crate::settings::{Condition, Operand, OrOperand, OtherObject, Predicate, Rule, Source, Start};

impl Condition {
    pub(super) fn is_among(&self, others: &[Condition]) -> bool {
        others.iter().any(|it| self.asks_the_same_as(it))
    }

    pub(super) fn asks_the_same_as(&self, other: &Condition) -> bool {
        let is_in_the_same_object = match (&self.object, &other.object) {
            (Some(mine), Some(theirs)) => mine.is_the_same_as(theirs),
            (mine, theirs) => mine.is_none() && theirs.is_none(),
        };
        is_in_the_same_object
            && self.subject.reads_the_same_as(&other.subject)
            && self.has_the_test_of(other)
    }

    /// Whether it asks of a looked-up object what the other asks of a request's stored one.
    pub(super) fn mirrors(&self, other: &Condition) -> bool {
        self.object.is_some()
            && other.object.is_none()
            && self.operand().is_none()
            && self.subject.reads_the_same_as(&other.subject)
            && self.has_the_test_of(other)
    }

    /// Whether the two have the same operator, values and `compare`.
    pub(super) fn has_the_test_of(&self, other: &Condition) -> bool {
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

    /// The values that it lists, or the one that it orders against.
    pub(super) fn literals(&self) -> impl Iterator<Item = Node<'_>> {
        let (listed, bound) = match &self.predicate {
            Predicate::In(values) => (Some(values), None),
            Predicate::Ordered(_, bound) if let OrOperand::Literal(literal) = &**bound => {
                (None, Some(literal.root()))
            }
            _ => (None, None),
        };
        listed.into_iter().flat_map(|it| it.iter()).chain(bound)
    }

    /// Whether what a request writes has no say in it.
    pub(super) fn reads_only_what_is_stored(&self) -> bool {
        !matches!(self.predicate, Predicate::Changed)
            && (self.own_readings()).all(|(_, it)| it.source() == Source::Stored)
    }

    /// Whether it reads the Namespace that the request's object is in.
    pub(super) fn is_on_own_namespace(&self) -> bool {
        self.object.as_ref().is_some_and(|it| {
            is_its_own_namespace(it.target.group(), &it.target.kind) && it.is_named_by("namespace")
        })
    }

    /// Whether it looks up the very object that a rule's request is about.
    pub(super) fn is_on_own_object_of(&self, rule: &Rule) -> bool {
        self.object.as_ref().is_some_and(|it| {
            it.is_named_by("name")
                && it.namespace.is_none()
                && rule.api_groups.matches(it.target.group())
                && rule.kinds.matches(&it.target.kind)
        })
    }

    /// What it reads of a rule's own object by looking that up. A field that is held against itself
    /// does not count, since that says what a request does to it.
    pub(super) fn subject_in_own_object_of(&self, rule: &Rule) -> Option<&Operand> {
        let is_its_operand = self
            .operand()
            .is_some_and(|it| it.path == self.subject.path);
        (self.is_on_own_object_of(rule) && !is_its_operand).then_some(&self.subject)
    }
}

impl OtherObject {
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

impl Operand {
    fn reads_the_same_as(&self, other: &Operand) -> bool {
        (self.start, &self.path, self.source()) == (other.start, &other.path, other.source())
    }

    /// Whether it reads exactly this field of the object's `metadata`.
    pub(super) fn is_metadata(&self, field: &str) -> bool {
        self.start == Start::Top
            && (self.path.plain_keys()).is_some_and(|it| it == ["metadata", field])
    }

    /// Whether it reads the object's name or namespace, which no update changes.
    pub(super) fn is_identity(&self) -> bool {
        self.is_metadata("name") || self.is_metadata("namespace")
    }
}
