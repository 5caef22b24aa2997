//! Reads what a kustomization says about the files around it. Only Kustomize can render one.

use std::path::{Path, PathBuf};

use field_guard_policy::quote::quoted;
use serde_json::Value;

use crate::error::{Error, Origin, Result};
use crate::input::{self, Document, Tree};

/// The annotation of an object that is only for Kustomize itself to read.
pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

const GROUP: &str = "kustomize.config.k8s.io";
const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The keys that list more files and folders. A component is itself a kustomization.
const RESOURCE_KEYS: [&str; 3] = ["resources", "bases", "components"];
/// The keys that change no object by themselves. Any unknown key is assumed to change objects.
const HARMLESS_KEYS: [&str; 9] = [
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

/// Why a kustomization's files cannot be read as objects.
#[derive(Debug, thiserror::Error)]
enum KustomizationError {
    #[error(
        "with {key}, the files are not what gets applied; pass <(kubectl kustomize {folder}) instead, or leave the folder out with --exclude"
    )]
    ChangesObjects { key: String, folder: String },
    #[error(
        "with {0}, this component changes the objects of the overlays that use it; pass <(kubectl kustomize OVERLAY) instead, or leave the folder out with --exclude"
    )]
    ChangesOverlays(String),
    #[error(
        "the component {0} is remote, and may change the objects; pass <(kubectl kustomize {1}) instead"
    )]
    RemoteComponent(String, String),
    #[error("it lists {0}, which does not exist")]
    Missing(String),
    #[error("a kustomization must be a map, and its resources must be a list of paths")]
    Malformed,
    #[error("a kustomization is not an object; pass its folder, or <(kubectl kustomize {0})")]
    GivenAsObjects(String),
}

/// Whether Kustomize would read a file of this name.
pub(crate) fn has_kustomization_name(file: &Path) -> bool {
    FILE_NAMES.iter().any(|name| file.ends_with(name))
}

/// Whether a folder has a kustomization.
pub fn is_in(folder: &Path) -> bool {
    FILE_NAMES.iter().any(|name| folder.join(name).is_file())
}

/// Whether a document is Kustomize's kustomization, which needs no `apiVersion`. Flux's kind of the
/// same name is an ordinary object.
pub fn is_kustomization(document: &Document) -> bool {
    match document.text("apiVersion") {
        Some(api_version) => api_version.split('/').next() == Some(GROUP),
        None => has_kustomization_name(Path::new(&*document.origin.file)),
    }
}

/// Whether Kustomize drops an object whose [`LOCAL_CONFIG`] annotation has this value.
pub fn is_local_config(annotation: Option<&str>) -> bool {
    annotation.is_some_and(|value| value != "false")
}

/// The error for a kustomization that is passed as if it were a manifest.
pub fn given_as_objects(origin: &Origin) -> Error {
    let folder = Path::new(&*origin.file).parent().unwrap_or(Path::new(""));
    origin.error(KustomizationError::GivenAsObjects(shell_quote(folder)))
}

/// A kustomization file, and the folder that its paths are relative to.
pub(crate) struct Kustomization {
    folder: PathBuf,
    document: Document,
}

impl Kustomization {
    /// Reads a kustomization. Returns `None` if the file is empty or holds something else.
    pub fn read(folder: &Path, file: &Path) -> Result<Option<Kustomization>> {
        let documents = input::read_objects(file, true)?.documents;
        let document = documents.into_iter().next().filter(is_kustomization);
        let folder = folder.to_owned();
        Ok(document.map(|document| Kustomization { folder, document }))
    }

    /// Fails if Kustomize would change the objects, so that the files are not what gets applied.
    pub fn check_changes_nothing(&self) -> Result<()> {
        let origin = &self.document.origin;
        let members = self.document.tree.members();
        let members = members.ok_or_else(|| origin.error(KustomizationError::Malformed))?;
        let changing = members.iter().find(|member| {
            let mut harmless = RESOURCE_KEYS.iter().chain(&HARMLESS_KEYS);
            !harmless.any(|key| *key == member.key) && !is_empty(&member.value)
        });
        let Some(member) = changing else {
            return Ok(());
        };
        let (key, folder) = (quoted(&member.key), shell_quote(&self.folder));
        let cause = match self.document.text("kind") {
            Some("Component") => KustomizationError::ChangesOverlays(key),
            _ => KustomizationError::ChangesObjects { key, folder },
        };
        Err(origin.at(member.line).error(cause))
    }

    /// The files and folders that it lists. A remote resource gets a note instead.
    pub fn resource_paths(&self, notes: &mut Vec<String>) -> Vec<Result<PathBuf>> {
        let mut paths = Vec::new();
        for key in RESOURCE_KEYS {
            for item in self.document.items_of(key) {
                paths.extend(self.path_of(key, &item, notes).transpose());
            }
        }
        paths
    }

    /// Whether it lists any file or folder.
    pub fn has_resources(&self) -> bool {
        let list = |key: &&str| self.document.get(key);
        let mut lists = RESOURCE_KEYS.iter().filter_map(list);
        lists.any(|list| !is_empty(&list.tree))
    }

    /// The files of its patches, which look like objects but are not.
    pub fn patch_files(&self) -> Vec<PathBuf> {
        let keys = ["patches", "patchesStrategicMerge", "patchesJson6902"];
        let patches = keys.iter().flat_map(|key| self.document.items_of(key));
        let path_of = |patch: Document| {
            let path = patch.text("path").or(patch.tree.text())?;
            Some(self.folder.join(path))
        };
        patches.filter_map(path_of).collect()
    }

    /// The path of one item of the list under `key`. `None` if it is null or remote.
    fn path_of(
        &self,
        key: &str,
        item: &Document,
        notes: &mut Vec<String>,
    ) -> Result<Option<PathBuf>> {
        let cause = match item.tree.text() {
            None if item.tree.is_null() => return Ok(None),
            None => KustomizationError::Malformed,
            Some(text) if self.folder.join(text).exists() => {
                return Ok(Some(self.folder.join(text).components().collect()));
            }
            Some(text) if !is_remote(text) => KustomizationError::Missing(quoted(text)),
            Some(text) if key == "components" => {
                KustomizationError::RemoteComponent(quoted(text), shell_quote(&self.folder))
            }
            Some(_) => {
                notes.push(format!(
                    "{}: a remote resource is not fetched, so its objects are not checked; to check them, pass <(kubectl kustomize {})",
                    item.origin,
                    shell_quote(&self.folder)
                ));
                return Ok(None);
            }
        };
        Err(item.origin.error(cause))
    }
}

/// Whether a value is null, or an empty string, list or map.
pub fn is_empty(tree: &Tree) -> bool {
    match tree.scalar() {
        Some(value) => matches!(value, Value::Null) || value == "",
        None => tree.items().is_empty() && tree.members().is_none_or(<[_]>::is_empty),
    }
}

/// Whether a path is a URL, or one of Git's shorter forms, such as `git@host:repo` and
/// `host.example/repo`.
fn is_remote(path: &str) -> bool {
    let starts_with_a_host = (path.split_once('/'))
        .is_some_and(|(first, _)| first.contains('.') && !first.starts_with('.'));
    path.contains(':') || starts_with_a_host
}

/// Quotes a folder's path so that it can be pasted into a shell command.
pub(crate) fn shell_quote(folder: &Path) -> String {
    let text = folder.to_string_lossy();
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+@".contains(c);
    if text.is_empty() {
        ".".to_owned()
    } else if text.chars().all(is_plain) {
        text.into_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
