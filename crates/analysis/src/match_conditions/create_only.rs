//! Divides the paths of a rule's `createOnly` into the changes that the filter looks for.

use field_guard_policy::path::{Path, Specificity};
use field_guard_policy::settings::{CreateOnly, Rule};
use field_guard_policy::walk::Scope;

use super::criteria::Change;
use super::expr::Expr;
use super::field_mask::FieldMask;
use super::permitted::PermittedChanges;
use super::shape::Shape;

/// The most paths of one rule whose permitted changes are recognized. The others count as frozen.
const MAX_PERMISSIVE_PATHS: usize = 64;

/// One path of an entry.
struct GuardedPath<'r> {
    entry: &'r CreateOnly,
    path: &'r Path,
    /// Tests whether the entry permits the change. It is `false` for a frozen path.
    is_permitted: Expr,
}

/// Returns the changes that can violate a rule's `createOnly`. With the shape of its objects, they
/// leave out what `allow` plainly permits. `pairing` are all the rule's paths.
pub fn changes(rule: &Rule, pairing: &[&Path], shape: Option<&Shape<'_>>) -> Vec<Change> {
    let permitted = shape.map(|shape| PermittedChanges::new(rule, shape));
    let all = guarded_paths(rule, permitted.as_ref());
    let (frozen, permissive): (Vec<_>, Vec<_>) = all.iter().partition(|own| own.is_frozen());

    let unconditional = rule.mutable.iter().filter(|entry| entry.when.is_empty());
    let mutable: Vec<Path> = unconditional.flat_map(|entry| entry.path.clone()).collect();
    // A mask leaves out the mutable fields. It also leaves out those that a more specific path always
    // guards, since that path's own mask has them.
    let mask_of = |own: &[&GuardedPath<'_>]| {
        let is_own = |other: &GuardedPath<'_>| own.iter().any(|own| std::ptr::eq(*own, other));
        let overriding = all
            .iter()
            .filter(|other| other.entry.when.is_empty() && !is_own(other));
        let mut excluded = mutable.clone();
        excluded.extend(overriding.flat_map(GuardedPath::covered));
        let guarded: Vec<Path> = own.iter().flat_map(|own| own.covered()).collect();
        FieldMask::new(Scope::Checks, &guarded, &excluded, pairing)
    };

    let mut changes = vec![mask_of(&frozen).into()];
    let Some(permitted) = permitted else {
        return changes;
    };
    let are_siblings = |a: &&GuardedPath<'_>, b: &&GuardedPath<'_>| {
        let parent = permitted.untyped_parent(a.path);
        std::ptr::eq(a.entry, b.entry)
            && parent.is_some()
            && parent == permitted.untyped_parent(b.path)
    };
    for siblings in permissive.chunk_by(are_siblings) {
        let is_permitted = match siblings {
            [only] => only.is_permitted.clone(),
            _ => permitted.at_siblings(siblings[0].entry, siblings.iter().map(|own| own.path)),
        };
        let mask = mask_of(siblings);
        changes.push(Change { mask, is_permitted });
    }
    changes
}

/// Returns the paths of all entries, each with its test.
fn guarded_paths<'r>(
    rule: &'r Rule,
    permitted: Option<&PermittedChanges<'_, '_>>,
) -> Vec<GuardedPath<'r>> {
    let mut all = Vec::new();
    let mut permissive_paths = 0;
    for entry in &rule.create_only {
        for path in &entry.path {
            let permitted = permitted.filter(|_| permissive_paths < MAX_PERMISSIVE_PATHS);
            let guarded = GuardedPath {
                entry,
                path,
                is_permitted: permitted.map_or(Expr::False, |tests| tests.at(entry, path)),
            };
            permissive_paths += usize::from(!guarded.is_frozen());
            all.push(guarded);
        }
    }
    // A path needs no test if a frozen one may apply in its place, since that sends every change.
    let frozen: Vec<&Path> = all
        .iter()
        .filter(|own| own.is_frozen())
        .map(|own| own.path)
        .collect();
    for own in all.iter_mut().filter(|own| !own.is_frozen()) {
        let may_fall_back_to = |frozen: &&Path| {
            let is_above = own.path.steps().starts_with(frozen.steps());
            own.path == *frozen || (is_above && !own.entry.when.is_empty())
        };
        if frozen.iter().any(may_fall_back_to) {
            own.is_permitted = Expr::False;
        }
    }
    all
}

impl GuardedPath<'_> {
    fn is_frozen(&self) -> bool {
        self.is_permitted == Expr::False
    }

    /// Returns the paths whose changes this path's test covers.
    ///
    /// If it selects every member of a list or map, its test covers that whole value. So under
    /// `[spec, "spec.disks[name=*]"]`, a new disk need not count as a change of `spec`.
    fn covered(&self) -> Vec<Path> {
        let mut paths = vec![self.path.clone()];
        if let [collection @ .., last] = self.path.steps()
            && last.specificity() == Specificity::Wildcard
            && !collection.is_empty()
            && !self.is_frozen()
        {
            paths.push(Path::from_steps(collection.to_vec()));
        }
        paths
    }
}
