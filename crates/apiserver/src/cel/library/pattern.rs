//! CEL functions on regular expressions, which have Go's syntax.

use super::{CallError, CallResult, FunctionGroup, unsupported};
use crate::cel::budget;
use crate::cel::regex::{self, RegexError};
use crate::cel::values::{STEPS_PER_ITEM, ValueRef, boolean, list_of, text};

/// The functions on regular expressions.
pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "find findAll matches",
    call,
};

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    let [ValueRef::Text(haystack), ValueRef::Text(pattern), rest @ ..] = operands else {
        return Err(CallError::WrongTypes);
    };
    let pattern = regex::compiled_for(pattern, haystack).map_err(|error| match error {
        RegexError::Unsupported => unsupported("its regular expression"),
        RegexError::Exhausted(cause) => cause.into(),
    })?;
    let limit = match (function, rest) {
        ("matches", []) => return Ok(boolean(pattern.is_match(haystack))),
        ("find", []) => {
            let found = pattern.find(haystack);
            return Ok(text(found.map_or("", |found| &haystack[found.range()])));
        }
        ("findAll", []) => usize::MAX,
        ("findAll", [ValueRef::Int(limit)]) => usize::try_from(*limit).unwrap_or(usize::MAX),
        _ => return Err(CallError::WrongTypes),
    };
    let mut all = Vec::new();
    for found in pattern.find_iter(haystack).take(limit) {
        // Each search may read to the end before it settles for a short match.
        budget::spend(STEPS_PER_ITEM)?;
        budget::spend_on_bytes(haystack.len() - found.start())?;
        all.push(text(&haystack[found.range()]));
    }
    Ok(list_of(all))
}
