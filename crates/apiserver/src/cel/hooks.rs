//! The functions through which a rewritten expression pays for its work.

use cel::common::types::{CelList, DYN_TYPE, INT_TYPE, LIST_TYPE, STRING_TYPE};
use cel::common::value::CowVal;
use cel::{DeclarationError, Env, ExecutionError};

use super::budget;
use super::values::{self, View, view};

/// `@meter(value)` pays for the value's text, and makes a new list or map cheap to copy.
pub const METER: &str = "@meter";
/// `@loop(range, steps)` pays for each round in advance.
pub const LOOP: &str = "@loop";
/// `@afford(function, operands)` pays for a call before it is made, and gives the operands back.
pub const AFFORD: &str = "@afford";
/// `@identical(a, b)` is true only of two values that are the same in every way.
pub const IDENTICAL: &str = "@identical";

type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

pub fn declare(environment: &mut Env) -> Result<(), DeclarationError> {
    environment.add_overload(METER, METER, vec![DYN_TYPE], meter)?;
    environment.add_overload(LOOP, LOOP, vec![DYN_TYPE, INT_TYPE], pay_for_loop)?;
    environment.add_overload(IDENTICAL, IDENTICAL, vec![DYN_TYPE, DYN_TYPE], identical)?;
    environment.add_overload(AFFORD, AFFORD, vec![STRING_TYPE, LIST_TYPE], afford)
}

/// Whether one of the crate's functions can take or make far more than the size of its operands.
pub fn is_costly(function: &str) -> bool {
    matches!(
        function,
        "distinct"
            | "format"
            | "indexOf"
            | "join"
            | "lastIndexOf"
            | "lists.range"
            | "replace"
            | "sort"
            | "split"
    )
}

fn meter<'b, 'v>(mut operands: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let value = operands.remove(0);
    values::refuse_malformed(value.as_ref())?;
    values::spend_on(value.as_ref())?;
    Ok(match values::shared(value.as_ref())? {
        Some(shared) => CowVal::Owned(shared),
        None => value,
    })
}

fn identical<'b, 'v>(operands: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let are_identical = values::are_identical(operands[0].as_ref(), operands[1].as_ref());
    Ok(CowVal::Owned(values::boolean(are_identical)))
}

fn pay_for_loop<'b, 'v>(mut operands: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let range = operands.remove(0);
    if let (Some(sizer), View::Int(steps)) = (range.as_sizer(), view(operands[0].as_ref())) {
        budget::spend(sizer.size().inner().saturating_mul(steps) as usize)?;
    }
    Ok(range)
}

fn afford<'b, 'v>(mut arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let operands = arguments.remove(1);
    if let (View::Text(function), Some(operands)) = (
        view(arguments[0].as_ref()),
        operands.downcast_ref::<CelList>(),
    ) {
        pay_for(
            function,
            &Vec::from_iter(operands.iter().map(|it| view(it.as_ref()))),
        )?;
    }
    Ok(operands)
}

fn pay_for(function: &str, operands: &[View]) -> Result<(), budget::Exhausted> {
    use View::{Int, List, Text};
    let times = usize::saturating_mul;
    match (function, operands) {
        ("distinct", [List(list)]) => budget::spend(times(list.len(), list.steps_to_read())),
        ("format", [_, List(list)]) => values::spend_on_printing(*list, 0),
        ("sort", [List(list)]) => budget::spend(times(
            list.steps_to_read(),
            list.len().max(1).ilog2() as usize,
        )),
        ("join", [List(list), Text(glue)]) => budget::spend_on_bytes(times(list.len(), glue.len())),
        ("indexOf" | "lastIndexOf", [Text(text), Text(part), ..]) => {
            budget::spend_on_bytes(times(text.len(), part.len().max(4)))
        }
        ("replace", [Text(text), Text(old), Text(new), ..]) => {
            budget::spend_on_bytes(times(text.matches(old).count(), new.len() + 4))
        }
        ("split", [Text(text), Text(separator), ..]) => budget::spend(times(
            text.matches(separator).count(),
            values::STEPS_OF_AN_ITEM,
        )),
        ("lists.range", [Int(count)]) => {
            budget::spend(times((*count).max(0) as usize, values::STEPS_OF_AN_ITEM))
        }
        _ => Ok(()),
    }
}
