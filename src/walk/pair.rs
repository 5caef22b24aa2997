//! Pairs the children of a stored map or list with those of the incoming one, by sorting.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::OldNew;
use crate::budget::{self, MemoryReservation, Work};
use crate::json::{BYTES_PER_JSON_REF, JsonRef};
use crate::path::Pairing;
use crate::sorted::{SortedStrings, StringPool, compare_bytes};
use crate::value::{Equivalence, scalar_text, write_quoted};

/// A list item.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    /// Its position in the list.
    pub position: usize,
    /// Its value.
    pub value: JsonRef<'a>,
}

/// A list item, paired across the stored and the incoming list.
pub struct ItemPair<'a> {
    /// The item in each list.
    pub item: OldNew<Item<'a>>,
    /// If this unpaired item repeats a list key, the paired item with that key.
    pub duplicate_of: Option<OldNew<JsonRef<'a>>>,
}

/// The members of two maps, paired by key.
pub fn members<'a>(
    maps: OldNew<JsonRef<'a>>,
) -> impl Iterator<Item = (&'a str, OldNew<JsonRef<'a>>)> {
    let sorted = |map: Option<JsonRef<'a>>| map.map(JsonRef::sorted_members).unwrap_or_default();
    let by_key = |(a, _): &(&str, _), (b, _): &(&str, _)| compare_bytes(a.as_bytes(), b.as_bytes());
    merged(sorted(maps.old), sorted(maps.new), by_key).filter_map(|member| {
        let (key, _) = member.new_or_old()?;
        Some((key, member.map(|(_, value)| value)))
    })
}

/// Visits the paired items of two lists. They are paired by what `push_key` writes, or by position
/// if the pairing says so or only one list exists.
pub fn items<'a>(
    lists: OldNew<JsonRef<'a>>,
    pairing: &Pairing,
    push_key: &dyn Fn(JsonRef<'a>, &mut String),
    mut visit: impl FnMut(ItemPair<'a>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    if *pairing == Pairing::Position || lists.has_only_one() {
        let in_step = |_: &Item<'a>, _: &Item<'a>| Ordering::Equal;
        return merged(numbered(lists.old), numbered(lists.new), in_step).try_for_each(|item| {
            let duplicate_of = None;
            visit(ItemPair { item, duplicate_of })
        });
    }
    let sorted = |list| SortedItems::by(list, push_key);
    let (old, new) = (sorted(lists.old), sorted(lists.new));
    // Items with the same key pair in order, so any left over come right after the last pair.
    let mut last_paired: Option<OldNew<Keyed<'_, 'a>>> = None;
    for keyed in merged(old.iter(), new.iter(), |a, b| compare_bytes(a.key, b.key)) {
        let duplicate_of = if keyed.has_only_one() {
            let shares_key = |pair: &OldNew<Keyed<'_, 'a>>| {
                let both = keyed.new_or_old().zip(pair.new_or_old());
                both.is_some_and(|(own, other)| compare_bytes(own.key, other.key).is_eq())
            };
            last_paired = last_paired.filter(shares_key);
            last_paired.map(|pair| pair.map(|keyed| keyed.item.value))
        } else {
            last_paired = Some(keyed);
            None
        };
        let item = keyed.map(|keyed| keyed.item);
        visit(ItemPair { item, duplicate_of })?;
    }
    ControlFlow::Continue(())
}

fn numbered(list: Option<JsonRef<'_>>) -> impl Iterator<Item = Item<'_>> {
    let values = list.into_iter().flat_map(JsonRef::items).enumerate();
    values.map(|(position, value)| Item { position, value })
}

/// Merges two sorted sequences, pairing the items that `order` finds equal.
fn merged<T>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
    order: impl Fn(&T, &T) -> Ordering,
) -> impl Iterator<Item = OldNew<T>> {
    let (mut old, mut new) = (old.into_iter().peekable(), new.into_iter().peekable());
    std::iter::from_fn(move || {
        let order = match (old.peek(), new.peek()) {
            (None, None) => return None,
            (Some(old), Some(new)) => order(old, new),
            _ => Ordering::Equal,
        };
        let next = OldNew::of(
            old.next_if(|_| order.is_le()),
            new.next_if(|_| order.is_ge()),
        );
        budget::try_spend(Work::Values(3)).then_some(next)
    })
}

/// A list item with its key.
#[derive(Clone, Copy)]
struct Keyed<'k, 'a> {
    key: &'k [u8],
    item: Item<'a>,
}

/// A list's items, sorted by key. Items with the same key keep their order.
pub struct SortedItems<'a> {
    keys: SortedStrings,
    values: Vec<JsonRef<'a>>,
    _memory: MemoryReservation,
}

impl<'a> SortedItems<'a> {
    /// Sorts a list's items by their keys under a pairing.
    pub fn new(list: Option<JsonRef<'a>>, pairing: &Pairing, equivalence: Equivalence) -> Self {
        SortedItems::by(list, &|item, out| push_key(item, pairing, equivalence, out))
    }

    /// Sorts a list's items by what `push_key` writes for each.
    fn by(list: Option<JsonRef<'a>>, push_key: &dyn Fn(JsonRef<'a>, &mut String)) -> Self {
        let all = list.into_iter().flat_map(JsonRef::items);
        let count = all.clone().count();
        let _memory = MemoryReservation::new(count * BYTES_PER_JSON_REF);
        let (mut keys, mut values) = (StringPool::with_capacity(count), Vec::with_capacity(count));
        for value in all {
            keys.push(|out| push_key(value, out));
            values.push(value);
        }
        SortedItems {
            keys: keys.sorted(),
            values,
            _memory,
        }
    }

    /// The first item with this key, as [`push_key`] writes it.
    pub fn find(&self, key: &str) -> Option<Item<'a>> {
        self.at(self.keys.find(key)?)
    }

    fn iter(&self) -> impl Iterator<Item = Keyed<'_, 'a>> {
        self.keys.iter().filter_map(|(key, position)| {
            let item = self.at(position)?;
            Some(Keyed { key, item })
        })
    }

    fn at(&self, position: usize) -> Option<Item<'a>> {
        let value = *self.values.get(position)?;
        Some(Item { position, value })
    }
}

/// Appends the key that identifies an item under a pairing.
pub fn push_key(item: JsonRef<'_>, pairing: &Pairing, equivalence: Equivalence, out: &mut String) {
    let Pairing::Keys(fields) = pairing else {
        return equivalence.write_canonical_form(item, out);
    };
    // `[port=80]` selects both 80 and "80", so they are one key.
    let by_text = equivalence == Equivalence::default();
    for field in fields.iter() {
        budget::spend(Work::Read(60 + field.len()));
        if let Some(value) = item.at(field.split('.')) {
            match scalar_text(value).filter(|_| by_text) {
                Some(text) => write_quoted(&text, out),
                None => equivalence.write_canonical_form(value, out),
            }
        }
        out.push(',');
    }
}
