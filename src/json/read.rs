//! Fills a [`Document`] in one pass of `serde_json`, which checks the syntax and limits nesting.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Number;

use super::{Document, Token, Unread};

/// The most tokens that a request within policy-server's 2 MiB can hold, and room for settings.
const MOST_TOKENS_RESERVED: usize = 1_100_000;

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        Self::parse_as(Region::Other, text)
    }

    /// Parses a Kubernetes object, leaving its `managedFields` unread.
    pub fn parse_object(text: &'a str) -> serde_json::Result<Self> {
        Self::parse_as(Region::Object, text)
    }

    /// Parses `{"request": …}`, leaving both objects' `managedFields` unread.
    pub fn parse_payload(text: &'a str) -> serde_json::Result<Self> {
        Self::parse_as(Region::Payload, text)
    }

    fn parse_as(region: Region, text: &'a str) -> serde_json::Result<Self> {
        // A token takes at least two bytes of text. Untouched memory is free; regrowing is not.
        let mut tokens = Vec::with_capacity((text.len() / 2 + 1).min(MOST_TOKENS_RESERVED));
        let mut json = serde_json::Deserializer::from_str(text);
        Reader::new(&mut tokens, region).deserialize(&mut json)?;
        json.end()?;
        Ok(Document(tokens))
    }
}

/// For values that settings hold, which outlive the text that they came from.
impl<'de> Deserialize<'de> for Document<'static> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let mut tokens = Vec::new();
        Reader::new(&mut tokens, Region::Other).deserialize(source)?;
        let owned = tokens.into_iter().map(|token| match token {
            Token::Null | Token::Unread(_) => Token::Null,
            Token::Bool(value) => Token::Bool(value),
            Token::Number(value) => Token::Number(value),
            Token::Text(text) => Token::Text(Cow::Owned(text.into_owned())),
            Token::List(inside) => Token::List(inside),
            Token::Map(inside) => Token::Map(inside),
        });
        Ok(Document(owned.collect()))
    }
}

/// How far the reader has come on the way to a `managedFields`.
#[derive(Clone, Copy, PartialEq)]
enum Region {
    Payload,
    Request,
    Object,
    Metadata,
    ManagedFields,
    Other,
}

impl Region {
    fn under(self, key: Option<&Token<'_>>) -> Region {
        let Some(Token::Text(key)) = key else {
            return Region::Other;
        };
        match (self, key.as_ref()) {
            (Region::Payload, "request") => Region::Request,
            (Region::Request, "object" | "oldObject") => Region::Object,
            (Region::Object, "metadata") => Region::Metadata,
            (Region::Metadata, "managedFields") => Region::ManagedFields,
            _ => Region::Other,
        }
    }
}

struct Reader<'t, 'de> {
    tokens: &'t mut Vec<Token<'de>>,
    region: Region,
}

impl<'t, 'de> Reader<'t, 'de> {
    fn new(tokens: &'t mut Vec<Token<'de>>, region: Region) -> Self {
        Reader { tokens, region }
    }

    fn inner(&mut self, region: Region) -> Reader<'_, 'de> {
        Reader::new(self.tokens, region)
    }

    fn push<E>(self, token: Token<'de>) -> Result<(), E> {
        self.tokens.push(token);
        Ok(())
    }

    /// Holds the place of a container's head until its size is known.
    fn open(&mut self) -> usize {
        self.tokens.push(Token::Null);
        self.tokens.len() - 1
    }

    fn close<E>(self, start: usize, head: fn(usize) -> Token<'de>) -> Result<(), E> {
        let inside = self.tokens.len() - start - 1;
        if let Some(token) = self.tokens.get_mut(start) {
            *token = head(inside);
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.push(Token::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.push(Token::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.push(Token::Number(value.into()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.push(Token::Number(value.into()))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.push(Number::from_f64(value).map_or(Token::Null, Token::Number))
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<(), E> {
        self.push(Token::Text(Cow::Borrowed(text)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.push(Token::Text(Cow::Owned(text.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let start = self.open();
        while items
            .next_element_seed(self.inner(Region::Other))?
            .is_some()
        {}
        self.close(start, Token::List)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let start = self.open();
        while members.next_key_seed(self.inner(Region::Other))?.is_some() {
            match self.region.under(self.tokens.last()) {
                Region::ManagedFields => {
                    let text = members.next_value()?;
                    self.tokens.push(Token::Unread(Unread(text)));
                }
                region => members.next_value_seed(self.inner(region))?,
            }
        }
        self.close(start, Token::Map)
    }
}
