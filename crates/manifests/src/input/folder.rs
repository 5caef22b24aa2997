//! Lists folders, following symbolic links without reading anything twice.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::error::ReadError;
use super::origin;
use crate::error::Errors;

/// The direct entries of a folder, sorted by name. Hidden ones, such as `.git`, are skipped.
pub fn entries(folder: &Path, errors: &mut Errors) -> Vec<PathBuf> {
    let listing = WalkDir::new(folder).min_depth(1).max_depth(1);
    let mut paths = Vec::new();
    for entry in listing.sort_by_file_name() {
        match entry {
            Ok(hidden) if hidden.file_name().as_encoded_bytes().starts_with(b".") => {}
            Ok(entry) => paths.push(entry.into_path()),
            Err(error) => errors.push(origin(folder).error(ReadError::Io(error.into()))),
        }
    }
    paths
}

/// Whether a path ends in `.yaml`, `.yml` or `.json`.
pub fn has_manifest_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let mut known = ["yaml", "yml", "json"].iter();
    known.any(|wanted| extension.eq_ignore_ascii_case(wanted))
}

/// Whether a path leads to a file. This is also true if permission is denied, so that reading it
/// reports that error.
pub fn may_be_a_file(path: &Path) -> bool {
    match path.metadata() {
        Ok(metadata) => metadata.is_file(),
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    }
}

/// A set of files and folders, in which a symbolic link equals its target.
#[derive(Default)]
pub struct PathSet(BTreeSet<PathBuf>);

impl PathSet {
    /// Adds a path, and returns whether it was new.
    pub fn insert(&mut self, path: &Path) -> bool {
        self.0.insert(canonical(path))
    }

    /// Whether the set has the file or folder that a path leads to.
    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains(&canonical(path))
    }
}

/// The path with symbolic links resolved, or as it is if that fails.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The wanted files under a folder, at any depth, each once.
pub fn files_under(
    folder: &Path,
    is_wanted: fn(&Path) -> bool,
    errors: &mut Errors,
) -> Vec<PathBuf> {
    let (mut files, mut seen) = (Vec::new(), PathSet::default());
    let mut pending = vec![folder.to_owned()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            if seen.insert(&path) {
                pending.extend(entries(&path, errors).into_iter().rev());
            }
        } else if is_wanted(&path) && may_be_a_file(&path) && seen.insert(&path) {
            files.push(path);
        }
    }
    files
}
