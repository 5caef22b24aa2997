//! What one request may cost: an allowance of work, and one of memory.
//!
//! Both are counted and not measured, so a request gets the same verdict on every machine.
//!
//! The count is kept per thread instead of being passed around, because the few functions that read
//! JSON or match text do most of the spending. A check built on them is bounded without knowing it.
//! Once the budget is spent they find nothing more, every loop ends, and [`within_budget`] throws
//! the unfinished result away.

use std::cell::Cell;

/// A unit is about a nanosecond in the module, on the machine of `docs/performance.md`.
const WORK: i64 = 370_000_000;
/// The rest of 64 MiB is for the payload's text, the answer, and gaps between allocations.
const MEMORY: i64 = 48 << 20;
const UNLIMITED: i64 = i64::MAX / 2;

thread_local! {
    static WORK_LEFT: Cell<i64> = const { Cell::new(UNLIMITED) };
    static MEMORY_LEFT: Cell<i64> = const { Cell::new(UNLIMITED) };
    static RAN_OUT_OF_MEMORY: Cell<bool> = const { Cell::new(false) };
}

/// Something that takes time, with how much of it there is.
#[derive(Clone, Copy)]
pub enum Work {
    /// Passing over JSON values, or other things that take a glance each.
    Values(usize),
    /// Comparing bytes, sixteen at a time.
    Compared(usize),
    /// Going through bytes one by one.
    Read(usize),
    /// Taking the letter case out of bytes.
    Folded(usize),
    /// Sorting integers.
    Sorted(usize),
    /// Finding a text of some bytes among sorted ones.
    Searched { among: usize, bytes: usize },
    /// Trying a glob or a step of a path.
    Match,
    /// Making something small on the heap.
    Allocation,
    /// Coming to a place in the objects, and seeing what is there.
    Place,
    /// Printing a number that is not an integer, or parsing a version or an item's key.
    Number,
}

impl Work {
    #[inline(always)]
    fn units(self) -> i64 {
        let halvings = |count: usize| i64::from(usize::BITS - count.leading_zeros());
        match self {
            Work::Values(count) => 5 * count as i64,
            Work::Compared(bytes) => bytes as i64 / 12,
            Work::Read(bytes) => 2 * bytes as i64,
            Work::Folded(bytes) => 14 * bytes as i64,
            Work::Sorted(count) => count as i64 * halvings(count),
            Work::Searched { among, bytes } => halvings(among) * (4 + bytes as i64),
            Work::Match => 25,
            Work::Allocation => 50,
            Work::Place => 120,
            Work::Number => 450,
        }
    }
}

/// Counts work that is done whatever the budget says, since it is short.
#[inline(always)]
pub fn spend(work: Work) {
    WORK_LEFT.set(WORK_LEFT.get() - work.units());
}

/// Counts work, and says whether to do it.
#[inline(always)]
#[must_use]
pub fn affords(work: Work) -> bool {
    spend(work);
    !is_spent()
}

#[inline(always)]
pub fn is_spent() -> bool {
    WORK_LEFT.get() < 0
}

/// For a loop over settings whose body may be slow without reading any JSON.
pub fn while_it_lasts<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    items.into_iter().take_while(|_| !is_spent())
}

/// Memory that counts against the budget until this is dropped. Whatever can grow with a request
/// has one. Sizes are those in the module, so that a native build counts alike.
#[derive(Debug, Default)]
pub struct Memory(i64);

impl Memory {
    /// Counts more bytes. If there are not that many left, the whole budget is spent.
    pub fn take(&mut self, bytes: usize) {
        self.0 += bytes as i64;
        MEMORY_LEFT.set(MEMORY_LEFT.get() - bytes as i64);
        if MEMORY_LEFT.get() < 0 && !is_spent() {
            RAN_OUT_OF_MEMORY.set(true);
            WORK_LEFT.set(-1);
        }
    }

    /// Makes room for more items, unless the budget cannot pay for that. A list that grows leaves a
    /// gap where it stood, so each size that it has had stays counted.
    #[must_use]
    pub fn make_room<T>(&mut self, list: &mut Vec<T>, more: usize, bytes_each: usize) -> bool {
        let needed = list.len() + more;
        if needed > list.capacity() {
            let capacity = needed.max(2 * list.capacity()).max(8);
            self.take(capacity * bytes_each);
            if !is_spent() {
                list.reserve_exact(capacity - list.len());
            }
        }
        !is_spent()
    }

    pub fn of(bytes: usize) -> Memory {
        let mut memory = Memory::default();
        memory.take(bytes);
        memory
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        MEMORY_LEFT.set(MEMORY_LEFT.get() + self.0);
    }
}

/// What a request ran out of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overrun {
    Work,
    Memory,
}

/// Runs a job with a whole budget.
pub fn within_budget<T>(job: impl FnOnce() -> T) -> Result<T, Overrun> {
    let _outer = Allowance::replace(WORK, MEMORY);
    let result = job();
    match (is_spent(), RAN_OUT_OF_MEMORY.get()) {
        (false, _) => Ok(result),
        (true, false) => Err(Overrun::Work),
        (true, true) => Err(Overrun::Memory),
    }
}

/// Runs a job that differs between the module and the command, and so must not change a verdict.
pub fn free_of_charge<T>(job: impl FnOnce() -> T) -> T {
    let _outer = Allowance::replace(UNLIMITED, UNLIMITED);
    job()
}

/// What was left before a job. It comes back even if a caller's `Cluster` panics.
struct Allowance {
    work: i64,
    memory: i64,
    ran_out_of_memory: bool,
}

impl Allowance {
    fn replace(work: i64, memory: i64) -> Allowance {
        Allowance {
            work: WORK_LEFT.replace(work),
            memory: MEMORY_LEFT.replace(memory),
            ran_out_of_memory: RAN_OUT_OF_MEMORY.replace(false),
        }
    }
}

impl Drop for Allowance {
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
    fn work_adds_up_and_the_next_job_starts_afresh() {
        let two_thirds = Work::Read(WORK as usize / 3);
        assert_eq!(within_budget(|| affords(two_thirds)), Ok(true));
        let twice = || (affords(two_thirds), affords(two_thirds));
        assert_eq!(within_budget(twice), Err(Overrun::Work));
        assert!(!is_spent());
    }

    #[test]
    fn memory_counts_only_while_it_is_held() {
        let in_turn = || (0..5).for_each(|_| drop(Memory::of(HALF_THE_MEMORY)));
        assert_eq!(within_budget(in_turn), Ok(()));
        let at_once = || drop([HALF_THE_MEMORY, HALF_THE_MEMORY, 1].map(Memory::of));
        assert_eq!(within_budget(at_once), Err(Overrun::Memory));
    }

    #[test]
    fn a_free_job_spends_nothing() {
        let everything = Work::Read(WORK as usize);
        assert_eq!(
            within_budget(|| free_of_charge(|| affords(everything))),
            Ok(true)
        );
    }
}
