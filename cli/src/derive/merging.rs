//! Makes as few entries as it can of the refusals for each path.

use std::collections::BTreeMap;

use super::entry::Entry;
use super::scale::Count;
use super::transitions;
use field_guard_analysis::translation::{Change, Place, Refusal, Test};

/// Beyond this, a path's entries are left as they are, since each is tried with every other.
const MOST_ENTRIES_MERGED: usize = 40;

/// Each refusal comes with its remark. The entries are in the order of their paths.
pub fn entries<'r>(
    refusals: impl Iterator<Item = (Refusal, Option<&'r str>)>,
    count: Option<&Count<'_>>,
) -> Vec<Entry> {
    let mut by_place: BTreeMap<Place, Vec<Entry>> = BTreeMap::new();
    for (refusal, remark) in refusals {
        for refusal in with_empty_list_apart(refusal) {
            let entry = Entry::of(refusal, remark);
            by_place.entry(entry.place.clone()).or_default().push(entry);
        }
    }
    let merged = by_place.into_values().flat_map(|mut entries| {
        if entries.len() <= MOST_ENTRIES_MERGED {
            entries.sort_by(|a, b| a.options.refused.cmp(&b.options.refused));
            entries = transitions::folded(entries);
            // Three are tried first, since merging two of them would hide their fallback.
            while merge_three(&mut entries, count) || merge_two(&mut entries, count) {}
        }
        entries
    });
    merged.collect()
}

/// "Items may not go while the list is there" takes two entries, since to a condition `[]` is not
/// there: one for a list that keeps some items, and one for a list that is emptied.
fn with_empty_list_apart(refusal: Refusal) -> Vec<Refusal> {
    let is_of_an_item =
        matches!(refusal.change, Change::Added | Change::Removed) && refusal.place.is_item();
    let own_list = refusal.when.claims().find_map(|claim| match claim.test()? {
        (list, Test::Present) if is_of_an_item && refusal.place.parent()? == list.place => {
            Some(list.clone())
        }
        _ => None,
    });
    let Some(list) = own_list else {
        return vec![refusal];
    };
    let rest = refusal.when.without(|it| *it == list.is(Test::Present));
    let emptied = Refusal {
        place: list.place.clone(),
        change: Change::Modified,
        when: rest.with(list.is_not(Test::Filled)),
        ..refusal.clone()
    };
    let when = rest.with(list.is(Test::Filled));
    vec![emptied, Refusal { when, ..refusal }]
}

/// An entry that scale requests have to meet must not gain a condition that they cannot answer.
fn keeps_scale(before: &Entry, after: &Entry, count: Option<&Count<'_>>) -> bool {
    count.is_none_or(|it| !it.is_guarded_by(before) || it.is_guarded_by(after))
}

fn merge_two(entries: &mut Vec<Entry>, count: Option<&Count<'_>>) -> bool {
    let all = 0..entries.len();
    let pairs = all.clone().flat_map(|a| all.clone().map(move |b| (a, b)));
    let found = pairs.filter(|(a, b)| a != b).find_map(|(a, b)| {
        let merged = entries[a].merged_with(&entries[b])?;
        let is_fine = [a, b]
            .iter()
            .all(|it| keeps_scale(&entries[*it], &merged, count));
        is_fine.then_some((a, b, merged))
    });
    let Some((kept, dropped, merged)) = found else {
        return false;
    };
    entries[kept] = merged;
    entries.remove(dropped);
    true
}

fn merge_three(entries: &mut Vec<Entry>, count: Option<&Count<'_>>) -> bool {
    let refusing =
        |change| Vec::from_iter((0..entries.len()).filter(|it| entries[*it].refuses(change)));
    let [modified, set, unset] = [Change::Modified, Change::Set, Change::Unset].map(refusing);
    let others = Vec::from_iter(set.iter().flat_map(|b| unset.iter().map(move |c| (*b, *c))));
    let mut triples = modified
        .iter()
        .flat_map(|a| others.iter().map(move |(b, c)| (*a, *b, *c)));
    let found = triples.find_map(|(a, b, c)| {
        let merged = entries[a].with_fallback(&entries[b], &entries[c])?;
        keeps_scale(&entries[a], &merged, count).then_some((a, b, c, merged))
    });
    let Some((kept, b, c, merged)) = found else {
        return false;
    };
    entries[kept] = merged;
    entries.remove(b.max(c));
    entries.remove(b.min(c));
    true
}
