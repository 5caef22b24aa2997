//! One `createOnly` entry for one path, and how two become one.

use std::collections::BTreeSet;

use super::transitions::Pair;
use field_guard_analysis::translation::{
    Case, Change, Claim, Compare, Direction, Leniency, Place, Refusal, Scalar, Side, Test,
};

/// Which modifications an entry refuses.
#[derive(Clone, PartialEq)]
pub enum Limit {
    Moving(Direction, Compare),
    AllBut(Vec<Pair>),
}

const FROZEN: Limit = Limit::Moving(Direction::Any, Compare::Exact);

/// What an absent value counts as.
#[derive(Clone, PartialEq)]
pub enum Fallback {
    Value(Scalar),
    EmptyList,
}

#[derive(Clone, PartialEq)]
pub struct Options {
    pub refused: BTreeSet<Change>,
    /// It is there just if modifications are among the refused changes.
    pub limit: Option<Limit>,
    pub fallback: Option<Fallback>,
}

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub place: Place,
    pub options: Options,
    pub when: Case,
    pub leniency: Leniency,
    /// The CRD's messages.
    pub remarks: BTreeSet<String>,
}

impl Options {
    /// Those that refuse what either does, if the language has them.
    fn and(&self, other: &Options) -> Option<Options> {
        let limit = match (&self.limit, &other.limit) {
            (None, limit) | (limit, None) => limit.clone(),
            (one, other) if one == other => one.clone(),
            (Some(one), Some(other)) if [one, other].contains(&&FROZEN) => Some(FROZEN),
            _ => return None,
        };
        (self.fallback.is_none() && other.fallback.is_none()).then(|| Options {
            refused: &self.refused | &other.refused,
            limit,
            fallback: None,
        })
    }
}

impl Entry {
    pub fn of(refusal: Refusal, remark: Option<&str>) -> Entry {
        let limit = Limit::Moving(refusal.direction, refusal.compare);
        Entry {
            place: refusal.place,
            options: Options {
                refused: [refusal.change].into(),
                limit: (refusal.change == Change::Modified).then_some(limit),
                fallback: None,
            },
            when: refusal.when,
            leniency: refusal.leniency,
            remarks: remark.map(str::to_owned).into_iter().collect(),
        }
    }

    /// The entries that let the fields of its open objects come and go, but not change.
    pub fn for_interchangeable_members(&self) -> impl Iterator<Item = Entry> {
        self.leniency.interchangeable.iter().map(|members| Entry {
            place: members.clone(),
            options: Options {
                refused: [Change::Modified].into(),
                limit: Some(FROZEN),
                fallback: None,
            },
            when: self.when.clone(),
            leniency: Leniency::default(),
            remarks: BTreeSet::new(),
        })
    }

    pub fn refuses(&self, change: Change) -> bool {
        self.options.refused.contains(&change)
    }

    pub fn is_frozen(&self) -> bool {
        self.options.limit == Some(FROZEN)
    }

    /// Whether some conditions hold of every update that it refuses.
    fn refuses_only_within(&self, conditions: &Case) -> bool {
        let mut changes = self
            .options
            .refused
            .iter()
            .filter_map(|it| it.at(&self.place));
        changes.all(|change| change.and(&self.when).implies_all(conditions))
    }

    /// One that also refuses what another for its path does, wherever its own conditions hold.
    pub fn tightened_by(&self, other: &Entry) -> Option<Entry> {
        // The entries for such members take them out of this one, which would then miss a removal.
        if self.leniency.interchangeable != other.leniency.interchangeable {
            return None;
        }
        let leniency = match self.leniency == Leniency::default() {
            true => &other.leniency,
            false => &self.leniency,
        };
        Some(Entry {
            place: self.place.clone(),
            options: self.options.and(&other.options)?,
            when: self.when.clone(),
            leniency: leniency.clone(),
            remarks: self.remarks.clone(),
        })
    }

    /// One that refuses just what the two do, which are for one path.
    pub fn merged_with(&self, other: &Entry) -> Option<Entry> {
        let mut merged = self.tightened_by(other)?;
        merged.remarks.extend(other.remarks.iter().cloned());
        if !other.refuses_only_within(&self.when) {
            return None;
        }
        if merged.options != self.options {
            merged.when = self
                .when
                .and(&other.when)
                .without_what_follows(&Case::default());
            // `item` reads a member that only one object has there, whichever object it asks for.
            let is_misread = merged.when.reads_a_member()
                && (merged.refuses(Change::Added) || merged.refuses(Change::Removed));
            if is_misread || !self.refuses_only_within(&other.when) {
                return None;
            }
        }
        Some(merged)
    }

    /// One entry for three: a frozen value, that may be set only to some value and unset only from it.
    pub fn with_fallback(&self, set: &Entry, unset: &Entry) -> Option<Entry> {
        let is_only = |entry: &Entry, change| entry.options.refused == [change].into();
        if !self.is_frozen() || !is_only(set, Change::Set) || !is_only(unset, Change::Unset) {
            return None;
        }
        let (old, new) = (Side::Stored.at(&self.place), Side::Incoming.at(&self.place));
        let (test, holds, fallback) = set.when.claims().find_map(|claim| {
            let (_, test) = claim.test().filter(|it| *it.0 == new)?;
            let fallback = match (test, claim.holds) {
                (Test::Filled, true) => Fallback::EmptyList,
                (Test::Equal(value), false) => Fallback::Value(value.clone()),
                (Test::Equal(Scalar::Boolean(value)), true) => {
                    Fallback::Value(Scalar::Boolean(!value))
                }
                _ => return None,
            };
            Some((test, claim.holds, fallback))
        })?;
        let without = |entry: &Entry, claim: Claim| {
            let claim = Claim { holds, ..claim };
            let when = entry.when.without(|it| *it == claim);
            (entry.when.has(&claim)).then(|| Entry {
                when,
                ..entry.clone()
            })
        };
        let mut merged = (self.merged_with(&without(set, new.is(test.clone()))?)?)
            .merged_with(&without(unset, old.is(test.clone()))?)?;
        merged.options.fallback = Some(fallback);
        // The conditions would not see the fallback.
        let reads_itself = merged.when.fields().any(|it| it.place == self.place);
        (!reads_itself).then_some(merged)
    }
}
