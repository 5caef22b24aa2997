//! What two paths have in common, without an object to try them on.

use super::parse::MOST_STEPS;
use super::{Path, Step};

impl Path {
    /// Whether one of the two may select a place at or under one that the other selects.
    pub fn overlaps(&self, other: &Path) -> bool {
        let ends = |mine: &[Step], theirs: &[Step]| mine.is_empty() || theirs.is_empty();
        Meeting::new(true, &ends)
            .search(&self.0, &other.0)
            .is_some()
    }

    /// A list that the two pair in different ways.
    pub(crate) fn list_paired_otherwise(&self, other: &Path) -> Option<Path> {
        let disagree = |mine: &[Step], theirs: &[Step]| {
            let pairing = |steps: &[Step]| steps.first().and_then(Step::pairing);
            matches!((pairing(mine), pairing(theirs)), (Some(a), Some(b)) if a != b)
        };
        let steps_left = Meeting::new(false, &disagree).search(&self.0, &other.0)?;
        Some(Path(self.0.get(..self.0.len() - steps_left)?.to_vec()))
    }
}

/// Walks two paths side by side through every place that both may pass.
struct Meeting<'g> {
    /// Whether to suppose that a `*` stands for list items, which a field step passes unspoken.
    star_may_be_list: bool,
    goal: &'g dyn Fn(&[Step], &[Step]) -> bool,
    seen: [u64; MOST_STEPS + 1],
}

impl<'g> Meeting<'g> {
    fn new(star_may_be_list: bool, goal: &'g dyn Fn(&[Step], &[Step]) -> bool) -> Self {
        let seen = [0; MOST_STEPS + 1];
        Meeting {
            star_may_be_list,
            goal,
            seen,
        }
    }

    /// How many steps of `mine` are left where the goal is met.
    fn search(&mut self, mine: &[Step], theirs: &[Step]) -> Option<usize> {
        if (self.goal)(mine, theirs) {
            return Some(mine.len());
        }
        let bit = 1u64.checked_shl(u32::try_from(theirs.len()).ok()?)?;
        let seen = self
            .seen
            .get_mut(mine.len())
            .filter(|seen| **seen & bit == 0)?;
        *seen |= bit;

        let ((my_step, my_rest), (their_step, their_rest)) =
            (mine.split_first()?, theirs.split_first()?);
        let ways_on = [
            (may_select_alike(my_step, their_step), my_rest, their_rest),
            (self.passes_unspoken(my_step, their_step), mine, their_rest),
            (self.passes_unspoken(their_step, my_step), my_rest, theirs),
        ];
        let mut open = ways_on.into_iter().filter(|(is_open, ..)| *is_open);
        open.find_map(|(_, mine, theirs)| self.search(mine, theirs))
    }

    fn passes_unspoken(&self, field: &Step, list: &Step) -> bool {
        match (field, list) {
            (Step::Field(_), Step::Field(_)) => false,
            (Step::Field(_), Step::Every) => self.star_may_be_list,
            (Step::Field(_), _) => true,
            _ => false,
        }
    }
}

fn may_select_alike(a: &Step, b: &Step) -> bool {
    match (a, b) {
        (Step::Every, _) | (_, Step::Every) => true,
        (Step::Field(a), Step::Field(b)) => a.overlaps(b),
        (Step::Field(_), _) | (_, Step::Field(_)) => false,
        (Step::Position(a), Step::Position(b)) => a == b,
        (Step::Keyed(a), Step::Keyed(b)) if a.fields == b.fields => {
            let mut terms = a.wanted.iter().zip(&b.wanted);
            terms.all(|(a, b)| a.is_none() || b.is_none() || a == b)
        }
        _ => true,
    }
}
