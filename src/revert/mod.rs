//! Reverts: restores stored values in the incoming object, together with their owners.

mod edits;
mod owners;
mod plan;

use crate::budget::MemoryReservation;
use crate::json::{JsonRef, SyntaxError, Tokens};
use crate::managed_fields::{self, OBJECT_LAYOUT};
use crate::request::Request;
use crate::walk::{ObjectField, OldNew};

pub use edits::Edits;
pub use plan::{Hazard, RevertPlan, RiskyContainer, Unrevertible, revert_unit};

/// A failure to build the reverted object.
#[derive(Debug, thiserror::Error)]
pub enum RevertError {
    /// It cannot be serialized.
    #[error("the reverted object cannot be written: {0}")]
    Write(#[from] serde_json::Error),
    /// Its JSON cannot be scanned again.
    #[error("the reverted object cannot be read back: {0}")]
    Read(#[from] SyntaxError),
}

/// Applies the edits to the incoming object. Returns it as JSON, with the result of calling
/// `inspect` on it.
pub fn reverted<'a, T>(
    request: &Request<'a>,
    mut edits: Edits<'a>,
    inspect: impl FnOnce(JsonRef<'_>) -> T,
) -> Result<(String, T), RevertError> {
    let text = edits.write(request.objects.new)?;
    let _memory = MemoryReservation::new(text.len());
    let tokens = Tokens::parse_with(&OBJECT_LAYOUT, &text)?;
    let managed = owners::managed_fields(request, tokens.root(), &edits);
    drop(edits);
    // If the API server could not read `managedFields` either, there are no owners to restore.
    let Ok(Some(managed)) = managed else {
        let inspected = inspect(tokens.root());
        drop(tokens);
        return Ok((text, inspected));
    };
    let text = with_managed_fields(tokens.root(), &managed)?;
    drop(tokens);
    let inspected = inspect(Tokens::parse_with(&OBJECT_LAYOUT, &text)?.root());
    Ok((text, inspected))
}

/// The object as JSON, with its `managedFields` replaced. An empty list removes the field.
fn with_managed_fields(object: JsonRef<'_>, managed: &str) -> Result<String, RevertError> {
    let managed = Tokens::parse(managed)?;
    let field = ObjectField::root(OldNew::of(None, Some(object))).at(&managed_fields::KEYS);
    let mut edits = Edits::default();
    let unless_empty = Some(managed.root()).filter(|list| list.items().next().is_some());
    edits.put(&field, unless_empty);
    Ok(edits.write(Some(object))?)
}
