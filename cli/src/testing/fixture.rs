//! Loads a case's objects, and prepares its request.

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::predict::AfterMutation;
use field_guard_apiserver::request::AdmissionRequest;
use field_guard_apiserver::server::InputHints;
use field_guard_deploy::objects::{self, Inventory, Object};
use field_guard_deploy::request;
use field_guard_manifests::error::Result;
use field_guard_manifests::input::{Document, Tree};
use serde_json::Value;

use super::change::CaseChange;
use super::error::FormatError;
use super::patches::{changed_identity_field, merge_patched};
use super::request::RequestBuilder;
use super::sources::SourceLoader;
use super::suite::TestCase;

/// How a note tells the author of a test file to supply a missing object or CRD.
pub const TEST_FILE_HINTS: InputHints = InputHints {
    objects: "under objects",
    crds: "under crds",
};

/// A case's request, and the state of the cluster that it is sent to.
pub struct Fixture {
    /// The request.
    pub request: AdmissionRequest,
    /// What the API server does to the object after a revert.
    pub storing: AfterMutation,
    /// The stored object, if it is written in another API version than the request.
    pub stored_in_other_version: Option<Value>,
    /// The objects that lookups can find.
    pub inventory: Inventory,
    /// Assumptions, and likely mistakes in the case.
    pub notes: Vec<String>,
}

impl Fixture {
    /// Prepares a case. `has_mutating_policy` says what kind of policy receives the request first.
    pub fn new(
        case: &TestCase,
        loader: &mut SourceLoader<'_>,
        catalog: &Catalog,
        has_mutating_policy: bool,
    ) -> Result<Fixture> {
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
                let error =
                    FormatError::Needs("this change", "stored, in the case or under defaults");
                return Err(case.change_origin.error(error));
            }
        };
        objects::infer_namespaces(others.iter_mut().chain([&mut target]));

        let mut builder = RequestBuilder::new(case, &target, catalog);
        let mut request = match &case.change {
            CaseChange::Create(_) => builder.create()?,
            CaseChange::Update(method) => builder.update(method, loader)?,
            CaseChange::Delete => builder.delete()?,
            CaseChange::Scale(replicas) => builder.scale(*replicas, has_mutating_policy)?,
            CaseChange::Status(patch) => builder.status(patch)?,
        };
        request.user_info = request::user_info(&setup.user, &setup.groups);
        request::set_dry_run(&mut request, setup.dry_run);
        let is_in_other_version = request.resource.version != target.version();
        Ok(Fixture {
            request,
            storing: builder.storing,
            stored_in_other_version: is_in_other_version.then(|| target.to_json()),
            // The target is included because a scale request's conditions may look up its parent.
            inventory: Inventory::new(others.iter().chain([&target]), TEST_FILE_HINTS),
            notes: builder.notes,
        })
    }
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
        return Err(case.origin.error(FormatError::Contradiction {
            key: "storedWith",
            other: format!("the stored {field}"),
            reason: "give another object under stored",
        }));
    }
    let tree = Tree::of(object.document.tree.line, &patched);
    let document = Document {
        tree: tree.map_err(|cause| case.origin.error(cause))?,
        ..object.document
    };
    Ok(Object { document, ..object })
}
