//! A union of cases, and the budget that bounds the work on them.

use std::cell::Cell;

use super::case::Case;
use super::fact::Claim;
use super::gap::Gap;

const MOST_CASES: usize = 200;
const MOST_CLAIMS_OF_A_CASE: usize = 100;

/// Steps of work that are left. A step is about one look at a claim or at a schema.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn of(steps: usize) -> Budget {
        Budget(Cell::new(steps))
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }

    /// Spends the steps, and says whether there were that many.
    pub fn affords(&self, steps: usize) -> bool {
        self.0.set(self.left().saturating_sub(steps));
        self.left() > 0
    }

    pub fn affords_testing(&self, case: &Case) -> bool {
        self.affords(4 + case.size() * (1 + case.size() / 8))
    }
}

#[derive(Clone, Default)]
pub struct Cases(Vec<Case>);

impl From<Case> for Cases {
    fn from(case: Case) -> Cases {
        Cases(vec![case])
    }
}

impl From<Gap> for Cases {
    fn from(gap: Gap) -> Cases {
        Case::unknown(gap).into()
    }
}

impl Cases {
    pub fn always_if(holds: bool) -> Cases {
        Cases(Vec::from_iter(holds.then(Case::default)))
    }

    pub fn all_of(claims: impl IntoIterator<Item = Claim>) -> Cases {
        Case::of(claims).into()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Case> {
        self.0.iter()
    }

    pub fn or(mut self, other: Cases) -> Cases {
        other.0.into_iter().for_each(|case| self.add(case));
        self
    }

    pub fn and(&self, other: &Cases, budget: &Budget) -> Cases {
        let mut product = Cases::default();
        for (one, other) in (self.iter()).flat_map(|one| other.iter().map(move |it| (one, it))) {
            let both = one.and(other);
            if !budget.affords_testing(&both) || !budget.affords(product.0.len()) {
                return Gap::TooComplex.into();
            }
            if both.is_possible() {
                product.add(both);
            }
        }
        product
    }

    fn add(&mut self, case: Case) {
        let is_too_much = self.0.len() >= MOST_CASES || case.size() > MOST_CLAIMS_OF_A_CASE;
        let case = match is_too_much {
            true => Case::unknown(Gap::TooComplex),
            false => case,
        };
        if !self.iter().any(|it| case.has_all_of(it)) {
            self.0.retain(|it| !it.has_all_of(&case));
            self.0.push(case);
        }
    }

    /// The same updates, in fewer and wider cases: a guard such as `has(a) && …` leaves no trace where
    /// another case takes the updates that it excludes.
    pub fn simplified(self, budget: &Budget) -> Cases {
        let (unknown, mut known): (Vec<_>, Vec<_>) =
            self.0.into_iter().partition(|it| it.gap().is_some());
        for index in 0..known.len() {
            for claim in known[index].clone().claims() {
                let wider = known[index].without(|it| it == claim);
                if are_covering(&known, &wider.with(claim.negated()), budget) {
                    known[index] = wider;
                }
            }
        }
        // The narrowest are tried first, so that the widest are kept.
        known.sort_by_key(Case::size);
        for index in (0..known.len()).rev() {
            let case = known.remove(index);
            if !are_covering(&known, &case, budget) {
                known.insert(index, case);
            }
        }
        let is_left = |case: &Case| !are_covering(&known, case, budget);
        let unknown = Vec::from_iter(unknown.into_iter().filter(is_left));
        Cases([known, unknown].concat())
    }
}

/// Whether every update of a case is surely in one of some others.
fn are_covering(others: &[Case], case: &Case, budget: &Budget) -> bool {
    if !budget.affords_testing(case) {
        return false;
    }
    if !case.is_possible() || others.iter().any(|it| case.has_all_of(it)) {
        return true;
    }
    let overlaps = |other: &Case| {
        let both = other.and(case);
        budget.affords_testing(&both) && both.is_possible()
    };
    let Some(first) = others.iter().position(overlaps) else {
        return false;
    };
    let mut open = others[first].claims().filter(|it| !case.has(it));
    open.all(|claim| are_covering(&others[first + 1..], &case.with(claim.negated()), budget))
}
