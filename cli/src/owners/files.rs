//! Selects objects from files, with no cluster to resolve the name of their kind.

use std::path::PathBuf;

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::kinds::Catalog;
use field_guard_deploy::objects::{Identity, Loader};
use field_guard_manifests::error::Result;
use field_guard_manifests::input;

use super::selection::{ObjectSelection, SelectionError};
use super::tally::Tally;
use crate::output::Output;

/// Adds the selected objects in these files and folders to the tally. Fails if there are none.
pub fn add(
    paths: &[PathBuf],
    selection: &ObjectSelection,
    tally: &mut Tally,
    output: &mut Output,
) -> Result<()> {
    let catalog = &Catalog::built_in();
    let mut loader = Loader {
        catalog,
        namespace: selection.namespace,
        notes: &mut output.notes,
    };
    for object in loader.load(paths)? {
        let object = object.unpacked();
        let Identity { group, kind, .. } = &object.identity;
        let plural = catalog.plural(group, kind);
        let resource = Resource::offline(group, object.version(), kind, &plural.text);
        if is_selected(selection, &resource, &object.identity) {
            let origin = &object.document.origin;
            tally.add(&resource, &object.to_json()["metadata"], origin)?;
        }
    }
    if tally.is_empty() {
        let missing = SelectionError::NotFound(describe(selection));
        return Err(input::origin(&paths[0]).error(missing));
    }
    Ok(())
}

fn is_selected(selection: &ObjectSelection, resource: &Resource, identity: &Identity) -> bool {
    let is_in = |namespace: &str| identity.namespace.is_empty() || identity.namespace == namespace;
    selection
        .kind
        .as_ref()
        .is_none_or(|kind| kind.matches(resource))
        && selection.name.is_none_or(|name| name == identity.name)
        && selection.namespace.is_none_or(is_in)
}

/// The selection in words, such as `deploy web in the namespace shop`.
fn describe(selection: &ObjectSelection) -> String {
    let kind = selection.kind.as_ref().map_or("object", |kind| kind.0);
    let name = selection.name.map(|name| format!(" {name}"));
    let namespace = selection
        .namespace
        .map(|name| format!(" in the namespace {name}"));
    format!(
        "{kind}{}{}",
        name.unwrap_or_default(),
        namespace.unwrap_or_default()
    )
}
