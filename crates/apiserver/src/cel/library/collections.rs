//! Functions of lists, sets and maps.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use cel::ExecutionError;
use cel::common::types::CelOptional;
use cel::common::value::Val;

use super::{Outcome, Part, Refusal, fails};
use crate::cel::budget;
use crate::cel::values::{
    Boxed, List, Map, STEPS_OF_AN_ITEM, View, are_equal, boolean, integer, item, refuse_malformed,
    spend_on, view,
};

/// The keys of a map, or the positions of a list.
pub const KEYS: &str = "@keys";
/// One map with the entries of a list of maps.
pub const MERGE: &str = "@merge";

pub const PART: Part = Part {
    names: "@keys @merge first isSorted last max min optional.unwrap sets.contains \
        sets.equivalent sets.intersects sum unwrapOpt",
    call,
};

fn call(function: &str, operands: &[View]) -> Outcome {
    Ok(match (function, operands) {
        (KEYS, [View::Map(map)]) => list_of(map.entries().keys().map(|it| it.inner()))?,
        (_, [View::List(list)]) => {
            budget::spend(list.steps_to_read())?;
            of_one_list(function, list)?
        }
        ("sets.contains", [View::List(a), View::List(b)]) => boolean(has_all(a, b)?),
        ("sets.equivalent", [View::List(a), View::List(b)]) => {
            boolean(has_all(a, b)? && has_all(b, a)?)
        }
        ("sets.intersects", [View::List(a), View::List(b)]) => boolean(has_any(a, b, true)?),
        _ => return Err(Refusal::WrongTypes),
    })
}

fn of_one_list(function: &str, list: &List) -> Outcome {
    let optional = |found: Option<&dyn Val>| -> Outcome {
        Ok(Box::new(CelOptional::from(found.map(item).transpose()?)))
    };
    match function {
        KEYS => {
            budget::spend(list.len() * STEPS_OF_AN_ITEM)?;
            Ok(Box::new(List::of(
                (0..list.len() as i64).map(integer).collect(),
            )))
        }
        MERGE => merge(list),
        "first" => optional(list.items().next()),
        "last" => optional(list.items().next_back()),
        "isSorted" => {
            for (earlier, later) in list.items().zip(list.items().skip(1)) {
                if order(earlier, later)? == Ordering::Greater {
                    return Ok(boolean(false));
                }
            }
            Ok(boolean(true))
        }
        "min" => extreme(list, Ordering::Less),
        "max" => extreme(list, Ordering::Greater),
        "sum" => sum(list),
        "optional.unwrap" | "unwrapOpt" => list_of(
            list.items()
                .filter_map(|it| it.downcast_ref::<CelOptional>()?.inner()),
        ),
        _ => Err(Refusal::WrongTypes),
    }
}

/// `choose` picks one of the positions at which the list has the value. It is -1 if there is none.
pub fn index_of(
    list: &dyn Val,
    value: &dyn Val,
    choose: fn(std::vec::IntoIter<i64>) -> Option<i64>,
) -> Boxed {
    let items = list
        .downcast_ref::<List>()
        .into_iter()
        .flat_map(List::items);
    let found = (0..).zip(items).filter(|(_, it)| are_equal(*it, value));
    let positions = Vec::from_iter(found.map(|(position, _)| position));
    integer(choose(positions.into_iter()).unwrap_or(-1))
}

fn list_of<'a>(items: impl Iterator<Item = &'a (dyn Val + 'static)>) -> Outcome {
    Ok(Box::new(List::of(
        items.map(item).collect::<Result<_, _>>()?,
    )))
}

fn has_all(list: &List, wanted: &List) -> Result<bool, ExecutionError> {
    has_any(list, wanted, false).map(|is_any_missing| !is_any_missing)
}

/// Whether any of `wanted` is in the list, or with `is_present` false, is missing from it.
fn has_any(list: &List, wanted: &List, is_present: bool) -> Result<bool, ExecutionError> {
    for value in wanted.items() {
        budget::spend(1)?;
        if list.has(value)? == is_present {
            return Ok(true);
        }
    }
    Ok(false)
}

fn order(left: &dyn Val, right: &dyn Val) -> Result<Ordering, Refusal> {
    refuse_malformed(left).and_then(|()| refuse_malformed(right))?;
    Ok(left
        .as_comparer()
        .ok_or(Refusal::WrongTypes)?
        .compare(right)?)
}

fn extreme(list: &List, better: Ordering) -> Outcome {
    let mut items = list.items();
    let mut best = items
        .next()
        .ok_or_else(|| fails("an empty list has no min or max"))?;
    for next in items {
        if order(next, best)? == better {
            best = next;
        }
    }
    Ok(item(best)?)
}

fn sum(list: &List) -> Outcome {
    let mut items = list.items();
    let mut total = items.next().map_or(Ok(integer(0)), item)?;
    for next in items {
        let sum = total.as_adder().ok_or(Refusal::WrongTypes)?.add(next)?;
        let sum = item(sum.as_ref())?;
        total = sum;
    }
    Ok(total)
}

fn merge(maps: &List) -> Outcome {
    let mut merged = BTreeMap::new();
    for map in maps.items() {
        let View::Map(map) = view(map) else {
            return Err(Refusal::WrongTypes);
        };
        for (key, value) in map.entries() {
            spend_on(key.inner())?;
            if merged.insert(key.clone(), item(value.as_ref())?).is_some() {
                return Err(fails("two entries have the same key"));
            }
        }
    }
    Ok(Box::new(Map::of(merged)))
}
