//! Lists of objects, taken apart.

use super::document::Document;
use super::tree::{Content, Member, Tree};
use crate::error::Result;

/// The items of a `List` or an array, else the document itself. An empty one has none.
pub fn flatten_into(document: Document, documents: &mut Vec<Document>) -> Result<()> {
    let open = document.unpacked();
    let list = items_of(&open).unwrap_or_else(|| open.clone());
    if !list.tree.is_list() {
        documents.extend((!list.tree.is_null()).then_some(document));
        return Ok(());
    }
    let item_kind = open.text("kind").and_then(|it| it.strip_suffix("List"));
    let item_type = open
        .text("apiVersion")
        .zip(item_kind.filter(|it| !it.is_empty()));
    for item in list.tree.items().iter().map(|it| list.holding(it)) {
        let item = match item_type {
            Some((api_version, kind)) => typed(item, api_version, kind)?,
            None => item,
        };
        flatten_into(item, documents)?;
    }
    Ok(())
}

/// kubectl takes whatever has `items` for a list, and refuses it unless they are objects.
fn items_of(document: &Document) -> Option<Document> {
    let items = document.get("items")?;
    let kind = document.text("kind")?;
    let first = items.tree.items().first();
    let is_list = match kind.ends_with("List") {
        true => items.tree.is_list() || items.tree.is_null(),
        false => first.is_some_and(|it| it.unpacked().member("metadata").is_some()),
    };
    is_list.then_some(items)
}

/// In the API's own lists, only the list says what its items are.
fn typed(item: Document, api_version: &str, kind: &str) -> Result<Document> {
    let open = item.unpacked();
    let is_untyped = open.get("apiVersion").is_none() && open.get("kind").is_none();
    let Some(written) = open.tree.members().filter(|_| is_untyped) else {
        return Ok(item);
    };
    let (line, mut members) = (item.tree.line, written.to_vec());
    for (key, text) in [("apiVersion", api_version), ("kind", kind)] {
        let value = Tree::of(line, &text.into()).map_err(|cause| item.origin.error(cause))?;
        let key = key.to_owned();
        members.push(Member { key, line, value });
    }
    let whole = item.with_content(Content::Map(members))?;
    Ok(match item.tree.is_packed() {
        true => whole.holding(&whole.tree.packed()),
        false => whole,
    })
}
