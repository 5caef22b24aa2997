//! A service knows files by their paths in the repository, wherever it is checked out.

use std::fs;
use std::path::Path;

/// With `/` between its parts. A file outside any Git work tree keeps its name as given. `None` for
/// what is no file, such as a pipe.
pub fn path_of(file: &str) -> Option<String> {
    let real = fs::canonicalize(file).ok().filter(|it| it.is_file())?;
    let root = real.ancestors().find(|it| it.join(".git").exists());
    let inside = root.and_then(|root| real.strip_prefix(root).ok());
    let path = inside.unwrap_or(Path::new(file)).to_string_lossy();
    Some(path.replace(std::path::MAIN_SEPARATOR, "/"))
}
