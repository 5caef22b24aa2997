//! A value in a file, and the ways to look into it.

use std::rc::Rc;

use field_guard_policy::settings::{Crumb, Location};
use serde_path_to_error::Segment;

use super::cause::Cause;
use super::tree::{Content, Tree};
use crate::error::{Origin, Result};

/// A value, and the file that it stands in.
#[derive(Clone)]
pub struct Document {
    pub origin: Origin,
    pub tree: Rc<Tree>,
    /// It was found in a folder, which may also hold files that are meant for other tools.
    pub is_from_folder: bool,
}

impl Document {
    pub(super) fn holding(&self, tree: &Rc<Tree>) -> Document {
        Document {
            origin: self.origin.at(tree.line),
            tree: tree.clone(),
            is_from_folder: self.is_from_folder,
        }
    }

    /// A copy to look into, which leaves a packed document as small as it is.
    pub fn unpacked(&self) -> Document {
        self.holding(&self.tree.unpacked())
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
}
