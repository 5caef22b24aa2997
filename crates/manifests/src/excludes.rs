//! `--exclude`: the parts of a folder that hold no objects to check.

use std::path::Path;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};

/// One `--exclude` glob. As in `.gitignore`, a glob without a slash matches a name at any depth.
#[derive(Clone)]
pub struct Exclude {
    glob: GlobMatcher,
    matches_names: bool,
}

impl FromStr for Exclude {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim_end_matches('/');
        let pattern = text.trim_start_matches("./").trim_start_matches('/');
        let glob = GlobBuilder::new(pattern).literal_separator(true).build()?;
        Ok(Exclude {
            glob: glob.compile_matcher(),
            matches_names: !text.contains('/'),
        })
    }
}

/// All the `--exclude` globs of a run.
#[derive(Default)]
pub struct Excludes<'e>(pub &'e [Exclude]);

impl Excludes<'_> {
    /// Whether a glob matches a path that is `relative` to `folder`, or one of its ancestors.
    ///
    /// A glob may also start with the folder's own path, and then applies to that folder only.
    pub(super) fn matches(&self, folder: &Path, relative: &Path) -> bool {
        let folder = (folder.strip_prefix(".").or(folder.strip_prefix("/"))).unwrap_or(folder);
        relative.ancestors().any(|path| {
            let Some(name) = path.file_name() else {
                return false;
            };
            self.0.iter().any(|exclude| {
                if exclude.matches_names {
                    exclude.glob.is_match(name)
                } else {
                    exclude.glob.is_match(path) || exclude.glob.is_match(folder.join(path))
                }
            })
        })
    }
}
