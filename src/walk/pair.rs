//! Matches the members of a stored container with those of the incoming one, by sorting.

use std::cmp::Ordering;
use std::ops::{ControlFlow, Range};

use super::Sides;
use crate::json::Node;
use crate::path::Pairing;
use crate::value::{Compare, Equivalence, push_text, scalar_text};

/// A list item and its position.
pub type Item<'a> = (usize, Node<'a>);

/// The members of two maps, by key.
pub fn members<'a>(maps: Sides<Node<'a>>) -> impl Iterator<Item = Sides<(&'a str, Node<'a>)>> {
    let sorted = |map: Option<Node<'a>>| map.map(Node::sorted_members).unwrap_or_default();
    merged(sorted(maps.old), sorted(maps.new), |a, b| a.0.cmp(b.0))
}

/// Visits the items of two lists. An item with no partner comes with its twin, if it has one:
/// an item of the same key that both lists hold.
pub fn items<'a>(
    lists: Sides<Node<'a>>,
    pairing: &Pairing,
    equivalence: Equivalence,
    mut visit: impl FnMut(Sides<Item<'a>>, Option<Node<'a>>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let numbered = |list: Option<Node<'a>>| list.into_iter().flat_map(Node::items).enumerate();
    if *pairing == Pairing::Position || lists.is_one_sided() {
        return merged(numbered(lists.old), numbered(lists.new), |_, _| {
            Ordering::Equal
        })
        .try_for_each(|item| visit(item, None));
    }
    let sorted = |list| SortedItems::new(list, pairing, equivalence);
    let (old, new) = (sorted(lists.old), sorted(lists.new));
    let mut last_paired: Option<(&str, Node<'a>)> = None;
    merged(old.iter(), new.iter(), |a, b| a.0.cmp(b.0)).try_for_each(|pair| {
        let latest = pair.latest().map(|(key, (_, item))| (key, item));
        let twin = if pair.is_one_sided() {
            last_paired.filter(|(key, _)| Some(*key) == latest.map(|(key, _)| key))
        } else {
            last_paired = latest;
            None
        };
        visit(
            pair.and_then(|(_, item)| Some(item)),
            twin.map(|(_, item)| item),
        )
    })
}

/// Joins two sorted runs, pairing what `order` calls equal.
fn merged<T>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
    order: impl Fn(&T, &T) -> Ordering,
) -> impl Iterator<Item = Sides<T>> {
    let (mut old, mut new) = (old.into_iter().peekable(), new.into_iter().peekable());
    std::iter::from_fn(move || {
        let order = match (old.peek(), new.peek()) {
            (None, None) => return None,
            (Some(old), Some(new)) => order(old, new),
            _ => Ordering::Equal,
        };
        Some(Sides::of(
            old.next_if(|_| order.is_le()),
            new.next_if(|_| order.is_ge()),
        ))
    })
}

/// A list's items by key, and those that share a key in order of appearance.
pub struct SortedItems<'a> {
    /// All keys in one allocation: a list may have a million.
    keys: String,
    items: Vec<(Range<usize>, Item<'a>)>,
}

impl<'a> SortedItems<'a> {
    pub fn new(list: Option<Node<'a>>, pairing: &Pairing, equivalence: Equivalence) -> Self {
        let all = list.into_iter().flat_map(Node::items);
        let mut keys = String::new();
        let mut items = Vec::with_capacity(all.clone().count());
        for (position, item) in all.enumerate() {
            let start = keys.len();
            push_key(item, pairing, equivalence, &mut keys);
            items.push((start..keys.len(), (position, item)));
        }
        // Keys are short, and in wasm a loop over bytes beats a call to `memcmp`.
        let key = |range: &Range<usize>| {
            keys.as_bytes()
                .get(range.clone())
                .unwrap_or_default()
                .iter()
        };
        // A stable sort would need half as much memory again.
        items.sort_unstable_by(|a, b| key(&a.0).cmp(key(&b.0)));
        for run in items.chunk_by_mut(|a, b| key(&a.0).eq(key(&b.0))) {
            run.sort_unstable_by_key(|(_, (position, _))| *position);
        }
        SortedItems { keys, items }
    }

    /// The first item with this key, as [`push_key`] writes it.
    pub fn find(&self, key: &str) -> Option<Item<'a>> {
        let index = self
            .items
            .partition_point(|(range, _)| self.key(range) < key);
        let (range, item) = self.items.get(index)?;
        (self.key(range) == key).then_some(*item)
    }

    fn iter(&self) -> impl Iterator<Item = (&str, Item<'a>)> {
        self.items
            .iter()
            .map(|(range, item)| (self.key(range), *item))
    }

    fn key(&self, range: &Range<usize>) -> &str {
        self.keys.get(range.clone()).unwrap_or_default()
    }
}

/// Writes what identifies an item under this pairing.
pub fn push_key(item: Node<'_>, pairing: &Pairing, equivalence: Equivalence, out: &mut String) {
    let Pairing::Keys(fields) = pairing else {
        return equivalence.push_fingerprint(item, out);
    };
    let by_text = equivalence.compare == Compare::Exact && !equivalence.zero_is_unset;
    for field in fields.iter() {
        if let Some(value) = item.at(field.split('.')) {
            match scalar_text(value).filter(|_| by_text) {
                Some(text) => push_text(&text, out),
                None => equivalence.push_fingerprint(value, out),
            }
        }
        out.push(',');
    }
}
