//! Finding and matching texts by sorting them, since hashing has no random seed in the module.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::budget::{self, Memory, Work};

/// The part of a sorted slice for which `order` says `Equal`.
pub fn equal_range<T>(sorted: &[T], order: impl Fn(&T) -> Ordering) -> &[T] {
    // Most slices are short, or all alike.
    match (sorted.first().map(&order), sorted.last().map(&order)) {
        (Some(Ordering::Equal), Some(Ordering::Equal)) => return sorted,
        (Some(Ordering::Greater) | None, _) | (_, Some(Ordering::Less)) => return &[],
        _ => {}
    }
    budget::spend(Work::Searched {
        among: sorted.len(),
        bytes: 0,
    });
    let (_, rest) = split_while(sorted, |it| order(it).is_lt());
    split_while(rest, |it| order(it).is_eq()).0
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

/// Visits the items that `text` starts with, those of one length together. The slice is sorted by
/// `text_of`.
pub fn prefixes_of<'s, 'b, T>(
    text: &[u8],
    mut sorted: &'s [T],
    text_of: impl Fn(&T) -> &'b [u8],
    mut visit: impl FnMut(&'s [T]),
) {
    let mut length = 0;
    while let (Some(first), Some(last)) = (sorted.first(), sorted.last()) {
        // What the first and the last have in common, all have. It needs no search.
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
        if !budget::affords(Work::Read(4 + length - start)) {
            return;
        }
        let (prefixes, longer) = split_while(sorted, |it| text_of(it).len() == length);
        if !prefixes.is_empty() {
            visit(prefixes);
        }
        let Some(next) = text.get(length) else { return };
        sorted = equal_range(longer, |it| text_of(it).get(length).cmp(&Some(next)));
        length += 1;
    }
}

/// For short lists. Each use of the standard sort adds about 7 kB to the module, and this far less.
pub fn short_list_in_order<T: Ord>(items: Vec<T>) -> Vec<T> {
    if items.is_sorted() {
        return items;
    }
    budget::spend(Work::Sorted(3 * items.len()));
    BinaryHeap::from(items).into_sorted_vec()
}

/// The items in the order of their texts, and those of one text as they were.
pub fn in_order_of_text<T: Copy>(items: &[T], text_of: impl Fn(&T) -> &str) -> Vec<T> {
    let mut texts = Texts::default();
    for item in items {
        texts.push(|out| out.push_str(text_of(item)));
    }
    let texts = texts.sorted();
    let in_order = texts.iter().filter_map(|(_, number)| items.get(number));
    in_order.copied().collect()
}

/// Texts in one allocation, numbered as they are added. A list may have a million keys.
#[derive(Default)]
pub struct Texts {
    all: Vec<u8>,
    ends: Vec<u32>,
    /// The text that is being added.
    draft: String,
    memory: Memory,
}

impl Texts {
    pub fn with_room_for(count: usize) -> Texts {
        let mut texts = Texts::default();
        // If the budget is spent, so is every push.
        let _ = texts
            .memory
            .make_room(&mut texts.ends, count, size_of::<u32>());
        texts
    }

    /// Adds what `write` writes, and returns its number.
    pub fn push(&mut self, write: impl FnOnce(&mut String)) -> usize {
        self.draft.clear();
        write(&mut self.draft);
        self.push_draft()
    }

    fn push_draft(&mut self) -> usize {
        let number = self.ends.len();
        self.memory.take(size_of::<Rank>());
        if budget::affords(Work::Values(4))
            && self.memory.make_room(&mut self.all, self.draft.len(), 1)
            && self.memory.make_room(&mut self.ends, 1, size_of::<u32>())
        {
            self.all.extend_from_slice(self.draft.as_bytes());
            self.ends.push(self.all.len() as u32);
        }
        number
    }

    fn get(&self, number: usize) -> &[u8] {
        let end = |number: usize| self.ends.get(number).map_or(0, |end| *end as usize);
        let start = number.checked_sub(1).map_or(0, end);
        let text = self.all.get(start..end(number));
        text.unwrap_or_default()
    }

    /// Sorts by the first four bytes, then each tie by the next four, and so on. Integers sort
    /// several times as fast as texts do.
    pub fn sorted(mut self) -> SortedTexts {
        self.draft = String::new();
        let mut order: Vec<Rank> = (0..self.ends.len() as u64).map(Rank).collect();
        let mut unsorted = vec![(0..order.len(), 0)];
        while let Some((range, offset)) = unsorted.pop()
            && budget::affords(Work::Values(4 * range.len()))
        {
            if offset > 0 {
                // After the first round the texts are read out of order, and miss the cache.
                budget::spend(Work::Values(4 * range.len()));
            }
            let mut start = range.start;
            let ranks = order.get_mut(range).unwrap_or_default();
            for rank in ranks.iter_mut() {
                let rest = self.get(rank.number()).get(offset..);
                *rank = rank.by(rest.unwrap_or_default());
            }
            if !ranks.is_sorted() {
                budget::spend(Work::Sorted(ranks.len()));
                ranks.sort_unstable();
            }
            for tie in ranks.chunk_by(|a, b| a.bytes() == b.bytes()) {
                if matches!(tie, [first, _, ..] if !first.is_at_end()) {
                    unsorted.push((start..start + tie.len(), offset + Rank::BYTES));
                }
                start += tie.len();
            }
        }
        SortedTexts { texts: self, order }
    }
}

/// Four bytes of a text and then its number, so that equal texts stay in the order of their numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u64);

impl Rank {
    const BYTES: usize = 4;

    /// Each byte counts one more than it is, which leaves 0 for "ended". UTF-8 has no 0xff.
    fn by(self, text: &[u8]) -> Rank {
        let byte = |at: usize| text.get(at).map_or(0, |byte| byte.wrapping_add(1));
        let bytes = u32::from_be_bytes([byte(0), byte(1), byte(2), byte(3)]);
        Rank(u64::from(bytes) << 32 | self.number() as u64)
    }

    fn bytes(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn is_at_end(self) -> bool {
        self.bytes() as u8 == 0
    }

    fn number(self) -> usize {
        self.0 as u32 as usize
    }
}

pub struct SortedTexts {
    texts: Texts,
    order: Vec<Rank>,
}

impl SortedTexts {
    /// Each text with its number, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], usize)> {
        let numbers = self.order.iter().map(|rank| rank.number());
        numbers.map_while(|number| {
            let text = self.texts.get(number);
            budget::affords(Work::Read(8 + text.len())).then_some((text, number))
        })
    }

    /// The lowest number that this text has.
    pub fn find(&self, text: &str) -> Option<usize> {
        let (among, bytes) = (self.order.len(), text.len());
        budget::spend(Work::Searched { among, bytes });
        let order = |rank: &Rank| compare(self.texts.get(rank.number()), text.as_bytes());
        let first = self.order.partition_point(|rank| order(rank).is_lt());
        let found = self.order.get(first).filter(|rank| order(rank).is_eq());
        found.map(|rank| rank.number())
    }

    /// For each number, the lowest one that has the same text.
    pub fn firsts(&self) -> Vec<u32> {
        let mut firsts = vec![0; self.order.len()];
        let mut first: Option<(&[u8], usize)> = None;
        for (text, number) in self.iter() {
            first = first.filter(|(earlier, _)| compare(earlier, text).is_eq());
            let (_, first_number) = first.get_or_insert((text, number));
            if let Some(slot) = firsts.get_mut(number) {
                *slot = *first_number as u32;
            }
        }
        firsts
    }
}

/// Texts here are short, and in wasm a loop over bytes beats a call to `memcmp`.
pub fn compare(a: &[u8], b: &[u8]) -> Ordering {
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
        fn texts_sort_as_strings_do_and_equal_ones_keep_their_order(words in words()) {
            let mut texts = Texts::default();
            for word in &words {
                texts.push(|out| out.push_str(word));
            }
            let texts = texts.sorted();
            let mut expected: Vec<_> = words.iter().map(String::as_bytes).zip(0..).collect();
            expected.sort();
            prop_assert_eq!(texts.iter().collect::<Vec<_>>(), expected);
            for (word, first) in words.iter().zip(texts.firsts()) {
                let expected = words.iter().position(|it| it == word);
                prop_assert_eq!(texts.find(word), expected);
                prop_assert_eq!(Some(first as usize), expected);
            }
            prop_assert_eq!(texts.find("ac"), None);
        }

        #[test]
        fn exactly_the_prefixes_are_visited(mut words in words(), text in "(aaaa)?[ab]{0,5}") {
            words.sort();
            let mut words: Vec<&str> = words.iter().map(String::as_str).collect();
            let mut found = Vec::new();
            prefixes_of(text.as_bytes(), &words, |it| it.as_bytes(), |it| found.extend_from_slice(it));
            words.retain(|word| text.starts_with(word));
            prop_assert_eq!(found, words);
        }
    }
}
