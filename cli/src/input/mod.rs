//! Reads files, folders and standard input into documents, as kubectl would.

mod cause;
mod decode;
mod json;
mod scalar;
mod texts;
mod tree;
mod yaml;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use field_guard_policy::internal::{Crumb, Location};
use serde_path_to_error::Segment;

use crate::error::{Origin, Result};
use cause::Cause;
pub use texts::Texts;
pub use tree::{Content, Member, Tree};

pub const MOST_FILE_MIB: usize = 128;
/// The policy reads 127 levels, a few of which the request takes.
pub const MOST_NESTING: usize = 120;
pub const MOST_ALIASED_MIB: usize = 32;

/// A value, and the file that it stands in.
#[derive(Clone)]
pub struct Document {
    pub origin: Origin,
    pub tree: Rc<Tree>,
    /// It was found in a folder, which may also hold files that are meant for other tools.
    pub is_from_folder: bool,
}

impl Document {
    fn holding(&self, tree: &Rc<Tree>) -> Document {
        Document {
            origin: self.origin.at(tree.line),
            tree: tree.clone(),
            is_from_folder: self.is_from_folder,
        }
    }

    pub fn get(&self, key: &str) -> Option<Document> {
        self.tree
            .member(key)
            .map(|member| self.holding(&member.value))
    }

    pub fn at(&self, keys: &[&str]) -> Option<Document> {
        keys.iter()
            .try_fold(self.clone(), |document, key| document.get(key))
    }

    /// The items of the list under a key. Any other value there is a list of one.
    pub fn items_of(&self, key: &str) -> Vec<Document> {
        match self.get(key) {
            Some(list) if list.tree.is_list() => list
                .tree
                .items()
                .iter()
                .map(|it| list.holding(it))
                .collect(),
            other => Vec::from_iter(other),
        }
    }

    /// Another value, as if it stood in this one's place.
    pub fn with_content(&self, content: Content) -> Result<Document> {
        let tree = Tree::new(self.tree.line, content).map_err(|cause| self.origin.error(cause))?;
        Ok(self.holding(&tree))
    }

    /// The string under a key.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.tree.member(key)?.value.text()
    }

    /// The line of a place, or of the nearest one above it that is written out.
    pub fn origin_of(&self, location: &Location) -> Origin {
        let (mut tree, mut line) = (&self.tree, self.tree.line);
        for crumb in &location.0 {
            let found = match crumb {
                Crumb::Key(key) => tree.member(key).map(|it| (&it.value, it.line)),
                Crumb::Index(index) => tree.items().get(*index).map(|it| (it, it.line)),
            };
            let Some(found) = found else { break };
            (tree, line) = found;
        }
        self.origin.at(line)
    }

    /// `what` names the document in an error.
    pub fn read_as<T: serde::de::DeserializeOwned>(&self, what: &'static str) -> Result<T> {
        self.read_value_as(self.tree.to_json(), what)
    }

    /// Like [`Document::read_as`], for a value that was made from this document.
    pub fn read_value_as<T: serde::de::DeserializeOwned>(
        &self,
        value: serde_json::Value,
        what: &'static str,
    ) -> Result<T> {
        serde_path_to_error::deserialize(value).map_err(|error| {
            let location =
                error
                    .path()
                    .iter()
                    .fold(Location::default(), |location, step| match step {
                        Segment::Seq { index } => location.index(*index),
                        other => location.key(&other.to_string()),
                    });
            self.origin_of(&location)
                .error(Cause::Malformed(what, error.to_string()))
        })
    }

    /// The items of a `List` or an array, else the document itself. An empty one has none.
    fn unpack_into(self, documents: &mut Vec<Document>) {
        let is_list = self.text("kind").is_some_and(|kind| kind.ends_with("List"));
        let items = self
            .get("items")
            .filter(|it| is_list && (it.tree.is_list() || it.tree.is_null()));
        match items.unwrap_or(self) {
            list if list.tree.is_list() => list
                .tree
                .items()
                .iter()
                .for_each(|item| list.holding(item).unpack_into(documents)),
            empty if empty.tree.is_null() => {}
            document => documents.push(document),
        }
    }
}

/// Every document under a path, in a stable order.
pub fn read(path: &Path) -> Result<Vec<Document>> {
    let mut all = Vec::new();
    read_each(path, None, |_, _, documents| {
        all.extend(documents);
        Ok(())
    })?;
    Ok(all)
}

/// Like [`read`], for more than fits in memory as trees: `take` gets one file's documents at a time,
/// and each outermost value under `packed_key` comes as a string that holds its JSON.
pub fn read_packed(
    path: &Path,
    packed_key: &str,
    mut take: impl FnMut(Document) -> Result<()>,
) -> Result<()> {
    read_each(path, Some(packed_key), |_, _, documents| {
        documents.into_iter().try_for_each(&mut take)
    })
}

/// Like [`read`], for a caller that will quote lines. Standard input cannot be read a second time.
pub fn read_with_texts(path: &Path) -> Result<(Vec<Document>, Texts)> {
    let (mut all, mut texts) = (Vec::new(), Texts::default());
    read_each(path, None, |origin, text, documents| {
        texts.insert(origin, text);
        all.extend(documents);
        Ok(())
    })?;
    Ok((all, texts))
}

fn read_each(
    path: &Path,
    packed_key: Option<&str>,
    mut take_file: impl FnMut(&Origin, String, Vec<Document>) -> Result<()>,
) -> Result<()> {
    let is_from_folder = path.is_dir() && path != "-";
    for file in if is_from_folder {
        files_in(path)?
    } else {
        vec![path.to_owned()]
    } {
        let origin = origin(&file);
        let bytes = bytes_of(&file).map_err(|cause| origin.error(cause))?;
        let text = decode::text(bytes, &origin)?;
        let trees = parse(&text, &origin, packed_key)?;
        take_file(&origin, text, documents_of(trees, &origin, is_from_folder))?;
    }
    Ok(())
}

/// The documents of a text that is in no file.
pub fn read_text(text: &str, origin: &Origin) -> Result<Vec<Document>> {
    Ok(documents_of(parse(text, origin, None)?, origin, false))
}

fn documents_of(trees: Vec<Rc<Tree>>, origin: &Origin, is_from_folder: bool) -> Vec<Document> {
    let mut documents = Vec::new();
    for tree in trees {
        let document = Document {
            origin: origin.at(tree.line),
            tree,
            is_from_folder,
        };
        document.unpack_into(&mut documents);
    }
    documents
}

pub fn origin(path: &Path) -> Origin {
    if path == "-" {
        Origin::of("standard input")
    } else {
        Origin::of(&path.to_string_lossy())
    }
}

fn parse(text: &str, origin: &Origin, packed_key: Option<&str>) -> Result<Vec<Rc<Tree>>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return yaml::parse(text, origin, packed_key);
    }
    match json::parse(text, origin, packed_key) {
        Ok(trees) => Ok(trees),
        Err(json::Failure::Refused(error)) => Err(error),
        // YAML's flow style opens in the same way.
        Err(json::Failure::NotJson(as_json)) => {
            yaml::parse(text, origin, packed_key).map_err(|as_yaml| {
                if origin.file.ends_with(".json") {
                    as_json
                } else {
                    as_yaml
                }
            })
        }
    }
}

fn bytes_of(path: &Path) -> std::result::Result<Vec<u8>, Cause> {
    static STDIN_IS_READ: AtomicBool = AtomicBool::new(false);
    let source: Box<dyn Read> = if path != "-" {
        Box::new(File::open(path).map_err(Cause::Io)?)
    } else if STDIN_IS_READ.swap(true, Ordering::Relaxed) {
        return Err(Cause::StdinTwice);
    } else {
        Box::new(io::stdin())
    };
    let (mut bytes, limit) = (Vec::new(), MOST_FILE_MIB << 20);
    source
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(Cause::Io)?;
    if bytes.len() > limit {
        Err(Cause::TooLarge)
    } else {
        Ok(bytes)
    }
}

/// The YAML and JSON files at any depth, less hidden ones such as `.git`.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible)
    {
        let entry = entry.map_err(|error| {
            origin(error.path().unwrap_or(folder)).error(Cause::Io(error.into()))
        })?;
        let extension = entry.path().extension().unwrap_or_default();
        if entry.file_type().is_file()
            && ["yaml", "yml", "json"]
                .iter()
                .any(|it| extension.eq_ignore_ascii_case(it))
        {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
