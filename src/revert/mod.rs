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

/// The incoming object as JSON, with the edits made.
pub fn reverted<'a>(objects: Sides<Node<'a>>, mut edits: Edits<'a>) -> Result<String, RevertError> {
    let text = edits.write(objects.new)?;
    let document = Document::parse_object(&text)?;
    // With managedFields that the API server could not read either, there is nothing to hand back.
    let Ok(Some(managed)) = hand_back::managed_fields(objects, document.root(), &edits) else {
        drop(document);
        return Ok(text);
    };
    drop(edits);
    let managed = Document::parse(&managed)?;
    let place = Place::root(Sides::of(None, Some(document.root()))).at(&managed_fields::KEYS);
    let mut edits = Edits::default();
    edits.put(
        &place,
        Some(managed.root()).filter(|list| list.items().next().is_some()),
    );
    Ok(edits.write(Some(document.root()))?)
}
