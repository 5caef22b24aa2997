//! The conditions of a `when`.

use std::cmp::Ordering;

use serde::Deserialize;

use super::error::{Invalid, Location};
use super::operand::{LiteralOrOperand, Operand, OperandStart, RawOperand, Side};
use super::other_objects::{ObjectQuery, OtherObject};
use crate::glob::Globs;
use crate::json::Tokens;
use crate::path::Path;
use crate::value::{Compare, ValueList};

/// One condition of a `when`: a test of the values that a path selects.
#[derive(Debug, Deserialize)]
#[serde(try_from = "RawCondition")]
pub struct Condition {
    /// What is tested. `anyObject` tests whether its objects exist, and `noObject` negates that.
    pub subject: Operand,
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
    SameAs(Box<Operand>),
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
            (Predicate::Exists, false) if self.subject.query().is_some() => "anyObject",
            (Predicate::Exists, true) if self.subject.query().is_some() => "noObject",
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

    /// The other object that the subject is read in.
    pub fn object(&self) -> Option<&OtherObject> {
        self.subject.object.as_deref()
    }

    /// Every operand in the condition, starting with the subject, each with its location in the
    /// condition. The subjects in a `where` are left out, since they read the listed objects.
    pub fn operands(&self) -> Vec<(Location, &Operand)> {
        let mut all = Vec::new();
        let at_operator = || Location::default().key(self.operator());
        self.subject.collect(Location::default(), &mut all);
        if let Some(query) = self.subject.query() {
            query.collect_operands(at_operator(), &mut all);
        }
        if let Some(operand) = self.operand() {
            operand.collect(at_operator(), &mut all);
        }
        all
    }

    /// Those of its [operands](Condition::operands) that read the request's own object.
    pub fn own_object_operands(&self) -> impl Iterator<Item = (Location, &Operand)> {
        let all = self.operands().into_iter();
        all.filter(|(_, operand)| operand.reads_own_object())
    }

    /// Whether it reads the cluster.
    pub fn needs_lookup(&self) -> bool {
        self.subject.needs_lookup() || self.operand().is_some_and(Operand::needs_lookup)
    }

    /// Whether its result can differ from one item of an entry's path to the next.
    pub fn reads_item(&self) -> bool {
        self.subject.reads_item() || self.operand().is_some_and(Operand::reads_item)
    }
}

/// A test of a path, an item or the request, with exactly one operator. Or else anyObject or noObject, alone.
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
    /// A field of the admission request. It starts with userInfo, options, operation, subResource or dryRun.
    request: Option<Path>,
    /// At least one such object exists. This is a whole condition, with no other key.
    any_object: Option<Box<ObjectQuery>>,
    /// No such object exists. This is a whole condition, with no other key.
    no_object: Option<Box<ObjectQuery>>,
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
    same_as: Option<Box<Operand>>,
    /// The opposite of sameAs.
    not_same_as: Option<Box<Operand>>,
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
    /// The path's last wildcard step matches only the key of the member that the entry is checking. Only in an entry's when.
    #[serde(default)]
    same_key: bool,
}

impl TryFrom<RawCondition> for Condition {
    type Error = Invalid;

    fn try_from(raw: RawCondition) -> Result<Self, Self::Error> {
        let subject = RawOperand {
            path: raw.path,
            item: raw.item,
            request: raw.request,
            from: raw.from,
            object: raw.object,
            same_key: raw.same_key,
        };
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
        let has_other_keys = given.count > 0 || raw.compare.is_some() || !subject.is_empty();
        let subject = match (raw.any_object, raw.no_object, has_other_keys) {
            (None, None, _) => Operand::try_from(subject)?,
            (Some(query), None, false) => {
                given.add(Some(Predicate::Exists), false);
                Operand::new(OperandStart::List(query), Path::ROOT)
            }
            (None, Some(query), false) => {
                given.add(Some(Predicate::Exists), true);
                Operand::new(OperandStart::List(query), Path::ROOT)
            }
            (Some(_), ..) => return Err(Invalid::ListWithOtherKeys("anyObject")),
            (_, Some(_), _) => return Err(Invalid::ListWithOtherKeys("noObject")),
        };
        let only = given.last.filter(|_| given.count == 1);
        let (predicate, is_negated) = only.ok_or(Invalid::NotOneOperator)?;
        Ok(Condition {
            subject,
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
