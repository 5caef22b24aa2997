//! Which of a kind's API versions have the fields that a rule is about.

use super::prelude::*;
use std::collections::BTreeSet;

use super::needs::paths_read;
use super::pruning::fields_lost;
use field_guard_apiserver::kinds::{Shape, shapes_at};
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Check, Location, Rule};

/// Some schemas contain themselves.
pub const MOST_LEVELS_COMPARED: usize = 12;

/// Versions, by their places in the list that was given.
pub type VersionSet = BTreeSet<usize>;

pub trait RuleVersions {
    /// Sets of versions, such that the rule sees all that it guards if each write is judged in one
    /// version of each set. `versions` has the schemas, with the one to trust most first.
    fn versions_to_judge_in<'s, S: Shape<'s>>(&self, versions: &[S]) -> Vec<VersionSet>;

    /// Whether it sees every guarded field that a client writes in the version `written`, if it judges
    /// that write in each of the versions `sent`. `versions` are all that it selects.
    ///
    /// The fields under a path need not be the storage version's: a path covers whatever is there.
    fn sees_writes_in<'s, S: Shape<'s>>(&self, written: S, sent: &[S], versions: &[S]) -> bool;

    /// The first `ownership` path under which these versions do not all have the same fields, with its
    /// place in the rule.
    fn ownership_that_differs<'s, S: Shape<'s>>(&self, versions: &[S])
    -> Option<(Location, &Path)>;
}

impl RuleVersions for Rule {
    fn versions_to_judge_in<'s, S: Shape<'s>>(&self, versions: &[S]) -> Vec<VersionSet> {
        // Where a condition's or a mutable field is missing, the rule would mean something else.
        let mut usable: VersionSet = (0..versions.len()).collect();
        let freed = self.mutable.iter().flat_map(|it| it.path.clone());
        for path in self.paths_of_conditions().into_iter().chain(freed) {
            narrow(&mut usable, &versions_alike_at(versions, &path));
        }

        let mut sets: Vec<VersionSet> = Vec::new();
        let entries = self.checks().flat_map(|check| check.entries());
        for path in entries.flat_map(|entry| paths_read(&entry)) {
            let mut having = versions_alike_at(versions, &path);
            narrow(&mut having, &usable);
            let is_served = having.is_empty() || sets.iter_mut().any(|it| narrow(it, &having));
            if !is_served {
                sets.push(having);
            }
        }
        if sets.is_empty() {
            sets.push(usable);
        }
        sets
    }

    fn sees_writes_in<'s, S: Shape<'s>>(&self, written: S, sent: &[S], versions: &[S]) -> bool {
        let has = |versions: &[S], path: &Path| !shapes_at(versions, path.steps()).is_empty();
        let mut tested = self.paths_of_conditions();
        tested.retain(|path| has(versions, path));
        // Each has the fields that the conversion to it hides.
        let usable: Vec<(S, Vec<Path>)> = (sent.iter().copied())
            .filter(|version| tested.iter().all(|path| has(&[*version], path)))
            .map(|version| (version, fields_lost(written, version)))
            .collect();
        let is_seen = |path: &Path| {
            usable.iter().any(|(version, lost)| {
                has(&[*version], path) && !lost.iter().any(|field| field.overlaps(path))
            })
        };
        // Whatever a version calls a field, a frozen parent holds it.
        let frozen = (self.create_only.iter())
            .filter(|entry| entry.allow.is_empty() && entry.when.is_empty())
            .filter(|entry| entry.transitions.is_none())
            .flat_map(|entry| &entry.path);
        let frozen: Vec<&Path> = frozen.filter(|path| is_seen(path)).collect();

        let entries = self.checks().flat_map(|check| check.entries());
        let mut guarded = entries.flat_map(|entry| paths_read(&entry));
        !usable.is_empty()
            && guarded.all(|path| {
                !has(versions, &path)
                    || frozen.iter().any(|parent| path.is_within(parent))
                    || is_seen(&path)
            })
    }

    fn ownership_that_differs<'s, S: Shape<'s>>(
        &self,
        versions: &[S],
    ) -> Option<(Location, &Path)> {
        let paths = self.paths().into_iter();
        let mut owned = paths.filter(|it| matches!(it.check, Some(Check::Ownership(_))));
        let differing = owned.find(|it| {
            let alike = versions_alike_at(versions, it.path);
            !alike.is_empty() && alike.len() < versions.len()
        });
        differing.map(|it| (it.location(), it.path))
    }
}

/// Keeps what both sets have, unless that is nothing. Returns whether they had any.
fn narrow(set: &mut VersionSet, other: &VersionSet) -> bool {
    let do_meet = !set.is_disjoint(other);
    if do_meet {
        set.retain(|it| other.contains(it));
    }
    do_meet
}

/// The first version that has the path, and those that have the same fields under it.
fn versions_alike_at<'s, S: Shape<'s>>(versions: &[S], path: &Path) -> VersionSet {
    let selected = versions.iter().map(|it| shapes_at(&[*it], path.steps()));
    let having: Vec<(usize, Vec<S>)> = (selected.enumerate())
        .filter(|(_, shapes)| !shapes.is_empty())
        .collect();
    let is_like_the_first = |(index, shapes): &&(usize, Vec<S>)| {
        having.first().is_some_and(|(first_index, first)| {
            let are_all_alike = || {
                let mut pairs = first.iter().zip(shapes);
                first.len() == shapes.len()
                    && pairs.all(|(a, b)| are_alike(*a, *b, MOST_LEVELS_COMPARED))
            };
            index == first_index || are_all_alike()
        })
    };
    let alike = having.iter().filter(is_like_the_first);
    alike.map(|(index, _)| *index).collect()
}

fn are_alike<'s, S: Shape<'s>>(a: S, b: S, levels: usize) -> bool {
    if levels == 0 {
        return true;
    }
    if a.is_open() || b.is_open() {
        return a.is_open() && b.is_open();
    }
    let are_both_alike = |a: Option<S>, b: Option<S>| match (a, b) {
        (Some(a), Some(b)) => are_alike(a, b, levels - 1),
        (a, b) => a.is_none() && b.is_none(),
    };
    let (fields, other_fields) = (a.fields(), b.fields());
    let mut pairs = fields.iter().zip(&other_fields);
    fields.len() == other_fields.len()
        && pairs.all(|(a, b)| a.0 == b.0 && are_alike(a.1, b.1, levels - 1))
        && are_both_alike(a.items(), b.items())
        && are_both_alike(a.other_fields(), b.other_fields())
}
