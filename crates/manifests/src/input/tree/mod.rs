//! A JSON value that remembers its lines and the order of its keys.

mod packing;

use std::cell::OnceCell;
use std::rc::Rc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::MAX_NESTING;
use super::error::ReadError;

/// What each value or key adds to [`Tree::size`] besides its text: two quotes and a comma.
pub(super) const VALUE_OVERHEAD_BYTES: usize = 3;

/// A JSON value with line numbers. Aliases share their value, so a tree stays small however far it
/// would expand.
pub struct Tree {
    /// The line on which the value starts.
    pub line: usize,
    /// The approximate size of its JSON in bytes, with every alias expanded.
    pub size: usize,
    /// The number of values in it, itself included, with every alias expanded.
    pub(super) values: usize,
    /// How many levels of lists and maps it has.
    depth: usize,
    /// The spelling of a boolean that is written as one letter, such as `y`.
    letter: Option<u8>,
    storage: Storage,
}

/// How a [`Tree`] keeps its content.
enum Storage {
    Unpacked(Content),
    /// The packed bytes, and the unpacked tree once it has been read.
    Packed(Box<[u8]>, OnceCell<Rc<Tree>>),
}

/// What a [`Tree`] holds.
pub enum Content {
    /// Null, a boolean, a number or a string.
    Scalar(Value),
    /// The items of a list.
    List(Vec<Rc<Tree>>),
    /// The members of a map, in the order in which they are written.
    Map(Vec<Member>),
}

/// A key and its value.
#[derive(Clone)]
pub struct Member {
    /// The key.
    pub key: String,
    /// The line of the key, which may come before that of the value.
    pub line: usize,
    /// The value.
    pub value: Rc<Tree>,
}

impl Tree {
    /// Makes a tree, unless it would be nested too deeply.
    pub fn new(line: usize, content: Content) -> Result<Rc<Tree>, ReadError> {
        let (mut size, mut values, mut depth) = (VALUE_OVERHEAD_BYTES, 1, 1);
        let mut add = |key_size: usize, child: &Tree| {
            size += key_size + child.size;
            values += child.values;
            depth = depth.max(1 + child.depth);
        };
        match &content {
            Content::List(items) => items.iter().for_each(|item| add(0, item)),
            Content::Map(members) => members
                .iter()
                .for_each(|member| add(member.key.len() + VALUE_OVERHEAD_BYTES, &member.value)),
            Content::Scalar(value) => {
                size += value.as_str().map_or(1, str::len);
                depth = 0;
            }
        }
        if depth > MAX_NESTING {
            return Err(ReadError::TooDeep);
        }
        Ok(Rc::new(Tree {
            line,
            size,
            values,
            depth,
            letter: None,
            storage: Storage::Unpacked(content),
        }))
    }

    /// Makes the tree of a boolean that is written as `y`, `n`, `Y` or `N`.
    pub(super) fn of_letter(line: usize, letter: u8) -> Rc<Tree> {
        let value = letter.eq_ignore_ascii_case(&b'y');
        Rc::new(Tree {
            line,
            size: VALUE_OVERHEAD_BYTES + 1,
            values: 1,
            depth: 0,
            letter: Some(letter),
            storage: Storage::Unpacked(Content::Scalar(value.into())),
        })
    }

    /// The same value with each one-letter boolean as a string, which is how Kustomize and most YAML
    /// libraries read it. `None` if it has none.
    pub(super) fn with_letters_as_text(&self) -> Option<Rc<Tree>> {
        let mut is_changed = false;
        let mut convert = |tree: &mut Rc<Tree>| {
            if let Some(converted) = tree.with_letters_as_text() {
                (*tree, is_changed) = (converted, true);
            }
        };
        let content = match self.content() {
            Content::Scalar(_) => {
                let text = char::from(self.letter?).to_string();
                return Tree::new(self.line, Content::Scalar(text.into())).ok();
            }
            Content::List(items) => {
                let mut items = items.clone();
                items.iter_mut().for_each(convert);
                Content::List(items)
            }
            Content::Map(members) => {
                let mut members = members.clone();
                members
                    .iter_mut()
                    .for_each(|member| convert(&mut member.value));
                Content::Map(members)
            }
        };
        is_changed.then(|| Tree::new(self.line, content).ok())?
    }

    /// Makes a tree of a value that is not in a file, with all of it on one line.
    pub fn of(line: usize, value: &Value) -> Result<Rc<Tree>, ReadError> {
        let member = |(key, value): (&String, &Value)| {
            let (key, value) = (key.clone(), Tree::of(line, value)?);
            Ok(Member { key, line, value })
        };
        let content = match value {
            Value::Array(items) => {
                let items = items.iter().map(|item| Tree::of(line, item));
                Content::List(items.collect::<Result<_, _>>()?)
            }
            Value::Object(members) => {
                Content::Map(members.iter().map(member).collect::<Result<_, _>>()?)
            }
            scalar => Content::Scalar(scalar.clone()),
        };
        Tree::new(line, content)
    }

    /// The content. A packed tree stays unpacked in memory after this.
    pub fn content(&self) -> &Content {
        match &self.storage {
            Storage::Unpacked(content) => content,
            Storage::Packed(bytes, unpacked) => {
                unpacked.get_or_init(|| packing::unpack(bytes)).content()
            }
        }
    }

    /// The same value in about a twentieth of the memory. To read it and keep it small, read
    /// [`Tree::unpacked`].
    pub(super) fn packed(self: &Rc<Tree>) -> Rc<Tree> {
        match self.storage {
            Storage::Packed(..) => self.clone(),
            Storage::Unpacked(_) => Rc::new(Tree {
                storage: Storage::Packed(packing::pack(self), OnceCell::new()),
                ..**self
            }),
        }
    }

    /// Whether the value is kept in the form of [`Tree::packed`].
    pub(super) fn is_packed(&self) -> bool {
        matches!(self.storage, Storage::Packed(..))
    }

    /// The same value, unpacked. This tree stays packed.
    pub(super) fn unpacked(self: &Rc<Tree>) -> Rc<Tree> {
        match &self.storage {
            Storage::Packed(bytes, _) => packing::unpack(bytes),
            Storage::Unpacked(_) => self.clone(),
        }
    }

    /// The value, unless it is a list or a map.
    pub fn scalar(&self) -> Option<&Value> {
        match self.content() {
            Content::Scalar(value) => Some(value),
            _ => None,
        }
    }

    /// The value, if it is a string.
    pub fn text(&self) -> Option<&str> {
        self.scalar()?.as_str()
    }

    /// Whether the value is null.
    pub fn is_null(&self) -> bool {
        self.scalar().is_some_and(Value::is_null)
    }

    /// Whether the value is a list.
    pub fn is_list(&self) -> bool {
        matches!(self.content(), Content::List(_))
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self) -> &[Rc<Tree>] {
        match self.content() {
            Content::List(items) => items,
            _ => &[],
        }
    }

    /// The members, if the value is a map.
    pub fn members(&self) -> Option<&[Member]> {
        match self.content() {
            Content::Map(members) => Some(members),
            _ => None,
        }
    }

    /// The member of a map with this key.
    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members()?.iter().find(|member| member.key == key)
    }

    /// The value without its line numbers.
    pub fn to_json(&self) -> Value {
        match self.content() {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => items.iter().map(|item| item.to_json()).collect(),
            Content::Map(members) => members
                .iter()
                .map(|member| (member.key.clone(), member.value.to_json()))
                .collect(),
        }
    }

    /// A string that holds this value's JSON, which takes a fraction of the memory.
    pub(super) fn to_json_string(&self) -> Rc<Tree> {
        let mut json = serde_json::to_string(self).expect("every key is a string");
        json.shrink_to_fit();
        Rc::new(Tree {
            depth: 0,
            storage: Storage::Unpacked(Content::Scalar(json.into())),
            ..*self
        })
    }
}

impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.content() {
            Content::Scalar(value) => value.serialize(serializer),
            Content::List(items) => serializer.collect_seq(items.iter().map(|item| &**item)),
            Content::Map(members) => {
                serializer.collect_map(members.iter().map(|member| (&member.key, &*member.value)))
            }
        }
    }
}
