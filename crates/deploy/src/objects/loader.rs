//! Reads the objects in files and folders, and works out each one's identity.

use std::collections::BTreeSet;
use std::mem;
use std::path::PathBuf;
use std::rc::Rc;

use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Errors, Origin, Result};
use field_guard_manifests::excludes::{Exclude, Excludes};
use field_guard_manifests::input::{self, Document, ObjectFile};
use field_guard_manifests::notes::Notes;
use field_guard_manifests::{kustomization, search};
use field_guard_policy::names::split_api_version;
use field_guard_policy::quote::quoted;

use super::chart::ChartFolder;
use super::filter::{self, PartlyChecked};
use super::object::{Identity, Object};

const DEFAULT_NAMESPACE: &str = "default";

/// Why a document is not a usable object. A malformed type is an error because no rule would match
/// it, so the object would be admitted.
#[derive(Debug, thiserror::Error)]
enum ObjectError {
    #[error("not a Kubernetes object: {0} is missing or not a string")]
    MissingField(String),
    #[error("apiVersion {0} is neither VERSION nor GROUP/VERSION")]
    InvalidApiVersion(String),
    #[error("the kind {0} may contain only letters, digits and hyphens")]
    InvalidKind(String),
}

/// Reads objects from files.
pub struct Loader<'a> {
    /// The known kinds, which say whether an object is namespaced.
    pub catalog: &'a Catalog,
    /// The namespace for objects that have none. Without it, a kind that is known to be namespaced
    /// gets `default`.
    pub namespace: Option<&'a str>,
    /// Receives notes about the documents that are skipped or only partly checked.
    pub notes: &'a mut Notes,
}

impl Loader<'_> {
    /// Loads the objects in files and folders, except the excluded parts of a folder. They are
    /// packed: see [`Object::unpacked`]. An error lists every file that could not be loaded.
    pub fn load(&mut self, paths: &[PathBuf], excludes: &[Exclude]) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        let mut errors = Errors::default();
        for path in paths {
            let count_before = objects.len();
            let mut partly_checked = PartlyChecked::default();
            let found = search::manifests(path, &Excludes(excludes), &mut errors);
            for note in found.notes {
                self.notes.note(note);
            }
            for file in found.files {
                let in_folder = file != *path;
                let is_kustomized = found.kustomized.contains(&file);
                let loaded = input::read_objects(&file, in_folder).and_then(|mut file| {
                    if is_kustomized {
                        file.documents.retain(|document| !is_local_config(document));
                    }
                    self.load_file(file, &mut partly_checked, &mut objects)
                });
                errors.ok_or_collect(loaded);
            }
            partly_checked.report(self.notes);
            if objects.len() == count_before {
                // This is right for a first deployment, but a failed export looks the same.
                self.notes
                    .note(format!("{} contains no objects", input::origin(path)));
            }
        }
        errors.into_result()?;
        Ok(objects)
    }

    /// Loads the objects in a text, such as a program's output. They are packed too.
    pub(crate) fn load_text(&mut self, text: &str, origin: &Origin) -> Result<Vec<Object>> {
        let (mut objects, mut partly_checked) = (Vec::new(), PartlyChecked::default());
        let file = input::parse_objects(text, origin)?;
        self.load_file(file, &mut partly_checked, &mut objects)?;
        partly_checked.report(self.notes);
        Ok(objects)
    }

    /// Appends the objects of one file, with a note for each run of documents that is skipped.
    fn load_file(
        &mut self,
        file: ObjectFile,
        partly_checked: &mut PartlyChecked,
        objects: &mut Vec<Object>,
    ) -> Result<()> {
        let ObjectFile {
            documents,
            notes,
            source_comments,
        } = file;
        for note in notes {
            self.notes.note(note);
        }
        objects.reserve(documents.len());
        let (mut previous_reason, mut comments_seen) = (None, 0);
        for document in documents {
            let unpacked = document.unpacked();
            let skip_reason = filter::reason_to_skip(&unpacked, self.catalog)?;
            match skip_reason {
                // Otherwise a list that is meant for another tool would get a note for each item.
                Some(_) if skip_reason == previous_reason => {}
                Some(reason) => {
                    let origin = &unpacked.origin;
                    self.notes
                        .note(format!("{origin}: skipped, since {reason}"));
                }
                None => {
                    let identity = self.identify(&unpacked)?;
                    partly_checked.add(&identity, &unpacked);
                    let Origin { file, line } = &document.origin;
                    let comments_above =
                        source_comments.partition_point(|comment| Some(comment.line) <= *line);
                    let is_under_comment =
                        mem::replace(&mut comments_seen, comments_above) < comments_above;
                    let chart_folder =
                        ChartFolder::of(file, line.unwrap_or_default(), &source_comments)
                            // A comment also covers later documents, which need not be from the chart.
                            .filter(|folder| {
                                *folder != ChartFolder::Crds
                                    || identity.is_crd()
                                    || is_under_comment
                            });
                    objects.push(Object {
                        api_version: api_version(&unpacked),
                        identity,
                        document,
                        chart_folder,
                    });
                }
            }
            previous_reason = skip_reason;
        }
        Ok(())
    }

    /// Makes an object of a document that is embedded in another file.
    pub fn object(&self, document: Document) -> Result<Object> {
        let identity = self.identify(&document)?;
        Ok(Object {
            api_version: api_version(&document),
            identity,
            document,
            chart_folder: None,
        })
    }

    /// Validates an object's type and name, and works out its namespace.
    fn identify(&self, document: &Document) -> Result<Identity> {
        let api_version = string_at(document, &["apiVersion"])?;
        let kind = string_at(document, &["kind"])?;
        let name = string_at(document, &["metadata", "name"])?;
        let generate_name = string_at(document, &["metadata", "generateName"])?;
        let has_name = !name.is_empty() || !generate_name.is_empty();
        validate(&api_version, &kind, has_name).map_err(|error| document.origin.error(error))?;

        let group = split_api_version(&api_version).0.to_owned();
        let mut identity = Identity {
            group,
            kind,
            namespace: string_at(document, &["metadata", "namespace"])?,
            name,
        };
        apply_scope(&mut identity, self.catalog, self.namespace);
        Ok(identity)
    }
}

/// Clears the namespace of a cluster-scoped object, and gives any other one that has none the
/// namespace `default`. Without that, only a kind that is known to be namespaced gets one.
pub(crate) fn apply_scope(identity: &mut Identity, catalog: &Catalog, default: Option<&str>) {
    let known = catalog.find(&identity.group, &identity.kind);
    identity.namespace = match known.map(|kind| kind.is_namespaced) {
        Some(false) => String::new(),
        _ if !identity.namespace.is_empty() => return,
        Some(true) => default.unwrap_or(DEFAULT_NAMESPACE).to_owned(),
        None => default.unwrap_or_default().to_owned(),
    };
}

fn api_version(document: &Document) -> Rc<str> {
    document.text("apiVersion").unwrap_or_default().into()
}

/// Whether Kustomize leaves a document out of its output.
fn is_local_config(document: &Document) -> bool {
    let path = ["metadata", "annotations", kustomization::LOCAL_CONFIG];
    let annotation = document.unpacked().at(&path);
    kustomization::is_local_config(annotation.as_ref().and_then(|value| value.tree.text()))
}

/// The string at a path, which is empty if the field is missing or null.
fn string_at(document: &Document, path: &[&str]) -> Result<String> {
    let Some(value) = document.at(path).filter(|value| !value.tree.is_null()) else {
        return Ok(String::new());
    };
    let not_a_string = || {
        value
            .origin
            .error(ObjectError::MissingField(path.join(".")))
    };
    Ok(value.tree.text().ok_or_else(not_a_string)?.to_owned())
}

/// Fails if an object's type is missing or malformed, or if it has no name.
fn validate(api_version: &str, kind: &str, has_name: bool) -> std::result::Result<(), ObjectError> {
    let is_label = |label: &str| {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        !label.is_empty() && label.bytes().all(is_allowed)
    };
    let missing = |field: &str| Err(ObjectError::MissingField(field.to_owned()));
    let (group, version) = split_api_version(api_version);
    if api_version.is_empty() {
        missing("apiVersion")
    } else if kind.is_empty() {
        missing("kind")
    } else if !has_name {
        missing("metadata.name")
    } else if !is_label(version) || !(group.is_empty() || group.split('.').all(is_label)) {
        Err(ObjectError::InvalidApiVersion(quoted(api_version)))
    } else if !is_label(kind) {
        Err(ObjectError::InvalidKind(quoted(kind)))
    } else {
        Ok(())
    }
}

/// Puts objects that have no namespace into `default`, if another object of their kind has one.
/// That is the only sign that a kind whose CRD was not given is namespaced.
pub fn infer_namespaces<'o>(objects: impl Iterator<Item = &'o mut Object>) {
    let (without_namespace, with_namespace): (Vec<_>, Vec<_>) = objects
        .map(|object| &mut object.identity)
        .partition(|identity| identity.namespace.is_empty());
    let namespaced_kinds: BTreeSet<_> = with_namespace
        .iter()
        .map(|identity| (&identity.group, &identity.kind))
        .collect();
    for identity in without_namespace {
        if namespaced_kinds.contains(&(&identity.group, &identity.kind)) {
            identity.namespace = DEFAULT_NAMESPACE.to_owned();
        }
    }
}
