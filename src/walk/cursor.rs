//! The paths of a walk, and how far they have come on the way to a place.

use super::Sides;
use super::pair::Item;
use crate::budget::{self, Work};
use crate::json::Node;
use crate::path::{Branch, Breadth, Fork, Pairing, Path, PathTree, Step, Tagged};
use crate::value::{Equivalence, push_text, scalar_text};

/// Why a path takes part in a walk. Where two are equally specific, the first of these decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It belongs to the entry with this index in the check that is running.
    Entry(usize),
    /// It takes its part out of the entries.
    CarveOut,
    /// It belongs to another check, and only says how lists pair.
    PairingOnly,
}

/// What a walk has to know of a path, besides its steps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usage {
    pub role: Role,
    /// How its entry compares values, and so the items of a set that it ends at.
    pub equivalence: Equivalence,
    /// It counts only where this gate is open.
    pub gate: Option<usize>,
    /// Its entry has something to judge even where neither object has a value.
    pub judges_unset: bool,
}

impl Usage {
    pub fn plain(role: Role, equivalence: Equivalence) -> Usage {
        Usage {
            role,
            equivalence,
            gate: None,
            judges_unset: false,
        }
    }
}

/// Of equally specific paths, the least decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Purpose {
    is_ungated: bool,
    role: Role,
    /// How many paths were added before it.
    order: usize,
    usage: Usage,
}

/// Collects the paths of a walk.
#[derive(Default)]
pub struct PathList<'p> {
    judging: Vec<Tagged<'p, Purpose>>,
    pairing_only: Vec<Tagged<'p, Purpose>>,
    judges_unset: bool,
}

impl<'p> PathList<'p> {
    pub fn add(&mut self, path: &'p Path, usage: Usage) {
        let role = usage.role;
        self.judges_unset |= usage.judges_unset;
        let order = self.judging.len() + self.pairing_only.len();
        let list = match role {
            Role::Entry(_) | Role::CarveOut => &mut self.judging,
            Role::PairingOnly => &mut self.pairing_only,
        };
        let tag = Purpose {
            is_ungated: usage.gate.is_none(),
            role,
            order,
            usage,
        };
        let steps = path.steps();
        list.push(Tagged { steps, tag });
    }

    pub fn ready(self) -> Paths<'p> {
        budget::spend(Work::Allocation);
        Paths {
            judging: PathTree::new(self.judging),
            pairing_only: PathTree::new(self.pairing_only),
            judges_unset: self.judges_unset,
        }
    }
}

/// The paths of a walk, ready to start.
pub struct Paths<'p> {
    judging: PathTree<'p, Purpose>,
    pairing_only: PathTree<'p, Purpose>,
    /// Whether any of them does.
    judges_unset: bool,
}

impl<'p> Paths<'p> {
    pub fn none() -> Self {
        PathList::default().ready()
    }

    pub fn only(path: &'p Path, equivalence: Equivalence) -> Self {
        let mut list = PathList::default();
        list.add(path, Usage::plain(Role::Entry(0), equivalence));
        list.ready()
    }

    pub(super) fn cursors(&self) -> Vec<Cursor<'_>> {
        let trees = [(&self.judging, true), (&self.pairing_only, false)];
        let cursors = trees.into_iter().filter_map(|(tree, is_judging)| {
            Some(Cursor {
                branch: tree.trunk()?,
                is_judging,
                may_judge_unset: is_judging && self.judges_unset,
                breadths: Breadths(0),
                wildcard_depth: None,
            })
        });
        cursors.collect()
    }
}

/// The breadths of the steps taken, as the digits of a number: the smaller is the more specific.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Breadths(u128);

impl Breadths {
    /// Past 64 levels the oldest steps drop out. No real object nests so deep.
    fn then(self, step: Breadth) -> Self {
        Breadths(self.0 << 2 | step as u128)
    }
}

/// The paths that have come to a place by the same steps.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'p> {
    branch: Branch<'p, Purpose>,
    is_judging: bool,
    /// False spares a look at each path.
    may_judge_unset: bool,
    breadths: Breadths,
    wildcard_depth: Option<usize>,
}

/// A path that ends at a spot. The most specific one is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrival {
    breadths: Breadths,
    is_ungated: bool,
    pub role: Role,
    /// The depth of the place that the path's last wildcard step matched.
    pub wildcard_depth: Option<usize>,
    pub(super) gate: Option<usize>,
}

impl Arrival {
    pub fn is_as_specific_as(&self, other: &Arrival) -> bool {
        self.breadths == other.breadths
    }

    /// The index of its entry, unless it is a carve-out.
    pub fn entry(&self) -> Option<usize> {
        match self.role {
            Role::Entry(index) => Some(index),
            Role::CarveOut | Role::PairingOnly => None,
        }
    }
}

impl<'p> Cursor<'p> {
    pub fn is_judging(&self) -> bool {
        self.is_judging
    }

    pub fn goes_on(&self) -> bool {
        self.branch.goes_on()
    }

    pub fn leads_deeper(&self) -> bool {
        self.is_judging && self.branch.goes_on()
    }

    /// Whether one of its paths is judged even where neither object has a value.
    pub fn judges_unset(&self) -> bool {
        let mut purposes = self
            .branch
            .tags()
            .inspect(|_| budget::spend(Work::Values(1)));
        self.may_judge_unset && purposes.any(|it| it.usage.judges_unset)
    }

    /// Whether some next step selects some of a list's items and not others.
    pub fn picks_items(&self) -> bool {
        let mut forks = self.branch.forks_into_items();
        forks.any(|fork| fork.step.breadth() != Breadth::Wildcard)
    }

    /// The most specific comes first.
    pub fn arrivals(&self) -> impl Iterator<Item = Arrival> {
        let ends = self.branch.ends().take_while(|_| self.is_judging);
        ends.map(|purpose| Arrival {
            breadths: self.breadths,
            is_ungated: purpose.is_ungated,
            role: purpose.role,
            wildcard_depth: self.wildcard_depth,
            gate: purpose.usage.gate,
        })
    }

    /// Adds the cursors for a map's member at `depth`. With `must_be_named`, no wildcard matches it.
    pub fn enter_field(&self, key: &str, depth: usize, must_be_named: bool, out: &mut Vec<Self>) {
        self.branch
            .forks_for_key(key, &mut |Fork { step, branch }| {
                if !(must_be_named && step.is_wildcard()) {
                    out.push(self.advanced(branch, step, depth));
                }
            });
    }

    /// Adds the cursors for a list's item at `depth`. A step may select it by either of its sides.
    pub fn enter_item(&self, item: Sides<Item<'_>>, depth: usize, out: &mut Vec<Self>) {
        // A field step waits for the item, as if a wildcard stood before it.
        if let Some(waiting) = self.branch.before_fields() {
            out.push(self.advanced(waiting, &Step::Every, depth));
        }
        let start = out.len();
        for Item { position, value } in item.old.into_iter().chain(item.new) {
            let key_text = |field: &str| value.at(field.split('.')).and_then(scalar_text);
            let found_by_old = out.len() - start;
            self.branch.forks_for_item(
                position,
                &|| scalar_text(value),
                &key_text,
                &mut |Fork { step, branch }| {
                    budget::spend(Work::Values(found_by_old));
                    let mut earlier = out.iter().skip(start).take(found_by_old);
                    if !earlier.any(|it| it.branch.id() == branch.id()) {
                        out.push(self.advanced(branch, step, depth));
                    }
                },
            );
        }
    }

    /// Writes which of its `[=text]` steps select an item.
    pub fn push_globs_for(&self, item: Node<'_>, out: &mut String) {
        let own_text = || scalar_text(item);
        (self.branch).forks_for_item(0, &own_text, &|_| None, &mut |fork| {
            if let Step::Scalars(glob) = fork.step {
                glob.runs().for_each(|run| push_text(run, out));
                out.push(';');
            }
        });
    }

    /// The gate, or none, of each path that goes on from here.
    pub fn gates_ahead(&self) -> impl Iterator<Item = Option<usize>> {
        let ended = self.branch.ends().count();
        let ahead = self
            .branch
            .tags()
            .skip(ended)
            .take_while(|_| self.is_judging);
        ahead.map(|it| it.usage.gate)
    }

    fn advanced(&self, branch: Branch<'p, Purpose>, step: &Step, depth: usize) -> Self {
        budget::spend(Work::Match);
        Cursor {
            branch,
            breadths: self.breadths.then(step.breadth()),
            wildcard_depth: match step.is_wildcard() {
                true => Some(depth),
                false => self.wildcard_depth,
            },
            ..*self
        }
    }
}

/// How these paths pair the list that they have come to, unless by position.
pub(super) fn pairing(cursors: &[Cursor<'_>]) -> Option<Pairing> {
    let all = cursors.iter().flat_map(|it| it.branch.before_items());
    let mut by_content = all.filter(|(pairing, _)| *pairing != Pairing::Position);
    let first = by_content.next()?;
    // Validation lets two pairings pass where a `*` might be a map's. The one written first wins.
    let first_written = |branch: Branch<'_, Purpose>| {
        let orders = branch.tags().map(|it| it.order);
        orders.inspect(|_| budget::spend(Work::Values(1))).min()
    };
    let (pairing, _) = by_content.fold(first, |best, other| {
        let is_earlier = other.0 != best.0 && first_written(other.1) < first_written(best.1);
        if is_earlier { other } else { best }
    });
    Some(pairing)
}

/// How to compare the keys of the list's items: as the most specific path that ends at them does.
pub(super) fn equivalence_of_items(cursors: &[Cursor<'_>]) -> Equivalence {
    let judging = cursors.iter().filter(|it| it.is_judging);
    let ending_at_items = judging.flat_map(|cursor| {
        let forks = cursor.branch.forks_into_items();
        let wildcards = forks.filter(|fork| fork.step.is_wildcard());
        wildcards.filter_map(|fork| Some((cursor.breadths, fork.branch.ends().next()?)))
    });
    let most_specific = ending_at_items.min();
    most_specific.map_or_else(Equivalence::default, |(_, purpose)| {
        purpose.usage.equivalence
    })
}
