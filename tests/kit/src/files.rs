//! Reads the project's own files.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// The project's root folder.
pub fn root() -> PathBuf {
    let kit = Path::new(env!("CARGO_MANIFEST_DIR"));
    kit.ancestors()
        .nth(2)
        .expect("the kit is in tests/kit")
        .to_owned()
}

/// Reads a file, given from the project's root or absolutely.
pub fn read(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A folder's files with one extension, sorted. There must be some.
pub fn list(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(root().join(folder)).expect(folder);
    let paths = entries.map(|entry| entry.expect(folder).path());
    let mut paths: Vec<_> = paths
        .filter(|path| path.extension() == Some(extension.as_ref()))
        .collect();
    assert!(!paths.is_empty(), "no .{extension} files in {folder}");
    paths.sort();
    paths
}

/// A file's name without its extension.
pub fn stem(path: &Path) -> String {
    path.file_stem()
        .expect("a file")
        .to_string_lossy()
        .into_owned()
}

/// Parses every document of a YAML stream.
pub fn yaml_documents(text: &str) -> Vec<Value> {
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_multiple_with_options(text, options)
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Parses the first document of a YAML stream.
pub fn yaml(text: &str) -> Value {
    yaml_documents(text)
        .into_iter()
        .next()
        .expect("a YAML document")
}

/// The `request` of a recorded AdmissionReview in `tests/requests`.
pub fn recorded(file: &str) -> Value {
    let review: Value = serde_json::from_str(&read(format!("tests/requests/{file}"))).expect(file);
    review["request"].clone()
}

/// The ClusterAdmissionPolicy documents of a file in `examples`, given without its extension.
pub fn example_policies(name: &str) -> Vec<Value> {
    let mut documents = yaml_documents(&read(format!("examples/{name}.yaml")));
    documents.retain(|document| document["kind"] == "ClusterAdmissionPolicy");
    documents
}

/// The settings from which an example's policies are generated.
pub fn example_settings(name: &str) -> Value {
    yaml(&read(format!("examples/settings/{name}.yaml")))
}

/// The names of the files in `examples`, without their extension.
pub fn example_names() -> Vec<String> {
    list("examples", "yaml")
        .iter()
        .map(|path| stem(path))
        .collect()
}
