//! The conditions of a `when`.

use std::cmp::Ordering;

use serde::Deserialize;

use super::Target;
use super::error::Flaw;
use super::operand::{Operand, OrOperand, Source, Start};
use crate::glob::Globs;
use crate::json::Tokens;
use crate::path::Path;
use crate::value::{Compare, Values};

/// A test of the values that a path selects.
#[derive(Debug, Deserialize)]
#[serde(try_from = "WrittenCondition")]
pub struct Condition {
    pub subject: Operand,
    /// Where the subject is read, if not in the request's own object.
    pub object: Option<Box<OtherObject>>,
    pub predicate: Predicate,
    /// The condition holds where its predicate does not.
    pub is_negated: bool,
    /// As it is written.
    pub compare: Option<Compare>,
}

/// What some selected value must be. Unset values are never selected.
#[derive(Debug)]
pub enum Predicate {
    In(Values),
    Matches(Globs),
    SameAs(Operand),
    Exists,
    Changed,
    Ordered(Relation, Box<OrOperand<Tokens<'static>>>),
}

#[derive(Clone, Copy, Debug)]
pub enum Relation {
    Below,
    AtMost,
    AtLeast,
    Above,
}

impl Relation {
    pub fn holds_for(self, order: Ordering) -> bool {
        match self {
            Relation::Below => order.is_lt(),
            Relation::AtMost => order.is_le(),
            Relation::AtLeast => order.is_ge(),
            Relation::Above => order.is_gt(),
        }
    }
}

/// An object that a condition reads instead of the request's own. Its kind must be in the policy's contextAwareResources.
#[derive(Debug, Deserialize)]
#[serde(from = "WrittenObject")]
pub struct OtherObject {
    pub target: Target,
    pub name: OrOperand<String>,
    pub namespace: Option<String>,
}

impl Condition {
    /// The key that the settings write its operator with.
    pub fn operator(&self) -> &'static str {
        match (&self.predicate, self.is_negated) {
            (Predicate::In(_), false) => "in",
            (Predicate::In(_), true) => "notIn",
            (Predicate::Matches(_), false) => "matches",
            (Predicate::Matches(_), true) => "notMatches",
            (Predicate::SameAs(_), false) => "sameAs",
            (Predicate::SameAs(_), true) => "notSameAs",
            (Predicate::Exists, _) => "exists",
            (Predicate::Changed, _) => "changed",
            (Predicate::Ordered(Relation::Below, _), _) => "below",
            (Predicate::Ordered(Relation::AtMost, _), _) => "atMost",
            (Predicate::Ordered(Relation::AtLeast, _), _) => "atLeast",
            (Predicate::Ordered(Relation::Above, _), _) => "above",
        }
    }

    /// What the subject is held against, unless that is a literal.
    pub fn operand(&self) -> Option<&Operand> {
        match &self.predicate {
            Predicate::SameAs(operand) => Some(operand),
            Predicate::Ordered(_, bound) => bound.operand(),
            Predicate::In(_) | Predicate::Matches(_) | Predicate::Exists | Predicate::Changed => {
                None
            }
        }
    }

    /// All that it reads of the request's own object, each with the keys that lead to it in the condition.
    pub fn own_readings(&self) -> impl Iterator<Item = (Vec<&'static str>, &Operand)> {
        let first = match &self.object {
            Some(object) => (object.name.operand()).map(|it| (vec!["object", "name"], it)),
            None => Some((Vec::new(), &self.subject)),
        };
        let second = self.operand().map(|it| (vec![self.operator()], it));
        first.into_iter().chain(second)
    }

    /// Whether it can differ from one member to the next.
    pub fn reads_item(&self) -> bool {
        let name = self.object.as_ref().and_then(|it| it.name.operand());
        let mut operands = [Some(&self.subject), self.operand(), name]
            .into_iter()
            .flatten();
        operands.any(|it| it.start == Start::Item)
    }
}

/// Tests a path or an item, with exactly one operator.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Condition")
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct WrittenCondition {
    /// The field, from the top of the object. It is not protected unless it is create-only too.
    path: Option<Path>,
    /// The field, from the member that the entry's last wildcard step matches. Only in an entry's when.
    item: Option<Path>,
    /// Some value is one of these. An unset value is in no list.
    #[serde(rename = "in")]
    one_of: Option<Values>,
    /// No value is one of these.
    not_in: Option<Values>,
    /// Some value is text that one of these globs matches.
    matches: Option<Globs>,
    /// No value is text that one of these globs matches.
    not_matches: Option<Globs>,
    /// Some value equals some value of this other field. Two paths that end in [=*] are compared as whole sets.
    same_as: Option<Operand>,
    /// The opposite of sameAs.
    not_same_as: Option<Operand>,
    /// Whether the field is set.
    exists: Option<bool>,
    /// Whether the request is an update that changes the field.
    changed: Option<bool>,
    /// Some value is less than this, or than some value of this other field.
    below: Option<Box<OrOperand<Tokens<'static>>>>,
    /// Some value is no more than this, or than some value of this other field.
    at_most: Option<Box<OrOperand<Tokens<'static>>>>,
    /// Some value is no less than this, or than some value of this other field.
    at_least: Option<Box<OrOperand<Tokens<'static>>>>,
    /// Some value is more than this, or than some value of this other field.
    above: Option<Box<OrOperand<Tokens<'static>>>>,
    /// Which object an update is tested on. Default: stored.
    from: Option<Source>,
    /// How values are compared. Default: exact.
    compare: Option<Compare>,
    /// Read the path in this other object.
    object: Option<Box<OtherObject>>,
}

impl TryFrom<WrittenCondition> for Condition {
    type Error = Flaw;

    fn try_from(written: WrittenCondition) -> Result<Self, Self::Error> {
        let WrittenCondition {
            path,
            item,
            one_of,
            not_in,
            matches,
            not_matches,
            same_as,
            not_same_as,
            exists,
            changed,
            below,
            at_most,
            at_least,
            above,
            from,
            compare,
            object,
        } = written;
        let subject = Operand::of(path, item, from)?;
        let mut given = Operators::default();
        given.add(one_of.map(Predicate::In), false);
        given.add(not_in.map(Predicate::In), true);
        given.add(matches.map(Predicate::Matches), false);
        given.add(not_matches.map(Predicate::Matches), true);
        given.add(same_as.map(Predicate::SameAs), false);
        given.add(not_same_as.map(Predicate::SameAs), true);
        given.add(exists.map(|_| Predicate::Exists), exists == Some(false));
        given.add(changed.map(|_| Predicate::Changed), changed == Some(false));
        given.add(
            below.map(|it| Predicate::Ordered(Relation::Below, it)),
            false,
        );
        given.add(
            at_most.map(|it| Predicate::Ordered(Relation::AtMost, it)),
            false,
        );
        given.add(
            at_least.map(|it| Predicate::Ordered(Relation::AtLeast, it)),
            false,
        );
        given.add(
            above.map(|it| Predicate::Ordered(Relation::Above, it)),
            false,
        );
        let (predicate, is_negated) =
            (given.last.filter(|_| given.count == 1)).ok_or(Flaw::NotOneTest)?;
        Ok(Condition {
            subject,
            object,
            predicate,
            is_negated,
            compare,
        })
    }
}

/// The operators that are written in one condition.
#[derive(Default)]
struct Operators {
    count: usize,
    /// With whether it is negated.
    last: Option<(Predicate, bool)>,
}

impl Operators {
    fn add(&mut self, predicate: Option<Predicate>, is_negated: bool) {
        if let Some(predicate) = predicate {
            self.count += 1;
            self.last = Some((predicate, is_negated));
        }
    }
}

/// Another object. Its kind must be in the policy's contextAwareResources. If it does not exist, every path in it is unset.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "OtherObject")
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct WrittenObject {
    /// With its version: v1, apps/v1.
    api_version: String,
    /// Such as Namespace.
    kind: String,
    /// Its name, or the field of the request's own object that holds it.
    name: OrOperand<String>,
    /// Default: the request's. Ignored for a cluster-scoped kind.
    namespace: Option<String>,
}

impl From<WrittenObject> for OtherObject {
    fn from(written: WrittenObject) -> Self {
        let WrittenObject {
            api_version,
            kind,
            name,
            namespace,
        } = written;
        OtherObject {
            target: Target { api_version, kind },
            name,
            namespace,
        }
    }
}
