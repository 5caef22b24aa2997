//! Makes documents of the values that a parser finds, within the limits.

use std::collections::HashMap;
use std::rc::Rc;

use field_guard_policy::quote::quoted;
use serde_json::Value;

use super::cause::Cause;
use super::document::Document;
use super::map::MapBuilder;
use super::reading::{Purpose, Reading};
use super::tree::{Content, Member, Tree, WEIGHT_OF_A_VALUE};
use super::{MOST_ALIASED_MIB, MOST_ALIASED_PER_WRITTEN, MOST_NESTING, lists};
use crate::error::{Error, Result};

/// kubectl lets this many values come from aliases, however few are written.
const FREE_ALIASED_VALUES: usize = 1000;
/// A map of less weight has no room for a name.
const LEAST_WEIGHT_OF_AN_OBJECT: usize = 24;
/// The parser numbers anchors from 1.
pub const NO_ANCHOR: usize = 0;

pub struct Builder<'r, 'k> {
    reading: &'r mut Reading<'k>,
    /// Of the value that comes next.
    pub line: usize,
    documents: Vec<Document>,
    notes: Vec<String>,
    open: Vec<Open>,
    anchors: HashMap<usize, Rc<Tree>>,
    /// Of the document so far, less the finished items of a `List`.
    weight: usize,
    written_values: usize,
    aliased_values: usize,
    aliased_weight: usize,
}

/// A container whose end is still to come.
struct Open {
    line: usize,
    anchor: usize,
    weight_before: usize,
    filling: Filling,
}

enum Filling {
    List(Vec<Rc<Tree>>),
    /// With the key whose value comes next, and its line.
    Map(MapBuilder, Option<(Key, usize)>),
}

pub enum Key {
    Merge,
    Named(String),
}

impl Open {
    fn is_at(&self, wanted: &str) -> bool {
        matches!(&self.filling, Filling::Map(_, Some((Key::Named(key), _))) if key == wanted)
    }
}

impl<'r, 'k> Builder<'r, 'k> {
    pub fn new(reading: &'r mut Reading<'k>) -> Self {
        Builder {
            aliased_weight: reading.aliased_weight,
            reading,
            line: 1,
            documents: Vec::new(),
            notes: Vec::new(),
            open: Vec::new(),
            anchors: HashMap::new(),
            weight: 0,
            written_values: 0,
            aliased_values: 0,
        }
    }

    /// Only now is the reading told what was found, since a text that fails may be tried again.
    pub fn finish(self) -> Vec<Document> {
        self.reading.notes.extend(self.notes);
        self.reading.aliased_weight = self.aliased_weight;
        self.documents
    }

    pub fn error(&self, cause: Cause) -> Error {
        self.reading.origin.at(self.line).error(cause)
    }

    pub fn wants_a_key(&self) -> bool {
        (self.open.last()).is_some_and(|it| matches!(it.filling, Filling::Map(_, None)))
    }

    /// Call this before a text is copied, which may be as large as the file.
    pub fn weigh(&mut self, text: &str) -> Result<()> {
        self.written_values += 1;
        self.grow(text.len().max(1) + WEIGHT_OF_A_VALUE)
    }

    pub fn key(&mut self, key: Key) {
        if let Some(Filling::Map(_, next)) = self.open.last_mut().map(|it| &mut it.filling) {
            *next = Some((key, self.line));
        }
    }

    pub fn scalar(&mut self, value: Value, anchor: usize) -> Result<()> {
        let tree = Tree::new(self.line, Content::Scalar(value)).map_err(|it| self.error(it))?;
        self.remember(anchor, &tree);
        self.add(tree)
    }

    pub fn open_list(&mut self, anchor: usize) -> Result<()> {
        self.open(anchor, Filling::List(Vec::new()))
    }

    pub fn open_map(&mut self, anchor: usize) -> Result<()> {
        self.open(anchor, Filling::Map(MapBuilder::default(), None))
    }

    pub fn close(&mut self) -> Result<()> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let content = match open.filling {
            Filling::List(items) => Content::List(items),
            Filling::Map(map, _) => map.finish(),
        };
        let tree = Tree::new(open.line, content).map_err(|it| self.error(it))?;
        self.remember(open.anchor, &tree);
        let may_be_an_object = tree.members().is_some() && tree.weight >= LEAST_WEIGHT_OF_AN_OBJECT;
        if may_be_an_object && self.is_in_a_list_of_objects() {
            self.weight = open.weight_before;
            return self.add(self.kept(&tree));
        }
        self.add(tree)
    }

    pub fn alias(&mut self, anchor: usize) -> Result<()> {
        let tree = self.anchors.get(&anchor).cloned();
        let tree = tree.ok_or_else(|| self.error(Cause::AliasInItself))?;
        self.aliased_weight += tree.weight;
        self.aliased_values += tree.values;
        let most_values = FREE_ALIASED_VALUES.max(MOST_ALIASED_PER_WRITTEN * self.written_values);
        if self.aliased_values > most_values {
            return Err(self.error(Cause::MostlyAliases));
        }
        if self.aliased_weight > MOST_ALIASED_MIB << 20 {
            return Err(self.error(Cause::TooAliased));
        }
        self.grow(tree.weight)?;
        self.add(tree)
    }

    fn remember(&mut self, anchor: usize, tree: &Rc<Tree>) {
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, tree.clone());
        }
    }

    fn open(&mut self, anchor: usize, filling: Filling) -> Result<()> {
        if self.open.len() == MOST_NESTING {
            return Err(self.error(Cause::TooDeep));
        }
        self.open.push(Open {
            line: self.line,
            anchor,
            weight_before: self.weight,
            filling,
        });
        self.weigh("")
    }

    fn grow(&mut self, weight: usize) -> Result<()> {
        self.weight += weight;
        self.refuse_over_the_limit(self.weight)
    }

    fn refuse_over_the_limit(&mut self, weight: usize) -> Result<()> {
        let most_mib = self.reading.purpose.most_mib();
        if weight <= most_mib << 20 {
            return Ok(());
        }
        self.reading.is_too_large = true;
        Err(self.error(Cause::DocumentTooLarge(most_mib)))
    }

    /// The `kind` of a `List` may come after its items, so this goes by their place.
    fn is_in_a_list_of_objects(&self) -> bool {
        let is_list = |open: &Open| matches!(open.filling, Filling::List(_));
        match &self.open[..] {
            [array] => is_list(array),
            [document, items] => document.is_at("items") && is_list(items),
            _ => false,
        }
    }

    /// Whether the value that comes next stands under the schemas' key, and in no other that does.
    fn is_next_a_schema(&self) -> bool {
        let Purpose::Schemas(key) = self.reading.purpose else {
            return false;
        };
        (self.open.split_last())
            .is_some_and(|(last, outer)| last.is_at(key) && !outer.iter().any(|it| it.is_at(key)))
    }

    /// The form in which a finished document waits for the rest of its file.
    fn kept(&self, tree: &Rc<Tree>) -> Rc<Tree> {
        match self.reading.purpose {
            Purpose::Objects => tree.packed(),
            Purpose::Settings | Purpose::Schemas(_) => tree.clone(),
        }
    }

    fn add(&mut self, tree: Rc<Tree>) -> Result<()> {
        let value = match self.is_next_a_schema() {
            true => tree.as_json_text(),
            false => tree,
        };
        let (map, next) = match self.open.last_mut().map(|it| &mut it.filling) {
            None => return self.add_document(value),
            Some(Filling::List(items)) => {
                items.push(value);
                return Ok(());
            }
            Some(Filling::Map(map, next)) => (map, next),
        };
        let added = match next.take() {
            None => key_text(&value).map(|key| *next = Some((Key::Named(key), self.line))),
            Some((Key::Named(key), line)) => {
                let Some((key, first)) = map.insert(Member { key, line, value }) else {
                    return Ok(());
                };
                let cause = Cause::DuplicateKey(quoted(key), first);
                return self.take_duplicate(line, cause);
            }
            // Of several maps, the first wins.
            Some((Key::Merge, _)) if value.is_list() => {
                value.items().iter().rev().try_for_each(|it| map.merge(it))
            }
            Some((Key::Merge, _)) => map.merge(&value),
        };
        added.map_err(|it| self.error(it))
    }

    fn take_duplicate(&mut self, line: usize, cause: Cause) -> Result<()> {
        let error = self.reading.origin.at(line).error(cause);
        if self.reading.purpose.is_strict() {
            return Err(error);
        }
        self.notes
            .push(format!("{error}; the last one counts, as in kubectl"));
        Ok(())
    }

    fn add_document(&mut self, tree: Rc<Tree>) -> Result<()> {
        let whole = Document {
            origin: self.reading.origin.at(tree.line),
            tree,
            is_from_folder: self.reading.is_from_folder,
        };
        let first = self.documents.len();
        lists::flatten_into(whole, &mut self.documents)?;
        for position in first..self.documents.len() {
            // What seemed to be the items of a `List` may have been part of one object.
            self.refuse_over_the_limit(self.documents[position].tree.weight)?;
            self.documents[position].tree = self.kept(&self.documents[position].tree);
        }
        self.anchors.clear();
        (self.weight, self.written_values, self.aliased_values) = (0, 0, 0);
        Ok(())
    }
}

/// A key that an alias gives, or that has a tag.
fn key_text(key: &Tree) -> std::result::Result<String, Cause> {
    match key.scalar() {
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Null) | None => Err(Cause::OddKey),
        Some(other) => Ok(other.to_string()),
    }
}
