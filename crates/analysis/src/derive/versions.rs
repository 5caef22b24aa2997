//! Keeps the denials that hold in every served version of a CRD.
//!
//! A CRD's rule applies only to writes in its own version. An installed policy checks the writes in all
//! versions, because the API server converts them for it.

use std::collections::BTreeMap;

use field_guard_apiserver::kinds::Kind;
use field_guard_policy::value::Compare;

use crate::crd_translation::schema::{is_pruned, is_set, parent_schema};
use crate::crd_translation::{
    ChangeDirection, ChangeType, Conjunction, DeniedUpdate, FieldRef, PathPattern, PatternStep,
    Translation, TranslationGap, WorkBudget,
};

/// One served version, with the translations of its rules.
pub struct TranslatedVersion<'k> {
    /// The version.
    pub kind: &'k Kind,
    /// One translation for each of its transition rules.
    pub translations: Vec<Translation<'k>>,
}

/// Drops each denial that another version may allow, and records that as a gap.
pub fn keep_common(versions: &mut [TranslatedVersion<'_>], budget: &WorkBudget) {
    let originals: Vec<DenialIndex<'_>> = versions.iter().map(DenialIndex::new).collect();
    for (version, own) in versions.iter_mut().zip(&originals) {
        let others = || originals.iter().filter(|other| !std::ptr::eq(*other, own));
        for translation in &mut version.translations {
            translation.denials.retain(|denial| {
                let allowing = others().find(|other| {
                    !other.prunes_a_field_of(denial) && !other.covers(denial, own.kind, budget)
                });
                if let Some(other) = allowing {
                    let names = [own, other].map(|index| index.kind.version.as_str().into());
                    translation.gap = Some(TranslationGap::OtherVersion(names));
                }
                allowing.is_none()
            });
        }
    }
}

/// Drops each denial that an earlier version makes too.
pub fn drop_repeated(versions: &mut [TranslatedVersion<'_>], budget: &WorkBudget) {
    let mut earlier: Vec<DenialIndex<'_>> = Vec::new();
    for version in versions {
        for translation in &mut version.translations {
            translation.denials.retain(|denial| {
                !earlier
                    .iter()
                    .any(|index| index.covers(denial, version.kind, budget))
            });
        }
        earlier.push(DenialIndex::new(version));
    }
}

/// The denials of one version, by path.
struct DenialIndex<'k> {
    kind: &'k Kind,
    by_path: BTreeMap<PathPattern, Vec<DeniedUpdate>>,
}

impl<'k> DenialIndex<'k> {
    fn new(version: &TranslatedVersion<'k>) -> Self {
        let mut by_path: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for translation in &version.translations {
            for denial in &translation.denials {
                by_path
                    .entry(denial.path.clone())
                    .or_default()
                    .push(denial.clone());
            }
        }
        DenialIndex {
            kind: version.kind,
            by_path,
        }
    }

    /// Returns whether a write in this version lacks a field that the denial needs. Without a conversion
    /// webhook, the API server prunes undeclared fields from both objects before a policy sees them.
    fn prunes_a_field_of(&self, denial: &DeniedUpdate) -> bool {
        let root = self.kind.schema();
        let mut needed = denial
            .when
            .iter()
            .filter(|assertion| assertion.holds)
            .flat_map(|assertion| assertion.fact.fields());
        self.kind.pruning_schema().is_some()
            && (is_pruned(root, &denial.path) || needed.any(|field| is_pruned(root, &field.path)))
    }

    /// Returns whether this version denies every update that `denial`, from the version `source`, denies.
    fn covers(&self, denial: &DeniedUpdate, source: &Kind, budget: &WorkBudget) -> bool {
        let Some(change) = denial.change.at(&denial.path) else {
            return false;
        };
        // The entry for a set's items also denies duplicates, which other types of list allow.
        let is_in_a_set =
            |kind: &Kind| parent_schema(kind.schema(), &denial.path).is_some_and(is_set);
        if is_in_a_set(source) && !is_in_a_set(self.kind) {
            return false;
        }
        let updates = change.and(&denial.when);
        denial
            .path
            .ancestors()
            .filter_map(|ancestor| self.by_path.get(&ancestor))
            .flatten()
            .any(|wider| {
                budget.spend(1)
                    && denies_same_change(wider, denial)
                    && preconditions(wider).iter().all(|assertion| {
                        updates.contains(assertion)
                            || (budget.spend_on(&updates) && updates.implies(assertion))
                    })
            })
    }
}

/// Returns whether `wider`, which is for the same path or an ancestor, denies the change that `denial` does.
fn denies_same_change(wider: &DeniedUpdate, denial: &DeniedUpdate) -> bool {
    let is_immutable = (wider.change, wider.direction, wider.compare)
        == (ChangeType::Modified, ChangeDirection::Any, Compare::Exact);
    let includes_change = if wider.path == denial.path {
        let has_same_direction =
            (wider.direction, wider.compare) == (denial.direction, denial.compare);
        wider.change == denial.change && (is_immutable || has_same_direction)
    } else {
        let steps_between = &denial.path.steps()[wider.path.steps().len()..];
        is_immutable
            && steps_between
                .iter()
                .all(|step| matches!(step, PatternStep::Field(_)))
    };
    includes_change && wider.ignored.is_subset_at(&denial.ignored, &denial.path)
}

/// Returns what must hold for a denial to apply, besides that something changes at or below its path.
fn preconditions(denial: &DeniedUpdate) -> Conjunction {
    if denial.change != ChangeType::Modified {
        return denial.when.clone();
    }
    let present = FieldRef::both(&denial.path).map(|field| field.present());
    denial.when.and(&Conjunction::of(present))
}
