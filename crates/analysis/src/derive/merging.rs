//! Turns the denied changes for each path into as few entries as possible.

use std::collections::BTreeMap;

use super::entry::DerivedEntry;
use super::scale::ReplicasField;
use super::transitions;
use crate::crd_translation::{ChangeType, DeniedUpdate, PathPattern, ValueTest};

/// A path with more entries than this keeps them as they are, since each is tried with every other.
const MAX_ENTRIES_MERGED: usize = 40;

/// A denied change, with the message of the CRD's rule that denies it.
pub type DenialWithMessage<'m> = (DeniedUpdate, Option<&'m str>);

/// Returns the merged entries, in the order of their paths.
pub fn into_entries(
    denials: Vec<DenialWithMessage<'_>>,
    replicas: Option<&ReplicasField<'_>>,
) -> Vec<DerivedEntry> {
    let mut by_path: BTreeMap<PathPattern, Vec<DerivedEntry>> = BTreeMap::new();
    for (denial, message) in denials {
        for denial in split_on_empty_list(denial) {
            let entry = DerivedEntry::new(denial, message);
            by_path.entry(entry.path.clone()).or_default().push(entry);
        }
    }
    let merged = by_path.into_values().flat_map(|mut entries| {
        if entries.len() <= MAX_ENTRIES_MERGED {
            entries.sort_by(|a, b| a.options.denied.cmp(&b.options.denied));
            entries = transitions::fold(entries);
            // Three are tried first, since merging two of them would hide their default.
            while merge_three(&mut entries, replicas) || merge_two(&mut entries, replicas) {}
        }
        entries
    });
    merged.collect()
}

/// Splits "items may not be removed while the list is present" in two, because to a condition `[]` is
/// absent: one denial for a list that keeps some items, and one for a list that becomes empty. The same
/// goes for adding items.
fn split_on_empty_list(denial: DeniedUpdate) -> Vec<DeniedUpdate> {
    let adds_or_removes_an_item = denial.path.is_list_item()
        && matches!(denial.change, ChangeType::Added | ChangeType::Removed);
    let own_list = denial
        .when
        .iter()
        .find_map(|assertion| match assertion.as_test()? {
            (list, ValueTest::Present) if denial.path.is_child_of(&list.path) => Some(list.clone()),
            _ => None,
        });
    let Some(list) = own_list.filter(|_| adds_or_removes_an_item) else {
        return vec![denial];
    };
    let rest = denial.when.without(&list.present());
    let if_empty = DeniedUpdate {
        path: list.path.clone(),
        change: ChangeType::Modified,
        when: rest.with(list.is_not(ValueTest::NonEmpty)),
        ..denial.clone()
    };
    let when = rest.with(list.is(ValueTest::NonEmpty));
    vec![if_empty, DeniedUpdate { when, ..denial }]
}

/// Returns whether an entry that checks scale requests still can after a merge, which may give it a
/// condition on a field that those requests lack.
fn still_checks_scale(
    before: &DerivedEntry,
    after: &DerivedEntry,
    replicas: Option<&ReplicasField<'_>>,
) -> bool {
    replicas.is_none_or(|field| !field.is_guarded_by(before) || field.is_guarded_by(after))
}

/// Merges the first two entries that can be merged, and returns whether there were any.
fn merge_two(entries: &mut Vec<DerivedEntry>, replicas: Option<&ReplicasField<'_>>) -> bool {
    for kept in 0..entries.len() {
        for dropped in (0..entries.len()).filter(|&index| index != kept) {
            if let Some(merged) = entries[kept].merged_with(&entries[dropped])
                && still_checks_scale(&entries[kept], &merged, replicas)
                && still_checks_scale(&entries[dropped], &merged, replicas)
            {
                entries[kept] = merged;
                entries.remove(dropped);
                return true;
            }
        }
    }
    false
}

/// Merges the first three entries that amount to one with a default, and returns whether there were any.
fn merge_three(entries: &mut Vec<DerivedEntry>, replicas: Option<&ReplicasField<'_>>) -> bool {
    let denying = |change| -> Vec<usize> {
        (0..entries.len())
            .filter(|&index| entries[index].denies(change))
            .collect()
    };
    let [modifications, sets, unsets] =
        [ChangeType::Modified, ChangeType::Set, ChangeType::Unset].map(denying);
    for &kept in &modifications {
        for &set in &sets {
            for &unset in &unsets {
                if let Some(merged) =
                    entries[kept].merged_with_default(&entries[set], &entries[unset])
                    && still_checks_scale(&entries[kept], &merged, replicas)
                {
                    entries[kept] = merged;
                    entries.remove(set.max(unset));
                    entries.remove(set.min(unset));
                    return true;
                }
            }
        }
    }
    false
}
