//! Puts stored values back into the incoming object, and their ownership with them.

mod edits;
mod hand_back;

use crate::json::{Document, Node, SyntaxError};
use crate::managed_fields;
use crate::walk::{Place, Sides};

pub use edits::Edits;

#[derive(Debug, thiserror::Error)]
pub enum RevertError {
    #[error("the reverted object cannot be written: {0}")]
    Write(#[from] serde_json::Error),
    #[error("the reverted object cannot be read back: {0}")]
    Read(#[from] SyntaxError),
}

/// The incoming object as JSON with the edits made, and what `inspect` makes of it.
pub fn reverted<'a, T>(
    objects: Sides<Node<'a>>,
    mut edits: Edits<'a>,
    inspect: impl FnOnce(Node<'_>) -> T,
) -> Result<(String, T), RevertError> {
    let text = edits.write(objects.new)?;
    let document = Document::parse_object(&text)?;
    let managed = hand_back::managed_fields(objects, document.root(), &edits);
    drop(edits);
    // With managedFields that the API server could not read either, there is nothing to hand back.
    let Ok(Some(managed)) = managed else {
        let inspected = inspect(document.root());
        drop(document);
        return Ok((text, inspected));
    };
    let text = with_managed_fields(document.root(), &managed)?;
    drop(document);
    let inspected = inspect(Document::parse_object(&text)?.root());
    Ok((text, inspected))
}

fn with_managed_fields(object: Node<'_>, managed: &str) -> Result<String, RevertError> {
    let managed = Document::parse(managed)?;
    let place = Place::root(Sides::of(None, Some(object))).at(&managed_fields::KEYS);
    let mut edits = Edits::default();
    edits.put(
        &place,
        Some(managed.root()).filter(|list| list.items().next().is_some()),
    );
    Ok(edits.write(Some(object))?)
}
