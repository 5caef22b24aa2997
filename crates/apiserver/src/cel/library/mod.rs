//! The functions that Kubernetes adds to CEL, and the standard ones that the `cel` crate lacks.

mod collections;
mod named_format;
mod network;
mod pattern;
mod quantity;
mod url;
mod version;

use std::cell::Cell;
use std::cmp::Ordering;

use cel::common::types::{CelList, DYN_TYPE, LIST_TYPE, STRING_TYPE, Type};
use cel::common::value::CowVal;
use cel::{DeclarationError, Env, ExecutionError};

use super::values::{
    self, BoxedVal, CIDR_TYPE, IP_TYPE, Opaque, ValueRef, boolean, integer, value_ref,
};

pub use collections::{KEYS, MERGE};

/// `@library(function, operands)` replaces each call of a function in this module. A method's
/// receiver is its first operand.
pub const CALL: &str = "@library";

/// The result of one of these functions.
type CallResult = Result<BoxedVal, CallError>;

/// Why a function has no result.
enum CallError {
    /// No overload takes these operands.
    WrongTypes,
    Error(ExecutionError),
}

impl<E: Into<ExecutionError>> From<E> for CallError {
    fn from(error: E) -> Self {
        CallError::Error(error.into())
    }
}

/// Related functions: their names, separated by spaces, and the Rust function that evaluates them.
struct FunctionGroup {
    names: &'static str,
    call: fn(&str, &[ValueRef]) -> CallResult,
}

const COMPARISONS: FunctionGroup = FunctionGroup {
    names: "compareTo isGreaterThan isLessThan",
    call: compare,
};

const GROUPS: [FunctionGroup; 8] = [
    COMPARISONS,
    collections::FUNCTIONS,
    named_format::FUNCTIONS,
    network::FUNCTIONS,
    pattern::FUNCTIONS,
    quantity::FUNCTIONS,
    url::FUNCTIONS,
    version::FUNCTIONS,
];

thread_local! {
    /// The unsupported feature that an evaluation needed. It is kept apart from the error, which a
    /// rule may ignore or replace.
    static UNSUPPORTED: Cell<Option<String>> = const { Cell::new(None) };
}

/// Whether this module implements a function.
pub fn has(function: &str) -> bool {
    group_of(function).is_some()
}

/// Takes the feature that the last evaluation needed, and that only the API server has.
pub fn take_unsupported() -> Option<String> {
    UNSUPPORTED.take()
}

/// Adds this module's functions and types to an environment.
pub fn declare(environment: &mut Env) -> Result<(), DeclarationError> {
    environment.add_overload(CALL, CALL, vec![STRING_TYPE, LIST_TYPE], dispatch)?;
    // The crate has functions of these names for other types.
    let item = || vec![DYN_TYPE];
    environment.add_member_overload("indexOf", "@first", LIST_TYPE, item(), |args| {
        collections::index_of(&args, Iterator::min)
    })?;
    environment.add_member_overload("lastIndexOf", "@last", LIST_TYPE, item(), |args| {
        collections::index_of(&args, Iterator::max)
    })?;
    for name in [IP_TYPE, CIDR_TYPE] {
        environment.add_type(Type::new_opaque_type(name))?;
        environment.add_overload("string", name, vec![Type::new_opaque_type(name)], |args| {
            let text = network::to_string(value_ref(args[0].as_ref()));
            let wrong_type = || values::wrong_types("string", [args[0].as_ref()]);
            text.map(|string| CowVal::Owned(values::text(string)))
                .ok_or_else(wrong_type)
        })?;
    }
    Ok(())
}

fn group_of(function: &str) -> Option<FunctionGroup> {
    GROUPS
        .into_iter()
        .find(|group| group.names.split(' ').any(|name| name == function))
}

/// Evaluates [`CALL`].
fn dispatch<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let (ValueRef::Text(function), Some(operands)) = (
        value_ref(arguments[0].as_ref()),
        arguments[1].downcast_ref::<CelList>(),
    ) else {
        return Err(ExecutionError::MissingArgumentOrTarget);
    };
    let operands = || operands.iter().map(Box::as_ref);
    let values: Vec<_> = operands().map(value_ref).collect();
    let group = group_of(function).ok_or(CallError::WrongTypes);
    match group.and_then(|group| (group.call)(function, &values)) {
        Ok(value) => Ok(CowVal::Owned(value)),
        Err(CallError::WrongTypes) => Err(values::wrong_types(function, operands())),
        Err(CallError::Error(error)) => Err(error),
    }
}

/// Compares two quantities, or two versions.
fn compare(function: &str, operands: &[ValueRef]) -> CallResult {
    let [ValueRef::Opaque(left), ValueRef::Opaque(right)] = operands else {
        return Err(CallError::WrongTypes);
    };
    let order = match (left, right) {
        (Opaque::Quantity(a), Opaque::Quantity(b)) => a.cmp(b),
        (Opaque::Semver(a), Opaque::Semver(b)) => a.cmp(b),
        _ => return Err(CallError::WrongTypes),
    };
    Ok(match function {
        "isGreaterThan" => boolean(order == Ordering::Greater),
        "isLessThan" => boolean(order == Ordering::Less),
        _ => integer(order as i64),
    })
}

/// An opaque value as the result of a call.
fn opaque(value: Opaque) -> CallResult {
    Ok(Box::new(value))
}

/// An error that the API server would have too.
fn evaluation_error(cause: impl ToString) -> CallError {
    ExecutionError::function_error(CALL, cause).into()
}

/// An error for a feature that only the API server has.
fn unsupported(what: &str) -> CallError {
    UNSUPPORTED.set(Some(what.to_owned()));
    evaluation_error(what)
}
