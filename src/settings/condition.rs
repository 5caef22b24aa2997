//! The conditions of a `when`.

use std::cmp::Ordering;

use serde::Deserialize;

use super::error::Invalid;
use super::operand::{LiteralOrOperand, Operand, OperandStart, Side};
use super::target::Target;
use crate::glob::Globs;
use crate::json::Tokens;
use crate::path::Path;
use crate::value::{Compare, ValueList};

/// One condition of a `when`: a test of the values that a path selects.
#[derive(Debug, Deserialize)]
#[serde(try_from = "RawCondition")]
pub struct Condition {
    /// The field that is tested.
    pub subject: Operand,
    /// The object that the subject is read in, if that is not the request's own.
    pub object: Option<Box<OtherObject>>,
    /// The test.
    pub predicate: Predicate,
    /// Whether the condition holds where its predicate does not, as for `notIn`.
    pub is_negated: bool,
    /// How values are compared, if the settings say.
    pub compare: Option<Compare>,
}

/// A test that at least one selected value must pass. Unset values are never selected.
#[derive(Debug)]
pub enum Predicate {
    /// `in` and `notIn`.
    In(ValueList),
    /// `matches` and `notMatches`.
    Matches(Globs),
    /// `sameAs` and `notSameAs`.
    SameAs(Operand),
    /// `exists`.
    Exists,
    /// `changed`.
    Changed,
    /// `below`, `atMost`, `atLeast` and `above`, with the bound.
    Ordered(Relation, Box<LiteralOrOperand<Tokens<'static>>>),
}

/// How a value must compare to a bound.
#[derive(Clone, Copy, Debug)]
pub enum Relation {
    /// `<`
    Below,
    /// `<=`
    AtMost,
    /// `>=`
    AtLeast,
    /// `>`
    Above,
}

impl Relation {
    /// Whether the relation holds for a value that has this order relative to the bound.
    pub fn holds_for(self, order: Ordering) -> bool {
        match self {
            Relation::Below => order.is_lt(),
            Relation::AtMost => order.is_le(),
            Relation::AtLeast => order.is_ge(),
            Relation::Above => order.is_gt(),
        }
    }
}

/// An object that a condition reads instead of the request's own.
#[derive(Debug, Deserialize)]
#[serde(from = "RawOtherObject")]
pub struct OtherObject {
    /// Its API version and kind.
    pub target: Target,
    /// Its name, or the field of the request's object that holds the name.
    pub name: LiteralOrOperand<String>,
    /// Its namespace. `None` means the request's.
    pub namespace: Option<String>,
}

impl Condition {
    /// The operator's key in the settings, such as `notIn`.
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

    /// The field that the subject is compared with. `None` if that is a literal, or there is none.
    pub fn operand(&self) -> Option<&Operand> {
        match &self.predicate {
            Predicate::SameAs(operand) => Some(operand),
            Predicate::Ordered(_, bound) => bound.operand(),
            Predicate::In(_) | Predicate::Matches(_) | Predicate::Exists | Predicate::Changed => {
                None
            }
        }
    }

    /// The operands that read the request's own object, each with the keys that lead to it in the
    /// condition.
    pub fn own_object_operands(&self) -> impl Iterator<Item = (Vec<&'static str>, &Operand)> {
        let first = match &self.object {
            Some(object) => object
                .name
                .operand()
                .map(|operand| (vec!["object", "name"], operand)),
            None => Some((Vec::new(), &self.subject)),
        };
        let second = self
            .operand()
            .map(|operand| (vec![self.operator()], operand));
        first.into_iter().chain(second)
    }

    /// Whether the condition reads `item`, so that its result can differ from one item to the next.
    pub fn reads_item(&self) -> bool {
        let name = self
            .object
            .as_ref()
            .and_then(|object| object.name.operand());
        let mut operands = [Some(&self.subject), self.operand(), name]
            .into_iter()
            .flatten();
        operands.any(|operand| operand.start == OperandStart::Item)
    }
}

/// A test of a path or an item, with exactly one operator.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Condition")
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RawCondition {
    /// The field, from the top of the object. A user can change it, unless it is create-only too.
    path: Option<Path>,
    /// The field, from the list item or map value that the entry's last wildcard step matches. Only in an entry's when.
    item: Option<Path>,
    /// Some value is one of these. An unset value is in no list.
    #[serde(rename = "in")]
    one_of: Option<ValueList>,
    /// No value is one of these.
    not_in: Option<ValueList>,
    /// Some value is a string that one of these globs matches.
    matches: Option<Globs>,
    /// No value is a string that one of these globs matches.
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
    below: Option<Box<LiteralOrOperand<Tokens<'static>>>>,
    /// Some value is no more than this, or than some value of this other field.
    at_most: Option<Box<LiteralOrOperand<Tokens<'static>>>>,
    /// Some value is no less than this, or than some value of this other field.
    at_least: Option<Box<LiteralOrOperand<Tokens<'static>>>>,
    /// Some value is more than this, or than some value of this other field.
    above: Option<Box<LiteralOrOperand<Tokens<'static>>>>,
    /// Which object of an update is tested. Default: stored.
    from: Option<Side>,
    /// How values are compared. Default: exact.
    compare: Option<Compare>,
    /// Read the path in this other object.
    object: Option<Box<OtherObject>>,
}

impl TryFrom<RawCondition> for Condition {
    type Error = Invalid;

    fn try_from(raw: RawCondition) -> Result<Self, Self::Error> {
        let subject = Operand::of(raw.path, raw.item, raw.from)?;
        let (exists, changed) = (raw.exists, raw.changed);
        let ordered = |relation| move |bound| Predicate::Ordered(relation, bound);
        let mut given = Operators::default();
        given.add(raw.one_of.map(Predicate::In), false);
        given.add(raw.not_in.map(Predicate::In), true);
        given.add(raw.matches.map(Predicate::Matches), false);
        given.add(raw.not_matches.map(Predicate::Matches), true);
        given.add(raw.same_as.map(Predicate::SameAs), false);
        given.add(raw.not_same_as.map(Predicate::SameAs), true);
        given.add(exists.map(|_| Predicate::Exists), exists == Some(false));
        given.add(changed.map(|_| Predicate::Changed), changed == Some(false));
        given.add(raw.below.map(ordered(Relation::Below)), false);
        given.add(raw.at_most.map(ordered(Relation::AtMost)), false);
        given.add(raw.at_least.map(ordered(Relation::AtLeast)), false);
        given.add(raw.above.map(ordered(Relation::Above)), false);
        let only = given.last.filter(|_| given.count == 1);
        let (predicate, is_negated) = only.ok_or(Invalid::NotOneOperator)?;
        Ok(Condition {
            subject,
            object: raw.object,
            predicate,
            is_negated,
            compare: raw.compare,
        })
    }
}

/// The operators that are written in one condition.
#[derive(Default)]
struct Operators {
    count: usize,
    /// The last predicate, and whether it is negated.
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

/// Another object to read. Its kind must be in the policy's contextAwareResources. If it does not exist, every path in it is unset.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "OtherObject")
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RawOtherObject {
    /// The API version, such as v1 or apps/v1.
    api_version: String,
    /// The kind, such as Namespace.
    kind: String,
    /// Its name, or the field of the request's own object that holds it.
    name: LiteralOrOperand<String>,
    /// Its namespace. Default: the request's. Ignored for a cluster-scoped kind.
    namespace: Option<String>,
}

impl From<RawOtherObject> for OtherObject {
    fn from(raw: RawOtherObject) -> Self {
        OtherObject {
            target: Target {
                api_version: raw.api_version,
                kind: raw.kind,
            },
            name: raw.name,
            namespace: raw.namespace,
        }
    }
}
