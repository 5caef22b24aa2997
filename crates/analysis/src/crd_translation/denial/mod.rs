//! Restates a conjunction as the settings would: one change to one path, under some conditions.

mod target;

use std::cmp::Reverse;

use field_guard_apiserver::Schema;
use target::{DenialTarget, may_be_unchanged};

use super::budget::WorkBudget;
use super::change::{ChangeDirection, ChangeType};
use super::conjunction::Conjunction;
use super::fact::{CompareAs, FieldRef, ValueTest};
use super::gap::TranslationGap;
use super::ignored_differences::IgnoredDifferences;
use super::path::{PathPattern, PatternStep};

/// A change that a CRD's rule denies, in a form that one `createOnly` entry can express.
#[derive(Clone)]
pub struct DeniedUpdate {
    /// The field that changes.
    pub path: PathPattern,
    /// How it changes.
    pub change: ChangeType,
    /// For a modification, the direction that is denied.
    pub direction: ChangeDirection,
    /// For a modification, how the two values are compared.
    pub compare: CompareAs,
    /// The conditions under which it is denied. The settings can express each of them, except that the
    /// list is present when one of its items is added or removed.
    pub when: Conjunction,
    /// The differences that must not count as a modification.
    pub ignored: IgnoredDifferences,
}

impl DeniedUpdate {
    /// Denies a change in any direction, with an exact comparison.
    pub fn new(path: PathPattern, change: ChangeType, when: Conjunction) -> DeniedUpdate {
        DeniedUpdate {
            path,
            change,
            direction: ChangeDirection::Any,
            compare: CompareAs::Exact,
            when,
            ignored: IgnoredDifferences::default(),
        }
    }
}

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
            .any(|spec| updates.contains(&spec.is_not(ValueTest::Present)));
        if lacks_spec && candidates.len() > 1 {
            return failed(TranslationGap::NoSpec);
        }
        let mut best: Option<Denials> = None;
        for path in candidates {
            let satisfiability_tests = 10 + 5 * updates.len();
            if !(0..satisfiability_tests).all(|_| budget.spend_on(updates)) {
                return failed(TranslationGap::TooComplex);
            }
            let denials = DenialTarget { root, budget, path }.denials(updates);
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
    let has_index = |path: &PathPattern| {
        path.steps()
            .iter()
            .any(|step| matches!(step, PatternStep::Index(_)))
    };
    let is_compared = |path: &PathPattern| {
        let both = FieldRef::both(path);
        updates.iter().any(|assertion| {
            let mentioned = assertion.fact.fields();
            both.iter().all(|field| mentioned.contains(field))
        })
    };
    let mut fields: Vec<FieldRef> = updates
        .fields()
        .filter(|field| !field.path.is_root() && !has_index(&field.path))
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
