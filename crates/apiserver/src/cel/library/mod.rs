//! The functions that Kubernetes adds to CEL, and those that the crate lacks.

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

use super::values::{self, Boxed, CIDR_TYPE, IP_TYPE, Opaque, View, boolean, integer, view};
pub use collections::{KEYS, MERGE};
pub use named_format::NamedFormat;
pub use network::Cidr;
pub use pattern::forget_patterns;
pub use quantity::Quantity;
pub use url::Url;

/// `@library(function, operands)` stands for each call of a function here. A method's receiver is
/// its first operand.
pub const CALL: &str = "@library";

type Outcome = Result<Boxed, Refusal>;

enum Refusal {
    WrongTypes,
    Error(ExecutionError),
}

impl<E: Into<ExecutionError>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Refusal::Error(error.into())
    }
}

/// Some functions' names, with spaces between them, and what evaluates them.
struct Part {
    names: &'static str,
    call: fn(&str, &[View]) -> Outcome,
}

const COMPARISONS: Part = Part {
    names: "compareTo isGreaterThan isLessThan",
    call: compare,
};

const PARTS: [Part; 8] = [
    COMPARISONS,
    collections::PART,
    named_format::PART,
    network::PART,
    pattern::PART,
    quantity::PART,
    url::PART,
    version::PART,
];

thread_local! {
    /// A rule may pass over an error or report another, so the cause is kept apart from it.
    static UNSUPPORTED: Cell<Option<String>> = const { Cell::new(None) };
}

pub fn has(function: &str) -> bool {
    part_with(function).is_some()
}

/// What the last evaluation met that the API server can do and this library cannot.
pub fn take_unsupported() -> Option<String> {
    UNSUPPORTED.take()
}

pub fn declare(environment: &mut Env) -> Result<(), DeclarationError> {
    environment.add_overload(CALL, CALL, vec![STRING_TYPE, LIST_TYPE], dispatch)?;
    // The crate has functions of these names for other types.
    let item = || vec![DYN_TYPE];
    environment.add_member_overload("indexOf", "@first", LIST_TYPE, item(), |it| {
        Ok(CowVal::Owned(collections::index_of(
            it[0].as_ref(),
            it[1].as_ref(),
            Iterator::min,
        )))
    })?;
    environment.add_member_overload("lastIndexOf", "@last", LIST_TYPE, item(), |it| {
        Ok(CowVal::Owned(collections::index_of(
            it[0].as_ref(),
            it[1].as_ref(),
            Iterator::max,
        )))
    })?;
    for name in [IP_TYPE, CIDR_TYPE] {
        environment.add_type(Type::new_opaque_type(name))?;
        environment.add_overload("string", name, vec![Type::new_opaque_type(name)], |it| {
            let text = network::as_text(view(it[0].as_ref()));
            let wrong_type = || values::wrong_types("string", [it[0].as_ref()]);
            text.map(|it| CowVal::Owned(values::text(it)))
                .ok_or_else(wrong_type)
        })?;
    }
    Ok(())
}

fn part_with(function: &str) -> Option<Part> {
    PARTS
        .into_iter()
        .find(|part| part.names.split(' ').any(|it| it == function))
}

fn dispatch<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let (View::Text(function), Some(operands)) = (
        view(arguments[0].as_ref()),
        arguments[1].downcast_ref::<CelList>(),
    ) else {
        return Err(ExecutionError::MissingArgumentOrTarget);
    };
    let operands = || operands.iter().map(Box::as_ref);
    let part = part_with(function).ok_or(Refusal::WrongTypes);
    match part.and_then(|it| (it.call)(function, &Vec::from_iter(operands().map(view)))) {
        Ok(value) => Ok(CowVal::Owned(value)),
        Err(Refusal::WrongTypes) => Err(values::wrong_types(function, operands())),
        Err(Refusal::Error(error)) => Err(error),
    }
}

fn compare(function: &str, operands: &[View]) -> Outcome {
    let order = match operands {
        [
            View::Opaque(Opaque::Quantity(a)),
            View::Opaque(Opaque::Quantity(b)),
        ] => a.order(b),
        [
            View::Opaque(Opaque::Semver(a)),
            View::Opaque(Opaque::Semver(b)),
        ] => a.cmp(b),
        _ => return Err(Refusal::WrongTypes),
    };
    Ok(match function {
        "isGreaterThan" => boolean(order == Ordering::Greater),
        "isLessThan" => boolean(order == Ordering::Less),
        _ => integer(order as i64),
    })
}

fn opaque(value: Opaque) -> Outcome {
    Ok(Box::new(value))
}

/// An error that the API server has too.
fn fails(cause: impl ToString) -> Refusal {
    ExecutionError::function_error(CALL, cause).into()
}

fn unsupported(what: &str) -> Refusal {
    UNSUPPORTED.set(Some(what.to_owned()));
    fails(what)
}
