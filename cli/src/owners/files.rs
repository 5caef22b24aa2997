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
    for object in loader.load(paths, &[])? {
        let object = object.unpacked();
        let Identity { group, kind, .. } = &object.identity;
        let plural = catalog.plural(group, kind);
        let resource = Resource::offline(group, object.version(), kind, &plural.text);
        if selection.matches(&resource, &object.identity) {
            let origin = &object.document.origin;
            tally.add(&resource, &object.to_json()["metadata"], origin)?;
        }
    }
    if tally.is_empty() {
        let missing = SelectionError::NotFound(selection.describe());
        return Err(input::origin(&paths[0]).error(missing));
    }
    Ok(())
}
