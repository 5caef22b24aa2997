//! Builds documents from a parser's events, and enforces the limits on size and aliases.

use std::collections::HashMap;
use std::rc::Rc;

use field_guard_policy::quote::quoted;
use serde_json::Value;

use super::context::{FileContext, Purpose};
use super::document::Document;
use super::error::ReadError;
use super::map::MapBuilder;
use super::tree::{Content, Member, Tree, VALUE_OVERHEAD_BYTES};
use super::{MAX_ALIAS_RATIO, MAX_ALIASED_MIB, MAX_NESTING, lists};
use crate::error::{Error, Result};

/// How many values may come from aliases, however few are written out. This is kubectl's limit.
const ALWAYS_ALLOWED_ALIASED_VALUES: usize = 1000;
/// The size of the smallest map that could be an object with a name.
const MIN_OBJECT_BYTES: usize = 24;
/// The anchor ID of a value without an anchor. The parser numbers anchors from 1.
pub const NO_ANCHOR: usize = 0;

/// Collects the values of one text into documents.
pub struct Builder<'r, 'k> {
    file: &'r mut FileContext<'k>,
    /// The line of the next value.
    pub line: usize,
    documents: Vec<Document>,
    notes: Vec<String>,
    /// The lists and maps that have been started and not finished, outermost first.
    open: Vec<OpenContainer>,
    /// The current document's anchored values, by anchor ID.
    anchors: HashMap<usize, Rc<Tree>>,
    /// The approximate JSON size of the current document, without the finished items of a `List`.
    size: usize,
    /// How many values of the current document are written out.
    written_values: usize,
    /// How many of its values come from aliases.
    aliased_values: usize,
    /// How many bytes the file's aliases have expanded to.
    aliased_size: usize,
}

/// A list or map whose end has not been read yet.
struct OpenContainer {
    line: usize,
    anchor: usize,
    /// The document's size when this container was opened.
    size_before: usize,
    content: PartialContent,
}

/// What an [`OpenContainer`] holds so far.
enum PartialContent {
    List(Vec<Rc<Tree>>),
    /// A map, with the key whose value comes next and that key's line.
    Map(MapBuilder, Option<(Key, usize)>),
}

/// A key of a YAML map.
pub enum Key {
    /// The merge key, `<<`.
    Merge,
    /// Any other key.
    Named(String),
}

impl OpenContainer {
    /// Whether this is a map whose next value goes under that key.
    fn is_at_key(&self, wanted: &str) -> bool {
        matches!(&self.content, PartialContent::Map(_, Some((Key::Named(key), _))) if key == wanted)
    }
}

impl<'r, 'k> Builder<'r, 'k> {
    /// Starts on a text of this file.
    pub fn new(file: &'r mut FileContext<'k>) -> Self {
        Builder {
            aliased_size: file.aliased_size,
            file,
            line: 1,
            documents: Vec::new(),
            notes: Vec::new(),
            open: Vec::new(),
            anchors: HashMap::new(),
            size: 0,
            written_values: 0,
            aliased_values: 0,
        }
    }

    /// Returns the documents, and hands the notes to the file's context. That waits until the end,
    /// since a text that fails may be parsed again.
    pub fn finish(self) -> Vec<Document> {
        self.file.notes.extend(self.notes);
        self.file.aliased_size = self.aliased_size;
        self.documents
    }

    /// An error at the current line.
    pub fn error(&self, cause: ReadError) -> Error {
        self.file.origin.at(self.line).error(cause)
    }

    /// Whether the next scalar is a key.
    pub fn expects_key(&self) -> bool {
        let content = self.open.last().map(|container| &container.content);
        matches!(content, Some(PartialContent::Map(_, None)))
    }

    /// Counts a value towards the size limit. Call this before copying a string, which may be as
    /// large as the file.
    pub fn count_value(&mut self, text: &str) -> Result<()> {
        self.written_values += 1;
        self.grow(text.len().max(1) + VALUE_OVERHEAD_BYTES)
    }

    /// Sets the key of the next value.
    pub fn key(&mut self, key: Key) {
        let content = self.open.last_mut().map(|container| &mut container.content);
        if let Some(PartialContent::Map(_, next)) = content {
            *next = Some((key, self.line));
        }
    }

    /// Adds a scalar. Where a key is expected, it becomes the key.
    pub fn scalar(&mut self, value: Value, anchor: usize) -> Result<()> {
        let tree =
            Tree::new(self.line, Content::Scalar(value)).map_err(|cause| self.error(cause))?;
        self.define_anchor(anchor, &tree);
        self.add(tree)
    }

    /// Adds a boolean that is written as one letter.
    pub fn letter(&mut self, letter: u8, anchor: usize) -> Result<()> {
        let tree = Tree::of_letter(self.line, letter);
        self.define_anchor(anchor, &tree);
        self.add(tree)
    }

    /// Starts a list.
    pub fn open_list(&mut self, anchor: usize) -> Result<()> {
        self.open(anchor, PartialContent::List(Vec::new()))
    }

    /// Starts a map.
    pub fn open_map(&mut self, anchor: usize) -> Result<()> {
        self.open(anchor, PartialContent::Map(MapBuilder::default(), None))
    }

    /// Ends the innermost list or map. An item of a `List` is packed, and stops counting towards
    /// the size limit.
    pub fn close(&mut self) -> Result<()> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let content = match open.content {
            PartialContent::List(items) => Content::List(items),
            PartialContent::Map(map, _) => map.finish(),
        };
        let tree = Tree::new(open.line, content).map_err(|cause| self.error(cause))?;
        self.define_anchor(open.anchor, &tree);
        let may_be_an_object = tree.members().is_some() && tree.size >= MIN_OBJECT_BYTES;
        if may_be_an_object && self.is_in_a_list_of_objects() {
            self.size = open.size_before;
            return self.add(self.retained(&tree));
        }
        self.add(tree)
    }

    /// Adds the value of an anchor, within the limits on aliases.
    pub fn alias(&mut self, anchor: usize) -> Result<()> {
        let tree = self.anchors.get(&anchor).cloned();
        let tree = tree.ok_or_else(|| self.error(ReadError::RecursiveAlias))?;
        self.aliased_size += tree.size;
        self.aliased_values += tree.values;
        let max_values = ALWAYS_ALLOWED_ALIASED_VALUES.max(MAX_ALIAS_RATIO * self.written_values);
        if self.aliased_values > max_values {
            return Err(self.error(ReadError::TooManyAliases));
        }
        if self.aliased_size > MAX_ALIASED_MIB << 20 {
            return Err(self.error(ReadError::AliasesTooLarge));
        }
        self.grow(tree.size)?;
        self.add(tree)
    }

    fn define_anchor(&mut self, anchor: usize, tree: &Rc<Tree>) {
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, tree.clone());
        }
    }

    fn open(&mut self, anchor: usize, content: PartialContent) -> Result<()> {
        if self.open.len() == MAX_NESTING {
            return Err(self.error(ReadError::TooDeep));
        }
        self.open.push(OpenContainer {
            line: self.line,
            anchor,
            size_before: self.size,
            content,
        });
        self.count_value("")
    }

    fn grow(&mut self, size: usize) -> Result<()> {
        self.size += size;
        self.check_size(self.size)
    }

    fn check_size(&mut self, size: usize) -> Result<()> {
        let max_mib = self.file.purpose.max_mib();
        if size <= max_mib << 20 {
            return Ok(());
        }
        self.file.is_too_large = true;
        Err(self.error(ReadError::DocumentTooLarge(max_mib)))
    }

    /// Whether the next value is an item of a top-level array or of `items`. The `kind` of a `List`
    /// may come after its items, so only their position can tell.
    fn is_in_a_list_of_objects(&self) -> bool {
        let is_list = |open: &OpenContainer| matches!(open.content, PartialContent::List(_));
        match &self.open[..] {
            [array] => is_list(array),
            [document, items] => document.is_at_key("items") && is_list(items),
            _ => false,
        }
    }

    /// Whether the next value is an outermost one under the key of [`Purpose::Schemas`].
    fn next_is_schema(&self) -> bool {
        let Purpose::Schemas(key) = self.file.purpose else {
            return false;
        };
        self.open.split_last().is_some_and(|(last, outer)| {
            last.is_at_key(key) && !outer.iter().any(|container| container.is_at_key(key))
        })
    }

    /// The form in which a finished document is kept in memory.
    fn retained(&self, tree: &Rc<Tree>) -> Rc<Tree> {
        match self.file.purpose {
            Purpose::Objects => tree.packed(),
            Purpose::Settings | Purpose::Schemas(_) => tree.clone(),
        }
    }

    /// Puts a finished value into the innermost container, or else makes it a document.
    fn add(&mut self, tree: Rc<Tree>) -> Result<()> {
        let value = if self.next_is_schema() {
            tree.to_json_string()
        } else {
            tree
        };
        let (map, next) = match self.open.last_mut().map(|container| &mut container.content) {
            None => return self.add_document(value),
            Some(PartialContent::List(items)) => {
                items.push(value);
                return Ok(());
            }
            Some(PartialContent::Map(map, next)) => (map, next),
        };
        let added = match next.take() {
            None => key_text(&value).map(|key| *next = Some((Key::Named(key), self.line))),
            Some((Key::Named(key), line)) => {
                let Some((key, first)) = map.insert(Member { key, line, value }) else {
                    return Ok(());
                };
                let cause = ReadError::DuplicateKey(quoted(key), first);
                return self.report_duplicate(line, cause);
            }
            // Of several maps, the first wins.
            Some((Key::Merge, _)) if value.is_list() => {
                let mut maps = value.items().iter().rev();
                maps.try_for_each(|item| map.merge(item))
            }
            Some((Key::Merge, _)) => map.merge(&value),
        };
        added.map_err(|cause| self.error(cause))
    }

    /// Reports a duplicate key: as an error in settings, and as a note elsewhere.
    fn report_duplicate(&mut self, line: usize, cause: ReadError) -> Result<()> {
        let error = self.file.origin.at(line).error(cause);
        if self.file.purpose.is_strict() {
            return Err(error);
        }
        self.notes
            .push(format!("{error}; the last one is used, as in kubectl"));
        Ok(())
    }

    /// Adds a top-level value, or its items if it is a `List`, and resets the limits.
    fn add_document(&mut self, tree: Rc<Tree>) -> Result<()> {
        let whole = Document {
            origin: self.file.origin.at(tree.line),
            tree,
            is_from_folder: self.file.is_from_folder,
        };
        let first = self.documents.len();
        lists::flatten_into(whole, &mut self.documents)?;
        for position in first..self.documents.len() {
            // What seemed to be the items of a `List` may have been part of one object.
            self.check_size(self.documents[position].tree.size)?;
            self.documents[position].tree = self.retained(&self.documents[position].tree);
        }
        self.anchors.clear();
        (self.size, self.written_values, self.aliased_values) = (0, 0, 0);
        Ok(())
    }
}

/// The string for a key that comes from an alias, or that has a tag.
fn key_text(key: &Tree) -> Result<String, ReadError> {
    match key.scalar() {
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Null) | None => Err(ReadError::InvalidKey),
        Some(other) => Ok(other.to_string()),
    }
}
