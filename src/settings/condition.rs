//! The conditions of a `when`.

use serde::Deserialize;

use super::error::Flaw;
use crate::json::Node;
use crate::path::Path;
use crate::value::Values;

/// A test of the values that a path selects in one of a request's objects.
#[derive(Debug, Deserialize)]
#[serde(try_from = "WrittenCondition")]
pub struct Condition {
    pub path: Path,
    pub from: Source,
    pub predicate: Predicate,
}

/// What must be true of the selected values. Unset values are never among them.
#[derive(Debug)]
pub enum Predicate {
    /// Some value is listed.
    In(Values),
    /// No value is listed.
    NotIn(Values),
    /// There is a value, or there is none.
    Exists(bool),
}

impl Predicate {
    /// `select` visits the selected values.
    pub fn holds<'a>(&self, select: impl FnOnce(&mut dyn FnMut(Node<'a>))) -> bool {
        let some_value = |test: &mut dyn FnMut(Node<'a>) -> bool| {
            let mut is_found = false;
            select(&mut |value| is_found = is_found || test(value));
            is_found
        };
        match self {
            Predicate::In(listed) => some_value(&mut listed.membership()),
            Predicate::NotIn(listed) => !some_value(&mut listed.membership()),
            Predicate::Exists(wanted) => some_value(&mut |_| true) == *wanted,
        }
    }

    /// The key that the settings write it with, and the values that it lists.
    pub fn listed(&self) -> Option<(&'static str, &Values)> {
        match self {
            Predicate::In(values) => Some(("in", values)),
            Predicate::NotIn(values) => Some(("notIn", values)),
            Predicate::Exists(_) => None,
        }
    }
}

/// One of an update's two objects.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Source {
    /// The object as it is, so that one request cannot both lift a condition and use that.
    #[default]
    Stored,
    /// The object as the request would have it.
    Incoming,
}

/// Tests one field, with exactly one of in, notIn and exists.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Condition")
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct WrittenCondition {
    /// The field, with no wildcard. It is not protected unless it is create-only too.
    path: Path,
    /// The value is one of these. An unset value is in no list.
    #[serde(rename = "in")]
    one_of: Option<Values>,
    /// The value is none of these.
    not_in: Option<Values>,
    /// Whether the field is set.
    exists: Option<bool>,
    /// Which object an update is tested on. Default: stored.
    #[serde(default)]
    from: Source,
}

impl TryFrom<WrittenCondition> for Condition {
    type Error = Flaw;

    fn try_from(written: WrittenCondition) -> Result<Self, Self::Error> {
        let WrittenCondition {
            path,
            one_of,
            not_in,
            exists,
            from,
        } = written;
        let given = [
            one_of.map(Predicate::In),
            not_in.map(Predicate::NotIn),
            exists.map(Predicate::Exists),
        ];
        let mut given = given.into_iter().flatten();
        match (given.next(), given.next()) {
            (Some(predicate), None) => Ok(Condition {
                path,
                from,
                predicate,
            }),
            _ => Err(Flaw::NotOneTest),
        }
    }
}
