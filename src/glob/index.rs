//! An index for matching many globs against many strings without trying every pair.

use std::cmp::Reverse;

use super::Glob;
use crate::budget;
use crate::sorted::{StringPool, prefixes_of, sorted_by_string};

/// Up to this many globs, trying each one is faster than an index.
const MAX_UNINDEXED: usize = 8;

/// An index over a list of globs.
///
/// A glob can only match a string that contains all of its literal parts. So each glob is indexed
/// by the part that the fewest others share, and is only tried on strings that contain that part.
pub struct GlobIndex<'g> {
    globs: &'g [Glob],
    /// Sorted by literal part, and then by position. Empty for a short list.
    entries: Vec<IndexEntry<'g>>,
}

/// A glob's position in the list, with the literal part that it is indexed by.
#[derive(Clone, Copy)]
struct IndexEntry<'g> {
    part: &'g str,
    glob: usize,
}

impl<'g> GlobIndex<'g> {
    /// Indexes the globs.
    pub fn new(globs: &'g [Glob]) -> Self {
        let entries = match globs.len() {
            ..=MAX_UNINDEXED => Vec::new(),
            _ => index_by_rarest_part(globs),
        };
        GlobIndex { globs, entries }
    }

    /// The position of the first glob that matches.
    pub fn find(&self, text: &str) -> Option<usize> {
        if self.entries.is_empty() {
            return self.globs.iter().position(|glob| glob.matches(text));
        }
        let mut first: Option<usize> = None;
        let mut try_all = |candidates: &[IndexEntry<'_>]| {
            let earlier = candidates
                .iter()
                .map(|entry| entry.glob)
                .take_while(|glob| first.is_none_or(|first| *glob < first));
            let mut matching =
                earlier.filter(|glob| self.globs.get(*glob).is_some_and(|glob| glob.matches(text)));
            first = matching.next().or(first);
        };
        // An empty string has one position too, where the empty part of a lone `*` is found.
        for start in budget::until_exhausted(0..text.len().max(1)) {
            let rest = text.as_bytes().get(start..).unwrap_or_default();
            prefixes_of(
                rest,
                &self.entries,
                |entry| entry.part.as_bytes(),
                &mut try_all,
            );
        }
        first
    }
}

/// One entry for each glob, sorted by the part that the fewest other globs share.
fn index_by_rarest_part(globs: &[Glob]) -> Vec<IndexEntry<'_>> {
    let mut parts = StringPool::default();
    for part in globs.iter().flat_map(Glob::literal_parts) {
        parts.push(|out| out.push_str(part));
    }
    let first_indices = parts.sorted().first_indices();
    let mut shared_by = vec![0usize; first_indices.len()];
    for first in &first_indices {
        if let Some(count) = shared_by.get_mut(*first as usize) {
            *count += 1;
        }
    }

    let mut counts = first_indices
        .iter()
        .map(|first| shared_by.get(*first as usize));
    let mut entries = Vec::with_capacity(globs.len());
    for (position, glob) in globs.iter().enumerate() {
        let counted = glob.literal_parts().zip(counts.by_ref());
        // Every string contains the empty part, and a longer part is found less often.
        let rarest =
            counted.min_by_key(|(part, count)| (part.is_empty(), *count, Reverse(part.len())));
        let part = rarest.map_or("", |(part, _)| part);
        entries.push(IndexEntry {
            part,
            glob: position,
        });
    }
    sorted_by_string(&entries, |entry| entry.part)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(field_guard_testkit::generate::seeded(2000))]

        #[test]
        fn the_index_agrees_with_a_linear_search(
            patterns in prop::collection::vec("[abc]{0,3}\\*?[abcé]{1,3}\\*?|[ab*]{0,3}", 0..20),
            text in "[abcé]{0,6}",
        ) {
            let globs: Vec<Glob> = patterns.iter().map(|pattern| pattern.as_str().into()).collect();
            let expected = globs.iter().position(|glob| glob.matches(&text));
            prop_assert_eq!(GlobIndex::new(&globs).find(&text), expected);
        }
    }
}
