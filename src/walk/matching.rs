//! The paths of a walk, and how far they have matched on the way to a field.

use super::OldNew;
use super::conditions::HoldingWhen;
use super::pair::Item;
use crate::budget::{self, Work};
use crate::json::JsonRef;
use crate::path::{Edge, Pairing, Path, PathTree, Specificity, Step, Subtree, TaggedPath};
use crate::value::{Equivalence, scalar_text, write_quoted};

/// Why a path takes part in a walk. Of two equally specific paths, the one with the earlier variant
/// wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PathPurpose {
    /// It belongs to the entry with this index in the check that is running.
    Entry(usize),
    /// It is a `mutable` path, which excludes its fields from the entries.
    Mutable,
    /// It belongs to another check, and only says how lists are paired.
    PairingOnly,
}

/// What a walk needs to know about a path, besides its steps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathOptions {
    /// Why the path takes part.
    pub purpose: PathPurpose,
    /// How its entry compares values, which also decides how the items of a set are paired.
    pub equivalence: Equivalence,
    /// The id of the entry's `when`, if it has one. The path applies only where that holds.
    pub condition_id: Option<usize>,
    /// Whether its entry can find a violation where neither object has a value.
    pub runs_when_unset: bool,
}

impl PathOptions {
    /// The options of a path with no condition.
    pub fn plain(purpose: PathPurpose, equivalence: Equivalence) -> PathOptions {
        PathOptions {
            purpose,
            equivalence,
            condition_id: None,
            runs_when_unset: false,
        }
    }
}

/// A path's tag in the tree. Of equally specific paths, the one with the least tag wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PathTag {
    is_unconditional: bool,
    purpose: PathPurpose,
    /// How many paths were added before it.
    order: usize,
    options: PathOptions,
}

/// Collects the paths of a walk.
#[derive(Default)]
pub struct WalkPathsBuilder<'p> {
    checked: Vec<TaggedPath<'p, PathTag>>,
    pairing_only: Vec<TaggedPath<'p, PathTag>>,
    runs_when_unset: bool,
}

impl<'p> WalkPathsBuilder<'p> {
    /// Adds a path.
    pub fn add(&mut self, path: &'p Path, options: PathOptions) {
        let purpose = options.purpose;
        self.runs_when_unset |= options.runs_when_unset;
        let order = self.checked.len() + self.pairing_only.len();
        let paths = match purpose {
            PathPurpose::Entry(_) | PathPurpose::Mutable => &mut self.checked,
            PathPurpose::PairingOnly => &mut self.pairing_only,
        };
        let tag = PathTag {
            is_unconditional: options.condition_id.is_none(),
            purpose,
            order,
            options,
        };
        let steps = path.steps();
        paths.push(TaggedPath { steps, tag });
    }

    /// Sorts the paths into trees.
    pub fn build(self) -> WalkPaths<'p> {
        budget::spend(Work::Allocation);
        WalkPaths {
            checked: PathTree::new(self.checked),
            pairing_only: PathTree::new(self.pairing_only),
            runs_when_unset: self.runs_when_unset,
        }
    }
}

/// The paths of a walk, as prefix trees.
pub struct WalkPaths<'p> {
    checked: PathTree<'p, PathTag>,
    pairing_only: PathTree<'p, PathTag>,
    /// Whether any of the paths is checked where neither object has a value.
    runs_when_unset: bool,
}

impl<'p> WalkPaths<'p> {
    /// A set with no paths.
    pub fn empty() -> Self {
        WalkPathsBuilder::default().build()
    }

    /// A set with one path, which belongs to entry 0.
    pub fn single(path: &'p Path, equivalence: Equivalence) -> Self {
        let mut paths = WalkPathsBuilder::default();
        paths.add(path, PathOptions::plain(PathPurpose::Entry(0), equivalence));
        paths.build()
    }

    /// The partial matches at the top of the objects.
    pub(super) fn partial_matches(&self) -> Vec<PartialMatch<'_>> {
        let trees = [(&self.checked, true), (&self.pairing_only, false)];
        let partial_matches = trees.into_iter().filter_map(|(tree, is_checked)| {
            Some(PartialMatch {
                subtree: tree.root()?,
                is_checked,
                may_check_unset: is_checked && self.runs_when_unset,
                rank: SpecificityRank(0),
                wildcard_depth: None,
            })
        });
        partial_matches.collect()
    }
}

/// The specificity of each step taken, packed as the digits of a number. A smaller rank is more
/// specific.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SpecificityRank(u128);

impl SpecificityRank {
    /// Appends a step. Beyond 64 levels the first steps are dropped, but no real object nests so
    /// deeply.
    fn then(self, step: Specificity) -> Self {
        SpecificityRank(self.0 << 2 | step as u128)
    }
}

/// The paths that have matched the way to a field with the same steps.
#[derive(Clone, Copy)]
pub(super) struct PartialMatch<'p> {
    subtree: Subtree<'p, PathTag>,
    /// False for paths that only say how lists are paired.
    is_checked: bool,
    /// If this is false, the paths need not be examined one by one.
    may_check_unset: bool,
    rank: SpecificityRank,
    wildcard_depth: Option<usize>,
}

/// A path that ends at a node. The most specific match sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathMatch {
    rank: SpecificityRank,
    is_unconditional: bool,
    /// Why the path takes part in the walk.
    pub purpose: PathPurpose,
    /// The depth of the field that the path's last wildcard step matched.
    pub wildcard_depth: Option<usize>,
    pub(super) condition_id: Option<usize>,
}

impl PathMatch {
    /// Whether the two paths are equally specific.
    pub fn is_as_specific_as(&self, other: &PathMatch) -> bool {
        self.rank == other.rank
    }

    /// Its entry's `when`, if there is one. A `mutable` path has no entry.
    pub(super) fn when(self) -> Option<HoldingWhen> {
        self.entry()?;
        Some(HoldingWhen {
            condition_id: self.condition_id?,
            item_depth: self.wildcard_depth,
        })
    }

    /// The index of its entry. `None` for a `mutable` path.
    pub fn entry(&self) -> Option<usize> {
        match self.purpose {
            PathPurpose::Entry(index) => Some(index),
            PathPurpose::Mutable | PathPurpose::PairingOnly => None,
        }
    }
}

impl<'p> PartialMatch<'p> {
    /// Whether these paths belong to the running check or to `mutable`.
    pub fn is_checked(&self) -> bool {
        self.is_checked
    }

    /// Whether any of the paths has more steps.
    pub fn has_more_steps(&self) -> bool {
        self.subtree.has_more_steps()
    }

    /// Whether a path of the running check or of `mutable` has more steps.
    pub fn has_paths_below(&self) -> bool {
        self.is_checked && self.has_more_steps()
    }

    /// Whether one of the paths is checked even where neither object has a value.
    pub fn runs_when_unset(&self) -> bool {
        let mut tags = self
            .subtree
            .tags()
            .inspect(|_| budget::spend(Work::Values(1)));
        self.may_check_unset && tags.any(|tag| tag.options.runs_when_unset)
    }

    /// Whether a next step selects only some of a list's items.
    pub fn picks_items(&self) -> bool {
        let mut edges = self.subtree.edges_into_items();
        edges.any(|edge| edge.step.specificity() != Specificity::Wildcard)
    }

    /// The paths that end here, most specific first.
    pub fn path_matches(&self) -> impl Iterator<Item = PathMatch> {
        let ends = self.subtree.ends().take_while(|_| self.is_checked);
        ends.map(|tag| PathMatch {
            rank: self.rank,
            is_unconditional: tag.is_unconditional,
            purpose: tag.purpose,
            wildcard_depth: self.wildcard_depth,
            condition_id: tag.options.condition_id,
        })
    }

    /// Adds the partial matches for a map key at `depth`. With `must_be_named`, wildcards do not
    /// match it.
    pub fn enter_field(&self, key: &str, depth: usize, must_be_named: bool, out: &mut Vec<Self>) {
        self.subtree
            .edges_for_key(key, &mut |Edge { step, subtree }| {
                if !(must_be_named && step.is_wildcard()) {
                    out.push(self.advanced(subtree, step, depth));
                }
            });
    }

    /// Adds the partial matches for a list item at `depth`. A step may select the item by its
    /// stored or its incoming value.
    pub fn enter_item(&self, item: OldNew<Item<'_>>, depth: usize, out: &mut Vec<Self>) {
        // A field step applies inside the item, as if a wildcard came before it.
        if let Some(waiting) = self.subtree.before_fields() {
            out.push(self.advanced(waiting, &Step::Every, depth));
        }
        let start = out.len();
        for Item { position, value } in item {
            let key_text = |field: &str| value.at(field.split('.')).and_then(scalar_text);
            let found_by_old = out.len() - start;
            self.subtree.edges_for_item(
                position,
                &|| scalar_text(value),
                &key_text,
                &mut |Edge { step, subtree }| {
                    budget::spend(Work::Values(found_by_old));
                    let mut earlier = out.iter().skip(start).take(found_by_old);
                    if !earlier.any(|partial| partial.subtree.id() == subtree.id()) {
                        out.push(self.advanced(subtree, step, depth));
                    }
                },
            );
        }
    }

    /// Appends the globs of the `[=text]` steps that select an item.
    pub fn push_globs_for(&self, item: JsonRef<'_>, out: &mut String) {
        let own_text = || scalar_text(item);
        self.subtree
            .edges_for_item(0, &own_text, &|_| None, &mut |edge| {
                if let Step::Scalars(glob) = edge.step {
                    glob.literal_parts()
                        .for_each(|part| write_quoted(part, out));
                    out.push(';');
                }
            });
    }

    /// The condition id, if any, of each path that has more steps.
    pub fn conditions_below(&self) -> impl Iterator<Item = Option<usize>> {
        let ended = self.subtree.ends().count();
        let ahead = self
            .subtree
            .tags()
            .skip(ended)
            .take_while(|_| self.is_checked);
        ahead.map(|tag| tag.options.condition_id)
    }

    /// The partial match after a step to a field at `depth`.
    fn advanced(&self, subtree: Subtree<'p, PathTag>, step: &Step, depth: usize) -> Self {
        budget::spend(Work::Match);
        PartialMatch {
            subtree,
            rank: self.rank.then(step.specificity()),
            wildcard_depth: if step.is_wildcard() {
                Some(depth)
            } else {
                self.wildcard_depth
            },
            ..*self
        }
    }
}

/// How these paths pair the list that they have reached. `None` means by position.
pub(super) fn pairing(partial_matches: &[PartialMatch<'_>]) -> Option<Pairing> {
    let all = partial_matches
        .iter()
        .flat_map(|partial| partial.subtree.before_items());
    let mut by_content = all.filter(|(pairing, _)| *pairing != Pairing::Position);
    let first = by_content.next()?;
    // Validation accepts two pairings where a `*` might match a map instead. The one written first
    // wins.
    let first_written = |subtree: Subtree<'_, PathTag>| {
        let orders = subtree.tags().map(|tag| tag.order);
        orders.inspect(|_| budget::spend(Work::Values(1))).min()
    };
    let (pairing, _) = by_content.fold(first, |best, other| {
        let is_earlier = other.0 != best.0 && first_written(other.1) < first_written(best.1);
        if is_earlier { other } else { best }
    });
    Some(pairing)
}

/// How to compare the keys of a list's items: as the most specific path that ends at the items
/// does.
pub(super) fn equivalence_of_items(partial_matches: &[PartialMatch<'_>]) -> Equivalence {
    let checked = partial_matches.iter().filter(|partial| partial.is_checked);
    let ending_at_items = checked.flat_map(|partial| {
        let edges = partial.subtree.edges_into_items();
        let wildcards = edges.filter(|edge| edge.step.is_wildcard());
        wildcards.filter_map(|edge| Some((partial.rank, edge.subtree.ends().next()?)))
    });
    let most_specific = ending_at_items.min();
    most_specific.map_or_else(Equivalence::default, |(_, tag)| tag.options.equivalence)
}
