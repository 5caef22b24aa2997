//! JSON as one flat run of tokens that borrow from the payload.
//!
//! A tree of `serde_json::Value` costs an allocation per key and container, and up to fifty times
//! the text's size. Here a document is one allocation, and a value is a slice of it.

mod read;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Serialize, Serializer};
use serde_json::Number;
use serde_json::value::RawValue;

/// A scalar, a map's key, or the head of a container.
#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Text(Cow<'a, str>),
    /// Followed by this many tokens: the items.
    List(usize),
    /// Followed by this many tokens: keys and values in turn.
    Map(usize),
    /// An object's `managedFields`: a third of most payloads, and rarely needed.
    Unread(Unread<'a>),
}

/// Well-formed JSON text that has not been split into tokens.
#[derive(Clone, Copy, Debug)]
pub struct Unread<'a>(&'a RawValue);

impl PartialEq for Unread<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

/// The tokens of one JSON text.
#[derive(Debug)]
pub struct Document<'a>(Vec<Token<'a>>);

impl Document<'_> {
    pub fn root(&self) -> Node<'_> {
        Node(&self.0)
    }
}

/// One value in a document. `==` compares spelling: `1` and `1.0` differ, and so do key orders.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node<'a>(&'a [Token<'a>]);

impl<'a> Node<'a> {
    pub fn token(self) -> &'a Token<'a> {
        self.0.first().unwrap_or(&Token::Null)
    }

    /// This value's token and those of everything in it.
    pub fn tokens(self) -> &'a [Token<'a>] {
        self.0
    }

    /// Tells this value from every other in memory.
    pub fn id(self) -> usize {
        self.0.as_ptr().addr()
    }

    /// The ids of this value and of everything in it.
    pub fn ids(self) -> Range<usize> {
        self.id()..self.0.as_ptr_range().end.addr()
    }

    pub fn is_null(self) -> bool {
        matches!(self.token(), Token::Null)
    }

    pub fn is_list(self) -> bool {
        matches!(self.token(), Token::List(_))
    }

    pub fn is_map(self) -> bool {
        matches!(self.token(), Token::Map(_))
    }

    pub fn is_scalar(self) -> bool {
        !self.is_list() && !self.is_map()
    }

    /// Whether both are maps, both lists or both scalars.
    pub fn has_shape_of(self, other: Node<'_>) -> bool {
        self.is_map() == other.is_map() && self.is_list() == other.is_list()
    }

    pub fn text(self) -> Option<&'a str> {
        match self.token() {
            Token::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn unread(self) -> Option<&'a str> {
        match self.token() {
            Token::Unread(unread) => Some(unread.0.get()),
            _ => None,
        }
    }

    /// A list's items; nothing for any other value.
    pub fn items(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.contents(self.is_list())
    }

    /// A map's members as written; nothing for any other value.
    pub fn members(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let mut contents = self.contents(self.is_map());
        std::iter::from_fn(move || Some((contents.next()?.text()?, contents.next()?)))
    }

    /// A map's members by key. Of a repeated key the last counts, as in the API server.
    pub fn sorted_members(self) -> Vec<(&'a str, Node<'a>)> {
        let mut members: Vec<_> = self.members().collect();
        if !members.is_sorted_by(|a, b| a.0 < b.0) {
            members.sort_unstable_by(|a, b| a.0.cmp(b.0).then(b.1.id().cmp(&a.1.id())));
            members.dedup_by_key(|member| member.0);
        }
        members
    }

    /// A map's member, found by a scan: for many keys, use `sorted_members`.
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        let found = self.members().filter(|(name, _)| *name == key).last();
        found.map(|(_, value)| value)
    }

    /// The value under a run of map keys.
    pub fn at<'k>(self, keys: impl IntoIterator<Item = &'k str>) -> Option<Node<'a>> {
        keys.into_iter().try_fold(self, Node::get)
    }

    fn contents(self, wanted: bool) -> impl Iterator<Item = Node<'a>> + Clone {
        let mut rest = self.0.get(1..).filter(|_| wanted).unwrap_or_default();
        std::iter::from_fn(move || {
            let inside = match rest.first()? {
                Token::List(inside) | Token::Map(inside) => *inside,
                _ => 0,
            };
            let (value, after) = rest.split_at_checked(1 + inside)?;
            rest = after;
            Some(Node(value))
        })
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.token() {
            Token::Null => serializer.serialize_unit(),
            Token::Bool(value) => value.serialize(serializer),
            Token::Number(value) => value.serialize(serializer),
            Token::Text(value) => value.serialize(serializer),
            Token::Unread(value) => value.0.serialize(serializer),
            Token::List(_) => serializer.collect_seq(self.items()),
            Token::Map(_) => serializer.collect_map(self.sorted_members()),
        }
    }
}
