//! What a path has in common with others, without an object to try them on.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Branch, Fork, Pairing, Path, PathTree, Step, Tagged};
use crate::sorted::{equal_range, short_list_in_order};

impl Path {
    /// Whether one of the two may select a place at or under one that the other selects.
    pub fn overlaps(&self, other: &Path) -> bool {
        let steps = other.steps();
        // Validation tags its trees with numbers, and each other type would double this code in the module.
        let tag = 0usize;
        self.overlaps_any(&PathTree::new(vec![Tagged { steps, tag }]))
    }

    pub fn overlaps_any<T>(&self, others: &PathTree<'_, T>) -> bool {
        meetings(self, others, Star::MayBeAList)
            .any(|it| it.my_steps.is_empty() || it.theirs.ends().next().is_some())
    }

    /// A list that one of the others pairs in another way, and that one's tag.
    pub fn list_paired_otherwise<'t, T>(
        &self,
        others: &'t PathTree<'_, T>,
    ) -> Option<(Path, &'t T)> {
        meetings(self, others, Star::IsAMap).find_map(|Meeting { my_steps, theirs }| {
            let my_pairing = my_steps.first()?.pairing()?;
            let (_, other) = theirs
                .before_items()
                .find(|(pairing, _)| *pairing != my_pairing)?;
            let list = self.0.get(..self.0.len() - my_steps.len())?;
            Some((Path(list.to_vec()), other.tags().next()?))
        })
    }
}

/// The ways in which some paths pair lists, by the lists' names. It spares most paths the search for
/// a list that is paired in two ways.
pub struct Pairings<'p>(Vec<NamedPairing<'p>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NamedPairing<'p> {
    /// `None` where a wildcard or another list's step leads to the list.
    name: Option<&'p str>,
    pairing: Pairing,
}

impl<'p> Pairings<'p> {
    pub fn of(paths: impl Iterator<Item = &'p Path>) -> Self {
        let mut all = short_list_in_order(paths.flat_map(pairings_in).collect());
        all.dedup();
        Pairings(all)
    }

    /// False proves that none of the paths pairs one of this path's lists in another way.
    pub fn may_disagree_with(&self, path: &Path) -> bool {
        pairings_in(path).any(|mine| {
            let named = |name| equal_range(&self.0, |it| it.name.cmp(&name));
            let rivals = match mine.name {
                Some(_) => [named(mine.name), named(None)],
                None => [&self.0[..], &[]],
            };
            rivals
                .into_iter()
                .flatten()
                .any(|it| it.pairing != mine.pairing)
        })
    }
}

fn pairings_in(path: &Path) -> impl Iterator<Item = NamedPairing<'_>> {
    let names = [None]
        .into_iter()
        .chain(path.0.iter().map(Step::literal_key));
    names.zip(&path.0).filter_map(|(name, step)| {
        let pairing = step.pairing()?;
        Some(NamedPairing { name, pairing })
    })
}

/// What to suppose that a `*` stands for, where the other path names a field. A field step goes into
/// a list's items without saying so.
#[derive(Clone, Copy, PartialEq)]
enum Star {
    IsAMap,
    MayBeAList,
}

/// A place that both one path and some of the others may come to, with what is left of each.
struct Meeting<'p, 't, T> {
    my_steps: &'p [Step],
    theirs: Branch<'t, T>,
}

/// Every meeting, once each, from the top of an object down.
fn meetings<'p, 't, T>(
    path: &'p Path,
    others: &'t PathTree<'_, T>,
    star: Star,
) -> impl Iterator<Item = Meeting<'p, 't, T>> {
    let my_steps = path.steps();
    let mut ahead = Vec::from_iter(others.trunk().map(|theirs| Meeting { my_steps, theirs }));
    let mut seen = BTreeSet::new();
    std::iter::from_fn(move || {
        let meeting = ahead.pop()?;
        meeting.ways_on(star, &mut |my_steps, theirs| {
            let is_first_time = seen.insert((my_steps.len(), theirs.id()));
            if is_first_time {
                ahead.push(Meeting { my_steps, theirs });
            }
        });
        Some(meeting)
    })
}

impl<'p, 't, T> Meeting<'p, 't, T> {
    fn ways_on(&self, star: Star, go: &mut dyn FnMut(&'p [Step], Branch<'t, T>)) {
        let Some((my_step, my_rest)) = self.my_steps.split_first() else {
            return;
        };
        self.forks_like(my_step, &mut |fork| go(my_rest, fork.branch));

        let enters_a_list = |step: &Step| match step {
            Step::Field(_) => false,
            Step::Every => star == Star::MayBeAList,
            Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_) => true,
        };
        if matches!(my_step, Step::Field(_)) {
            let forks = self.theirs.forks_into_items();
            for fork in forks.filter(|fork| enters_a_list(fork.step)) {
                go(self.my_steps, fork.branch);
            }
        } else if let Some(waiting) = self.theirs.before_fields()
            && enters_a_list(my_step)
        {
            go(my_rest, waiting);
        }
    }

    /// Their steps that may select a member that mine selects. A step that names its member looks
    /// them up, so that a rule's thousand paths are not each compared with all the others.
    fn forks_like(&self, my_step: &Step, visit: &mut dyn FnMut(Fork<'t, T>)) {
        let visit_alike = |branch: Branch<'t, T>, visit: &mut dyn FnMut(Fork<'t, T>)| {
            let forks = branch.forks();
            forks
                .filter(|fork| may_select_alike(my_step, fork.step))
                .for_each(visit);
        };
        match my_step {
            Step::Field(glob) if let Some(key) = glob.literal() => {
                self.theirs.forks_for_key(key, visit);
            }
            Step::Keyed(keys) if !my_step.is_wildcard() => {
                let key_text = |field: &str| {
                    let index = keys.fields.iter().position(|it| it == field)?;
                    keys.wanted.get(index)?.as_deref().map(Cow::Borrowed)
                };
                for (pairing, branch) in self.theirs.before_items() {
                    match pairing {
                        Pairing::Keys(fields) if fields == keys.fields => {
                            branch.forks_for_keys(&fields, &key_text, visit);
                        }
                        _ => visit_alike(branch, visit),
                    }
                }
            }
            _ => visit_alike(self.theirs, visit),
        }
    }
}

fn may_select_alike(a: &Step, b: &Step) -> bool {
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
