//! The work and memory budget of one request.
//!
//! Both are counted rather than measured, so a request gets the same verdict on every machine.
//!
//! The counters are thread-local instead of being passed around, because the few functions that
//! read JSON or match strings do most of the spending. A check built on them is bounded without any
//! code of its own. Once the budget is exhausted they find nothing more, every loop ends, and
//! [`within_budget`] discards the unfinished result.

use std::cell::Cell;

/// Units of work per request. A unit is about a nanosecond in the module, on the machine described
/// in `docs/operating.md#performance`.
const WORK: i64 = 370_000_000;
/// Bytes of memory per request. The rest of 64 MiB is for the payload, the response, and gaps
/// between allocations.
const MEMORY: i64 = 48 << 20;
const UNLIMITED: i64 = i64::MAX / 2;

thread_local! {
    static WORK_LEFT: Cell<i64> = const { Cell::new(UNLIMITED) };
    static MEMORY_LEFT: Cell<i64> = const { Cell::new(UNLIMITED) };
    static RAN_OUT_OF_MEMORY: Cell<bool> = const { Cell::new(false) };
}

/// An operation that takes time, with its size.
#[derive(Clone, Copy)]
pub enum Work {
    /// Skipping over JSON values, or similarly cheap steps.
    Values(usize),
    /// Comparing bytes, which goes at about twelve in a nanosecond.
    Compare(usize),
    /// Reading bytes one by one.
    Read(usize),
    /// Case-folding, escaping or parsing bytes.
    ProcessText(usize),
    /// Sorting integers.
    Sort(usize),
    /// A binary search for a string.
    Search {
        /// The number of strings that are searched.
        among: usize,
        /// The length of the wanted string.
        bytes: usize,
    },
    /// Matching a glob or a path step.
    Match,
    /// A small heap allocation.
    Allocation,
    /// Visiting one field of the objects.
    Visit,
    /// Formatting a number that is not an integer, or parsing a version or a list key.
    Number,
}

impl Work {
    /// The cost, in the units of [`WORK`].
    #[inline(always)]
    fn units(self) -> i64 {
        let log2 = |count: usize| i64::from(usize::BITS - count.leading_zeros());
        match self {
            Work::Values(count) => 5 * count as i64,
            Work::Compare(bytes) => bytes as i64 / 12,
            Work::Read(bytes) => 2 * bytes as i64,
            Work::ProcessText(bytes) => 14 * bytes as i64,
            Work::Sort(count) => count as i64 * log2(count),
            Work::Search { among, bytes } => log2(among) * (4 + bytes as i64),
            Work::Match => 25,
            Work::Allocation => 50,
            Work::Visit => 120,
            Work::Number => 450,
        }
    }
}

/// Counts work that is short enough to be done even if the budget is exhausted.
#[inline(always)]
pub fn spend(work: Work) {
    WORK_LEFT.set(WORK_LEFT.get() - work.units());
}

/// Counts work, and returns whether the budget allows doing it.
#[inline(always)]
#[must_use]
pub fn try_spend(work: Work) -> bool {
    spend(work);
    !is_exhausted()
}

/// Whether the request has run out of work or memory.
#[inline(always)]
pub fn is_exhausted() -> bool {
    WORK_LEFT.get() < 0
}

/// The bytes of memory that can still be reserved.
pub fn memory_left() -> usize {
    usize::try_from(MEMORY_LEFT.get().max(0)).unwrap_or(usize::MAX)
}

/// Iterates until the budget is exhausted. Use it for loops over settings, whose body may be slow
/// without reading any JSON.
pub fn until_exhausted<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    items.into_iter().take_while(|_| !is_exhausted())
}

/// Memory that counts against the budget until this value is dropped.
///
/// Everything that can grow with a request holds one. Sizes are those in wasm, so that a native
/// build counts the same.
#[derive(Debug, Default)]
pub struct MemoryReservation(i64);

impl MemoryReservation {
    /// Reserves more bytes. If too few are left, the whole budget is exhausted.
    pub fn grow(&mut self, bytes: usize) {
        self.0 += bytes as i64;
        MEMORY_LEFT.set(MEMORY_LEFT.get() - bytes as i64);
        if MEMORY_LEFT.get() < 0 && !is_exhausted() {
            RAN_OUT_OF_MEMORY.set(true);
            WORK_LEFT.set(-1);
        }
    }

    /// Grows a vector for `more` items, and returns whether the budget allows that. A vector that
    /// grows leaves a gap in the heap, so all of its earlier capacities stay counted.
    #[must_use]
    pub fn try_reserve<T>(&mut self, list: &mut Vec<T>, more: usize, bytes_each: usize) -> bool {
        let needed = list.len() + more;
        if needed > list.capacity() {
            let capacity = needed.max(2 * list.capacity()).max(8);
            self.grow(capacity * bytes_each);
            if !is_exhausted() {
                list.reserve_exact(capacity - list.len());
            }
        }
        !is_exhausted()
    }

    /// Reserves `bytes`.
    pub fn new(bytes: usize) -> MemoryReservation {
        let mut memory = MemoryReservation::default();
        memory.grow(bytes);
        memory
    }
}

impl Drop for MemoryReservation {
    fn drop(&mut self) {
        MEMORY_LEFT.set(MEMORY_LEFT.get() + self.0);
    }
}

/// The part of the budget that a request ran out of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BudgetExceeded {
    /// The units of work.
    Work,
    /// The bytes of memory.
    Memory,
}

/// Runs `run` with a fresh budget.
pub fn within_budget<T>(run: impl FnOnce() -> T) -> Result<T, BudgetExceeded> {
    let _outer = SavedBudget::replace(WORK, MEMORY);
    let result = run();
    match (is_exhausted(), RAN_OUT_OF_MEMORY.get()) {
        (false, _) => Ok(result),
        (true, false) => Err(BudgetExceeded::Work),
        (true, true) => Err(BudgetExceeded::Memory),
    }
}

/// Runs `run` without counting its cost. This is for work that differs between the module and the
/// command, and so must not affect a verdict.
pub fn unmetered<T>(run: impl FnOnce() -> T) -> T {
    let _outer = SavedBudget::replace(UNLIMITED, UNLIMITED);
    run()
}

/// The previous budget, which is restored on drop, even if a caller's `Cluster` panics.
struct SavedBudget {
    work: i64,
    memory: i64,
    ran_out_of_memory: bool,
}

impl SavedBudget {
    fn replace(work: i64, memory: i64) -> SavedBudget {
        SavedBudget {
            work: WORK_LEFT.replace(work),
            memory: MEMORY_LEFT.replace(memory),
            ran_out_of_memory: RAN_OUT_OF_MEMORY.replace(false),
        }
    }
}

impl Drop for SavedBudget {
    fn drop(&mut self) {
        WORK_LEFT.set(self.work);
        MEMORY_LEFT.set(self.memory);
        RAN_OUT_OF_MEMORY.set(self.ran_out_of_memory);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALF_THE_MEMORY: usize = MEMORY as usize / 2;

    #[test]
    fn work_adds_up_and_the_next_request_gets_a_fresh_budget() {
        let two_thirds = Work::Read(WORK as usize / 3);
        assert_eq!(within_budget(|| try_spend(two_thirds)), Ok(true));
        let twice = || (try_spend(two_thirds), try_spend(two_thirds));
        assert_eq!(within_budget(twice), Err(BudgetExceeded::Work));
        assert!(!is_exhausted());
    }

    #[test]
    fn memory_counts_only_while_it_is_held() {
        let in_turn = || (0..5).for_each(|_| drop(MemoryReservation::new(HALF_THE_MEMORY)));
        assert_eq!(within_budget(in_turn), Ok(()));
        let at_once = || drop([HALF_THE_MEMORY, HALF_THE_MEMORY, 1].map(MemoryReservation::new));
        assert_eq!(within_budget(at_once), Err(BudgetExceeded::Memory));
    }

    #[test]
    fn unmetered_work_spends_nothing() {
        let everything = Work::Read(WORK as usize);
        assert_eq!(
            within_budget(|| unmetered(|| try_spend(everything))),
            Ok(true)
        );
    }
}
