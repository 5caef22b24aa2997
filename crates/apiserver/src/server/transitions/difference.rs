//! Finds the places at which the incoming value differs from the stored one.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::reads::Chain;
use crate::kinds::structural::{ListType, Place, Step, Structural};

const MOST_NAMED: usize = 4;
/// A list of scalars up to this length is clearer as a whole than item by item.
const MOST_ITEMS_AS_A_WHOLE: usize = 4;

/// What both objects have at one place.
#[derive(Clone, Copy)]
pub struct Sides<'v> {
    pub stored: Option<&'v Value>,
    pub incoming: Option<&'v Value>,
    pub schema: Option<Structural<'v>>,
}

impl Sides<'_> {
    pub fn at(self, key: &str) -> Self {
        Sides {
            stored: self.stored.and_then(|it| it.get(key)),
            incoming: self.incoming.and_then(|it| it.get(key)),
            schema: self.schema.and_then(|it| it.member(key)),
        }
    }
}

pub struct Difference<'v> {
    pub place: Place,
    pub values: Sides<'v>,
    /// Whether the values are items of the set at this place, rather than the place's own.
    pub is_in_set: bool,
}

#[derive(Default)]
pub struct Differences<'v> {
    pub first: Vec<Difference<'v>>,
    pub more: usize,
    place: Place,
}

impl<'v> Differences<'v> {
    /// Those in the parts that the chains lead to.
    pub fn along(chains: &[Chain], place: &Place, values: Sides<'v>) -> Self {
        let mut differences = Differences {
            place: place.clone(),
            ..Differences::default()
        };
        differences.compare(values, &Vec::from_iter(chains.iter().map(Vec::as_slice)));
        differences
    }

    fn compare(&mut self, values: Sides<'v>, chains: &[&[String]]) {
        if values.stored == values.incoming || chains.is_empty() {
            return;
        }
        let is_read_whole = chains.iter().any(|it| it.is_empty());
        match (values.stored, values.incoming) {
            (Some(Value::Object(_)), Some(Value::Object(_))) => self.members(values, chains),
            (None, Some(Value::Object(_))) if !is_read_whole => self.members(values, chains),
            (Some(Value::Array(stored)), Some(Value::Array(incoming))) => {
                self.items(values, stored, incoming)
            }
            _ => self.record(values, false),
        }
    }

    fn members(&mut self, values: Sides<'v>, chains: &[&[String]]) {
        let mut by_key: HashMap<&str, Vec<&[String]>> = HashMap::new();
        for (key, rest) in chains.iter().filter_map(|it| it.split_first()) {
            by_key.entry(key).or_default().push(rest);
        }
        let is_read_whole = chains.iter().any(|it| it.is_empty());
        let objects = [values.stored, values.incoming]
            .into_iter()
            .flatten()
            .filter_map(Value::as_object);
        for key in BTreeSet::from_iter(objects.flat_map(|it| it.keys())) {
            match by_key.get(key.as_str()) {
                _ if is_read_whole => self.inside(Step::Key(key.clone()), values.at(key), WHOLE),
                Some(chains) => self.inside(Step::Key(key.clone()), values.at(key), chains),
                None => {}
            }
        }
    }

    fn items(&mut self, list: Sides<'v>, stored: &'v [Value], incoming: &'v [Value]) {
        let schema = list.schema.and_then(Structural::items);
        let pair = |stored, incoming| Sides {
            stored,
            incoming,
            schema,
        };
        let is_brief = |items: &[Value]| {
            items.len() <= MOST_ITEMS_AS_A_WHOLE
                && !items.iter().any(|it| it.is_object() || it.is_array())
        };
        match list.schema.map_or(ListType::Atomic, Structural::list_type) {
            ListType::Map(keys) => {
                let named = |items: &'v [Value]| {
                    let step = |(position, it)| {
                        (
                            Step::keyed(it, &keys).unwrap_or(Step::Position(position)),
                            it,
                        )
                    };
                    Vec::from_iter(items.iter().enumerate().map(step))
                };
                let mut unpaired: HashMap<_, _> = named(stored).into_iter().collect();
                for (step, item) in named(incoming) {
                    let partner = unpaired.remove(&step);
                    self.inside(step, pair(partner, Some(item)), WHOLE);
                }
                for (step, item) in named(stored)
                    .into_iter()
                    .filter(|it| unpaired.contains_key(&it.0))
                {
                    self.inside(step, pair(Some(item), None), WHOLE);
                }
            }
            ListType::Set => {
                only_in(stored, incoming).for_each(|it| self.record(pair(Some(it), None), true));
                only_in(incoming, stored).for_each(|it| self.record(pair(None, Some(it)), true));
            }
            ListType::Atomic if is_brief(stored) && is_brief(incoming) => self.record(list, false),
            ListType::Atomic => {
                // Without the end that they share, one item more or less is one difference.
                let shared = stored
                    .iter()
                    .rev()
                    .zip(incoming.iter().rev())
                    .take_while(|(a, b)| a == b)
                    .count();
                let [stored, incoming] = [stored, incoming].map(|it| &it[..it.len() - shared]);
                for position in 0..stored.len().max(incoming.len()) {
                    let values = pair(stored.get(position), incoming.get(position));
                    self.inside(Step::Position(position), values, WHOLE);
                }
            }
        }
    }

    fn inside(&mut self, step: Step, values: Sides<'v>, chains: &[&[String]]) {
        self.place.push(step);
        self.compare(values, chains);
        self.place.pop();
    }

    fn record(&mut self, values: Sides<'v>, is_in_set: bool) {
        if self.first.len() == MOST_NAMED {
            self.more += 1;
        } else {
            let place = self.place.clone();
            self.first.push(Difference {
                place,
                values,
                is_in_set,
            });
        }
    }
}

const WHOLE: &[&[String]] = &[&[]];

fn only_in<'v>(items: &'v [Value], others: &'v [Value]) -> impl Iterator<Item = &'v Value> {
    let others: HashSet<&Value> = others.iter().collect();
    items.iter().filter(move |it| !others.contains(it))
}
