//! `--exclude`: the parts of a folder that hold no objects to judge.

use std::path::Path;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};

/// As in `.gitignore`, a glob with no slash matches a name at any depth.
#[derive(Clone)]
pub struct Exclude {
    glob: GlobMatcher,
    is_for_names: bool,
}

impl FromStr for Exclude {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim_end_matches('/');
        let pattern = text.trim_start_matches("./").trim_start_matches('/');
        let glob = GlobBuilder::new(pattern).literal_separator(true).build()?;
        Ok(Exclude {
            glob: glob.compile_matcher(),
            is_for_names: !text.contains('/'),
        })
    }
}

#[derive(Default)]
pub struct Excludes<'e>(pub &'e [Exclude]);

impl Excludes<'_> {
    /// Whether a glob matches this path in the given folder, or a folder that the path is in. A glob
    /// may start with the folder's own path, but then it is for one side only.
    pub(super) fn cover(&self, folder: &Path, inner: &Path) -> bool {
        let folder = (folder.strip_prefix(".").or(folder.strip_prefix("/"))).unwrap_or(folder);
        let mut paths = inner.ancestors().filter(|it| it.file_name().is_some());
        paths.any(|path| {
            self.0.iter().any(|it| match it.is_for_names {
                true => path.file_name().is_some_and(|name| it.glob.is_match(name)),
                false => it.glob.is_match(path) || it.glob.is_match(folder.join(path)),
            })
        })
    }
}
