//! What a folder holds, whatever links there are in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::cause::Cause;
use super::origin;
use crate::error::Errors;

/// What is in the folder itself, by name, less what is hidden, such as `.git`.
pub fn entries(folder: &Path, errors: &mut Errors) -> Vec<PathBuf> {
    let listing = WalkDir::new(folder).min_depth(1).max_depth(1);
    let mut paths = Vec::new();
    for entry in listing.sort_by_file_name() {
        match entry {
            Ok(hidden) if hidden.file_name().as_encoded_bytes().starts_with(b".") => {}
            Ok(entry) => paths.push(entry.into_path()),
            Err(error) => errors.push(origin(folder).error(Cause::Io(error.into()))),
        }
    }
    paths
}

pub fn is_named_as_yaml_or_json(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    (["yaml", "yml", "json"].iter()).any(|it| extension.eq_ignore_ascii_case(it))
}

/// Whether a file may be behind it. If that cannot be found out, reading it will say why.
pub fn may_be_a_file(path: &Path) -> bool {
    match path.metadata() {
        Ok(metadata) => metadata.is_file(),
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    }
}

/// Files and folders, each of which is the same through any link.
#[derive(Default)]
pub struct Places(BTreeSet<PathBuf>);

impl Places {
    /// Whether it is new.
    pub fn insert(&mut self, path: &Path) -> bool {
        self.0.insert(real(path))
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains(&real(path))
    }
}

pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The YAML and JSON files at any depth, each once.
pub(super) fn files_under(folder: &Path, errors: &mut Errors) -> Vec<PathBuf> {
    let (mut files, mut seen) = (Vec::new(), Places::default());
    let mut waiting = vec![folder.to_owned()];
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            if seen.insert(&path) {
                waiting.extend(entries(&path, errors).into_iter().rev());
            }
        } else if is_named_as_yaml_or_json(&path) && may_be_a_file(&path) && seen.insert(&path) {
            files.push(path);
        }
    }
    files
}
