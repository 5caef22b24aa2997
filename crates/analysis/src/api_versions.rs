//! Compares the schemas of a kind's API versions, to find those that have a rule's fields.

use std::collections::BTreeSet;

use field_guard_apiserver::Schema;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Check, Location, Rule};

use crate::rule_facts::paths_read;
use crate::schema_paths::{schemas_at, through_lists};

/// The depth to which schemas are compared. A limit is needed because some schemas are recursive.
const MAX_DEPTH: usize = 12;

/// A set of versions, as indices into the slice of schemas that the caller passed.
type VersionSet = BTreeSet<usize>;

/// Returns sets of versions such that the rule sees every field it guards, provided that each write
/// is checked in one version from each set. `versions` has the most trusted schema first.
pub fn required_version_sets(rule: &Rule, versions: &[Schema<'_>]) -> Vec<VersionSet> {
    // In a version that lacks a tested or a mutable field, the rule would mean something else.
    let mut usable: VersionSet = (0..versions.len()).collect();
    let mutable_paths = rule.mutable.iter().flat_map(|entry| entry.path.clone());
    for path in rule.condition_paths().into_iter().chain(mutable_paths) {
        try_intersect(&mut usable, &versions_with_same_fields(versions, &path));
    }

    let mut sets: Vec<VersionSet> = Vec::new();
    for path in guarded_paths(rule) {
        let mut with_path = versions_with_same_fields(versions, &path);
        try_intersect(&mut with_path, &usable);
        let is_covered =
            with_path.is_empty() || sets.iter_mut().any(|set| try_intersect(set, &with_path));
        if !is_covered {
            sets.push(with_path);
        }
    }
    if sets.is_empty() {
        sets.push(usable);
    }
    sets
}

/// Returns whether the rule sees every guarded field that a client writes in the version `written`,
/// if it checks that write in each of the versions `sent`. `versions` are all that the rule selects.
///
/// The fields under a path need not be the storage version's, because a path covers whatever is there.
pub fn sees_writes_in(
    rule: &Rule,
    written: Schema<'_>,
    sent: &[Schema<'_>],
    versions: &[Schema<'_>],
) -> bool {
    let any_has =
        |versions: &[Schema<'_>], path: &Path| !schemas_at(versions, path.steps()).is_empty();
    let mut tested = rule.condition_paths();
    tested.retain(|path| any_has(versions, path));
    // Each usable version comes with the fields that a conversion to it hides.
    let usable: Vec<(Schema<'_>, Vec<Path>)> = sent
        .iter()
        .filter(|&&version| tested.iter().all(|path| any_has(&[version], path)))
        .map(|&version| (version, fields_lost(written, version)))
        .collect();
    let is_seen = |path: &Path| {
        usable.iter().any(|(version, lost)| {
            any_has(&[*version], path) && !lost.iter().any(|field| field.overlaps(path))
        })
    };
    // An immutable parent covers a field, whatever name a version gives that field.
    let immutable_parents: Vec<&Path> = rule
        .create_only
        .iter()
        .filter(|entry| entry.allow.is_empty() && entry.when.is_empty())
        .filter(|entry| entry.transitions.is_none())
        .flat_map(|entry| &entry.path)
        .filter(|path| is_seen(path))
        .collect();

    !usable.is_empty()
        && guarded_paths(rule).all(|path| {
            !any_has(versions, &path)
                || immutable_parents
                    .iter()
                    .any(|parent| path.steps().starts_with(parent.steps()))
                || is_seen(&path)
        })
}

/// Returns the first `ownership` path under which the versions have different fields, with its
/// location in the rule.
pub fn ownership_path_that_differs<'r>(
    rule: &'r Rule,
    versions: &[Schema<'_>],
) -> Option<(Location, &'r Path)> {
    rule.paths()
        .into_iter()
        .filter(|owned| matches!(owned.check, Some(Check::Ownership(_))))
        .find(|owned| {
            let matching = versions_with_same_fields(versions, owned.path);
            !matching.is_empty() && matching.len() < versions.len()
        })
        .map(|owned| (owned.location(), owned.path))
}

/// Returns the fields that `from` declares, and that `to` neither declares nor preserves as unknown.
pub fn fields_lost(from: Schema<'_>, to: Schema<'_>) -> Vec<Path> {
    let mut lost = Vec::new();
    collect_lost_fields(from, to, &mut Vec::new(), &mut lost);
    lost
}

/// Adds what [`fields_lost`] finds in two schemas that are under `steps`.
fn collect_lost_fields(
    from: Schema<'_>,
    to: Schema<'_>,
    steps: &mut Vec<Step>,
    lost: &mut Vec<Path>,
) {
    let (from, to) = (through_lists(from), through_lists(to));
    if steps.len() >= MAX_DEPTH || from.is_untyped() || to.is_untyped() {
        return;
    }
    let named = from.fields().into_iter().map(|(name, child)| {
        let step = Step::field(name);
        let counterpart = schemas_at(&[to], std::slice::from_ref(&step)).pop();
        (step, child, counterpart)
    });
    let others = from
        .other_fields()
        .zip(to.other_fields())
        .map(|(child, counterpart)| (Step::Every, child, Some(counterpart)));
    for (step, child, counterpart) in named.chain(others) {
        steps.push(step);
        match counterpart {
            Some(counterpart) => collect_lost_fields(child, counterpart, steps, lost),
            None => lost.push(Path::from_steps(steps.clone())),
        }
        steps.pop();
    }
}

fn guarded_paths(rule: &Rule) -> impl Iterator<Item = Path> {
    rule.checks()
        .flat_map(|check| check.entries())
        .flat_map(|entry| paths_read(&entry))
}

/// Intersects `set` with `other`, unless that would leave it empty. Returns whether it did.
fn try_intersect(set: &mut VersionSet, other: &VersionSet) -> bool {
    let do_overlap = !set.is_disjoint(other);
    if do_overlap {
        set.retain(|version| other.contains(version));
    }
    do_overlap
}

/// Returns the first version that has the path, and the versions with the same fields under it.
fn versions_with_same_fields(versions: &[Schema<'_>], path: &Path) -> VersionSet {
    let mut with_path = versions
        .iter()
        .map(|&version| schemas_at(&[version], path.steps()))
        .enumerate()
        .filter(|(_, schemas)| !schemas.is_empty());
    let Some((first_index, first)) = with_path.next() else {
        return VersionSet::new();
    };
    with_path
        .filter(|(_, schemas)| {
            first.len() == schemas.len()
                && first
                    .iter()
                    .zip(schemas)
                    .all(|(&a, &b)| have_same_fields(a, b, MAX_DEPTH))
        })
        .map(|(index, _)| index)
        .chain([first_index])
        .collect()
}

/// Returns whether two schemas declare the same fields, to at most `depth`.
fn have_same_fields(a: Schema<'_>, b: Schema<'_>, depth: usize) -> bool {
    if depth == 0 {
        return true;
    }
    if a.is_untyped() || b.is_untyped() {
        return a.is_untyped() && b.is_untyped();
    }
    let children_match = |a: Option<Schema<'_>>, b: Option<Schema<'_>>| match (a, b) {
        (Some(a), Some(b)) => have_same_fields(a, b, depth - 1),
        (a, b) => a.is_none() && b.is_none(),
    };
    let (a_fields, b_fields) = (a.fields(), b.fields());
    a_fields.len() == b_fields.len()
        && a_fields
            .into_iter()
            .zip(b_fields)
            .all(|((a_name, a), (b_name, b))| a_name == b_name && have_same_fields(a, b, depth - 1))
        && children_match(a.possible_items(), b.possible_items())
        && children_match(a.other_fields(), b.other_fields())
}
