//! Finds the test files under some paths.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::error::BadRun;
use crate::output::Output;
use field_guard_manifests::error::Result;
use field_guard_manifests::input::{self, Document};

/// `NAME.test.yaml` would also fit Helm's values for a test environment.
const MARK: &str = "guard-test";
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
/// A larger file is not opened to see whether it is a misnamed test file.
const MOST_BYTES_INSPECTED: u64 = 4 << 20;

/// Each once, in a stable order. A file that is named by itself may have any name.
pub fn test_files(paths: &[PathBuf], output: &mut Output) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut misnamed = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let (count, count_of_misnamed) = (files.len(), misnamed.len());
        for file in files_in(path, output) {
            if has_a_test_files_name(&file) && is_hidden(&file, path) {
                output.note(format!(
                    "{}: passed over, since it is hidden",
                    file.display()
                ));
            } else if has_a_test_files_name(&file) {
                files.push(file);
            } else if !is_hidden(&file, path) && looks_like_a_test_file(&file) {
                misnamed.push(file);
            }
        }
        if files.len() == count && misnamed.len() == count_of_misnamed {
            return Err(input::origin(path).error(BadRun::NoTestFile));
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|it| seen.insert(canonical(it)));
    match misnamed.iter().find(|it| !seen.contains(&canonical(it))) {
        Some(file) => Err(input::origin(file).error(BadRun::Misnamed)),
        None => Ok(files),
    }
}

/// The same for all ways to one file.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn files_in(folder: &Path, output: &mut Output) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|it| it.file_name() != ".git") {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => match error.path().filter(|it| has_a_test_files_name(it)) {
                // Reading it will say what is wrong.
                Some(file) => files.push(file.to_owned()),
                None => output.note(format!("not searched for test files: {error}")),
            },
        }
    }
    files
}

fn is_hidden(file: &Path, folder: &Path) -> bool {
    let mut names = file.strip_prefix(folder).unwrap_or(file).iter();
    names.any(|it| it.as_encoded_bytes().starts_with(b"."))
}

fn is_yaml_or_json(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
}

fn has_a_test_files_name(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    is_yaml_or_json(file) && stem.rsplit('.').next() == Some(MARK)
}

/// It has the keys `policy` and `cases` at its top.
fn looks_like_a_test_file(file: &Path) -> bool {
    const KEYS: [&str; 2] = ["policy", "cases"];
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_a_candidate = (is_yaml_or_json(file) || name.ends_with(MARK))
        && fs::metadata(file).is_ok_and(|it| it.len() <= MOST_BYTES_INSPECTED);
    let Some(bytes) = is_a_candidate.then(|| fs::read(file).ok()).flatten() else {
        return false;
    };
    // Without its zero bytes, UTF-16 shows these keys too.
    let text = String::from_utf8_lossy(&bytes).replace('\0', "");
    if !KEYS.iter().all(|key| text.contains(key)) {
        return false;
    }
    let has_the_keys = |it: &Document| KEYS.iter().all(|key| it.get(key).is_some());
    let starts_a_line = |key: &&str| text.lines().any(|it| it.starts_with(&format!("{key}:")));
    match input::read(file) {
        Ok(documents) => documents.iter().any(has_the_keys),
        Err(_) => KEYS.iter().all(starts_a_line),
    }
}
