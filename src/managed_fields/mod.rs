//! Reads `metadata.managedFields` of both objects as one tree: who claims each member, on each side.

mod member;

use std::collections::BTreeMap;

use crate::json::{Document, Node};
use crate::walk::Sides;

pub use member::{Finder, Name, members};

pub const KEYS: [&str; 2] = ["metadata", "managedFields"];

/// `managedFields` is not what the API server writes.
#[derive(Debug)]
pub struct Malformed;

/// The `managedFields` of both objects, tokenised.
pub struct ManagedFields<'a>(Sides<Document<'a>>);

/// One manager's entry for one operation, in either or both objects.
pub struct Entry<'a> {
    pub manager: &'a str,
    pub written: Sides<Node<'a>>,
}

/// What one entry says at and under one member, on each side.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub entry: usize,
    pub fields: Sides<Node<'a>>,
}

/// The text of each object's `managedFields`.
pub fn texts<'a>(objects: Sides<Node<'a>>) -> Sides<&'a str> {
    objects.and_then(|object| object.at(KEYS)?.unread())
}

impl<'a> ManagedFields<'a> {
    pub fn parse(texts: Sides<&'a str>) -> Result<Self, Malformed> {
        let parse =
            |text: Option<&'a str>| text.map(Document::parse).transpose().or(Err(Malformed));
        Ok(ManagedFields(Sides::of(
            parse(texts.old)?,
            parse(texts.new)?,
        )))
    }

    pub fn lists(&self) -> Sides<Node<'_>> {
        Sides::of(self.0.old.as_ref(), self.0.new.as_ref()).and_then(|it| Some(it.root()))
    }

    /// The stored entries in their order, then those that only the incoming object has.
    pub fn entries(&self) -> Result<Vec<Entry<'_>>, Malformed> {
        let mut entries = Vec::new();
        let mut unpaired = BTreeMap::new();
        for entry in listed(self.lists().old)? {
            let identity @ [manager, ..] = identity(entry)?;
            unpaired.insert(identity, entries.len());
            let written = Sides::of(Some(entry), None);
            entries.push(Entry { manager, written });
        }
        for entry in listed(self.lists().new)? {
            let identity @ [manager, ..] = identity(entry)?;
            match unpaired
                .remove(&identity)
                .and_then(|index| entries.get_mut(index))
            {
                Some(stored) => stored.written.new = Some(entry),
                None => {
                    let written = Sides::of(None, Some(entry));
                    entries.push(Entry { manager, written });
                }
            }
        }
        Ok(entries)
    }
}

/// Every entry's claim on the object as a whole.
pub fn root_claims<'a>(entries: &[Entry<'a>]) -> Vec<Claim<'a>> {
    let claim = |(entry, it): (usize, &Entry<'a>)| {
        let fields = it
            .written
            .and_then(|it| it.get("fieldsV1").filter(|it| !it.is_null()));
        Claim { entry, fields }
    };
    entries.iter().enumerate().map(claim).collect()
}

/// Whether no entry names anything under the member, so that its owners own all of it.
pub fn is_atomic(claims: &[Claim<'_>]) -> bool {
    let mut sets = claims
        .iter()
        .flat_map(|it| [it.fields.old, it.fields.new])
        .flatten();
    sets.all(|set| set.members().next().is_none())
}

fn listed(list: Option<Node<'_>>) -> Result<impl Iterator<Item = Node<'_>>, Malformed> {
    match list {
        Some(other) if !other.is_list() && !other.is_null() => Err(Malformed),
        _ => Ok(list.into_iter().flat_map(Node::items)),
    }
}

/// What the API server tells entries apart by. An applier has one entry for all API versions.
fn identity(entry: Node<'_>) -> Result<[&str; 4], Malformed> {
    let text = |key| match entry.get(key).filter(|it| !it.is_null()) {
        Some(value) => value.text().ok_or(Malformed),
        None if entry.is_map() => Ok(""),
        None => Err(Malformed),
    };
    let operation = text("operation")?;
    let version = if operation == "Apply" {
        ""
    } else {
        text("apiVersion")?
    };
    Ok([text("manager")?, operation, text("subresource")?, version])
}
