//! Paths that apply only where their entry's `when` holds.
//!
//! A walk knows a `when` only by an id, and evaluates it through [`EntryConditions`]. It does so
//! once per node, for the paths that end there. A walk with no conditions skips all of this.

use std::rc::Rc;

use super::matching::{PartialMatch, PathMatch};
use super::{ObjectField, OldNew};
use crate::budget::{self, Work};
use crate::json::JsonRef;
use crate::sorted::heap_sorted;

/// A handle to a condition that could not be decided.
#[derive(Clone, Copy, PartialEq)]
pub struct Undecided {
    /// The index under which the evaluator keeps the details.
    pub index: usize,
    /// Whether the cause is a failed lookup.
    pub is_failed_lookup: bool,
}

/// An entry's `when` that holds at a field.
#[derive(Clone, Copy)]
pub struct HoldingWhen {
    /// Its id in the walk.
    pub condition_id: usize,
    /// The depth of the item that it was evaluated for.
    pub item_depth: Option<usize>,
}

/// The conditions that make an entry apply to a field, and that a message may have to explain.
#[derive(Clone, Copy, Default)]
pub struct Dependencies {
    /// An undecided condition. If that were decided, the entry might not apply.
    pub undecided: Option<Undecided>,
    /// The entry's `when`, if it has one that holds.
    pub holding: Option<HoldingWhen>,
}

impl From<Option<Undecided>> for Dependencies {
    fn from(undecided: Option<Undecided>) -> Self {
        let holding = None;
        Dependencies { undecided, holding }
    }
}

/// The result of a condition, in three-valued logic.
#[derive(Clone, Copy, PartialEq)]
pub enum Truth {
    /// True.
    Holds,
    /// False.
    Fails,
    /// Unknown. A guard with an undecided condition still applies.
    Undecided(Undecided),
}

impl Undecided {
    /// The one of two to report. A failed lookup wins, since it changes the outcome of a violation.
    pub fn more_severe(first: Option<Undecided>, second: Option<Undecided>) -> Option<Undecided> {
        let is_failure = |undecided: &Undecided| undecided.is_failed_lookup;
        first
            .filter(is_failure)
            .or(second.filter(is_failure))
            .or(first)
            .or(second)
    }
}

impl Truth {
    /// Converts a `bool`.
    pub fn of(holds: bool) -> Truth {
        if holds { Truth::Holds } else { Truth::Fails }
    }

    /// The undecided condition, if there is one.
    pub(crate) fn undecided(self) -> Option<Undecided> {
        match self {
            Truth::Undecided(undecided) => Some(undecided),
            Truth::Holds | Truth::Fails => None,
        }
    }

    /// Logical NOT.
    pub fn negated(self) -> Truth {
        match self {
            Truth::Holds => Truth::Fails,
            Truth::Fails => Truth::Holds,
            undecided => undecided,
        }
    }

    /// Logical AND.
    pub fn and(self, other: Truth) -> Truth {
        if self == Truth::Fails || other == Truth::Fails {
            return Truth::Fails;
        }
        Undecided::more_severe(self.undecided(), other.undecided())
            .map_or(Truth::Holds, Truth::Undecided)
    }

    /// Logical OR.
    pub fn or(self, other: Truth) -> Truth {
        self.negated().and(other.negated()).negated()
    }
}

/// What a walk is looking for.
#[derive(Clone, Copy, PartialEq)]
pub enum WalkMode {
    /// Violations in the request.
    FindViolations,
    /// What the stored object already has, and is therefore tolerated. The walk treats that object
    /// as its incoming one.
    FindExisting,
}

/// Evaluates the `when` of entries for a walk.
pub trait EntryConditions<'a> {
    /// Evaluates a `when`. `item` is what the last wildcard step of the entry's path matched.
    fn evaluate(
        &self,
        condition_id: usize,
        item: Option<&ObjectField<'a>>,
        mode: WalkMode,
    ) -> Truth;

    /// Evaluates only those conditions of a `when` that do not read `item`, and so are the same for
    /// every field.
    fn can_hold(&self, condition_id: usize) -> Truth;
}

/// An added or removed list item, and a paired item with the same key. Either may override the
/// other.
#[derive(Clone, Copy)]
struct DuplicateItem<'a> {
    depth: usize,
    items: [OldNew<JsonRef<'a>>; 2],
}

/// The results of the entries' conditions at one node.
pub(super) struct ConditionState<'a, 'p> {
    conditions: &'p dyn EntryConditions<'a>,
    mode: WalkMode,
    duplicate: Option<DuplicateItem<'a>>,
    /// The paths that end here, except those whose condition fails. The most specific comes first.
    pub matches: Vec<(PathMatch, Truth)>,
    /// The undecided condition, if any, that makes it uncertain which path applies here.
    pub undecided: Option<Undecided>,
    /// The `when` of the path that certainly applies here, or else of the nearest such path above.
    pub holding: Option<HoldingWhen>,
}

impl<'a, 'p> ConditionState<'a, 'p> {
    /// The state at the top of the objects.
    pub fn at_root(conditions: &'p dyn EntryConditions<'a>, mode: WalkMode) -> Rc<Self> {
        Rc::new(ConditionState {
            conditions,
            mode,
            duplicate: None,
            matches: Vec::new(),
            undecided: None,
            holding: None,
        })
    }

    /// Evaluates the conditions of the paths that end at a child.
    #[inline(never)]
    pub fn of_child(
        &self,
        field: &ObjectField<'a>,
        partial_matches: &[PartialMatch<'p>],
        duplicate_of: Option<OldNew<JsonRef<'a>>>,
    ) -> Rc<Self> {
        budget::spend(Work::Visit);
        let own_duplicate = duplicate_of.map(|duplicate_of| DuplicateItem {
            depth: field.depth(),
            items: [field.values(), duplicate_of],
        });
        let mut child = ConditionState {
            duplicate: own_duplicate.or(self.duplicate),
            matches: Vec::new(),
            ..*self
        };
        let path_matches = partial_matches.iter().flat_map(PartialMatch::path_matches);
        for path_match in budget::until_exhausted(heap_sorted(path_matches.collect())) {
            budget::spend(Work::Match);
            match child.evaluate_at(field, path_match) {
                Truth::Fails => {}
                truth => child.matches.push((path_match, truth)),
            }
        }
        // Where a path certainly applies, it no longer matters which one applies above.
        let inherited = self.undecided.filter(|_| child.best_match().is_none());
        let own = child
            .undecided_matches()
            .map(|(_, undecided)| Some(undecided));
        child.undecided = Undecided::more_severe(own.fold(None, Undecided::more_severe), inherited);
        child.holding = child.best_match().map_or(self.holding, PathMatch::when);
        Rc::new(child)
    }

    /// Evaluates the condition of a path that ends at a field.
    fn evaluate_at(&self, field: &ObjectField<'a>, path_match: PathMatch) -> Truth {
        let Some(condition_id) = path_match.condition_id else {
            return Truth::Holds;
        };
        let item = path_match
            .wildcard_depth
            .and_then(|depth| field.at_depth(depth));
        match item.zip(self.duplicate) {
            Some((item, duplicate)) if item.depth() == duplicate.depth => {
                let [own, duplicate_of] = duplicate.items.map(|values| {
                    let item = item.with_values(values);
                    self.conditions
                        .evaluate(condition_id, Some(&item), self.mode)
                });
                // Use whichever result guards more.
                match path_match.entry() {
                    Some(_) => own.or(duplicate_of),
                    None => own.and(duplicate_of),
                }
            }
            _ => self.conditions.evaluate(condition_id, item, self.mode),
        }
    }

    /// Whether any path that continues below a node can apply.
    pub fn has_path_below(&self, partial_matches: &[PartialMatch<'p>]) -> Truth {
        let mut truth = Truth::Fails;
        let condition_ids = partial_matches
            .iter()
            .flat_map(PartialMatch::conditions_below);
        for id in budget::until_exhausted(condition_ids) {
            truth = truth.or(id.map_or(Truth::Holds, |id| self.conditions.can_hold(id)));
            if truth == Truth::Holds {
                break;
            }
        }
        truth
    }

    /// The most specific path whose condition holds.
    pub fn best_match(&self) -> Option<PathMatch> {
        self.certain_matches().next()
    }

    /// The paths whose conditions hold, most specific first.
    pub fn certain_matches(&self) -> impl Iterator<Item = PathMatch> {
        let matches = self.matches.iter();
        matches.filter_map(|(path_match, truth)| (*truth == Truth::Holds).then_some(*path_match))
    }

    /// The paths that would win over the best match, if their undecided conditions held.
    pub fn undecided_matches(&self) -> impl Iterator<Item = (PathMatch, Undecided)> {
        let matches = self.matches.iter();
        matches.map_while(|(path_match, truth)| Some((*path_match, truth.undecided()?)))
    }
}
