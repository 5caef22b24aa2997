//! Finds the objects among documents, and gives each its identity.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use field_guard_policy::names::split_api_version;
use field_guard_policy::quote::quoted;

use super::other_tools::{self, Unjudged};
use super::{Excludes, Identity, Object};
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Errors, Result};
use field_guard_manifests::input::{self, Document};
use field_guard_manifests::notes::Notes;
use field_guard_manifests::search::{self, Found};

const DEFAULT_NAMESPACE: &str = "default";

#[derive(Debug, thiserror::Error)]
#[error("not a Kubernetes object: {0} is missing or not a string")]
struct NotAnObject(&'static str);

/// No rule would meet such an object, so it would pass.
#[derive(Debug, thiserror::Error)]
enum OddType {
    #[error("apiVersion {0} is neither VERSION nor GROUP/VERSION")]
    ApiVersion(String),
    #[error("the kind {0} has more than letters, digits and hyphens")]
    Kind(String),
}

fn refuse_odd_type(api_version: &str, kind: &str) -> std::result::Result<(), OddType> {
    let is_word = |text: &str| {
        !text.is_empty()
            && text
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || it == b'-')
    };
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    if !is_word(version) || !(group.is_empty() || group.split('.').all(is_word)) {
        Err(OddType::ApiVersion(quoted(api_version)))
    } else if !is_word(kind) {
        Err(OddType::Kind(quoted(kind)))
    } else {
        Ok(())
    }
}

/// One object in a namespace shows that a kind with no CRD is namespaced.
pub fn infer_namespaces<'o>(objects: impl Iterator<Item = &'o mut Object>) {
    let (without, with): (Vec<_>, Vec<_>) = objects
        .map(|it| &mut it.identity)
        .partition(|it| it.namespace.is_empty());
    let namespaced: BTreeSet<_> = with.iter().map(|it| (&it.group, &it.kind)).collect();
    for identity in without
        .into_iter()
        .filter(|it| namespaced.contains(&(&it.group, &it.kind)))
    {
        identity.namespace = DEFAULT_NAMESPACE.to_owned();
    }
}

pub struct Loader<'a> {
    pub catalog: &'a Catalog,
    pub namespace: Option<&'a str>,
    pub notes: &'a mut Notes,
}

impl Loader<'_> {
    pub fn load<'p>(
        &mut self,
        paths: impl IntoIterator<Item = &'p PathBuf>,
    ) -> Result<Vec<Object>> {
        self.load_except(paths, &Excludes::default())
    }

    /// The objects come packed: see [`Object::unpacked`]. An error names every bad file.
    pub fn load_except<'p>(
        &mut self,
        paths: impl IntoIterator<Item = &'p PathBuf>,
        excludes: &Excludes<'_>,
    ) -> Result<Vec<Object>> {
        let (mut objects, mut errors) = (Vec::new(), Errors::default());
        for path in paths {
            let (count_before, mut unjudged) = (objects.len(), Unjudged::default());
            let Found { files, notes } = search::manifests(path, excludes, &mut errors);
            notes.into_iter().for_each(|it| self.notes.note(it));
            for file in files {
                let loaded = self.load_file(&file, file != *path, &mut unjudged, &mut objects);
                errors.sift(loaded);
            }
            unjudged.note(self.notes);
            if objects.len() == count_before {
                // Right for a first deployment, but also what a failed export leaves.
                self.notes
                    .note(format!("{} holds no objects", input::origin(path)));
            }
        }
        errors.into_result().map(|()| objects)
    }

    fn load_file(
        &mut self,
        file: &Path,
        is_from_folder: bool,
        unjudged: &mut Unjudged,
        objects: &mut Vec<Object>,
    ) -> Result<()> {
        let (documents, notes) = input::read_objects(file, is_from_folder)?;
        notes.into_iter().for_each(|it| self.notes.note(it));
        objects.reserve(documents.len());
        let mut last_reason = None;
        for document in documents {
            let open = document.unpacked();
            let reason = other_tools::reason_to_pass_over(&open, self.catalog)?;
            match reason {
                // A list that is meant for another tool would get a note for each item.
                Some(_) if reason == last_reason => {}
                Some(reason) => {
                    (self.notes).note(format!("{}: passed over, since {reason}", open.origin))
                }
                None => {
                    unjudged.add(&open);
                    let identity = self.identify(&open)?;
                    objects.push(Object { identity, document });
                }
            }
            last_reason = reason;
        }
        Ok(())
    }

    /// For a document that is a part of another.
    pub fn object(&self, document: Document) -> Result<Object> {
        let identity = self.identify(&document)?;
        Ok(Object { identity, document })
    }

    fn identify(&self, document: &Document) -> Result<Identity> {
        let text = |keys: &[&str], name: &'static str| match document
            .at(keys)
            .filter(|it| !it.tree.is_null())
        {
            Some(value) => value
                .tree
                .text()
                .map(str::to_owned)
                .ok_or_else(|| value.origin.error(NotAnObject(name))),
            None => Ok(String::new()),
        };
        let api_version = text(&["apiVersion"], "apiVersion")?;
        let kind = text(&["kind"], "kind")?;
        let name = text(&["metadata", "name"], "metadata.name")?;
        let any_name = text(&["metadata", "generateName"], "metadata.generateName")? + &name;
        for (value, key) in [
            (&api_version, "apiVersion"),
            (&kind, "kind"),
            (&any_name, "metadata.name"),
        ] {
            if value.is_empty() {
                return Err(document.origin.error(NotAnObject(key)));
            }
        }
        refuse_odd_type(&api_version, &kind).map_err(|cause| document.origin.error(cause))?;
        let group = split_api_version(&api_version).0.to_owned();
        let written = text(&["metadata", "namespace"], "metadata.namespace")?;
        let namespace = match self.catalog.find(&group, &kind).map(|it| it.is_namespaced) {
            Some(false) => String::new(),
            _ if !written.is_empty() => written,
            Some(true) => self.namespace.unwrap_or(DEFAULT_NAMESPACE).to_owned(),
            None => self.namespace.unwrap_or_default().to_owned(),
        };
        Ok(Identity {
            group,
            kind,
            namespace,
            name,
        })
    }
}
