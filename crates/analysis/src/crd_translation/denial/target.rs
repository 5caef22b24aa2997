//! Restates a conjunction as changes to one chosen path, with the rest of it as conditions.

use field_guard_apiserver::Schema;

use super::{Denials, DeniedUpdate};
use crate::crd_translation::budget::WorkBudget;
use crate::crd_translation::change::{ChangeDirection, ChangeType};
use crate::crd_translation::conjunction::Conjunction;
use crate::crd_translation::fact::{
    Assertion, CompareAs, Fact, FieldRef, RelationKind, RelationOperand, UpdateSide, ValueTest,
};
use crate::crd_translation::gap::TranslationGap;
use crate::crd_translation::ignored_differences::IgnoredDifferences;
use crate::crd_translation::path::PathPattern;
use crate::crd_translation::schema::{
    self, CelType, is_defaulted, is_list, is_never_empty, is_present_with_parent, schema_at,
};

/// Returns whether one of the updates may leave the value at a path as it is.
pub fn may_be_unchanged(updates: &Conjunction, path: &PathPattern) -> bool {
    let absent =
        Conjunction::of(FieldRef::both(path).map(|field| field.is_not(ValueTest::Present)));
    let unchanged = Fact::Unchanged(path.clone()).holds();
    updates.and(&absent).is_satisfiable() || updates.with(unchanged).is_satisfiable()
}

/// The path that an entry is going to have.
pub struct DenialTarget<'a> {
    /// The schema of the whole object.
    pub root: Schema<'a>,
    /// The budget of the rule.
    pub budget: &'a WorkBudget,
    /// The path.
    pub path: PathPattern,
}

impl DenialTarget<'_> {
    /// Returns one denial for each kind of change that the updates can make at the path.
    pub fn denials(&self, updates: &Conjunction) -> Denials {
        let mut changes = Vec::new();
        let mut gap = may_be_unchanged(updates, &self.path).then_some(TranslationGap::NoChange);
        for change in ChangeType::ALL {
            if let Some(given) = change.at(&self.path)
                && given.and(updates).is_satisfiable()
            {
                match self.denial(change, updates, &given, &mut gap) {
                    Ok(denial) => changes.push(denial),
                    Err(cause) => gap = Some(cause),
                }
            }
        }
        Denials { changes, gap }
    }

    /// Returns the denial of one kind of change. `given` is what that change itself implies.
    ///
    /// This and the methods below set `gap` if their result is narrower than `updates`.
    fn denial(
        &self,
        change: ChangeType,
        updates: &Conjunction,
        given: &Conjunction,
        gap: &mut Option<TranslationGap>,
    ) -> Result<DeniedUpdate, TranslationGap> {
        self.path.to_path().ok_or(TranslationGap::NoPath)?;
        let mut denial =
            DeniedUpdate::new(self.path.clone(), change, updates.without_redundant(given));
        if change == ChangeType::Modified {
            self.extract_direction(&mut denial);
            self.add_ignored_differences(&mut denial, gap)?;
        } else if self.path.is_label_map() {
            return Err(TranslationGap::EmptyOrAbsent);
        }
        let mut when = Conjunction::default();
        for assertion in denial.when.iter() {
            if !self.follows_from_schema(assertion, &denial.when.and(given)) {
                when = when.with(self.as_condition(assertion, &denial, gap)?);
            }
        }
        if !when.and(given).is_satisfiable() {
            return Err(TranslationGap::EmptyOrAbsent);
        }
        denial.when = when.without_redundant(given);
        Ok(denial)
    }

    /// Turns a condition that compares the incoming value with the stored one into a direction.
    fn extract_direction(&self, denial: &mut DeniedUpdate) {
        let found = denial.when.iter().find_map(|assertion| {
            let Fact::Related(
                RelationOperand::Field(low),
                relation,
                RelationOperand::Field(high),
                compare,
            ) = &assertion.fact
            else {
                return None;
            };
            if low.path != self.path || *high != low.counterpart() {
                return None;
            }
            let direction = match (relation, assertion.holds, low.side) {
                (RelationKind::LessOrEqual, ..) if *compare != CompareAs::Exact => return None,
                (RelationKind::Equal, false, _) => ChangeDirection::Any,
                (RelationKind::Equal, ..) | (_, false, _) => return None,
                (_, _, UpdateSide::Incoming) => ChangeDirection::Down,
                (_, _, UpdateSide::Stored) => ChangeDirection::Up,
            };
            Some((denial.when.without(assertion), direction, *compare))
        });
        if let Some(found) = found {
            (denial.when, denial.direction, denial.compare) = found;
        }
    }

    /// Keeps the denial from applying to differences that CEL's `==` ignores.
    fn add_ignored_differences(
        &self,
        denial: &mut DeniedUpdate,
        gap: &mut Option<TranslationGap>,
    ) -> Result<(), TranslationGap> {
        match CelType::at(self.root, &self.path) {
            CelType::Duration => return Err(TranslationGap::TimeFormat),
            // In whole seconds of UTC, as Kubernetes writes it, a timestamp has only one form.
            CelType::Timestamp => {
                for field in FieldRef::both(&self.path) {
                    let is_in_utc = field.is(ValueTest::Matches("*T*:*:*Z"));
                    let has_no_fraction = field.is_not(ValueTest::Matches("*.*"));
                    denial.when = denial.when.with(is_in_utc).with(has_no_fraction);
                }
                *gap = Some(TranslationGap::TimeFormat);
            }
            _ => denial.ignored = IgnoredDifferences::at(self.root, &self.path, self.budget)?,
        }
        if !denial.ignored.times.is_empty() {
            *gap = Some(TranslationGap::TimeFormat);
        }
        if !denial.ignored.unknown_fields.is_empty() {
            // In the extra entry for those fields, an `item` condition would read them instead.
            if denial.when.reads_a_member() {
                return Err(TranslationGap::UnknownFields);
            }
            *gap = Some(TranslationGap::UnknownFields);
        }
        Ok(())
    }

    /// Returns whether an assertion only says that a field is present which the schema guarantees.
    ///
    /// A stored object may be older than a `required`, so there only a default counts, and a required `spec`.
    fn follows_from_schema(&self, assertion: &Assertion, known: &Conjunction) -> bool {
        let Some((field, ValueTest::Present)) = assertion.as_test().filter(|_| assertion.holds)
        else {
            return false;
        };
        let rest = known.without(assertion);
        let mut path = field.path.clone();
        while let Some(parent) = path.parent() {
            let is_guaranteed = match field.side {
                UpdateSide::Stored if path != PathPattern::spec() => is_defaulted(self.root, &path),
                _ => is_present_with_parent(self.root, &path),
            };
            // An assertion that the parent is present may be dropped too, but only if it is guaranteed.
            if !is_guaranteed || rest.implies(&field.side.at(&parent).is(ValueTest::Present)) {
                return is_guaranteed;
            }
            path = parent;
        }
        false
    }

    /// Returns an assertion that a condition can express, and that holds only where `assertion` does.
    fn as_condition(
        &self,
        assertion: &Assertion,
        denial: &DeniedUpdate,
        gap: &mut Option<TranslationGap>,
    ) -> Result<Assertion, TranslationGap> {
        for field in assertion.fact.fields() {
            self.check_readable(&field.path)?;
        }
        match &assertion.fact {
            Fact::Passes(field, ValueTest::Present) if field.path.is_label_map() => {
                Err(TranslationGap::EmptyOrAbsent)
            }
            // To a condition, an empty list is absent.
            Fact::Passes(field, ValueTest::Present)
                if CelType::at(self.root, &field.path) == CelType::List =>
            {
                let is_never_empty = schema_at(self.root, &field.path).is_some_and(is_never_empty);
                let gains_or_loses_an_item = self.path.is_member()
                    && self.path.is_child_of(&field.path)
                    && denial.change != ChangeType::Modified;
                if !assertion.holds {
                    (is_never_empty && field.side == UpdateSide::Incoming)
                        .then(|| field.is_not(ValueTest::NonEmpty))
                        .ok_or(TranslationGap::EmptyOrAbsent)
                } else if is_never_empty {
                    Ok(field.is(ValueTest::NonEmpty))
                } else if gains_or_loses_an_item && !denial.when.reads_a_member() {
                    Ok(assertion.clone())
                } else {
                    *gap = Some(TranslationGap::EmptyOrAbsent);
                    Ok(field.is(ValueTest::NonEmpty))
                }
            }
            Fact::Changed(path) | Fact::Unchanged(path) => {
                let is_exact = match assertion.fact {
                    Fact::Unchanged(_) => self.has_no_list(path),
                    _ => IgnoredDifferences::at(self.root, path, self.budget)?.is_empty(),
                };
                if CelType::at(self.root, path) == CelType::List {
                    *gap = Some(TranslationGap::EmptyOrAbsent);
                }
                (assertion.holds && is_exact && !path.is_label_map())
                    .then(|| assertion.clone())
                    .ok_or(TranslationGap::Comparison)
            }
            Fact::Related(_, RelationKind::Less | RelationKind::LessOrEqual, ..)
                if !assertion.holds =>
            {
                Err(TranslationGap::Comparison)
            }
            _ => Ok(assertion.clone()),
        }
    }

    /// Returns whether there is no list at or below a path. `changed` treats an empty list as none.
    fn has_no_list(&self, path: &PathPattern) -> bool {
        let mut has_none = true;
        if let Some(top) = schema_at(self.root, path) {
            schema::walk(top, &mut Vec::new(), &mut |_, schema| {
                has_none &= !is_list(schema) && self.budget.spend(2);
                has_none
            });
        }
        has_none
    }

    /// Checks that a condition can read a path. It reads from the root of the object, or from within
    /// the entry's own list item or map value.
    fn check_readable(&self, path: &PathPattern) -> Result<(), TranslationGap> {
        path.to_path().ok_or(TranslationGap::NoPath)?;
        match path.member() {
            Some(member) if path.is_member() || Some(&member) != self.path.member().as_ref() => {
                Err(TranslationGap::OutOfReach)
            }
            _ => Ok(()),
        }
    }
}
