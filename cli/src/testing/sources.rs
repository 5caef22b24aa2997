//! Loads the objects that a test file contains, or refers to in other files.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use field_guard_apiserver::kinds::Catalog;
use field_guard_deploy::objects::{Identity, Loader, Object};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;
use field_guard_manifests::notes::Notes;

use super::error::FormatError;
use super::format::{FileSelector, check_keys, keys_of};

const MAX_OBJECTS_IN_MESSAGE: usize = 5;

/// Why a source does not give the objects that a case needs.
#[derive(Debug, thiserror::Error)]
enum SourceError {
    #[error("cannot read {0}: {1}")]
    Unreadable(String, std::io::Error),
    #[error("{0} contains no such object; it has {1}")]
    NoMatch(String, String),
    #[error("this matches {0}; choose one, as in {{file: FILE, kind: KIND, name: NAME}}")]
    Ambiguous(String),
    #[error("{0} is also at {1}")]
    DuplicateObject(String, Origin),
}

/// The folder that a test file's paths are relative to.
pub struct BaseFolder(PathBuf);

impl BaseFolder {
    /// The folder of a test file.
    pub fn of(test_file: &Path) -> Self {
        BaseFolder(test_file.parent().map(Path::to_owned).unwrap_or_default())
    }

    /// Resolves a path that is written at `origin`, and fails if nothing is there.
    pub fn resolve(&self, path: &str, origin: &Origin) -> Result<PathBuf> {
        if path.is_empty() {
            return Err(origin.error(FormatError::Empty("the path")));
        }
        // In a test file, `-` does not mean standard input.
        let path = self.0.join(if path == "-" { "./-" } else { path });
        fs::metadata(&path).map_err(|cause| {
            origin.error(SourceError::Unreadable(path.display().to_string(), cause))
        })?;
        Ok(path)
    }
}

/// Where a case gets an object from.
#[derive(Clone)]
pub enum ManifestSource {
    /// The object is written in the test file.
    Inline(Document),
    /// The object is in another file or folder.
    File {
        /// The resolved path.
        path: PathBuf,
        /// Which of its objects are meant.
        selector: FileSelector,
        /// Where the test file refers to it.
        origin: Origin,
    },
}

impl ManifestSource {
    /// Reads a value that is an object, a path or a selector.
    pub fn read(document: Document, folder: &BaseFolder) -> Result<Self> {
        let selector = if let Some(file) = document.tree.text() {
            FileSelector {
                file: file.to_owned(),
                ..FileSelector::default()
            }
        } else if document.tree.members().is_none() {
            let forms = "written out, a file's path, or {file, kind, name, namespace}";
            let error = FormatError::WrongType("an object", forms);
            return Err(document.origin.error(error));
        } else if document.get("file").is_none() || document.get("apiVersion").is_some() {
            return Ok(ManifestSource::Inline(document));
        } else {
            check_keys(&document, "a file selector", &keys_of::<FileSelector>())?;
            document.read_as("file selector")?
        };
        Ok(ManifestSource::File {
            path: folder.resolve(&selector.file, &document.origin)?,
            selector,
            origin: document.origin,
        })
    }

    fn origin(&self) -> &Origin {
        match self {
            ManifestSource::Inline(document) => &document.origin,
            ManifestSource::File { origin, .. } => origin,
        }
    }
}

/// Loads objects from their sources. Each file is read once, however many cases refer to it.
pub struct SourceLoader<'a> {
    catalog: &'a Catalog,
    notes: &'a mut Notes,
    /// The objects loaded so far, by path and default namespace.
    cache: BTreeMap<(PathBuf, Option<String>), Vec<Object>>,
}

impl<'a> SourceLoader<'a> {
    /// A loader that has read nothing yet.
    pub fn new(catalog: &'a Catalog, notes: &'a mut Notes) -> Self {
        SourceLoader {
            catalog,
            notes,
            cache: BTreeMap::new(),
        }
    }

    /// The one object of a source. `namespace` applies if the object has none.
    pub fn load_one(&mut self, source: &ManifestSource, namespace: Option<&str>) -> Result<Object> {
        match &self.load(source, namespace)?[..] {
            [object] => Ok(object.unpacked()),
            several => Err(source
                .origin()
                .error(SourceError::Ambiguous(list_names(several)))),
        }
    }

    /// The objects of a list of sources. It is an error if an object occurs twice.
    pub fn load_distinct(
        &mut self,
        sources: &[ManifestSource],
        namespace: Option<&str>,
    ) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        let mut origins = BTreeMap::new();
        for source in sources {
            for object in self.load(source, namespace)? {
                let origin = &object.document.origin;
                if let Some(first) = origins.insert(object.identity.clone(), origin.clone()) {
                    let error = SourceError::DuplicateObject(object.identity.to_string(), first);
                    return Err(origin.error(error));
                }
                objects.push(object);
            }
        }
        Ok(objects)
    }

    /// The objects of a source. It is an error if there are none.
    fn load(&mut self, source: &ManifestSource, namespace: Option<&str>) -> Result<Vec<Object>> {
        let mut loader = Loader {
            catalog: self.catalog,
            namespace,
            notes: self.notes,
        };
        let (path, selector) = match source {
            ManifestSource::Inline(document) => return Ok(vec![loader.object(document.clone())?]),
            ManifestSource::File { path, selector, .. } => (path, selector),
        };
        let objects = match self.cache.entry((path.clone(), namespace.map(Into::into))) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(loader.load(slice::from_ref(path), &[])?),
        };
        let selected: Vec<Object> = objects
            .iter()
            .filter(|object| selects(selector, &object.identity))
            .cloned()
            .collect();
        if selected.is_empty() {
            let error = SourceError::NoMatch(path.display().to_string(), list_names(objects));
            return Err(source.origin().error(error));
        }
        Ok(selected)
    }
}

fn selects(selector: &FileSelector, identity: &Identity) -> bool {
    let matches =
        |wanted: &Option<String>, actual| wanted.as_ref().is_none_or(|wanted| wanted == actual);
    matches(&selector.kind, &identity.kind)
        && matches(&selector.name, &identity.name)
        && matches(&selector.namespace, &identity.namespace)
}

/// The names of the first few objects, for a message.
fn list_names(objects: &[Object]) -> String {
    let names: Vec<String> = objects
        .iter()
        .take(MAX_OBJECTS_IN_MESSAGE)
        .map(|object| object.identity.to_string())
        .collect();
    match objects.len() - names.len() {
        _ if names.is_empty() => "none".to_owned(),
        0 => names.join(", "),
        omitted => format!("{} and {omitted} more", names.join(", ")),
    }
}
