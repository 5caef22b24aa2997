//! Loads the objects that a case starts from.

use field_guard_deploy::objects::{self, Object};
use field_guard_manifests::error::Result;
use field_guard_manifests::input::{Document, Tree};

use super::change::CaseChange;
use super::error::FormatError;
use super::patches::{changed_identity_field, merge_patched};
use super::sources::SourceLoader;
use super::suite::TestCase;

/// The object that a case changes or creates, and the others that its lookups can find.
pub fn load(case: &TestCase, loader: &mut SourceLoader<'_>) -> Result<(Object, Vec<Object>)> {
    let setup = &case.setup;
    let namespace = setup.namespace.as_deref();
    let mut others = Vec::new();
    for sources in &setup.objects {
        others.extend(loader.load_distinct(sources, namespace)?);
    }
    let mut target = match (&case.change, &setup.stored) {
        (CaseChange::Create(source), _) => loader.load_one(source, namespace)?,
        (_, Some(source)) => apply_stored_with(loader.load_one(source, namespace)?, case)?,
        (_, None) => {
            let error = FormatError::Needs("this change", "stored, in the case or under defaults");
            return Err(case.change_origin.error(error));
        }
    };
    objects::infer_namespaces(others.iter_mut().chain([&mut target]));
    Ok((target, others))
}

/// The stored object, after the case's `storedWith` patch.
fn apply_stored_with(object: Object, case: &TestCase) -> Result<Object> {
    if object.identity.name.is_empty() {
        let error = FormatError::Needs("a stored object", "metadata.name");
        return Err(object.document.origin.error(error));
    }
    let Some(patch) = &case.stored_with else {
        return Ok(object);
    };
    let original = object.to_json();
    let patched = merge_patched(&original, patch);
    if let Some(field) = changed_identity_field(&original, &patched) {
        let (other, reason) = (
            format!("the stored {field}"),
            "give another object under stored",
        );
        let error = FormatError::Contradiction("storedWith", other, reason);
        return Err(case.origin.error(error));
    }
    let tree = Tree::of(object.document.tree.line, &patched);
    let document = Document {
        tree: tree.map_err(|cause| case.origin.error(cause))?,
        ..object.document.clone()
    };
    Ok(object.with_document(document))
}
