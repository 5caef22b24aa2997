//! Bounds the work that is spent on translating a rule or a CRD.

use std::cell::Cell;

use super::conjunction::Conjunction;

/// The limit for one rule. The costliest real rules take a few percent of it.
pub const MAX_STEPS_PER_RULE: usize = 1_000_000;
/// The limit for one CRD. The costliest real CRDs take a few percent of it.
const MAX_STEPS_PER_CRD: usize = 5_000_000;
/// The cost of turning a denied change into an entry, and of finding a rule for that entry.
pub const STEPS_PER_DENIAL: usize = 1_000;
/// The cost of parsing one byte of CEL.
pub const STEPS_PER_PARSED_BYTE: usize = 5;

/// The steps of work that are left. A step is roughly one look at an assertion or at a schema.
pub struct WorkBudget(Cell<usize>);

impl WorkBudget {
    /// Creates a budget of this many steps.
    pub fn new(steps: usize) -> WorkBudget {
        WorkBudget(Cell::new(steps))
    }

    /// Creates the budget for one CRD. All its versions share it, so that having many buys no more work.
    pub fn for_crd() -> WorkBudget {
        WorkBudget::new(MAX_STEPS_PER_CRD)
    }

    /// Returns the number of steps that are left.
    pub fn left(&self) -> usize {
        self.0.get()
    }

    /// Spends some steps, and returns whether any are left.
    pub fn spend(&self, steps: usize) -> bool {
        self.0.set(self.left().saturating_sub(steps));
        self.left() > 0
    }

    /// Spends the cost of testing whether a conjunction is satisfiable, and returns whether any is left.
    pub fn spend_on(&self, conjunction: &Conjunction) -> bool {
        self.spend(4 + conjunction.len() * (1 + conjunction.len() / 8))
    }
}
