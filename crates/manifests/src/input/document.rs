//! A value in a file, with accessors that keep track of its line.

use std::rc::Rc;

use field_guard_policy::settings::{Location, LocationSegment};
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use super::error::ReadError;
use super::tree::{Content, Tree};
use crate::error::{Origin, Result};

/// A YAML or JSON value, and where it is written.
#[derive(Clone)]
pub struct Document {
    /// The file, and the value's first line.
    pub origin: Origin,
    /// The value.
    pub tree: Rc<Tree>,
    /// Whether the file was found in a folder, which may also hold files for other tools.
    pub is_from_folder: bool,
}

impl Document {
    /// Another value of the same file.
    pub(super) fn with_tree(&self, tree: &Rc<Tree>) -> Document {
        Document {
            origin: self.origin.at(tree.line),
            tree: tree.clone(),
            is_from_folder: self.is_from_folder,
        }
    }

    /// An unpacked copy to read from. Reading a packed document itself would leave it unpacked in
    /// memory.
    pub fn unpacked(&self) -> Document {
        self.with_tree(&self.tree.unpacked())
    }

    /// A copy in which each unquoted `y` and `n` is a string, as Kustomize reads it, and not a
    /// boolean, as kubectl and Helm do. `None` if it has none.
    pub fn with_letters_as_text(&self) -> Option<Document> {
        Some(self.with_tree(&self.tree.with_letters_as_text()?))
    }

    /// The value under a key.
    pub fn get(&self, key: &str) -> Option<Document> {
        Some(self.with_tree(&self.tree.member(key)?.value))
    }

    /// The value under a sequence of keys.
    pub fn at(&self, keys: &[&str]) -> Option<Document> {
        keys.iter()
            .try_fold(self.clone(), |document, key| document.get(key))
    }

    /// The items of a list. Any other value has none.
    pub(super) fn items(&self) -> impl Iterator<Item = Document> {
        self.tree.items().iter().map(|item| self.with_tree(item))
    }

    /// The items of the list under a key. Any other value is treated as a list of one.
    pub fn items_of(&self, key: &str) -> Vec<Document> {
        match self.get(key) {
            Some(list) if list.tree.is_list() => list.items().collect(),
            other => other.into_iter().collect(),
        }
    }

    /// A different value with this one's file and line.
    pub fn with_content(&self, content: Content) -> Result<Document> {
        let tree = Tree::new(self.tree.line, content).map_err(|cause| self.origin.error(cause))?;
        Ok(self.with_tree(&tree))
    }

    /// The string under a key.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.tree.member(key)?.value.text()
    }

    /// The line of a field, or of its nearest ancestor that is written in the file.
    pub fn origin_of(&self, location: &Location) -> Origin {
        let (mut tree, mut line) = (&self.tree, self.tree.line);
        for step in &location.0 {
            let found = match step {
                LocationSegment::Key(key) => {
                    tree.member(key).map(|member| (&member.value, member.line))
                }
                LocationSegment::Index(index) => {
                    tree.items().get(*index).map(|item| (item, item.line))
                }
            };
            let Some(found) = found else { break };
            (tree, line) = found;
        }
        self.origin.at(line)
    }

    /// Deserializes the document. An error says that it is not a valid `what`, and names the line.
    pub fn read_as<T: DeserializeOwned>(&self, what: &'static str) -> Result<T> {
        self.read_value_as(self.tree.to_json(), what)
    }

    /// Like [`Document::read_as`], for a value that was made from this document.
    pub fn read_value_as<T: DeserializeOwned>(
        &self,
        value: serde_json::Value,
        what: &'static str,
    ) -> Result<T> {
        serde_path_to_error::deserialize(value).map_err(|error| {
            let segments = error.path().iter().map(|segment| match segment {
                Segment::Seq { index } => LocationSegment::Index(*index),
                other => LocationSegment::Key(other.to_string()),
            });
            let origin = self.origin_of(&Location(segments.collect()));
            origin.error(ReadError::Malformed(what, error.to_string()))
        })
    }
}
