//! Restates a conjunction as the settings would: one change to one path, under some conditions.

use std::cmp::Reverse;

use field_guard_apiserver::Schema;
use field_guard_policy::settings::Side;
use field_guard_policy::value::Compare;

use super::budget::WorkBudget;
use super::change::{ChangeDirection, ChangeType, DeniedUpdate};
use super::conjunction::Conjunction;
use super::fact::{Assertion, Fact, FieldRef, RelationKind, RelationOperand, ValueTest};
use super::gap::TranslationGap;
use super::ignored_differences::IgnoredDifferences;
use super::path::{PathPattern, PatternStep};
use super::schema::{
    self, CelType, is_defaulted, is_list, is_never_empty, is_present_with_parent, schema_at,
};

/// The translation of one conjunction.
pub struct Denials {
    /// The changes to deny.
    pub changes: Vec<DeniedUpdate>,
    /// Why they do not cover the whole conjunction, if they do not.
    pub gap: Option<TranslationGap>,
}

impl Denials {
    /// Translates a conjunction, as changes to the path that expresses it best.
    pub fn of(updates: &Conjunction, root: Schema<'_>, budget: &WorkBudget) -> Denials {
        let failed = |gap: TranslationGap| Denials {
            changes: Vec::new(),
            gap: Some(gap),
        };
        if let Some(gap) = updates.gap() {
            return failed(gap.clone());
        }
        let candidates = candidate_paths(updates);
        // Entries for these updates would be on fields that the rule only reads, and puzzle a reader.
        let lacks_spec = FieldRef::both(&PathPattern::spec())
            .iter()
            .any(|spec| updates.contains(&spec.absent()));
        if lacks_spec && candidates.len() > 1 {
            return failed(TranslationGap::NoSpec);
        }
        let mut best: Option<Denials> = None;
        for path in candidates {
            let satisfiability_tests = 10 + 5 * updates.len();
            if !(0..satisfiability_tests).all(|_| budget.spend_on(updates)) {
                return failed(TranslationGap::TooComplex);
            }
            let gap = may_be_unchanged(updates, &path).then_some(TranslationGap::NoChange);
            let denials = DenialTarget {
                root,
                budget,
                path,
                gap,
            }
            .denials(updates);
            if denials.gap.is_none() {
                return denials;
            }
            let is_better = |best: &Denials| best.changes.is_empty() && !denials.changes.is_empty();
            if best.as_ref().is_none_or(is_better) {
                best = Some(denials);
            }
        }
        best.unwrap_or_else(|| failed(TranslationGap::NoPath))
    }
}

/// Returns the paths whose change a conjunction may be about, the likeliest first.
fn candidate_paths(updates: &Conjunction) -> Vec<PathPattern> {
    let is_index = |step: &PatternStep| matches!(step, PatternStep::Index(_));
    let is_compared = |path: &PathPattern| {
        let both = FieldRef::both(path);
        updates.iter().any(|assertion| {
            let mentioned = assertion.fact.fields();
            both.iter().all(|field| mentioned.contains(field))
        })
    };
    let mut fields: Vec<FieldRef> = updates
        .fields()
        .filter(|field| !field.path.is_root() && !field.path.steps().iter().any(is_index))
        .collect();
    fields.sort_by_cached_key(|FieldRef { path, side }| {
        let must_change = !may_be_unchanged(updates, path);
        Reverse((must_change, is_compared(path), path.steps().len(), *side))
    });
    let mut paths = Vec::new();
    for field in fields {
        if !paths.contains(&field.path) {
            paths.push(field.path);
        }
    }
    paths
}

/// Returns whether one of the updates may leave the value at a path as it is.
fn may_be_unchanged(updates: &Conjunction, path: &PathPattern) -> bool {
    let absent = Conjunction::of(FieldRef::both(path).map(|field| field.absent()));
    let unchanged = Fact::Unchanged(path.clone()).holds();
    updates.and(&absent).is_satisfiable() || updates.with(unchanged).is_satisfiable()
}

/// Restates a conjunction as changes to one chosen path, with the rest of it as conditions.
struct DenialTarget<'a> {
    /// The schema of the whole object.
    root: Schema<'a>,
    budget: &'a WorkBudget,
    /// The path that an entry is going to have.
    path: PathPattern,
    /// Why the denials are narrower than the conjunction, if they are.
    gap: Option<TranslationGap>,
}

impl DenialTarget<'_> {
    /// Returns one denial for each kind of change that the updates can make at the path.
    fn denials(mut self, updates: &Conjunction) -> Denials {
        let mut changes = Vec::new();
        for change in ChangeType::ALL {
            if let Some(given) = change.at(&self.path)
                && given.and(updates).is_satisfiable()
            {
                match self.denial(change, updates, &given) {
                    Ok(denial) => changes.push(denial),
                    Err(gap) => self.gap = Some(gap),
                }
            }
        }
        let gap = self.gap;
        Denials { changes, gap }
    }

    /// Returns the denial of one kind of change. `given` is what that change itself implies.
    fn denial(
        &mut self,
        change: ChangeType,
        updates: &Conjunction,
        given: &Conjunction,
    ) -> Result<DeniedUpdate, TranslationGap> {
        self.path.to_path().ok_or(TranslationGap::NoPath)?;
        let mut denial =
            DeniedUpdate::new(self.path.clone(), change, updates.without_redundant(given));
        if change == ChangeType::Modified {
            self.extract_direction(&mut denial);
            self.add_ignored_differences(&mut denial)?;
        } else if self.path.is_label_map() {
            return Err(TranslationGap::EmptyOrAbsent);
        }
        let mut when = Conjunction::default();
        for assertion in denial.when.iter() {
            if !self.follows_from_schema(assertion, &denial.when.and(given)) {
                when = when.with(self.as_condition(assertion, &denial)?);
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
        use RelationOperand::Field;
        let found = denial.when.iter().find_map(|assertion| {
            let Fact::Related(Field(low), relation, Field(high), compare) = &assertion.fact else {
                return None;
            };
            if low.path != self.path || *high != low.counterpart() {
                return None;
            }
            let direction = match (relation, assertion.holds, low.side) {
                (RelationKind::LessOrEqual, ..) if *compare != Compare::Exact => return None,
                (RelationKind::Equal, false, _) => ChangeDirection::Any,
                (RelationKind::Equal, ..) | (_, false, _) => return None,
                (_, _, Side::Incoming) => ChangeDirection::Down,
                (_, _, Side::Stored) => ChangeDirection::Up,
            };
            Some((denial.when.without(assertion), direction, *compare))
        });
        if let Some(found) = found {
            (denial.when, denial.direction, denial.compare) = found;
        }
    }

    /// Keeps the denial from applying to differences that CEL's `==` ignores.
    fn add_ignored_differences(&mut self, denial: &mut DeniedUpdate) -> Result<(), TranslationGap> {
        match CelType::at(self.root, &self.path) {
            CelType::Duration => return Err(TranslationGap::TimeFormat),
            // In whole seconds of UTC, as Kubernetes writes it, a timestamp has only one form.
            CelType::Timestamp => {
                for field in FieldRef::both(&self.path) {
                    let is_in_utc = field.is(ValueTest::Matches("*T*:*:*Z"));
                    let has_no_fraction = field.is_not(ValueTest::Matches("*.*"));
                    denial.when = denial.when.with(is_in_utc).with(has_no_fraction);
                }
                self.gap = Some(TranslationGap::TimeFormat);
            }
            _ => denial.ignored = IgnoredDifferences::at(self.root, &self.path, self.budget)?,
        }
        if !denial.ignored.times.is_empty() {
            self.gap = Some(TranslationGap::TimeFormat);
        }
        if !denial.ignored.unknown_fields.is_empty() {
            // In the extra entry for those fields, an `item` condition would read them instead.
            if denial.when.reads_a_member() {
                return Err(TranslationGap::UnknownFields);
            }
            self.gap = Some(TranslationGap::UnknownFields);
        }
        Ok(())
    }

    /// Returns whether an assertion only says that a field is present which the schema guarantees.
    ///
    /// A stored object may be older than a `required`, so there only a default counts, and a required `spec`.
    fn follows_from_schema(&self, assertion: &Assertion, known: &Conjunction) -> bool {
        let (Fact::Passes(field, ValueTest::Present), true) = (&assertion.fact, assertion.holds)
        else {
            return false;
        };
        let rest = known.without(assertion);
        let mut path = field.path.clone();
        while let Some(parent) = path.parent() {
            let is_guaranteed = match field.side {
                Side::Stored if path != PathPattern::spec() => is_defaulted(self.root, &path),
                _ => is_present_with_parent(self.root, &path),
            };
            // An assertion that the parent is present may be dropped too, but only if it is guaranteed.
            if !is_guaranteed || rest.implies(&FieldRef::new(field.side, &parent).present()) {
                return is_guaranteed;
            }
            path = parent;
        }
        false
    }

    /// Returns an assertion that a condition can express, and that holds only where `assertion` does.
    fn as_condition(
        &mut self,
        assertion: &Assertion,
        denial: &DeniedUpdate,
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
                    (is_never_empty && field.side == Side::Incoming)
                        .then(|| field.is_not(ValueTest::NonEmpty))
                        .ok_or(TranslationGap::EmptyOrAbsent)
                } else if is_never_empty {
                    Ok(field.is(ValueTest::NonEmpty))
                } else if gains_or_loses_an_item && !denial.when.reads_a_member() {
                    Ok(assertion.clone())
                } else {
                    self.gap = Some(TranslationGap::EmptyOrAbsent);
                    Ok(field.is(ValueTest::NonEmpty))
                }
            }
            Fact::Changed(path) | Fact::Unchanged(path) => {
                let is_exact = match assertion.fact {
                    Fact::Unchanged(_) => self.has_no_list(path),
                    _ => IgnoredDifferences::at(self.root, path, self.budget)?.is_empty(),
                };
                if CelType::at(self.root, path) == CelType::List {
                    self.gap = Some(TranslationGap::EmptyOrAbsent);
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
