//! Unpacks `List`s and arrays into their items.

use super::document::Document;
use super::tree::{Content, Member, Tree};
use crate::error::Result;

/// Appends the items of a `List` or an array, or else the document itself. An empty document adds
/// nothing.
pub fn flatten_into(document: Document, documents: &mut Vec<Document>) -> Result<()> {
    let unpacked = document.unpacked();
    let list = items_of(&unpacked).unwrap_or_else(|| unpacked.clone());
    if !list.tree.is_list() {
        documents.extend((!list.tree.is_null()).then_some(document));
        return Ok(());
    }
    let list_kind = unpacked.text("kind").unwrap_or_default();
    let item_kind = list_kind
        .strip_suffix("List")
        .filter(|kind| !kind.is_empty());
    let item_type = unpacked.text("apiVersion").zip(item_kind);
    for item in list.items() {
        let item = match item_type {
            Some((api_version, kind)) => with_item_type(item, api_version, kind)?,
            None => item,
        };
        flatten_into(item, documents)?;
    }
    Ok(())
}

/// The `items` of a document that is a list of objects. kubectl treats anything with `items` as a
/// list, and refuses it unless they are objects.
fn items_of(document: &Document) -> Option<Document> {
    let items = document.get("items")?;
    let kind = document.text("kind")?;
    let first = items.tree.items().first();
    let is_list = if kind.ends_with("List") {
        items.tree.is_list() || items.tree.is_null()
    } else {
        first.is_some_and(|item| item.unpacked().member("metadata").is_some())
    };
    is_list.then_some(items)
}

/// Gives an item the `apiVersion` and `kind` that it lacks. In the API server's own lists, only the
/// list has them.
fn with_item_type(item: Document, api_version: &str, kind: &str) -> Result<Document> {
    let unpacked = item.unpacked();
    let is_untyped = unpacked.get("apiVersion").is_none() && unpacked.get("kind").is_none();
    let Some(written) = unpacked.tree.members().filter(|_| is_untyped) else {
        return Ok(item);
    };
    let (line, mut members) = (item.tree.line, written.to_vec());
    for (key, text) in [("apiVersion", api_version), ("kind", kind)] {
        let value = Tree::of(line, &text.into()).map_err(|cause| item.origin.error(cause))?;
        let key = key.to_owned();
        members.push(Member { key, line, value });
    }
    let typed_item = item.with_content(Content::Map(members))?;
    Ok(if item.tree.is_packed() {
        typed_item.with_tree(&typed_item.tree.packed())
    } else {
        typed_item
    })
}
