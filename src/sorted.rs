//! Searching and matching strings by sorting. The module avoids hash maps, which have no random
//! seed in wasm, so that a request could make them slow.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::budget::{self, MemoryReservation, Work};

/// The part of a sorted slice for which `order` returns `Equal`.
pub fn equal_range<T>(sorted: &[T], order: impl Fn(&T) -> Ordering) -> &[T] {
    // Most slices are short, or all equal.
    match (sorted.first().map(&order), sorted.last().map(&order)) {
        (Some(Ordering::Equal), Some(Ordering::Equal)) => return sorted,
        (Some(Ordering::Greater) | None, _) | (_, Some(Ordering::Less)) => return &[],
        _ => {}
    }
    budget::spend(Work::Search {
        among: sorted.len(),
        bytes: 0,
    });
    let (_, rest) = split_while(sorted, |item| order(item).is_lt());
    split_while(rest, |item| order(item).is_eq()).0
}

/// Splits a slice after the leading items that pass a test. No later item may pass it.
pub fn split_while<T>(sorted: &[T], test: impl Fn(&T) -> bool) -> (&[T], &[T]) {
    let end = match (sorted.first(), sorted.last()) {
        (Some(first), _) if !test(first) => 0,
        (_, Some(last)) if test(last) => sorted.len(),
        _ => sorted.partition_point(test),
    };
    sorted.split_at_checked(end).unwrap_or((sorted, &[]))
}

/// Visits the items that are prefixes of `text`, grouped by length. The slice must be sorted by
/// `text_of`.
pub fn prefixes_of<'s, 'b, T>(
    text: &[u8],
    mut sorted: &'s [T],
    text_of: impl Fn(&T) -> &'b [u8],
    mut visit: impl FnMut(&'s [T]),
) {
    let mut length = 0;
    while let (Some(first), Some(last)) = (sorted.first(), sorted.last()) {
        // A prefix that the first and last items share is shared by all, and needs no search.
        let start = length;
        let rest = |bytes: &'b [u8]| bytes.get(start..).unwrap_or_default();
        let shared = rest(text_of(first)).iter().zip(rest(text_of(last)));
        let shared = shared.take_while(|(a, b)| a == b);
        for (byte, _) in shared {
            if text.get(length) != Some(byte) {
                return budget::spend(Work::Read(4 + length - start));
            }
            length += 1;
        }
        if !budget::try_spend(Work::Read(4 + length - start)) {
            return;
        }
        let (prefixes, longer) = split_while(sorted, |item| text_of(item).len() == length);
        if !prefixes.is_empty() {
            visit(prefixes);
        }
        let Some(next) = text.get(length) else { return };
        sorted = equal_range(longer, |item| text_of(item).get(length).cmp(&Some(next)));
        length += 1;
    }
}

/// Sorts a short list. Each instantiation of the standard sort adds about 7 kB to the module, and a
/// heap far less.
pub fn heap_sorted<T: Ord>(items: Vec<T>) -> Vec<T> {
    if items.is_sorted() {
        return items;
    }
    budget::spend(Work::Sort(3 * items.len()));
    BinaryHeap::from(items).into_sorted_vec()
}

/// Returns the items sorted by a string key. The sort is stable.
pub fn sorted_by_string<T: Copy>(items: &[T], text_of: impl Fn(&T) -> &str) -> Vec<T> {
    let mut pool = StringPool::default();
    for item in items {
        pool.push(|out| out.push_str(text_of(item)));
    }
    let pool = pool.sorted();
    let in_order = pool.iter().filter_map(|(_, index)| items.get(index));
    in_order.copied().collect()
}

/// Many strings in one allocation, indexed in the order of insertion. A list may have a million
/// keys.
#[derive(Default)]
pub struct StringPool {
    all: Vec<u8>,
    ends: Vec<u32>,
    /// The string that is being added.
    scratch: String,
    memory: MemoryReservation,
}

impl StringPool {
    /// An empty pool with room for `count` strings.
    pub fn with_capacity(count: usize) -> StringPool {
        let mut pool = StringPool::default();
        // If this exhausts the budget, later pushes do nothing.
        let _ = pool
            .memory
            .try_reserve(&mut pool.ends, count, size_of::<u32>());
        pool
    }

    /// Adds the string that `write` writes, and returns its index.
    pub fn push(&mut self, write: impl FnOnce(&mut String)) -> usize {
        self.scratch.clear();
        write(&mut self.scratch);
        self.push_scratch()
    }

    /// Adds the string in `scratch`, unless the budget is exhausted, and returns its index.
    fn push_scratch(&mut self) -> usize {
        let index = self.ends.len();
        self.memory.grow(size_of::<SortKey>());
        if budget::try_spend(Work::Values(4))
            && self
                .memory
                .try_reserve(&mut self.all, self.scratch.len(), 1)
            && self.memory.try_reserve(&mut self.ends, 1, size_of::<u32>())
        {
            self.all.extend_from_slice(self.scratch.as_bytes());
            self.ends.push(self.all.len() as u32);
        }
        index
    }

    fn get(&self, index: usize) -> &[u8] {
        let end = |index: usize| self.ends.get(index).map_or(0, |end| *end as usize);
        let start = index.checked_sub(1).map_or(0, end);
        let text = self.all.get(start..end(index));
        text.unwrap_or_default()
    }

    /// Sorts the strings: by the first four bytes, then each tie by the next four, and so on.
    /// Integers sort several times faster than strings.
    pub fn sorted(mut self) -> SortedStrings {
        self.scratch = String::new();
        let mut order: Vec<SortKey> = (0..self.ends.len() as u64).map(SortKey).collect();
        let mut unsorted = vec![(0..order.len(), 0)];
        while let Some((range, offset)) = unsorted.pop()
            && budget::try_spend(Work::Values(4 * range.len()))
        {
            if offset > 0 {
                // After the first round the strings are read out of order, which misses the CPU
                // cache.
                budget::spend(Work::Values(4 * range.len()));
            }
            let mut start = range.start;
            let keys = order.get_mut(range).unwrap_or_default();
            for key in keys.iter_mut() {
                let rest = self.get(key.index()).get(offset..);
                *key = key.with_prefix_of(rest.unwrap_or_default());
            }
            if !keys.is_sorted() {
                budget::spend(Work::Sort(keys.len()));
                keys.sort_unstable();
            }
            for tie in keys.chunk_by(|a, b| a.bytes() == b.bytes()) {
                if matches!(tie, [first, _, ..] if !first.is_at_end()) {
                    unsorted.push((start..start + tie.len(), offset + SortKey::BYTES));
                }
                start += tie.len();
            }
        }
        SortedStrings { pool: self, order }
    }
}

/// Four bytes of a string followed by its index, so that equal strings keep their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u64);

impl SortKey {
    const BYTES: usize = 4;

    /// Takes the first four bytes of `text`. Each is stored plus one, which leaves 0 for the end of
    /// the string. UTF-8 has no 0xff.
    fn with_prefix_of(self, text: &[u8]) -> SortKey {
        let byte = |at: usize| text.get(at).map_or(0, |byte| byte.wrapping_add(1));
        let bytes = u32::from_be_bytes([byte(0), byte(1), byte(2), byte(3)]);
        SortKey(u64::from(bytes) << 32 | self.index() as u64)
    }

    fn bytes(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn is_at_end(self) -> bool {
        self.bytes() as u8 == 0
    }

    fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// A [`StringPool`] in sorted order.
pub struct SortedStrings {
    pool: StringPool,
    order: Vec<SortKey>,
}

impl SortedStrings {
    /// Each string with its index, in sorted order.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], usize)> {
        let indices = self.order.iter().map(|key| key.index());
        indices.map_while(|index| {
            let text = self.pool.get(index);
            budget::try_spend(Work::Read(8 + text.len())).then_some((text, index))
        })
    }

    /// The lowest index that has this string.
    pub fn find(&self, text: &str) -> Option<usize> {
        let (among, bytes) = (self.order.len(), text.len());
        budget::spend(Work::Search { among, bytes });
        let order = |key: &SortKey| compare_bytes(self.pool.get(key.index()), text.as_bytes());
        let first = self.order.partition_point(|key| order(key).is_lt());
        let found = self.order.get(first).filter(|key| order(key).is_eq());
        found.map(|key| key.index())
    }

    /// For each index, the lowest index that has the same string.
    pub fn first_indices(&self) -> Vec<u32> {
        let mut first_indices = vec![0; self.order.len()];
        let mut first: Option<(&[u8], usize)> = None;
        for (text, index) in self.iter() {
            first = first.filter(|(earlier, _)| compare_bytes(earlier, text).is_eq());
            let (_, first_index) = first.get_or_insert((text, index));
            if let Some(slot) = first_indices.get_mut(index) {
                *slot = *first_index as u32;
            }
        }
        first_indices
    }
}

/// Compares two byte strings. They are short here, and in wasm a loop beats a call to `memcmp`.
pub fn compare_bytes(a: &[u8], b: &[u8]) -> Ordering {
    a.iter().cmp(b)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn words() -> impl Strategy<Value = Vec<String>> {
        prop::collection::vec("(aaaa)?[ab\\x00é]{0,5}", 0..40)
    }

    proptest! {
        #![proptest_config(field_guard_testkit::generate::seeded(500))]

        #[test]
        fn pooled_strings_sort_like_strings_and_equal_ones_keep_their_order(words in words()) {
            let mut pool = StringPool::default();
            for word in &words {
                pool.push(|out| out.push_str(word));
            }
            let pool = pool.sorted();
            let mut expected: Vec<_> = words.iter().map(String::as_bytes).zip(0..).collect();
            expected.sort();
            prop_assert_eq!(pool.iter().collect::<Vec<_>>(), expected);
            for (word, first) in words.iter().zip(pool.first_indices()) {
                let expected = words.iter().position(|other| other == word);
                prop_assert_eq!(pool.find(word), expected);
                prop_assert_eq!(Some(first as usize), expected);
            }
            prop_assert_eq!(pool.find("ac"), None);
        }

        #[test]
        fn exactly_the_prefixes_are_visited(mut words in words(), text in "(aaaa)?[ab]{0,5}") {
            words.sort();
            let mut words: Vec<&str> = words.iter().map(String::as_str).collect();
            let mut found = Vec::new();
            prefixes_of(text.as_bytes(), &words, |word| word.as_bytes(), |words| found.extend_from_slice(words));
            words.retain(|word| text.starts_with(word));
            prop_assert_eq!(found, words);
        }
    }
}
