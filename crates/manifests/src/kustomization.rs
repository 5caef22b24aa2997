//! What a kustomization says of the files around it. Only Kustomize can render one.

use std::path::{Path, PathBuf};

use field_guard_policy::quote::quoted;
use serde_json::Value;

use crate::error::{Error, Origin, Result};
use crate::input::{self, Document, Tree};

const GROUP: &str = "kustomize.config.k8s.io";
const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The keys that name more files and folders. A component is a kustomization itself.
const LISTING_KEYS: [&str; 3] = ["resources", "bases", "components"];
/// The keys that change no object, unless another key does. Any key that is not known may.
const IDLE_KEYS: [&str; 9] = [
    "apiVersion",
    "kind",
    "metadata",
    "configurations",
    "crds",
    "generatorOptions",
    "openapi",
    "sortOptions",
    "validators",
];

#[derive(Debug, thiserror::Error)]
enum BadKustomization {
    #[error(
        "with {key}, the files are not what gets applied; give <(kubectl kustomize {folder}) instead, or leave the folder out with --exclude"
    )]
    ChangesObjects { key: String, folder: String },
    #[error(
        "with {0}, this component changes the objects of the overlays that use it; give <(kubectl kustomize OVERLAY) instead, or leave the folder out with --exclude"
    )]
    ChangesOverlays(String),
    #[error(
        "the component {0} is remote, and may change the objects; give <(kubectl kustomize {1}) instead"
    )]
    RemoteComponent(String, String),
    #[error("it lists {0}, which does not exist")]
    Missing(String),
    #[error("a kustomization is a map, whose resources are a list of paths")]
    Malformed,
    #[error("a kustomization is not an object; give its folder, or <(kubectl kustomize {0})")]
    GivenAsObjects(String),
}

pub fn is_named_so(file: &Path) -> bool {
    FILE_NAMES.iter().any(|it| file.ends_with(it))
}

/// Kustomize needs no `apiVersion`. Flux's kind of the same name is an object like any other.
pub fn is_one(document: &Document) -> bool {
    match document.text("apiVersion") {
        Some(api_version) => api_version.split('/').next() == Some(GROUP),
        None => is_named_so(Path::new(&*document.origin.file)),
    }
}

pub fn given_as_objects(origin: &Origin) -> Error {
    let folder = Path::new(&*origin.file).parent().unwrap_or(Path::new(""));
    origin.error(BadKustomization::GivenAsObjects(shell_word(folder)))
}

pub struct Kustomization {
    folder: PathBuf,
    document: Document,
}

impl Kustomization {
    /// `None` if the file holds something else, or nothing.
    pub fn read(folder: &Path, file: &Path) -> Result<Option<Kustomization>> {
        let (documents, _) = input::read_objects(file, true)?;
        let document = documents.into_iter().next().filter(is_one);
        let folder = folder.to_owned();
        Ok(document.map(|document| Kustomization { folder, document }))
    }

    pub fn refuse_changes(&self) -> Result<()> {
        let origin = &self.document.origin;
        let members = self.document.tree.members();
        let members = members.ok_or_else(|| origin.error(BadKustomization::Malformed))?;
        let changing = members.iter().find(|it| {
            let mut harmless = LISTING_KEYS.iter().chain(&IDLE_KEYS);
            !harmless.any(|key| *key == it.key) && !is_empty(&it.value)
        });
        let Some(member) = changing else {
            return Ok(());
        };
        let (key, folder) = (quoted(&member.key), shell_word(&self.folder));
        Err(origin
            .at(member.line)
            .error(match self.document.text("kind") {
                Some("Component") => BadKustomization::ChangesOverlays(key),
                _ => BadKustomization::ChangesObjects { key, folder },
            }))
    }

    /// The files and folders that it lists. What is remote gets a note instead.
    pub fn listed(&self, notes: &mut Vec<String>) -> Vec<Result<PathBuf>> {
        let mut paths = Vec::new();
        for key in LISTING_KEYS {
            for item in self.document.items_of(key) {
                paths.extend(self.path_of(key, &item, notes).transpose());
            }
        }
        paths
    }

    pub fn lists_anything(&self) -> bool {
        let mut lists = LISTING_KEYS.iter().filter_map(|it| self.document.get(it));
        lists.any(|it| !is_empty(&it.tree))
    }

    /// The files that its patches are in, which look like objects and are not.
    pub fn patch_files(&self) -> Vec<PathBuf> {
        let keys = ["patches", "patchesStrategicMerge", "patchesJson6902"];
        let patches = keys.iter().flat_map(|it| self.document.items_of(it));
        let path_of = |patch: Document| {
            let path = patch.text("path").or(patch.tree.text())?;
            Some(self.folder.join(path))
        };
        patches.filter_map(path_of).collect()
    }

    fn path_of(
        &self,
        key: &str,
        item: &Document,
        notes: &mut Vec<String>,
    ) -> Result<Option<PathBuf>> {
        let cause = match item.tree.text() {
            None if item.tree.is_null() => return Ok(None),
            None => BadKustomization::Malformed,
            Some(text) if self.folder.join(text).exists() => {
                return Ok(Some(self.folder.join(text).components().collect()));
            }
            Some(text) if !is_remote(text) => BadKustomization::Missing(quoted(text)),
            Some(text) if key == "components" => {
                BadKustomization::RemoteComponent(quoted(text), shell_word(&self.folder))
            }
            Some(_) => {
                notes.push(format!(
                    "{}: a remote resource is not fetched, so its objects are not judged; to judge them, give <(kubectl kustomize {})",
                    item.origin,
                    shell_word(&self.folder)
                ));
                return Ok(None);
            }
        };
        Err(item.origin.error(cause))
    }
}

pub fn is_empty(tree: &Tree) -> bool {
    match tree.scalar() {
        Some(value) => matches!(value, Value::Null) || value == "",
        None => tree.items().is_empty() && tree.members().is_none_or(<[_]>::is_empty),
    }
}

/// A URL, or one of Git's shorter forms, such as `git@host:repo` and `host.example/repo`.
fn is_remote(path: &str) -> bool {
    let starts_with_a_host = (path.split_once('/'))
        .is_some_and(|(first, _)| first.contains('.') && !first.starts_with('.'));
    path.contains(':') || starts_with_a_host
}

/// A folder, as it can be pasted into a command.
pub fn shell_word(folder: &Path) -> String {
    let text = folder.to_string_lossy();
    let is_plain = |it: char| it.is_alphanumeric() || "/._-+@".contains(it);
    match text.chars().all(is_plain) {
        true if text.is_empty() => ".".to_owned(),
        true => text.into_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
