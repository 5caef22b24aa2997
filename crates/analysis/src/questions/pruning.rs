//! The fields of a rule that a write loses, if it comes through a version that lacks them.

use super::cover::depth;
use super::misfits::under;
use super::prelude::*;
use super::versions::MOST_LEVELS_COMPARED;
use field_guard_apiserver::kinds::{Shape, shapes_at, through_lists};
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Location, Predicate, Rule, RulePath};

pub trait RulePruning {
    /// The fields that it guards or tests and that the version `written` lacks, at most one for each
    /// path, with that path's place in the rule. `versions` has the storage version first.
    fn fields_pruned_by<'s, S: Shape<'s>>(
        &self,
        written: S,
        versions: &[S],
    ) -> Vec<(Location, Path)>;
}

impl RulePruning for Rule {
    fn fields_pruned_by<'s, S: Shape<'s>>(
        &self,
        written: S,
        versions: &[S],
    ) -> Vec<(Location, Path)> {
        let lost = (versions.first()).map_or_else(Vec::new, |stored| fields_lost(*stored, written));
        let itself = |path: &Path| {
            let has_it = |versions: &[S]| !shapes_at(versions, path.steps()).is_empty();
            (has_it(versions) && !has_it(&[written])).then(|| path.clone())
        };
        let is_under =
            |field: &Path, path: &Path| depth(field) >= depth(path) && field.overlaps(path);

        let mut pruned = Vec::new();
        for guarded in self.paths().iter().filter(|it| minds_erasure(it)) {
            let is_guarded = |field: &&Path| {
                is_under(field, guarded.path)
                    && (self.paths_over(field).iter()).any(|it| it.path == guarded.path)
            };
            let field = itself(guarded.path).or_else(|| lost.iter().find(is_guarded).cloned());
            pruned.extend(field.map(|it| (guarded.location(), it)));
        }
        for when in self.whens() {
            for (index, condition) in when.conditions.iter().enumerate() {
                let reads_within = !matches!(condition.predicate, Predicate::Exists);
                for (keys, operand) in condition.own_readings() {
                    let paths = operand.paths_from_top(when.paths.unwrap_or_default());
                    let field = paths.iter().find_map(|path| {
                        let within = lost.iter().find(|it| reads_within && is_under(it, path));
                        itself(path).or(within.cloned())
                    });
                    pruned.extend(field.map(|it| (under(when.location(index), &keys), it)));
                }
            }
        }
        pruned
    }
}

/// The checks that put stored values back are those that keep them. To the others, a removal is fine.
fn minds_erasure(path: &RulePath<'_>) -> bool {
    path.check.is_some_and(|it| it.facts().can_be_reverted)
}

/// The fields that one version has and another lacks.
pub fn fields_lost<'s, S: Shape<'s>>(from: S, to: S) -> Vec<Path> {
    let mut lost = Vec::new();
    collect_lost(from, to, &mut Vec::new(), &mut lost);
    lost
}

/// Collects the fields that one schema names, and that the other neither names nor keeps as unknown.
fn collect_lost<'s, S: Shape<'s>>(
    stored: S,
    written: S,
    way: &mut Vec<Step>,
    lost: &mut Vec<Path>,
) {
    let (stored, written) = (through_lists(stored), through_lists(written));
    if way.len() >= MOST_LEVELS_COMPARED || stored.is_open() || written.is_open() {
        return;
    }
    let named = stored.fields().into_iter();
    let named = named.map(|(name, shape)| (Step::field(name), shape));
    let others = stored
        .other_fields()
        .filter(|_| written.other_fields().is_some());
    for (step, shape) in named.chain(others.map(|it| (Step::Every, it))) {
        let counterpart = match step {
            Step::Every => written.other_fields(),
            _ => shapes_at(&[written], std::slice::from_ref(&step)).pop(),
        };
        way.push(step);
        match counterpart {
            Some(counterpart) => collect_lost(shape, counterpart, way, lost),
            None => lost.push(Path::from_steps(way.clone())),
        }
        way.pop();
    }
}
