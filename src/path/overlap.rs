//! Whether paths can select the same fields, decided without an object.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Edge, Pairing, Path, PathTree, Step, Subtree, TaggedPath};
use crate::sorted::{equal_range, heap_sorted};

impl Path {
    /// Whether one of the two paths may select a field at or under one that the other selects.
    pub fn overlaps(&self, other: &Path) -> bool {
        let steps = other.steps();
        // Validation tags its trees with `usize`, and any other type would duplicate this code in
        // the module.
        let tag = 0usize;
        self.overlaps_any(&PathTree::new(vec![TaggedPath { steps, tag }]))
    }

    /// Whether this path [overlaps](Path::overlaps) any path in a tree.
    pub(crate) fn overlaps_any<T>(&self, others: &PathTree<'_, T>) -> bool {
        shared_prefixes(self, others, Star::MayBeAList)
            .any(|prefix| prefix.my_steps.is_empty() || prefix.theirs.ends().next().is_some())
    }

    /// Finds a list that this path and one of `others` pair differently. Returns the list's path
    /// and the other's tag.
    pub(crate) fn find_conflicting_pairing<'t, T>(
        &self,
        others: &'t PathTree<'_, T>,
    ) -> Option<(Path, &'t T)> {
        shared_prefixes(self, others, Star::IsAMap).find_map(|SharedPrefix { my_steps, theirs }| {
            let my_pairing = my_steps.first()?.pairing()?;
            let (_, other) = theirs
                .before_items()
                .find(|(pairing, _)| *pairing != my_pairing)?;
            let list = self.0.get(..self.0.len() - my_steps.len())?;
            Some((Path::from_steps(list.to_vec()), other.tags().next()?))
        })
    }
}

/// The pairings that some paths use, by list name. It lets most paths skip the search for a list
/// that is paired in two ways.
pub struct PairingIndex<'p>(Vec<NamedPairing<'p>>);

/// How one path pairs one list.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NamedPairing<'p> {
    /// The list's name. `None` if a wildcard or another list's step leads to the list.
    name: Option<&'p str>,
    pairing: Pairing,
}

impl<'p> PairingIndex<'p> {
    /// Indexes the paths.
    pub fn of(paths: impl Iterator<Item = &'p Path>) -> Self {
        let mut all = heap_sorted(paths.flat_map(pairings_in).collect());
        all.dedup();
        PairingIndex(all)
    }

    /// Whether one of the paths may pair one of this path's lists differently. Only `false` is
    /// certain.
    pub fn may_disagree_with(&self, path: &Path) -> bool {
        pairings_in(path).any(|mine| {
            let named = |name| equal_range(&self.0, |other| other.name.cmp(&name));
            let candidates = match mine.name {
                Some(_) => [named(mine.name), named(None)],
                None => [&self.0[..], &[]],
            };
            candidates
                .into_iter()
                .flatten()
                .any(|other| other.pairing != mine.pairing)
        })
    }
}

/// How a path pairs each list that it enters.
fn pairings_in(path: &Path) -> impl Iterator<Item = NamedPairing<'_>> {
    let names = [None]
        .into_iter()
        .chain(path.0.iter().map(Step::literal_key));
    names.zip(&path.0).filter_map(|(name, step)| {
        let pairing = step.pairing()?;
        Some(NamedPairing { name, pairing })
    })
}

/// What a `*` is assumed to match where the other path names a field. It matters because a field
/// step enters a list's items implicitly.
#[derive(Clone, Copy, PartialEq)]
enum Star {
    IsAMap,
    MayBeAList,
}

/// A field that both one path and some of the others can reach, with the steps that remain of each.
struct SharedPrefix<'p, 't, T> {
    my_steps: &'p [Step],
    theirs: Subtree<'t, T>,
}

/// Every shared prefix, once each, from the top of an object down.
fn shared_prefixes<'p, 't, T>(
    path: &'p Path,
    others: &'t PathTree<'_, T>,
    star: Star,
) -> impl Iterator<Item = SharedPrefix<'p, 't, T>> {
    let my_steps = path.steps();
    let root = others
        .root()
        .map(|theirs| SharedPrefix { my_steps, theirs });
    let mut pending: Vec<_> = root.into_iter().collect();
    let mut seen = BTreeSet::new();
    std::iter::from_fn(move || {
        let prefix = pending.pop()?;
        prefix.visit_next(star, &mut |my_steps, theirs| {
            let is_first_time = seen.insert((my_steps.len(), theirs.id()));
            if is_first_time {
                pending.push(SharedPrefix { my_steps, theirs });
            }
        });
        Some(prefix)
    })
}

impl<'p, 't, T> SharedPrefix<'p, 't, T> {
    /// Visits the shared prefixes that are one step longer.
    fn visit_next(&self, star: Star, visit: &mut dyn FnMut(&'p [Step], Subtree<'t, T>)) {
        let Some((my_step, my_rest)) = self.my_steps.split_first() else {
            return;
        };
        self.overlapping_edges(my_step, &mut |edge| visit(my_rest, edge.subtree));

        let enters_a_list = |step: &Step| match step {
            Step::Field(_) => false,
            Step::Every => star == Star::MayBeAList,
            Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_) => true,
        };
        if matches!(my_step, Step::Field(_)) {
            let edges = self.theirs.edges_into_items();
            for edge in edges.filter(|edge| enters_a_list(edge.step)) {
                visit(self.my_steps, edge.subtree);
            }
        } else if let Some(waiting) = self.theirs.before_fields()
            && enters_a_list(my_step)
        {
            visit(my_rest, waiting);
        }
    }

    /// Visits their edges that may select the same child as `my_step`. A literal step is looked up,
    /// so that a rule's thousand paths are not all compared with each other.
    fn overlapping_edges(&self, my_step: &Step, visit: &mut dyn FnMut(Edge<'t, T>)) {
        let visit_alike = |subtree: Subtree<'t, T>, visit: &mut dyn FnMut(Edge<'t, T>)| {
            let edges = subtree.edges();
            edges
                .filter(|edge| may_select_same(my_step, edge.step))
                .for_each(visit);
        };
        match my_step {
            Step::Field(glob) if let Some(key) = glob.literal() => {
                self.theirs.edges_for_key(key, visit);
            }
            Step::Keyed(keys) if !my_step.is_wildcard() => {
                let key_text = |field: &str| {
                    let index = keys.fields.iter().position(|name| name == field)?;
                    keys.wanted.get(index)?.as_deref().map(Cow::Borrowed)
                };
                for (pairing, subtree) in self.theirs.before_items() {
                    match pairing {
                        Pairing::Keys(fields) if fields == keys.fields => {
                            subtree.edges_for_keys(&fields, &key_text, visit);
                        }
                        _ => visit_alike(subtree, visit),
                    }
                }
            }
            _ => visit_alike(self.theirs, visit),
        }
    }
}

/// Whether two steps may select the same child of a map or list.
fn may_select_same(a: &Step, b: &Step) -> bool {
    match (a, b) {
        (Step::Every, _) | (_, Step::Every) => true,
        (Step::Field(a), Step::Field(b)) | (Step::Scalars(a), Step::Scalars(b)) => a.overlaps(b),
        (Step::Field(_), _) | (_, Step::Field(_)) => false,
        (Step::Position(a), Step::Position(b)) => a == b,
        (Step::Keyed(a), Step::Keyed(b)) if a.fields == b.fields => {
            let mut terms = a.wanted.iter().zip(&b.wanted);
            terms.all(|(a, b)| a.is_none() || b.is_none() || a == b)
        }
        // Steps that pair a list differently may well select the same item.
        _ => true,
    }
}
