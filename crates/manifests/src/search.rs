//! Which of a folder's files are manifests: not a chart's, and not one that Kustomize leaves out.

use std::path::{Component, Path, PathBuf};

use super::kustomization::{self, Kustomization, shell_word};
use crate::error::Errors;
use crate::excludes::Excludes;
use crate::input::folder::{self, Places};
use crate::input::{self, origin};

#[derive(Debug, thiserror::Error)]
#[error("a Helm chart holds templates, not objects; give <(helm template NAME {0}) instead")]
struct Chart(String);

#[derive(Default)]
pub struct Found {
    pub files: Vec<PathBuf>,
    pub notes: Vec<String>,
}

/// Any path but a folder is taken as it is given.
pub fn manifests(path: &Path, excludes: &Excludes<'_>, errors: &mut Errors) -> Found {
    if !input::is_folder(path) {
        let (files, notes) = (vec![path.to_owned()], Vec::new());
        return Found { files, notes };
    }
    let mut search = Search {
        root: path,
        excludes,
        errors,
        notes: Vec::new(),
        candidates: Vec::new(),
        to_follow: Vec::new(),
        folders: Places::default(),
        listed: Places::default(),
        patches: Places::default(),
    };
    search.enter(path);
    while let Some(listed) = search.to_follow.pop() {
        search.follow(listed);
    }
    search.finish()
}

struct Search<'a> {
    root: &'a Path,
    excludes: &'a Excludes<'a>,
    errors: &'a mut Errors,
    notes: Vec<String>,
    candidates: Vec<Candidate>,
    /// What kustomizations list. It waits, so that a file in the root keeps its plainest path.
    to_follow: Vec<PathBuf>,
    folders: Places,
    listed: Places,
    patches: Places,
}

struct Candidate {
    file: PathBuf,
    /// It stands beside a kustomization, so it is applied only if one lists it.
    needs_listing: bool,
}

impl Search<'_> {
    fn enter(&mut self, path: &Path) {
        if !self.folders.insert(path) {
            return;
        }
        let mut entries = folder::entries(path, self.errors);
        entries.retain(|it| !self.is_excluded(it));
        if entries.iter().any(|it| it.ends_with("Chart.yaml")) {
            return self.pass_over_chart(path);
        }
        let needs_listing = self.take_kustomization(path, &mut entries);
        for entry in entries {
            let is_named_as_manifest = folder::is_named_as_yaml_or_json(&entry);
            if entry.is_dir() {
                self.enter(&entry);
            } else if is_named_as_manifest && folder::may_be_a_file(&entry) {
                self.candidates.push(Candidate {
                    file: entry,
                    needs_listing,
                });
            } else if is_named_as_manifest {
                self.pass_over(&entry, "it leads to no file");
            }
        }
    }

    /// Its subcharts go with it.
    fn pass_over_chart(&mut self, path: &Path) {
        let word = shell_word(path);
        if path == self.root {
            return self.errors.push(origin(path).error(Chart(word)));
        }
        let reason = format!(
            "it is a Helm chart, which is not rendered; to judge it, give <(helm template NAME {word})"
        );
        self.pass_over(path, &reason);
    }

    /// Takes a kustomization out of the entries. Whether it decides which of the others are applied.
    fn take_kustomization(&mut self, path: &Path, entries: &mut Vec<PathBuf>) -> bool {
        let mut decides = false;
        entries.retain(|file| {
            if !kustomization::is_named_so(file) || !file.is_file() {
                return true;
            }
            match self.errors.sift(Kustomization::read(path, file)) {
                Some(None) => return true,
                Some(Some(kustomization)) => decides |= self.obey(&kustomization),
                None => decides = true,
            }
            false
        });
        decides
    }

    fn obey(&mut self, kustomization: &Kustomization) -> bool {
        let changes_objects = self.errors.sift(kustomization.refuse_changes()).is_none();
        for file in kustomization.patch_files() {
            self.patches.insert(&file);
        }
        for listed in kustomization.listed(&mut self.notes) {
            self.to_follow.extend(self.errors.sift(listed));
        }
        changes_objects || kustomization.lists_anything()
    }

    fn follow(&mut self, listed: PathBuf) {
        if self.is_excluded(&listed) {
            return;
        }
        if listed.is_dir() {
            self.enter(&listed);
        } else if self.listed.insert(&listed) {
            self.candidates.push(Candidate {
                file: listed,
                needs_listing: false,
            });
        }
    }

    /// A link or a kustomization's path may lead elsewhere, so where it ends counts too.
    fn is_excluded(&self, path: &Path) -> bool {
        if self.excludes.0.is_empty() {
            return false;
        }
        let real = folder::real(path);
        let name = Path::new(real.file_name().unwrap_or_default());
        let at_its_end = real.strip_prefix(folder::real(self.root)).unwrap_or(name);
        let as_written = path.strip_prefix(self.root).ok();
        let goes_down = |it: &&Path| it.components().all(|step| step != Component::ParentDir);
        let mut paths = as_written.filter(goes_down).into_iter().chain([at_its_end]);
        paths.any(|it| self.excludes.cover(self.root, it))
    }

    fn pass_over(&mut self, path: &Path, reason: &str) {
        (self.notes).push(format!("{}: passed over, since {reason}", origin(path)));
    }

    fn finish(mut self) -> Found {
        let (mut files, mut seen) = (Vec::new(), Places::default());
        for Candidate {
            file,
            needs_listing,
        } in std::mem::take(&mut self.candidates)
        {
            if needs_listing && !self.listed.contains(&file) {
                self.pass_over(&file, "no kustomization lists it");
            } else if !self.patches.contains(&file) && seen.insert(&file) {
                files.push(file);
            }
        }
        let notes = self.notes;
        Found { files, notes }
    }
}
