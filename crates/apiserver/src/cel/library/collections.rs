//! CEL functions on lists, sets and maps.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use cel::ExecutionError;
use cel::common::types::CelOptional;
use cel::common::value::{CowVal, Val};

use super::{CallError, CallResult, FunctionGroup, evaluation_error};
use crate::cel::budget;
use crate::cel::values::{
    Content, List, STEPS_PER_ITEM, ValueRef, are_equal, boolean, check_well_formed, copy_to_list,
    integer, item, list_of, map_of, optional, spend_on, value_ref,
};

/// `@keys(range)` returns the keys of a map, or the indexes of a list.
pub const KEYS: &str = "@keys";
/// `@merge(maps)` returns one map with the entries of a list of maps.
pub const MERGE: &str = "@merge";

/// The functions on lists, sets and maps.
pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "@keys @merge first isSorted last max min optional.unwrap sets.contains \
        sets.equivalent sets.intersects sum unwrapOpt",
    call,
};

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    Ok(match (function, operands) {
        (KEYS, [ValueRef::Map(map)]) => copy_to_list(map.elements())?,
        (_, [ValueRef::List(list)]) => {
            budget::spend(list.steps_to_read())?;
            call_on_list(function, list)?
        }
        ("sets.contains", [ValueRef::List(a), ValueRef::List(b)]) => boolean(has_all(a, b)?),
        ("sets.equivalent", [ValueRef::List(a), ValueRef::List(b)]) => {
            boolean(has_all(a, b)? && has_all(b, a)?)
        }
        ("sets.intersects", [ValueRef::List(a), ValueRef::List(b)]) => {
            boolean(has_any(a, b, true)?)
        }
        _ => return Err(CallError::WrongTypes),
    })
}

/// Evaluates a function whose only operand is a list.
fn call_on_list(function: &str, list: &List) -> CallResult {
    match function {
        KEYS => {
            budget::spend(list.len() * STEPS_PER_ITEM)?;
            Ok(list_of((0..list.len() as i64).map(integer).collect()))
        }
        MERGE => merge(list),
        "first" => Ok(optional(list.items().next().map(item).transpose()?)),
        "last" => Ok(optional(list.items().next_back().map(item).transpose()?)),
        "isSorted" => {
            for (earlier, later) in list.items().zip(list.items().skip(1)) {
                if order(earlier, later)? == Ordering::Greater {
                    return Ok(boolean(false));
                }
            }
            Ok(boolean(true))
        }
        "min" => min_or_max(list, Ordering::Less),
        "max" => min_or_max(list, Ordering::Greater),
        "sum" => sum(list),
        "optional.unwrap" | "unwrapOpt" => {
            let optionals = list
                .items()
                .filter_map(|element| element.downcast_ref::<CelOptional>());
            Ok(copy_to_list(optionals.filter_map(CelOptional::inner))?)
        }
        _ => Err(CallError::WrongTypes),
    }
}

/// Evaluates `list.indexOf(value)` or its like: an index, or -1. `choose` picks among the matches.
pub fn index_of<'b, 'v>(
    operands: &[CowVal],
    choose: fn(std::vec::IntoIter<i64>) -> Option<i64>,
) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let list = operands[0].downcast_ref::<List>();
    let items = list.into_iter().flat_map(|list| list.items());
    let found = (0..)
        .zip(items)
        .filter(|(_, element)| are_equal(*element, operands[1].as_ref()));
    let positions: Vec<_> = found.map(|(position, _)| position).collect();
    let position = choose(positions.into_iter()).unwrap_or(-1);
    Ok(CowVal::Owned(integer(position)))
}

fn has_all(list: &List, values: &List) -> Result<bool, ExecutionError> {
    has_any(list, values, false).map(|is_any_missing| !is_any_missing)
}

/// Whether any of `values` is in the list or, if `is_present` is false, missing from it.
fn has_any(list: &List, values: &List, is_present: bool) -> Result<bool, ExecutionError> {
    for value in values.items() {
        budget::spend(1)?;
        if list.has(value)? == is_present {
            return Ok(true);
        }
    }
    Ok(false)
}

fn order(left: &dyn Val, right: &dyn Val) -> Result<Ordering, CallError> {
    check_well_formed(left).and_then(|()| check_well_formed(right))?;
    let comparer = left.as_comparer().ok_or(CallError::WrongTypes)?;
    Ok(comparer.compare(right)?)
}

/// The first item that no other item beats, by comparing as `preferred` to it.
fn min_or_max(list: &List, preferred: Ordering) -> CallResult {
    let mut items = list.items();
    let mut best = items
        .next()
        .ok_or_else(|| evaluation_error("an empty list has no min or max"))?;
    for next in items {
        if order(next, best)? == preferred {
            best = next;
        }
    }
    Ok(item(best)?)
}

fn sum(list: &List) -> CallResult {
    let mut items = list.items();
    let mut total = items.next().map_or(Ok(integer(0)), item)?;
    for next in items {
        let sum = total.as_adder().ok_or(CallError::WrongTypes)?.add(next)?;
        let sum = item(sum.as_ref())?;
        total = sum;
    }
    Ok(total)
}

/// Evaluates [`MERGE`]. A key that is given twice is an error.
fn merge(maps: &List) -> CallResult {
    let mut merged = BTreeMap::new();
    for map in maps.items() {
        let ValueRef::Map(map) = value_ref(map) else {
            return Err(CallError::WrongTypes);
        };
        for (key, value) in &map.visible {
            spend_on(key.inner())?;
            if merged.insert(key.clone(), item(value.as_ref())?).is_some() {
                return Err(evaluation_error("two entries have the same key"));
            }
        }
    }
    Ok(map_of(merged))
}
