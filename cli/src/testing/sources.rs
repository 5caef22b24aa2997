//! The objects that a test file writes out, or names in other files.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs;
use std::path::{Path, PathBuf};

use super::error::{BadSource, BadTest};
use super::format::{Choice, check_keys, keys_of};
use crate::output::Output;
use field_guard_apiserver::kinds::Catalog;
use field_guard_deploy::objects::{Loader, Object};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;

const MOST_OBJECTS_NAMED: usize = 5;

/// Where a test file's paths start.
pub struct Folder(PathBuf);

impl Folder {
    pub fn of(test_file: &Path) -> Folder {
        Folder(test_file.parent().map(Path::to_owned).unwrap_or_default())
    }

    /// `origin` is where the test file names it.
    pub fn existing(&self, name: &str, origin: &Origin) -> Result<PathBuf> {
        if name.is_empty() {
            return Err(origin.error(BadTest::Empty("the path")));
        }
        // In a test file, `-` does not stand for standard input.
        let path = self.0.join(if name == "-" { "./-" } else { name });
        match fs::metadata(&path) {
            Ok(_) => Ok(path),
            Err(cause) => {
                Err(origin.error(BadSource::Unreadable(path.display().to_string(), cause)))
            }
        }
    }
}

#[derive(Clone)]
pub enum Source {
    Inline(Document),
    File {
        path: PathBuf,
        choice: Choice,
        origin: Origin,
    },
}

impl Source {
    pub fn read(document: Document, folder: &Folder) -> Result<Source> {
        let is_an_object = document.get("file").is_none() || document.get("apiVersion").is_some();
        let choice = match document.tree.text() {
            Some(file) => Choice {
                file: file.to_owned(),
                ..Choice::default()
            },
            None if document.tree.members().is_none() => {
                let forms = "written out, a file's path, or {file, kind, name, namespace}";
                return Err(document
                    .origin
                    .error(BadTest::WrongType("an object", forms)));
            }
            None if is_an_object => return Ok(Source::Inline(document)),
            None => {
                check_keys(&document, "a choice of object", &keys_of::<Choice>())?;
                document.read_as("choice of object")?
            }
        };
        Ok(Source::File {
            path: folder.existing(&choice.file, &document.origin)?,
            choice,
            origin: document.origin,
        })
    }

    fn origin(&self) -> &Origin {
        match self {
            Source::Inline(document) => &document.origin,
            Source::File { origin, .. } => origin,
        }
    }
}

/// Reads each file once, however many cases name it.
pub struct Library<'a> {
    catalog: &'a Catalog,
    output: &'a mut Output,
    /// By path, and the namespace of the objects that name none.
    files: BTreeMap<(PathBuf, Option<String>), Vec<Object>>,
}

impl<'a> Library<'a> {
    pub fn new(catalog: &'a Catalog, output: &'a mut Output) -> Self {
        let files = BTreeMap::new();
        Library {
            catalog,
            output,
            files,
        }
    }

    pub fn one(&mut self, source: &Source, namespace: Option<&str>) -> Result<Object> {
        match <[Object; 1]>::try_from(self.all(source, namespace)?) {
            Ok([object]) => Ok(object.unpacked()),
            Err(several) => Err(source.origin().error(BadSource::Ambiguous(named(&several)))),
        }
    }

    /// The objects of a list of sources, none of which may stand in it twice.
    pub fn distinct(&mut self, sources: &[Source], namespace: Option<&str>) -> Result<Vec<Object>> {
        let (mut objects, mut origins) = (Vec::new(), BTreeMap::new());
        for source in sources {
            for object in self.all(source, namespace)? {
                let origin = &object.document.origin;
                if let Some(first) = origins.insert(object.identity.clone(), origin.clone()) {
                    let cause = BadSource::DuplicateObject(object.identity.to_string(), first);
                    return Err(origin.error(cause));
                }
                objects.push(object);
            }
        }
        Ok(objects)
    }

    /// At least one.
    fn all(&mut self, source: &Source, namespace: Option<&str>) -> Result<Vec<Object>> {
        let mut loader = Loader {
            catalog: self.catalog,
            namespace,
            notes: &mut self.output.notes,
        };
        let (path, choice) = match source {
            Source::Inline(document) => return Ok(vec![loader.object(document.clone())?]),
            Source::File { path, choice, .. } => (path, choice),
        };
        let objects = match self.files.entry((path.clone(), namespace.map(Into::into))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(loader.load([path])?),
        };
        let chosen = Vec::from_iter(objects.iter().filter(|it| is_chosen(it, choice)).cloned());
        if chosen.is_empty() {
            let cause = BadSource::NoMatch(path.display().to_string(), named(objects));
            return Err(source.origin().error(cause));
        }
        Ok(chosen)
    }
}

fn is_chosen(object: &Object, choice: &Choice) -> bool {
    let fits = |wanted: &Option<String>, own: &String| wanted.as_ref().is_none_or(|it| it == own);
    fits(&choice.kind, &object.identity.kind)
        && fits(&choice.name, &object.identity.name)
        && fits(&choice.namespace, &object.identity.namespace)
}

fn named(objects: &[Object]) -> String {
    let first = objects.iter().take(MOST_OBJECTS_NAMED);
    let names = Vec::from_iter(first.map(|it| it.identity.to_string())).join(", ");
    match objects.len() {
        0 => "none".to_owned(),
        count if count > MOST_OBJECTS_NAMED => {
            format!("{names} and {} more", count - MOST_OBJECTS_NAMED)
        }
        _ => names,
    }
}
