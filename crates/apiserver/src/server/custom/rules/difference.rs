//! Finds the fields in which the incoming value differs from the stored one.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::fields_read::FieldChain;
use crate::json::ValueExt;
use crate::{FieldPath, ListType, PathSegment, Schema};

/// How many differences a message lists. The rest are counted.
const MAX_LISTED: usize = 4;
/// A list of scalars up to this length is shown whole, which is clearer than item by item.
const MAX_SHORT_LIST_ITEMS: usize = 4;
/// The chains of a rule that reads all of a value.
const WHOLE_VALUE: &[&[String]] = &[&[]];

/// The stored and the incoming value of one field, and its schema.
#[derive(Clone, Copy)]
pub struct ValuePair<'v> {
    pub stored: Option<&'v Value>,
    pub incoming: Option<&'v Value>,
    pub schema: Option<Schema<'v>>,
}

impl ValuePair<'_> {
    /// The pair for a field of these values.
    pub fn at(self, key: &str) -> Self {
        ValuePair {
            stored: self.stored.and_then(|stored| stored.get(key)),
            incoming: self.incoming.and_then(|incoming| incoming.get(key)),
            schema: self.schema.and_then(|schema| schema.child(key)),
        }
    }
}

/// One field whose value differs.
pub struct Difference<'v> {
    pub path: FieldPath,
    pub values: ValuePair<'v>,
    /// Whether the values are items of the set at this path, and not the field's own values.
    pub is_in_set: bool,
}

/// The first few differences, and the number of the others.
#[derive(Default)]
pub struct Differences<'v> {
    /// The differences that a message lists.
    pub first: Vec<Difference<'v>>,
    /// How many others there are.
    pub more: usize,
    /// The path of the values that are being compared.
    path: FieldPath,
}

impl<'v> Differences<'v> {
    /// Finds the differences in the fields that a rule reads.
    pub fn find(chains: &[FieldChain], path: &FieldPath, values: ValuePair<'v>) -> Self {
        let mut differences = Differences {
            path: path.clone(),
            ..Differences::default()
        };
        let chains: Vec<_> = chains.iter().map(Vec::as_slice).collect();
        differences.compare(values, &chains);
        differences
    }

    /// Records the differences in the parts of two values that `chains` lead to.
    fn compare(&mut self, values: ValuePair<'v>, chains: &[&[String]]) {
        if chains.is_empty() || values.stored == values.incoming {
            return;
        }
        let is_read_whole = chains.iter().any(|chain| chain.is_empty());
        match (values.stored, values.incoming) {
            (Some(Value::Object(_)), Some(Value::Object(_))) => self.members(values, chains),
            (None, Some(Value::Object(_))) if !is_read_whole => self.members(values, chains),
            (Some(Value::Array(stored)), Some(Value::Array(incoming))) => {
                self.items(values, stored, incoming)
            }
            _ => self.record(values, false),
        }
    }

    /// Compares two maps, key by key.
    fn members(&mut self, values: ValuePair<'v>, chains: &[&[String]]) {
        let mut by_key: HashMap<&str, Vec<&[String]>> = HashMap::new();
        for (key, rest) in chains.iter().filter_map(|chain| chain.split_first()) {
            by_key.entry(key).or_default().push(rest);
        }
        let is_read_whole = chains.iter().any(|chain| chain.is_empty());
        let objects = values.stored.into_iter().chain(values.incoming);
        let keys: BTreeSet<_> = objects
            .flat_map(Value::members)
            .map(|(key, _)| key)
            .collect();
        for key in keys {
            let chains = match by_key.get(key.as_str()) {
                _ if is_read_whole => WHOLE_VALUE,
                Some(chains) => chains,
                None => continue,
            };
            self.compare_child(PathSegment::Field(key.clone()), values.at(key), chains);
        }
    }

    /// Compares two lists, and pairs their items as the list type says.
    fn items(&mut self, list: ValuePair<'v>, stored: &'v [Value], incoming: &'v [Value]) {
        let schema = list.schema.and_then(Schema::items);
        let pair = |stored, incoming| ValuePair {
            stored,
            incoming,
            schema,
        };
        let is_short = |items: &[Value]| {
            items.len() <= MAX_SHORT_LIST_ITEMS
                && !items.iter().any(|item| item.is_object() || item.is_array())
        };
        match list.schema.map_or(&ListType::Atomic, Schema::list_type) {
            ListType::Map(keys) => {
                let keyed = |items: &'v [Value]| {
                    items.iter().enumerate().map(|(position, item)| {
                        let segment = PathSegment::keyed(item, keys);
                        (segment.unwrap_or(PathSegment::Index(position)), item)
                    })
                };
                let mut unpaired: HashMap<_, _> = keyed(stored).collect();
                for (segment, item) in keyed(incoming) {
                    let stored_item = unpaired.remove(&segment);
                    self.compare_child(segment, pair(stored_item, Some(item)), WHOLE_VALUE);
                }
                for (segment, item) in keyed(stored).filter(|(key, _)| unpaired.contains_key(key)) {
                    self.compare_child(segment, pair(Some(item), None), WHOLE_VALUE);
                }
            }
            ListType::Set => {
                only_in(stored, incoming)
                    .for_each(|item| self.record(pair(Some(item), None), true));
                only_in(incoming, stored)
                    .for_each(|item| self.record(pair(None, Some(item)), true));
            }
            ListType::Atomic if is_short(stored) && is_short(incoming) => self.record(list, false),
            ListType::Atomic => {
                // With their common suffix removed, one inserted or deleted item is one difference.
                let from_end = stored.iter().rev().zip(incoming.iter().rev());
                let shared = from_end.take_while(|(a, b)| a == b).count();
                let [stored, incoming] =
                    [stored, incoming].map(|items| &items[..items.len() - shared]);
                for position in 0..stored.len().max(incoming.len()) {
                    let values = pair(stored.get(position), incoming.get(position));
                    self.compare_child(PathSegment::Index(position), values, WHOLE_VALUE);
                }
            }
        }
    }

    fn compare_child(&mut self, segment: PathSegment, values: ValuePair<'v>, chains: &[&[String]]) {
        self.path.push(segment);
        self.compare(values, chains);
        self.path.pop();
    }

    /// Adds a difference at the current path.
    fn record(&mut self, values: ValuePair<'v>, is_in_set: bool) {
        if self.first.len() == MAX_LISTED {
            self.more += 1;
        } else {
            let path = self.path.clone();
            self.first.push(Difference {
                path,
                values,
                is_in_set,
            });
        }
    }
}

/// The items that `others` lacks.
fn only_in<'v>(items: &'v [Value], others: &'v [Value]) -> impl Iterator<Item = &'v Value> {
    let others: HashSet<&Value> = others.iter().collect();
    items.iter().filter(move |item| !others.contains(item))
}
