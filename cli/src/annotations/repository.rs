//! Finds a file's path within its Git repository, which is how CI services identify files.

use std::fs;
use std::path::Path;

/// The path from the repository's root, with `/` as the separator.
///
/// A file outside any work tree keeps its name as given. Returns `None` for anything but a file,
/// such as a pipe.
pub fn path_of(file: &str) -> Option<String> {
    let real = fs::canonicalize(file).ok().filter(|path| path.is_file())?;
    let root = real.ancestors().find(|folder| folder.join(".git").exists());
    let inside = root.and_then(|root| real.strip_prefix(root).ok());
    let path = inside.unwrap_or(Path::new(file)).to_string_lossy();
    Some(path.replace(std::path::MAIN_SEPARATOR, "/"))
}
