//! Finds the test files in the given files and folders.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use field_guard_manifests::error::Result;
use field_guard_manifests::input::{self, Document};
use field_guard_manifests::notes::Notes;
use walkdir::{DirEntry, WalkDir};

/// The end of a test file's stem. `NAME.test.yaml` would also match Helm values for a test environment.
const SUFFIX: &str = "guard-test";
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
/// The top-level keys that every test file has.
const REQUIRED_KEYS: [&str; 2] = ["policy", "cases"];
/// A larger file is not opened to see whether it is a misnamed test file.
const MAX_INSPECTED_BYTES: u64 = 4 << 20;

/// Why the test files in a folder cannot be trusted to be complete.
#[derive(Debug, thiserror::Error)]
enum DiscoveryError {
    #[error("no test file found; name each NAME.guard-test.yaml")]
    NoTestFile,
    #[error("this looks like a test file, but would be skipped; name it NAME.guard-test.yaml")]
    Misnamed,
}

/// The test files, each once and in a stable order. A file that is given directly may have any name.
pub fn test_files(paths: &[PathBuf], notes: &mut Notes) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut misnamed = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let found_before = files.len() + misnamed.len();
        for file in files_in(path, notes) {
            if is_hidden(&file, path) {
                if has_test_file_name(&file) {
                    notes.note(format!("{}: skipped, since it is hidden", file.display()));
                }
            } else if has_test_file_name(&file) {
                files.push(file);
            } else if looks_like_test_file(&file) {
                misnamed.push(file);
            }
        }
        if files.len() + misnamed.len() == found_before {
            return Err(input::origin(path).error(DiscoveryError::NoTestFile));
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(canonical(file)));
    let is_skipped = |file: &&PathBuf| !seen.contains(&canonical(file));
    match misnamed.iter().find(is_skipped) {
        Some(file) => Err(input::origin(file).error(DiscoveryError::Misnamed)),
        None => Ok(files),
    }
}

/// The canonical form of a path, or the path itself if it cannot be resolved.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Every file under a folder, except in `.git`.
fn files_in(folder: &Path, notes: &mut Notes) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    let is_searched = |entry: &DirEntry| entry.file_name() != ".git";
    for entry in walk.into_iter().filter_entry(is_searched) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => match error.path() {
                // Reading the file will report the error.
                Some(file) if has_test_file_name(file) => files.push(file.to_owned()),
                _ => notes.note(format!("not searched for test files: {error}")),
            },
        }
    }
    files
}

fn is_hidden(file: &Path, folder: &Path) -> bool {
    let mut components = file.strip_prefix(folder).unwrap_or(file).iter();
    components.any(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_yaml_or_json(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

fn has_test_file_name(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    is_yaml_or_json(file) && stem.rsplit('.').next() == Some(SUFFIX)
}

/// Whether a file has the top-level keys of a test file.
fn looks_like_test_file(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_candidate = (is_yaml_or_json(file) || name.ends_with(SUFFIX))
        && fs::metadata(file).is_ok_and(|metadata| metadata.len() <= MAX_INSPECTED_BYTES);
    if !is_candidate {
        return false;
    }
    // Removing the zero bytes makes the keys visible in UTF-16 too.
    let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).replace('\0', "");
    if !REQUIRED_KEYS.iter().all(|key| text.contains(key)) {
        return false;
    }
    let has_keys =
        |document: &Document| REQUIRED_KEYS.iter().all(|key| document.get(key).is_some());
    let starts_a_line = |key: &&str| {
        text.lines()
            .any(|line| line.starts_with(&format!("{key}:")))
    };
    match input::read(file) {
        Ok(documents) => documents.iter().any(has_keys),
        Err(_) => REQUIRED_KEYS.iter().all(starts_a_line),
    }
}
