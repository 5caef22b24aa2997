//! Finds the manifests in a folder, skipping Helm charts and the files that Kustomize leaves out.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::kustomization::{self, Kustomization, shell_quote};
use crate::error::Errors;
use crate::excludes::Excludes;
use crate::input::folder::{self, PathSet};
use crate::input::{self, origin};

/// The error for a Helm chart that is passed as a folder of manifests.
#[derive(Debug, thiserror::Error)]
#[error("a Helm chart holds templates, not objects; pass <(helm template NAME {0}) instead")]
struct UnrenderedChart(String);

/// The result of a search.
#[derive(Default)]
pub struct SearchResult {
    /// The manifest files, each once.
    pub files: Vec<PathBuf>,
    /// Those of them that a kustomization lists.
    pub kustomized: BTreeSet<PathBuf>,
    /// What was skipped, and why.
    pub notes: Vec<String>,
}

/// Finds the manifests under a folder. Any other path is returned as it is.
pub fn manifests(path: &Path, excludes: &Excludes<'_>, errors: &mut Errors) -> SearchResult {
    if !input::is_folder(path) {
        return SearchResult {
            files: vec![path.to_owned()],
            ..SearchResult::default()
        };
    }
    let mut search = Search {
        root: path,
        excludes,
        errors,
        notes: Vec::new(),
        candidates: Vec::new(),
        to_follow: Vec::new(),
        folders: PathSet::default(),
        listed: PathSet::default(),
        patches: PathSet::default(),
    };
    search.enter(path);
    while let Some(listed) = search.to_follow.pop() {
        search.follow(listed);
    }
    search.finish()
}

/// The state of searching one folder.
struct Search<'a> {
    root: &'a Path,
    excludes: &'a Excludes<'a>,
    errors: &'a mut Errors,
    notes: Vec<String>,
    candidates: Vec<Candidate>,
    /// The paths that kustomizations list. They are followed last, so that a file under the root is
    /// reported by its simplest path.
    to_follow: Vec<PathBuf>,
    /// The folders that have been entered.
    folders: PathSet,
    /// The files that a kustomization lists.
    listed: PathSet,
    /// The files that a kustomization uses as patches.
    patches: PathSet,
}

/// A file that is a manifest, unless a kustomization says otherwise.
struct Candidate {
    file: PathBuf,
    /// Whether it is next to a kustomization, and so is applied only if one lists it.
    must_be_listed: bool,
}

impl Search<'_> {
    /// Searches a folder and its subfolders, unless it has been searched.
    fn enter(&mut self, path: &Path) {
        if !self.folders.insert(path) {
            return;
        }
        let mut entries = folder::entries(path, self.errors);
        entries.retain(|entry| !self.is_excluded(entry));
        if entries.iter().any(|entry| entry.ends_with("Chart.yaml")) {
            return self.skip_chart(path);
        }
        let must_be_listed = self.take_kustomization(path, &mut entries);
        for entry in entries {
            let is_named_as_manifest = folder::has_manifest_extension(&entry);
            if entry.is_dir() {
                self.enter(&entry);
            } else if is_named_as_manifest && folder::may_be_a_file(&entry) {
                self.candidates.push(Candidate {
                    file: entry,
                    must_be_listed,
                });
            } else if is_named_as_manifest {
                self.skip(&entry, "it leads to no file");
            }
        }
    }

    /// Skips a Helm chart with its subcharts. It is an error if the chart is the folder that was
    /// asked for.
    fn skip_chart(&mut self, path: &Path) {
        let quoted_path = shell_quote(path);
        if path == self.root {
            let error = origin(path).error(UnrenderedChart(quoted_path));
            return self.errors.push(error);
        }
        let reason = format!(
            "it is a Helm chart, which is not rendered; to check it, pass <(helm template NAME {quoted_path})"
        );
        self.skip(path, &reason);
    }

    /// Removes the kustomization from a folder's entries, and applies it. Returns whether it
    /// decides which of the other files count.
    fn take_kustomization(&mut self, path: &Path, entries: &mut Vec<PathBuf>) -> bool {
        let mut selects_files = false;
        entries.retain(|file| {
            if !kustomization::has_kustomization_name(file) || !file.is_file() {
                return true;
            }
            match self.errors.ok_or_collect(Kustomization::read(path, file)) {
                Some(None) => return true,
                Some(Some(kustomization)) => {
                    selects_files |= self.apply_kustomization(&kustomization)
                }
                None => selects_files = true,
            }
            false
        });
        selects_files
    }

    /// Records a kustomization's errors, patches and resources. Returns whether only the listed
    /// files count.
    fn apply_kustomization(&mut self, kustomization: &Kustomization) -> bool {
        let checked = kustomization.check_changes_nothing();
        let changes_objects = self.errors.ok_or_collect(checked).is_none();
        for file in kustomization.patch_files() {
            self.patches.insert(&file);
        }
        for listed in kustomization.resource_paths(&mut self.notes) {
            self.to_follow.extend(self.errors.ok_or_collect(listed));
        }
        changes_objects || kustomization.has_resources()
    }

    /// Adds a file or folder that a kustomization lists.
    fn follow(&mut self, listed: PathBuf) {
        if self.is_excluded(&listed) {
            return;
        }
        if listed.is_dir() {
            self.enter(&listed);
        } else if self.listed.insert(&listed) {
            self.candidates.push(Candidate {
                file: listed,
                must_be_listed: false,
            });
        }
    }

    /// Whether `--exclude` matches a path. A symbolic link or a kustomization may lead elsewhere,
    /// so the path's target is matched too.
    fn is_excluded(&self, path: &Path) -> bool {
        if self.excludes.0.is_empty() {
            return false;
        }
        let canonical = folder::canonical(path);
        let name = Path::new(canonical.file_name().unwrap_or_default());
        let link_target = canonical
            .strip_prefix(folder::canonical(self.root))
            .unwrap_or(name);
        let as_written = path.strip_prefix(self.root).ok();
        let stays_inside =
            |path: &&Path| path.components().all(|step| step != Component::ParentDir);
        let is_match = |path| self.excludes.matches(self.root, path);
        as_written.filter(stays_inside).is_some_and(is_match) || is_match(link_target)
    }

    fn skip(&mut self, path: &Path, reason: &str) {
        self.notes
            .push(format!("{}: skipped, since {reason}", origin(path)));
    }

    /// Chooses among the candidates, now that all kustomizations are known.
    fn finish(mut self) -> SearchResult {
        let (mut files, mut seen) = (Vec::new(), PathSet::default());
        for candidate in std::mem::take(&mut self.candidates) {
            let file = candidate.file;
            if candidate.must_be_listed && !self.listed.contains(&file) {
                self.skip(&file, "no kustomization lists it");
            } else if !self.patches.contains(&file) && seen.insert(&file) {
                files.push(file);
            }
        }
        let listed = files.iter().filter(|file| self.listed.contains(file));
        SearchResult {
            kustomized: listed.cloned().collect(),
            files,
            notes: self.notes,
        }
    }
}
