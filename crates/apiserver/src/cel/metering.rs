//! The internal CEL functions through which a rewritten expression spends its budget.

use cel::common::types::{CelList, DYN_TYPE, INT_TYPE, LIST_TYPE, STRING_TYPE};
use cel::common::value::CowVal;
use cel::{DeclarationError, Env, ExecutionError};

use super::budget;
use super::values::{self, Content, STEPS_PER_ITEM, ValueRef, value_ref};

/// `@meter(value)` spends the cost of reading the value, and makes a new list or map cheap to copy.
pub const METER: &str = "@meter";
/// `@loop(range, steps)` spends the cost of every iteration in advance.
pub const LOOP: &str = "@loop";
/// `@prepay(function, operands)` spends the cost of a call before it is made, and returns the
/// operands.
pub const PREPAY: &str = "@prepay";
/// `@identical(a, b)` is true only if two values are equal and have the same types throughout.
pub const IDENTICAL: &str = "@identical";

type CallResult<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

/// Adds these functions to an environment.
pub fn declare(environment: &mut Env) -> Result<(), DeclarationError> {
    environment.add_overload(METER, METER, vec![DYN_TYPE], meter)?;
    environment.add_overload(LOOP, LOOP, vec![DYN_TYPE, INT_TYPE], prepay_loop)?;
    environment.add_overload(IDENTICAL, IDENTICAL, vec![DYN_TYPE, DYN_TYPE], identical)?;
    environment.add_overload(PREPAY, PREPAY, vec![STRING_TYPE, LIST_TYPE], prepay)
}

/// Whether one of the `cel` crate's functions can cost far more than the size of its operands.
pub fn needs_prepayment(function: &str) -> bool {
    let names = "distinct format indexOf join lastIndexOf lists.range replace sort split";
    names.split(' ').any(|name| name == function)
}

fn meter<'b, 'v>(mut operands: Vec<CowVal<'b, 'v>>) -> CallResult<'b, 'v> {
    let value = operands.remove(0);
    values::check_well_formed(value.as_ref())?;
    values::spend_on(value.as_ref())?;
    Ok(match values::shared(value.as_ref())? {
        Some(shared) => CowVal::Owned(shared),
        None => value,
    })
}

fn identical<'b, 'v>(operands: Vec<CowVal<'b, 'v>>) -> CallResult<'b, 'v> {
    let are_identical = values::are_identical(operands[0].as_ref(), operands[1].as_ref());
    Ok(CowVal::Owned(values::boolean(are_identical)))
}

fn prepay_loop<'b, 'v>(mut operands: Vec<CowVal<'b, 'v>>) -> CallResult<'b, 'v> {
    let range = operands.remove(0);
    if let (Some(sizer), ValueRef::Int(steps)) = (range.as_sizer(), value_ref(operands[0].as_ref()))
    {
        budget::spend(sizer.size().inner().saturating_mul(steps) as usize)?;
    }
    Ok(range)
}

fn prepay<'b, 'v>(mut arguments: Vec<CowVal<'b, 'v>>) -> CallResult<'b, 'v> {
    let operands = arguments.remove(1);
    if let (ValueRef::Text(function), Some(operands)) = (
        value_ref(arguments[0].as_ref()),
        operands.downcast_ref::<CelList>(),
    ) {
        let operands: Vec<_> = operands.iter().map(Box::as_ref).map(value_ref).collect();
        pay_for(function, &operands)?;
    }
    Ok(operands)
}

/// Spends what a call can cost at worst.
fn pay_for(function: &str, operands: &[ValueRef]) -> Result<(), budget::Exhausted> {
    use ValueRef::{Int, List, Text};
    let times = usize::saturating_mul;
    match (function, operands) {
        ("distinct", [List(list)]) => budget::spend(times(list.len(), list.steps_to_read())),
        ("format", [_, List(list)]) => values::spend_on_printing(*list, 0),
        ("sort", [List(list)]) => {
            let passes = list.len().max(1).ilog2() as usize;
            budget::spend(times(list.steps_to_read(), passes))
        }
        ("join", [List(list), Text(separator)]) => {
            budget::spend_on_bytes(times(list.len(), separator.len()))
        }
        ("indexOf" | "lastIndexOf", [Text(text), Text(part), ..]) => {
            budget::spend_on_bytes(times(text.len(), part.len().max(4)))
        }
        ("replace", [Text(text), Text(old), Text(new), ..]) => {
            budget::spend_on_bytes(times(text.matches(old).count(), new.len() + 4))
        }
        ("split", [Text(text), Text(separator), ..]) => {
            budget::spend(times(text.matches(separator).count(), STEPS_PER_ITEM))
        }
        ("lists.range", [Int(count)]) => {
            budget::spend(times((*count).max(0) as usize, STEPS_PER_ITEM))
        }
        _ => Ok(()),
    }
}
