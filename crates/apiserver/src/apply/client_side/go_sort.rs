//! Sorts list items into the order that Go gives them when a strategic merge patch is created.
//!
//! Go's sort is a pattern-defeating quicksort, which is not stable, and Kubernetes gives it "at most"
//! as its "less than". The order in which it leaves items with equal keys decides which of them are
//! paired, and so whether the patch works. So each step here has to move the items as Go's does.

use std::ops::Range;

/// The longest range that is sorted by insertion.
const MAX_INSERTION: usize = 12;
/// The shortest range whose pivot is chosen from nine items, and in which a few items are shifted.
const LONG_RANGE: usize = 50;
/// How many misplaced items are shifted in a range that looks sorted.
const MAX_SHIFTS: usize = 5;

/// Sorts items by a key.
pub(super) fn sort<T, K: Ord>(items: &mut [T], key: fn(&T) -> &K) {
    let length = items.len();
    Sorter { items, key }.sort(0..length, usize::BITS - length.leading_zeros());
}

struct Sorter<'a, T, K> {
    items: &'a mut [T],
    key: fn(&T) -> &K,
}

impl<T, K: Ord> Sorter<'_, T, K> {
    fn is_at_most(&self, left: usize, right: usize) -> bool {
        (self.key)(&self.items[left]) <= (self.key)(&self.items[right])
    }

    /// Sorts a range. `bad_pivots` is how many unbalanced partitions may still be made.
    fn sort(&mut self, mut range: Range<usize>, mut bad_pivots: u32) {
        let (mut was_balanced, mut was_partitioned) = (true, true);
        while range.len() > MAX_INSERTION {
            if bad_pivots == 0 {
                // Go turns to heapsort here, which only a list with very many equal keys leads to.
                let key = self.key;
                return self.items[range].sort_by(|left, right| key(left).cmp(key(right)));
            }
            if !was_balanced {
                self.scatter(&range);
                bad_pivots -= 1;
            }
            let (mut pivot, inversions) = self.choose_pivot(&range);
            let is_descending = inversions == 12;
            if is_descending {
                self.items[range.clone()].reverse();
                pivot = range.end - 1 - (pivot - range.start);
            }
            let looks_sorted =
                was_balanced && was_partitioned && (inversions == 0 || is_descending);
            if looks_sorted && self.finish_if_nearly_sorted(&range) {
                return;
            }
            let middle;
            (middle, was_partitioned) = self.partition(&range, pivot);
            let (left, right) = (range.start..middle, middle + 1..range.end);
            was_balanced = left.len().min(right.len() + 1) >= range.len() / 8;
            let (shorter, longer) = if left.len() <= right.len() {
                (left, right)
            } else {
                (right, left)
            };
            self.sort(shorter, bad_pivots);
            range = longer;
        }
        for position in range.clone() {
            self.shift_left(position, range.start);
        }
    }

    /// Moves an item towards `first`, past every item that is not smaller.
    fn shift_left(&mut self, mut position: usize, first: usize) {
        while position > first && self.is_at_most(position, position - 1) {
            self.items.swap(position, position - 1);
            position -= 1;
        }
    }

    /// The median of three or nine items, and how many comparisons found a pair out of order.
    fn choose_pivot(&self, range: &Range<usize>) -> (usize, usize) {
        let mut inversions = 0;
        let mut median = |mut three: [usize; 3]| {
            for first in [0, 1, 0] {
                if self.is_at_most(three[first + 1], three[first]) {
                    three.swap(first, first + 1);
                    inversions += 1;
                }
            }
            three[1]
        };
        let mut quartiles = [1, 2, 3].map(|quarter| range.start + range.len() / 4 * quarter);
        if range.len() >= LONG_RANGE {
            quartiles = quartiles.map(|position| median([position - 1, position, position + 1]));
        }
        (median(quartiles), inversions)
    }

    /// Shifts a few misplaced items, and returns whether the range is sorted then.
    fn finish_if_nearly_sorted(&mut self, range: &Range<usize>) -> bool {
        let mut from = range.start + 1;
        for _ in 0..MAX_SHIFTS {
            let Some(misplaced) =
                (from..range.end).find(|&position| self.is_at_most(position, position - 1))
            else {
                return true;
            };
            if range.len() < LONG_RANGE {
                return false;
            }
            self.items.swap(misplaced, misplaced - 1);
            if misplaced - range.start >= 2 {
                self.shift_left(misplaced - 1, 0);
            }
            let mut next = misplaced + 1;
            while next < range.end && self.is_at_most(next, next - 1) {
                self.items.swap(next, next - 1);
                next += 1;
            }
            from = misplaced;
        }
        false
    }

    /// Moves the items that are at most the pivot before it. Returns where the pivot ends up, and
    /// whether no other item had to move.
    fn partition(&mut self, range: &Range<usize>, pivot: usize) -> (usize, bool) {
        self.items.swap(range.start, pivot);
        let (mut low, mut high, mut was_partitioned) = (range.start + 1, range.end - 1, true);
        loop {
            while low <= high && self.is_at_most(low, range.start) {
                low += 1;
            }
            while low <= high && !self.is_at_most(high, range.start) {
                high -= 1;
            }
            if low > high {
                self.items.swap(high, range.start);
                return (high, was_partitioned);
            }
            self.items.swap(low, high);
            (low, high, was_partitioned) = (low + 1, high - 1, false);
        }
    }

    /// Swaps the three middle items with others, which a xorshift generator picks from the length.
    fn scatter(&mut self, range: &Range<usize>) {
        let length = range.len();
        let (mut random, mask) = (length as u64, (length + 1).next_power_of_two() - 1);
        let middle = range.start + length / 4 * 2 - 1;
        for position in middle - 1..=middle + 1 {
            random ^= random << 13;
            random ^= random >> 7;
            random ^= random << 17;
            self.items
                .swap(position, range.start + (random as usize & mask) % length);
        }
    }
}
