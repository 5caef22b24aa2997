//! Tries many globs on many texts, without trying each on each.

use std::cmp::Reverse;

use super::Glob;
use crate::budget;
use crate::sorted::{Texts, in_order_of_text, prefixes_of};

/// Up to this many, trying each glob is the faster way.
const MOST_TRIED_IN_TURN: usize = 8;

/// A glob can match only a text that contains all of its literal runs. So each glob is filed under
/// the run that the fewest others share, and is tried only where a text contains that run.
pub struct GlobIndex<'g> {
    globs: &'g [Glob],
    /// By run, and then as listed. Empty for a short list.
    filed: Vec<Filed<'g>>,
}

#[derive(Clone, Copy)]
struct Filed<'g> {
    run: &'g str,
    glob: usize,
}

impl<'g> GlobIndex<'g> {
    pub fn new(globs: &'g [Glob]) -> Self {
        let filed = match globs.len() {
            ..=MOST_TRIED_IN_TURN => Vec::new(),
            _ => filed_by_rarest_run(globs),
        };
        GlobIndex { globs, filed }
    }

    /// The position of the first glob that matches.
    pub fn find(&self, text: &str) -> Option<usize> {
        if self.filed.is_empty() {
            return self.globs.iter().position(|glob| glob.matches(text));
        }
        let mut first: Option<usize> = None;
        let mut try_all = |candidates: &[Filed<'_>]| {
            let earlier = candidates
                .iter()
                .map(|it| it.glob)
                .take_while(|glob| first.is_none_or(|first| *glob < first));
            let mut matching =
                earlier.filter(|glob| self.globs.get(*glob).is_some_and(|it| it.matches(text)));
            first = matching.next().or(first);
        };
        // An empty text has one place too, where the empty run of a lone star is found.
        for start in budget::while_it_lasts(0..text.len().max(1)) {
            let rest = text.as_bytes().get(start..).unwrap_or_default();
            prefixes_of(rest, &self.filed, |it| it.run.as_bytes(), &mut try_all);
        }
        first
    }
}

fn filed_by_rarest_run(globs: &[Glob]) -> Vec<Filed<'_>> {
    let mut runs = Texts::default();
    for run in globs.iter().flat_map(Glob::runs) {
        runs.push(|out| out.push_str(run));
    }
    let firsts = runs.sorted().firsts();
    let mut shared_by = vec![0usize; firsts.len()];
    for first in &firsts {
        if let Some(count) = shared_by.get_mut(*first as usize) {
            *count += 1;
        }
    }

    let mut counts = firsts.iter().map(|first| shared_by.get(*first as usize));
    let mut filed = Vec::with_capacity(globs.len());
    for (position, glob) in globs.iter().enumerate() {
        let counted = glob.runs().zip(counts.by_ref());
        // Every text contains the empty run, and a longer run is found less often.
        let rarest =
            counted.min_by_key(|(run, count)| (run.is_empty(), *count, Reverse(run.len())));
        let run = rarest.map_or("", |(run, _)| run);
        filed.push(Filed {
            run,
            glob: position,
        });
    }
    in_order_of_text(&filed, |it| it.run)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(field_guard_testkit::generate::seeded(2000))]

        #[test]
        fn it_finds_what_trying_each_finds(
            patterns in prop::collection::vec("[abc]{0,3}\\*?[abcé]{1,3}\\*?|[ab*]{0,3}", 0..20),
            text in "[abcé]{0,6}",
        ) {
            let globs: Vec<Glob> = patterns.iter().map(|it| it.as_str().into()).collect();
            let expected = globs.iter().position(|glob| glob.matches(&text));
            prop_assert_eq!(GlobIndex::new(&globs).find(&text), expected);
        }
    }
}
