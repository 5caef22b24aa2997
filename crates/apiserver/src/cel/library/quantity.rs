//! CEL functions on quantities, such as `500m` and `2Gi`.

use super::{CallError, CallResult, FunctionGroup, evaluation_error, opaque, unsupported};
use crate::cel::values::{Opaque, ValueRef, boolean, double, integer};
use crate::quantity::{Quantity, QuantityError};

/// The functions on quantities.
pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "add asApproximateFloat asInteger isInteger isQuantity quantity sign sub",
    call,
};

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    match (function, operands) {
        ("isQuantity", [ValueRef::Text(text)]) => {
            let is_invalid = matches!(Quantity::parse(text), Err(QuantityError::Invalid));
            Ok(boolean(!is_invalid))
        }
        ("quantity", [ValueRef::Text(text)]) => match Quantity::parse(text) {
            Ok(quantity) => opaque(Opaque::Quantity(quantity)),
            Err(QuantityError::Invalid) => Err(evaluation_error("a value is not a quantity")),
            Err(QuantityError::TooLarge) => Err(too_large()),
        },
        (_, [ValueRef::Opaque(Opaque::Quantity(quantity)), rest @ ..]) => {
            call_method(*quantity, function, rest)
        }
        _ => Err(CallError::WrongTypes),
    }
}

fn call_method(quantity: Quantity, function: &str, operands: &[ValueRef]) -> CallResult {
    match (function, operands) {
        ("sign", []) => Ok(integer(quantity.signum())),
        ("isInteger", []) => Ok(boolean(quantity.as_integer().is_some())),
        ("asInteger", []) => quantity
            .as_integer()
            .map(integer)
            .ok_or_else(|| evaluation_error("a quantity is not an integer")),
        ("asApproximateFloat", []) => Ok(double(quantity.as_f64())),
        ("add", [other]) => checked(quantity.checked_add(as_quantity(other)?)),
        ("sub", [other]) => checked(quantity.checked_sub(as_quantity(other)?)),
        _ => Err(CallError::WrongTypes),
    }
}

/// An operand that is a quantity or an integer.
fn as_quantity(operand: &ValueRef) -> Result<Quantity, CallError> {
    match operand {
        ValueRef::Opaque(Opaque::Quantity(quantity)) => Ok(*quantity),
        ValueRef::Int(integer) => Ok(Quantity::from(*integer)),
        _ => Err(CallError::WrongTypes),
    }
}

/// The result of a sum or a difference, which is `None` if it has overflowed.
fn checked(result: Option<Quantity>) -> CallResult {
    opaque(Opaque::Quantity(result.ok_or_else(too_large)?))
}

fn too_large() -> CallError {
    unsupported("a quantity of so many digits")
}
