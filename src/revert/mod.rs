//! Puts stored values back into the incoming object, and their ownership with them.

mod edits;
mod hand_back;

use crate::json::{Document, Node};
use crate::managed_fields;
use crate::walk::{Place, Sides};

pub use edits::Edits;

/// The incoming object as JSON, with the edits made.
pub fn reverted<'a>(objects: Sides<Node<'a>>, mut edits: Edits<'a>) -> serde_json::Result<String> {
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
    edits.write(Some(document.root()))
}
