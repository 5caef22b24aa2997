//! Entry points for the tests and fuzzers of parts that a verdict shows too little of.

use std::cmp::Ordering;

use crate::json::{SyntaxError, Tokens};
use crate::managed_fields::OBJECT;
#[cfg(feature = "schema")]
pub use crate::settings::schema::settings_schema;
pub use crate::value::Compare;

/// What the scanner makes of a JSON text, written out again.
pub fn rewritten(json: &str) -> Result<serde_json::Result<String>, SyntaxError> {
    Ok(serde_json::to_string(&Tokens::parse(json)?.root()))
}

/// The same for a Kubernetes object, whose `managedFields` the scanner leaves unread.
pub fn rewritten_object(json: &str) -> Result<serde_json::Result<String>, SyntaxError> {
    let tokens = Tokens::parse_with(&OBJECT, json)?;
    Ok(serde_json::to_string(&tokens.root()))
}

/// The order of two scalars, given as JSON.
pub fn order(compare: Compare, a: &str, b: &str) -> Result<Option<Ordering>, SyntaxError> {
    Ok(crate::value::Equivalence::of(compare)
        .order(Tokens::parse(a)?.root(), Tokens::parse(b)?.root()))
}
