//! JSON as a flat list of tokens that borrow from the payload.
//!
//! A tree of `serde_json::Value` costs an allocation per key and container, and up to fifty times
//! the size of the text. Here a whole document is one allocation, and a value is a slice of it.

mod number;
mod rows;
mod scan;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Serialize, Serializer, ser};
use serde_json::value::RawValue;

use crate::budget::{self, MemoryReservation, Work};
use crate::sorted::{compare_bytes, sorted_by_string};

pub use number::Number;
pub(crate) use rows::ValueRows;
pub use scan::{ScanLayout, SyntaxError};

/// A scalar, a map's key, or the start of a list or map.
#[derive(Clone, Debug)]
pub enum Token<'a> {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string or a map's key. It is borrowed unless it has escapes.
    Text(Cow<'a, str>),
    /// The start of a list, followed by its items.
    List(Extent<'a>),
    /// The start of a map, followed by alternating keys and values.
    Map(Extent<'a>),
    /// Valid JSON that a [`ScanLayout`] keeps unparsed.
    Raw(&'a str),
}

impl Token<'_> {
    /// Converts to a token that does not borrow the text. Raw JSON becomes `null`.
    fn into_owned(self) -> Token<'static> {
        match self {
            Token::Null | Token::Raw(_) => Token::Null,
            Token::Bool(value) => Token::Bool(value),
            Token::Number(value) => Token::Number(value),
            Token::Text(text) => Token::Text(Cow::Owned(text.into_owned())),
            Token::List(Extent { tokens, .. }) => Token::List(Extent { tokens, text: None }),
            Token::Map(Extent { tokens, .. }) => Token::Map(Extent { tokens, text: None }),
        }
    }
}

/// The size of a token in wasm. It matters, since a request can hold a million tokens and a revert
/// a million more.
const BYTES_PER_TOKEN: usize = 16;
/// The size of a [`JsonRef`] in wasm.
pub(crate) const BYTES_PER_JSON_REF: usize = 8;
#[cfg(target_arch = "wasm32")]
const _: () = assert!(
    size_of::<Token<'_>>() == BYTES_PER_TOKEN && size_of::<JsonRef<'_>>() == BYTES_PER_JSON_REF
);

/// The extent of a list or map.
#[derive(Clone, Copy, Debug)]
pub struct Extent<'a> {
    /// The number of tokens inside it.
    tokens: usize,
    /// Its source text. `None` in owned tokens.
    text: Option<&'a str>,
}

/// The tokens of one JSON document.
#[derive(Debug)]
pub struct Tokens<'a> {
    all: Vec<Token<'a>>,
    memory: MemoryReservation,
}

impl Tokens<'_> {
    /// The top-level value.
    pub fn root(&self) -> JsonRef<'_> {
        JsonRef(&self.all)
    }

    /// Converts to tokens that do not borrow the text. Raw JSON becomes `null`.
    pub fn into_owned(self) -> Tokens<'static> {
        let owned = self.all.into_iter().map(Token::into_owned);
        Tokens {
            all: owned.collect(),
            memory: self.memory,
        }
    }
}

/// A borrowed JSON value: the slice of tokens that make it up.
#[derive(Clone, Copy, Debug)]
pub struct JsonRef<'a>(&'a [Token<'a>]);

impl<'a> JsonRef<'a> {
    /// The map `{"dryRun": false}`.
    pub(crate) const NO_DRY_RUN: JsonRef<'static> = JsonRef(&[
        Token::Map(Extent {
            tokens: 2,
            text: None,
        }),
        Token::Text(Cow::Borrowed("dryRun")),
        Token::Bool(false),
    ]);

    /// The value's first token.
    pub fn token(self) -> &'a Token<'a> {
        self.0.first().unwrap_or(&Token::Null)
    }

    /// The approximate size of the value as compact JSON, whatever white space it was written with.
    pub(crate) fn size(self) -> usize {
        let size = |token: &Token<'_>| match token {
            Token::Text(text) => 3 + text.len(),
            _ => 3,
        };
        self.0.iter().map(size).sum()
    }

    /// How many bytes this value's tokens take.
    pub(crate) fn memory(self) -> usize {
        self.0.len() * BYTES_PER_TOKEN
    }

    /// Whether the value consists only of `null` and lists, at any depth.
    pub(crate) fn has_only_nulls_and_lists(self) -> bool {
        let is_nothing = |token: &&Token<'_>| matches!(token, Token::Null | Token::List(_));
        let passed = self.0.iter().take_while(is_nothing).count();
        budget::spend(Work::Read(passed));
        passed == self.0.len()
    }

    /// Whether the two values are written identically. Equal values, such as `1` and `1.0`, may not
    /// be.
    pub(crate) fn is_identical_to(self, other: JsonRef<'_>) -> bool {
        match (self.token(), other.token()) {
            (Token::Null, Token::Null) => true,
            (Token::Bool(a), Token::Bool(b)) => a == b,
            (Token::Number(a), Token::Number(b)) => a == b,
            (Token::Text(a), Token::Text(b)) => is_same_str(a, b),
            (Token::Raw(a), Token::Raw(b)) => is_same_str(a, b),
            (Token::List(a), Token::List(b)) | (Token::Map(a), Token::Map(b)) => {
                a.text.zip(b.text).is_some_and(|(a, b)| is_same_str(a, b))
            }
            _ => false,
        }
    }

    /// A number that identifies this value among all values in memory.
    pub(crate) fn id(self) -> usize {
        self.0.as_ptr().addr()
    }

    /// The ids of this value and of everything in it.
    pub(crate) fn ids(self) -> Range<usize> {
        self.id()..self.0.as_ptr_range().end.addr()
    }

    /// The number of tokens in the value.
    pub(crate) fn token_count(self) -> usize {
        self.0.len()
    }

    /// Each of its tokens as a separate value. Maps and lists appear empty.
    pub(crate) fn tokens(self) -> impl Iterator<Item = JsonRef<'a>> {
        self.0.chunks(1).map(JsonRef)
    }

    /// The index of this value's first token among the tokens of `container`, if it is inside that.
    pub(crate) fn index_in(self, container: JsonRef<'_>) -> Option<usize> {
        let is_inside = container.ids().contains(&self.id());
        is_inside.then(|| (self.id() - container.id()) / size_of::<Token<'_>>())
    }

    /// Whether the value is `null`.
    pub fn is_null(self) -> bool {
        matches!(self.token(), Token::Null)
    }

    /// Whether the value is a number.
    pub fn is_number(self) -> bool {
        matches!(self.token(), Token::Number(_))
    }

    /// Whether the value is a list.
    pub fn is_list(self) -> bool {
        matches!(self.token(), Token::List(_))
    }

    /// Whether the value is a map.
    pub fn is_map(self) -> bool {
        matches!(self.token(), Token::Map(_))
    }

    /// Whether the value is neither a list nor a map.
    pub fn is_scalar(self) -> bool {
        !self.is_list() && !self.is_map()
    }

    /// Whether both are maps, both lists or both scalars.
    pub(crate) fn has_shape_of(self, other: JsonRef<'_>) -> bool {
        self.is_map() == other.is_map() && self.is_list() == other.is_list()
    }

    /// The value, if it is a string.
    pub fn as_str(self) -> Option<&'a str> {
        match self.token() {
            Token::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The value's text, if it was kept as raw JSON.
    pub(crate) fn as_raw(self) -> Option<&'a str> {
        match self.token() {
            Token::Raw(text) => Some(text),
            _ => None,
        }
    }

    /// The items of a list. Empty for any other value.
    pub fn items(self) -> impl Iterator<Item = JsonRef<'a>> + Clone {
        self.contents(self.is_list())
    }

    /// The keys and values of a map, in the order in which they are written. Empty for any other
    /// value.
    pub fn members(self) -> impl Iterator<Item = (&'a str, JsonRef<'a>)> {
        let mut contents = self.contents(self.is_map());
        std::iter::from_fn(move || Some((contents.next()?.as_str()?, contents.next()?)))
    }

    /// The keys and values of a map, sorted by key. If a key is repeated the last one wins, as in
    /// the API server.
    pub(crate) fn sorted_members(self) -> Vec<(&'a str, JsonRef<'a>)> {
        let mut members: Vec<_> = self.members().collect();
        budget::spend(Work::Allocation);
        budget::spend(Work::Read(
            members.iter().map(|(key, _)| 8 + key.len()).sum(),
        ));
        if !members.is_sorted_by(|a, b| compare_bytes(a.0.as_bytes(), b.0.as_bytes()).is_lt()) {
            members.reverse();
            members = sorted_by_string(&members, |(key, _)| key);
            members.dedup_by_key(|(key, _)| *key);
        }
        members
    }

    /// Looks up a key in a map. This is a linear search: for many keys, use
    /// [`JsonRef::sorted_members`].
    pub fn get(self, key: &str) -> Option<JsonRef<'a>> {
        let mut rest = self.inside(self.is_map() && !budget::is_exhausted());
        let (mut found, mut passed) = (None, 1);
        while let [Token::Text(name), after_key @ ..] = rest
            && let Some((value, after)) = first_value(after_key)
        {
            if is_same_str(name, key) {
                found = Some(value);
            }
            (rest, passed) = (after, passed + 1);
        }
        budget::spend(Work::Values(passed));
        found
    }

    /// Looks up a sequence of keys in nested maps.
    pub fn at<'k>(self, keys: impl IntoIterator<Item = &'k str>) -> Option<JsonRef<'a>> {
        keys.into_iter().try_fold(self, JsonRef::get)
    }

    /// The values directly inside a list or map, including a map's keys, or none unless `wanted`.
    fn contents(self, wanted: bool) -> impl Iterator<Item = JsonRef<'a>> + Clone {
        let mut rest = self.inside(wanted);
        std::iter::from_fn(move || {
            let value;
            (value, rest) = first_value(rest)?;
            budget::try_spend(Work::Values(1)).then_some(value)
        })
    }

    /// The tokens inside a list or map, or none unless `wanted`.
    fn inside(self, wanted: bool) -> &'a [Token<'a>] {
        self.0.get(1..).filter(|_| wanted).unwrap_or_default()
    }
}

/// Splits off the value that the tokens start with.
#[inline]
fn first_value<'a>(tokens: &'a [Token<'a>]) -> Option<(JsonRef<'a>, &'a [Token<'a>])> {
    let inside = match tokens.first()? {
        Token::List(extent) | Token::Map(extent) => extent.tokens,
        _ => 0,
    };
    let (value, after) = tokens.split_at_checked(1 + inside)?;
    Some((JsonRef(value), after))
}

/// Compares two strings sixteen bytes at a time. In wasm, `==` compares byte by byte.
#[inline]
fn is_same_str(a: &str, b: &str) -> bool {
    if a.len() != b.len() {
        return false;
    }
    let (a_words, a_rest) = a.as_bytes().as_chunks::<16>();
    let (b_words, b_rest) = b.as_bytes().as_chunks::<16>();
    let are_same =
        |(a, b): &(&[u8; 16], &[u8; 16])| u128::from_le_bytes(**a) == u128::from_le_bytes(**b);
    let same_words = a_words.iter().zip(b_words).take_while(are_same).count();
    budget::spend(Work::Compare(16 * same_words));
    budget::spend(Work::Read(a_rest.len()));
    same_words == a_words.len() && a_rest.iter().eq(b_rest)
}

impl Serialize for JsonRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.token() {
            Token::Null => serializer.serialize_unit(),
            Token::Bool(value) => value.serialize(serializer),
            Token::Number(value) => value.serialize(serializer),
            Token::Text(value) => {
                budget::spend(Work::Read(value.len()));
                value.serialize(serializer)
            }
            Token::Raw(text) => RawJson(text).serialize(serializer),
            Token::List(_) => serializer.collect_seq(self.items()),
            Token::Map(_) => serializer.collect_map(self.sorted_members()),
        }
    }
}

/// JSON text that is serialized unchanged.
pub(crate) struct RawJson<'a>(pub &'a str);

impl Serialize for RawJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json: &RawValue = serde_json::from_str(self.0).map_err(ser::Error::custom)?;
        json.serialize(serializer)
    }
}
