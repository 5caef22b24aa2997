//! One `createOnly` entry for one path, and how two entries are merged into one.

use std::collections::BTreeSet;

use field_guard_policy::value::Compare;

use crate::crd_translation::{
    ChangeDirection, ChangeType, Conjunction, Constant, DeniedUpdate, FieldRef, IgnoredDifferences,
    PathPattern, ValueTest,
};

/// The modifications of a value that an entry denies.
#[derive(Clone, PartialEq)]
pub enum DeniedModifications {
    /// Those in one direction, or in any.
    InDirection(ChangeDirection, Compare),
    /// All but these transitions.
    AllExcept(Vec<AllowedTransition>),
}

/// Every modification is denied.
const IMMUTABLE: DeniedModifications =
    DeniedModifications::InDirection(ChangeDirection::Any, Compare::Exact);

/// An item of `transitions`.
#[derive(Clone, PartialEq)]
pub struct AllowedTransition {
    /// The stored values, or `None` for any.
    pub from: Option<Vec<Constant>>,
    /// The incoming values, or `None` for any.
    pub to: Option<Vec<Constant>>,
}

/// What an absent value counts as.
#[derive(Clone, PartialEq)]
pub enum AbsentValue {
    /// The value of the entry's `default`.
    Default(Constant),
    /// An empty list.
    EmptyList,
}

/// What an entry denies.
#[derive(Clone, PartialEq)]
pub struct EntryOptions {
    /// The kinds of change that it denies.
    pub denied: BTreeSet<ChangeType>,
    /// Which modifications it denies. This is set exactly if `denied` has [`ChangeType::Modified`].
    pub modifications: Option<DeniedModifications>,
    /// What an absent value counts as, if it counts as a value.
    pub absent: Option<AbsentValue>,
}

impl EntryOptions {
    /// Returns the options that deny what either of the two denies, if the settings can express that.
    fn union(&self, other: &EntryOptions) -> Option<EntryOptions> {
        if self.absent.is_some() || other.absent.is_some() {
            return None;
        }
        let modifications = match (&self.modifications, &other.modifications) {
            (None, only) | (only, None) => only.clone(),
            (own, theirs) if own == theirs => own.clone(),
            (Some(own), Some(theirs)) if *own == IMMUTABLE || *theirs == IMMUTABLE => {
                Some(IMMUTABLE)
            }
            _ => return None,
        };
        Some(EntryOptions {
            denied: &self.denied | &other.denied,
            modifications,
            absent: None,
        })
    }
}

/// A `createOnly` entry with a single path, before it is written as YAML.
#[derive(Clone, PartialEq)]
pub struct DerivedEntry {
    /// Its path.
    pub path: PathPattern,
    /// What it denies.
    pub options: EntryOptions,
    /// Its conditions.
    pub when: Conjunction,
    /// The differences that it must not count as a modification.
    pub ignored: IgnoredDifferences,
    /// The messages of the CRD's rules that it comes from, which become comments.
    pub messages: BTreeSet<String>,
}

impl DerivedEntry {
    /// Creates the entry that denies one change.
    pub fn new(denial: DeniedUpdate, message: Option<&str>) -> DerivedEntry {
        let modifications = DeniedModifications::InDirection(denial.direction, denial.compare);
        DerivedEntry {
            path: denial.path,
            options: EntryOptions {
                denied: [denial.change].into(),
                modifications: (denial.change == ChangeType::Modified).then_some(modifications),
                absent: None,
            },
            when: denial.when,
            ignored: denial.ignored,
            messages: message.map(str::to_owned).into_iter().collect(),
        }
    }

    /// Returns the extra entries that let unknown fields below it be added and removed, but not modified.
    pub fn entries_for_unknown_fields(&self) -> impl Iterator<Item = DerivedEntry> {
        self.ignored.unknown_fields.iter().map(|path| {
            let denial = DeniedUpdate::new(path.clone(), ChangeType::Modified, self.when.clone());
            DerivedEntry::new(denial, None)
        })
    }

    /// Returns whether it denies a kind of change.
    pub fn denies(&self, change: ChangeType) -> bool {
        self.options.denied.contains(&change)
    }

    /// Returns whether it denies every modification.
    pub fn is_immutable(&self) -> bool {
        self.options.modifications == Some(IMMUTABLE)
    }

    /// Returns whether some conditions hold of every update that it denies.
    fn denies_only_when(&self, conditions: &Conjunction) -> bool {
        self.options
            .denied
            .iter()
            .filter_map(|change| change.at(&self.path))
            .all(|updates| updates.and(&self.when).implies_all(conditions))
    }

    /// Returns an entry with its conditions that also denies what `other`, which has the same path, denies.
    pub fn tightened_by(&self, other: &DerivedEntry) -> Option<DerivedEntry> {
        // The extra entries take the unknown fields out of this one, which would then miss a removal.
        if self.ignored.unknown_fields != other.ignored.unknown_fields {
            return None;
        }
        let mut tightened = self.clone();
        tightened.options = self.options.union(&other.options)?;
        if self.ignored == IgnoredDifferences::default() {
            tightened.ignored = other.ignored.clone();
        }
        Some(tightened)
    }

    /// Returns one entry that denies exactly what this one and `other`, which has the same path, deny.
    pub fn merged_with(&self, other: &DerivedEntry) -> Option<DerivedEntry> {
        let mut merged = self.tightened_by(other)?;
        merged.messages.extend(other.messages.iter().cloned());
        if !other.denies_only_when(&self.when) {
            return None;
        }
        if merged.options != self.options {
            merged.when = self
                .when
                .and(&other.when)
                .without_redundant(&Conjunction::default());
            // If only one object has the item, an `item` condition reads that one, whichever it asks for.
            let would_misread = merged.when.reads_a_member()
                && (merged.denies(ChangeType::Added) || merged.denies(ChangeType::Removed));
            if would_misread || !self.denies_only_when(&other.when) {
                return None;
            }
        }
        Some(merged)
    }

    /// Merges three entries into one with a default: this immutable value, which may be set only to one
    /// value and unset only from that value.
    pub fn merged_with_default(
        &self,
        set: &DerivedEntry,
        unset: &DerivedEntry,
    ) -> Option<DerivedEntry> {
        let denies_only = |entry: &DerivedEntry, change| entry.options.denied == [change].into();
        if !self.is_immutable()
            || !denies_only(set, ChangeType::Set)
            || !denies_only(unset, ChangeType::Unset)
        {
            return None;
        }
        let [old, new] = FieldRef::both(&self.path);
        let (test, holds, absent) = set.when.iter().find_map(|assertion| {
            let (_, test) = assertion.as_test().filter(|(field, _)| **field == new)?;
            let absent = match (test, assertion.holds) {
                (ValueTest::NonEmpty, true) => AbsentValue::EmptyList,
                (ValueTest::Equal(value), false) => AbsentValue::Default(value.clone()),
                (ValueTest::Equal(Constant::Boolean(value)), true) => {
                    AbsentValue::Default(Constant::Boolean(!value))
                }
                _ => return None,
            };
            Some((test, assertion.holds, absent))
        })?;
        // The default replaces the condition that the value differs from it.
        let without_condition = |entry: &DerivedEntry, field: &FieldRef| {
            let differs = field.is(test.clone()).with_outcome(holds);
            entry.when.contains(&differs).then(|| DerivedEntry {
                when: entry.when.without(&differs),
                ..entry.clone()
            })
        };
        let mut merged = self
            .merged_with(&without_condition(set, &new)?)?
            .merged_with(&without_condition(unset, &old)?)?;
        merged.options.absent = Some(absent);
        // A condition on the field itself would not see the default.
        let reads_itself = merged.when.fields().any(|field| field.path == self.path);
        (!reads_itself).then_some(merged)
    }
}
