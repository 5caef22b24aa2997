//! JSON as one flat run of tokens that borrow from the payload.
//!
//! A tree of `serde_json::Value` costs an allocation per key and container, and up to fifty times
//! the text's size. Here a document is one allocation, and a value is a slice of it.

mod number;
mod scan;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Serialize, Serializer, ser};
use serde_json::value::RawValue;

pub use number::Number;
pub use scan::SyntaxError;

/// A scalar, a map's key, or the head of a container.
#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Text(Cow<'a, str>),
    /// Followed by the items.
    List(Extent<'a>),
    /// Followed by keys and values in turn.
    Map(Extent<'a>),
    /// An object's `managedFields`: a third of most payloads, and rarely needed.
    Unread(&'a str),
}

// A request can hold a million tokens, and a revert a million more.
#[cfg(target_arch = "wasm32")]
const _: () = assert!(size_of::<Token<'_>>() == 16);

/// How far a container reaches.
#[derive(Clone, Copy, Debug)]
pub struct Extent<'a> {
    tokens: usize,
    /// `None` in a document that has outlived its text.
    text: Option<&'a str>,
}

impl PartialEq for Extent<'_> {
    fn eq(&self, other: &Self) -> bool {
        let (Some(a), Some(b)) = (self.text, other.text) else {
            return false;
        };
        // In wasm, `==` on text goes byte by byte.
        let ((a_words, a_rest), (b_words, b_rest)) =
            (a.as_bytes().as_chunks(), b.as_bytes().as_chunks());
        let word = |bytes: &[u8; 16]| u128::from_le_bytes(*bytes);
        a.len() == b.len()
            && a_words.iter().map(word).eq(b_words.iter().map(word))
            && a_rest == b_rest
    }
}

/// The tokens of one JSON text.
#[derive(Debug)]
pub struct Document<'a>(Vec<Token<'a>>);

impl Document<'_> {
    pub fn root(&self) -> Node<'_> {
        Node(&self.0)
    }

    /// A copy that outlives the text. It keeps nothing that is unread.
    pub fn into_owned(self) -> Document<'static> {
        let owned = self.0.into_iter().map(|token| match token {
            Token::Null | Token::Unread(_) => Token::Null,
            Token::Bool(value) => Token::Bool(value),
            Token::Number(value) => Token::Number(value),
            Token::Text(text) => Token::Text(Cow::Owned(text.into_owned())),
            Token::List(Extent { tokens, .. }) => Token::List(Extent { tokens, text: None }),
            Token::Map(Extent { tokens, .. }) => Token::Map(Extent { tokens, text: None }),
        });
        Document(owned.collect())
    }
}

/// One value in a document.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a>(&'a [Token<'a>]);

impl<'a> Node<'a> {
    pub fn token(self) -> &'a Token<'a> {
        self.0.first().unwrap_or(&Token::Null)
    }

    /// This value's token and those of everything in it.
    pub fn tokens(self) -> &'a [Token<'a>] {
        self.0
    }

    /// True proves that the two are equal. False proves nothing: `1` may be `1.0`.
    pub fn is_spelt_like(self, other: Node<'_>) -> bool {
        self.token() == other.token()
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
            Token::Unread(text) => Some(text),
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
                Token::List(extent) | Token::Map(extent) => extent.tokens,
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
            Token::Unread(text) => Verbatim(text).serialize(serializer),
            Token::List(_) => serializer.collect_seq(self.items()),
            Token::Map(_) => serializer.collect_map(self.sorted_members()),
        }
    }
}

/// JSON text that is written out as it is.
pub struct Verbatim<'a>(pub &'a str);

impl Serialize for Verbatim<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json: &RawValue = serde_json::from_str(self.0).map_err(ser::Error::custom)?;
        json.serialize(serializer)
    }
}
