//! Gathers a case's objects, and makes its request.

use serde_json::Value;

use super::change::Change;
use super::error::BadTest;
use super::patches::{differing_identity, merged};
use super::sources::Library;
use super::suite::Case;
use super::write::Write;
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::stored::Storing;
use field_guard_deploy::admission::request;
use field_guard_deploy::objects::{self, Inventory, Object};
use field_guard_manifests::error::Result;
use field_guard_manifests::input::{Document, Tree};

/// A case's request, and the cluster around it.
pub struct Scene {
    pub request: Value,
    pub storing: Storing,
    /// The stored object, if it is written in another API version than the request.
    pub stored_in_other_version: Option<Value>,
    pub inventory: Inventory,
    /// What had to be assumed, or is likely a slip.
    pub notes: Vec<String>,
}

/// `has_mutating_policy` says who is the first to be sent the request.
pub fn scene(
    case: &Case,
    library: &mut Library,
    catalog: &Catalog,
    has_mutating_policy: bool,
) -> Result<Scene> {
    let (given, namespace) = (&case.given, case.given.namespace.as_deref());
    let mut others = Vec::new();
    for sources in &given.objects {
        others.extend(library.distinct(sources, namespace)?);
    }
    let mut subject = match (&case.change, &given.stored) {
        (Change::Create(source), _) => library.one(source, namespace)?,
        (_, Some(source)) => varied(library.one(source, namespace)?, case)?,
        (_, None) => {
            let cause = BadTest::Needs("this change", "stored, in the case or under defaults");
            return Err(case.change_origin.error(cause));
        }
    };
    objects::infer_namespaces(others.iter_mut().chain([&mut subject]));

    let mut write = Write {
        case,
        subject: &subject,
        kind: subject.kind_in(catalog),
        catalog,
        notes: Vec::new(),
        storing: Storing::default(),
    };
    let mut request = match &case.change {
        Change::Create(_) => write.creation()?,
        Change::Update(edit) => write.update(edit, library)?,
        Change::Delete => write.deletion()?,
        Change::Scale(count) => write.scale(*count, has_mutating_policy)?,
        Change::Status(patch) => write.status(patch)?,
    };
    request["userInfo"] = request::user_info(&given.user, &given.groups);
    request::set_dry_run(&mut request, given.is_dry_run);
    let is_in_other_version = request["resource"]["version"] != subject.version();
    // The conditions of a scale request may look its parent up.
    let mut inventory = Inventory::of(others.iter().chain([&subject]));
    inventory.how_to_give = "under objects";
    Ok(Scene {
        request,
        storing: write.storing,
        stored_in_other_version: is_in_other_version.then(|| subject.to_json()),
        inventory,
        notes: write.notes,
    })
}

/// The stored object, with the case's `storedWith`.
fn varied(object: Object, case: &Case) -> Result<Object> {
    if object.identity.name.is_empty() {
        let cause = BadTest::Needs("a stored object", "metadata.name");
        return Err(object.document.origin.error(cause));
    }
    let Some(patch) = &case.stored_with else {
        return Ok(object);
    };
    let written = object.to_json();
    let varied = merged(&written, patch);
    if let Some(field) = differing_identity(&written, &varied) {
        let why = "give another object under stored";
        let cause = BadTest::Contradiction("storedWith", format!("the stored {field}"), why);
        return Err(case.origin.error(cause));
    }
    let tree = Tree::of(object.document.tree.line, &varied);
    let document = Document {
        tree: tree.map_err(|cause| case.origin.error(cause))?,
        ..object.document
    };
    Ok(Object { document, ..object })
}
