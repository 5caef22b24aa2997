//! Why a rule, or a part of one, has no translation.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Gap {
    #[error("{0}")]
    Unparsed(Rc<str>),
    #[error("it is over the limit of the work that is spent on a rule, or on one CRD")]
    TooComplex,
    #[error("the settings have nothing like its {0}")]
    Function(Rc<str>),
    #[error("it reads {0}, which the schema does not declare")]
    Undeclared(Rc<str>),
    #[error("it compares values in a way that the settings cannot")]
    Comparison,
    #[error("it tests the items of a list in a way that the settings cannot")]
    Items,
    #[error("the API server pairs no items here, since a list is not of type map")]
    Unpaired,
    #[error("a condition cannot tell an empty list or label map from none")]
    Empty,
    #[error("a time or a duration has several spellings, which the settings would tell apart")]
    Spelling,
    #[error(
        "the API server compares an undeclared field only if both objects have it, so the settings let the fields of that object come and go"
    )]
    UndeclaredFields,
    #[error("it is a rule of {}, and {} may admit what it refuses; a policy judges the writes of every version", .0[0], .0[1])]
    OtherVersion([Rc<str>; 2]),
    #[error("it also refuses updates that leave the fields that it reads as they are")]
    NoChange,
    #[error("a condition cannot read that from within a list or a map")]
    OutOfReach,
    #[error("a scale request shows an unset count as 0, so a change from 0 is admitted")]
    UnsetCount,
    #[error("it also refuses some updates in which one of the objects has no spec")]
    NoSpec,
    #[error("no path of the settings can name one of its fields")]
    NoPath,
}
