//! Why a rule, or a part of one, has no translation.

use std::rc::Rc;

/// A reason why the settings cannot express all of a rule. If there are several, the first in this
/// order is reported.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum TranslationGap {
    /// The rule does not parse.
    #[error("{0}")]
    Syntax(Rc<str>),
    /// The budget ran out.
    #[error("it exceeds the work limit for one rule or one CRD")]
    TooComplex,
    /// The rule uses this unsupported function, operator or variable.
    #[error("the settings have no equivalent of its {0}")]
    Function(Rc<str>),
    /// The rule reads this field, which is not in the schema.
    #[error("it reads {0}, which the schema does not declare")]
    UndeclaredField(Rc<str>),
    /// The rule makes an unsupported comparison.
    #[error("it compares values in a way that the settings cannot")]
    Comparison,
    /// The rule makes an unsupported test of list items.
    #[error("it tests the items of a list in a way that the settings cannot")]
    Items,
    /// The rule is inside a list whose stored and incoming items the API server cannot correlate.
    #[error(
        "it is inside a list that is not of type map, so the API server cannot match old items with new ones"
    )]
    UncorrelatedItems,
    /// The rule distinguishes an empty value from an absent one.
    #[error("a condition cannot tell an empty list or label map from a missing one")]
    EmptyOrAbsent,
    /// The rule compares timestamps or durations by value.
    #[error(
        "the same time or duration can be written in several ways, which the settings would treat as different"
    )]
    TimeFormat,
    /// The rule compares objects that preserve unknown fields.
    #[error(
        "the API server compares an undeclared field only if both objects have it, so the settings allow adding and removing the fields of that object"
    )]
    UnknownFields,
    /// The rule is in the first of these versions, and the second has no rule that is as strict.
    #[error("it is a rule of {}, and {} may admit what it refuses; a policy checks writes in every version", .0[0], .0[1])]
    OtherVersion([Rc<str>; 2]),
    /// The rule can fail although nothing that it reads has changed.
    #[error("it also refuses updates that change none of the fields it reads")]
    NoChange,
    /// A condition would have to read another list item or map value than the entry's own.
    #[error("it needs a condition on another list item or map value")]
    OutOfReach,
    /// The rule guards a replica count that may be unset.
    #[error("a scale request shows an unset count as 0, so a change from 0 is admitted")]
    UnsetReplicas,
    /// The rule fails when `spec` is absent.
    #[error("it also refuses some updates in which one of the objects has no spec")]
    NoSpec,
    /// The path syntax cannot express one of the rule's fields.
    #[error("one of its fields cannot be written as a path")]
    NoPath,
}
