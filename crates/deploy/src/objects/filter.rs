//! Recognises the documents that are not objects, and the objects that can only be partly checked.

use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;
use field_guard_manifests::kustomization;
use field_guard_manifests::notes::Notes;
use field_guard_policy::names::split_api_version;

use super::object::Identity;
use super::sops;
use crate::tools::{argocd, flux, helm};

/// Why a document is skipped, or `None` if it is meant to be an object. The reason completes the
/// sentence "skipped, since …".
pub(super) fn reason_to_skip(
    document: &Document,
    catalog: &Catalog,
) -> Result<Option<&'static str>> {
    let is_kustomization = kustomization::is_kustomization(document);
    if helm::is_preamble(document) {
        Ok(Some("it is what Helm prints before a chart"))
    } else if sops::has_encrypted_identity(document) {
        Ok(Some(
            "its kind or name is encrypted with SOPS, and it cannot be judged",
        ))
    } else if document.is_from_folder {
        let is_other_file = is_kustomization || !looks_like_object(document, catalog);
        Ok(is_other_file.then_some("it is not a Kubernetes object"))
    } else if is_kustomization {
        Err(kustomization::given_as_objects(&document.origin))
    } else {
        Ok(None)
    }
}

/// Whether a document is meant to be an object. Other tools' files may have `metadata`, or an
/// `apiVersion` and a `kind`, but seldom all three.
fn looks_like_object(document: &Document, catalog: &Catalog) -> bool {
    let has = |key| document.get(key).is_some();
    if has("metadata") {
        return has("apiVersion") || has("kind");
    }
    match (document.text("apiVersion"), document.text("kind")) {
        (Some(api_version), Some(kind)) => {
            let (group, _) = split_api_version(api_version);
            catalog.find(group, kind).is_some()
        }
        _ => false,
    }
}

/// The objects under one path that hide part of the deployment. A repository may have hundreds, so
/// each cause gets a single note.
#[derive(Default)]
pub(super) struct PartlyChecked {
    encrypted: Vec<Origin>,
    transforming: Vec<Origin>,
    rendering: Vec<Origin>,
}

impl PartlyChecked {
    /// Remembers an object if it hides something.
    pub fn add(&mut self, identity: &Identity, object: &Document) {
        let Identity { group, kind, .. } = identity;
        if sops::is_encrypted(object) {
            self.encrypted.push(object.origin.clone());
        }
        if flux::transforms_objects(group, kind, object) {
            self.transforming.push(object.origin.clone());
        }
        if flux::renders_objects(group, kind) || argocd::renders_objects(group, kind) {
            self.rendering.push(object.origin.clone());
        }
    }

    /// Adds a note for each cause that was found.
    pub fn report(self, notes: &mut Notes) {
        let causes = [
            (
                self.encrypted,
                "values that are encrypted with SOPS cannot be compared or tested",
            ),
            (
                self.transforming,
                "Flux modifies the objects of this Kustomization before it applies them, but they are checked as written; `flux build kustomization` renders them",
            ),
            (
                self.rendering,
                "this object is checked, but not those that Flux or Argo CD renders from it",
            ),
        ];
        for (origins, message) in causes {
            match &origins[..] {
                [] => {}
                [only] => notes.note(format!("{only}: {message}")),
                [first, rest @ ..] => {
                    notes.note(format!("{first} (and {} more): {message}", rest.len()));
                }
            }
        }
    }
}
