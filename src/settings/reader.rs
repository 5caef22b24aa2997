//! Feeds JSON to the settings types, and gives the language its short forms in one place:
//!
//! - a scalar where a list belongs is a list of one;
//! - a path where an entry belongs is an entry with only that `path`;
//! - a key with a `null` value, as YAML makes of an empty one, is absent.

use std::fmt;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::error::{Cause, SettingsError};
use crate::json::{Document, Node, Token};

type Result<T> = std::result::Result<T, SettingsError>;

#[derive(Clone, Copy)]
pub struct Reader<'a>(pub Node<'a>);

impl<'a> Reader<'a> {
    fn wrong_type(self, expected: &'static str) -> SettingsError {
        let found = self.type_name();
        Cause::WrongType { expected, found }.into()
    }

    fn type_name(self) -> &'static str {
        match self.0.token() {
            Token::Null | Token::Unread(_) => "null",
            Token::Bool(_) => "a boolean",
            Token::Number(_) => "a number",
            Token::Text(_) => "a string",
            Token::List(_) => "a list",
            Token::Map(_) => "a map",
        }
    }

    fn text(self) -> Result<&'a str> {
        match self.0.token() {
            Token::Text(text) => Ok(text),
            Token::Bool(_) | Token::Number(_) => Err(Cause::Unquoted(self.type_name()).into()),
            _ => Err(self.wrong_type("a string")),
        }
    }

    /// The members, less the null ones among `optional`.
    fn members(self, optional: &[&str]) -> Result<Members<'a>> {
        if !self.0.is_map() {
            return Err(self.wrong_type("a map"));
        }
        let mut members: Vec<_> = self.0.members().collect();
        members.sort_unstable_by_key(|(key, _)| *key);
        let mut neighbours = members.iter().zip(members.iter().skip(1));
        if let Some(((key, _), _)) = neighbours.find(|(a, b)| a.0 == b.0) {
            return Err(Cause::KeyTwice((*key).to_owned()).into());
        }
        members.retain(|(key, value)| !(value.is_null() && optional.contains(key)));
        Ok(Members::new(members, true))
    }
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = SettingsError;

    /// Only a [`Document`] takes any value, and it takes it as JSON text.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(&serde_json::to_string(&self.0).map_err(SettingsError::custom)?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0.token() {
            Token::Bool(value) => visitor.visit_bool(*value),
            _ => Err(self.wrong_type("true or false")),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_map() {
            return Err(self.wrong_type("a list"));
        }
        visitor.visit_seq(Items {
            only: self.0.is_scalar().then_some(self.0),
            listed: self.0.items().enumerate(),
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(self.members(&[])?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let members = match self.0.token() {
            Token::Map(_) => self.members(keys)?,
            _ if !keys.contains(&"path") => return Err(self.wrong_type("a map")),
            Token::Text(_) => Members::new(vec![("path", self.0)], false),
            _ => return Err(self.wrong_type("a path or a map")),
        };
        visitor.visit_map(members)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let text = self.0.text().ok_or_else(|| self.wrong_type("a string"))?;
        visitor.visit_enum(BorrowedStrDeserializer::new(text))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct identifier ignored_any
    }
}

impl<'de> Deserialize<'de> for Document<'static> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
        struct FromText;

        impl Visitor<'_> for FromText {
            type Value = Document<'static>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("JSON text")
            }

            fn visit_str<E: Error>(self, text: &str) -> std::result::Result<Self::Value, E> {
                Document::parse(text)
                    .map(Document::into_owned)
                    .map_err(E::custom)
            }
        }

        source.deserialize_any(FromText)
    }
}

struct Items<'a, I> {
    only: Option<Node<'a>>,
    listed: I,
}

impl<'de, I: Iterator<Item = (usize, Node<'de>)>> SeqAccess<'de> for Items<'de, I> {
    type Error = SettingsError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let (index, item) = match (self.only.take(), self.listed.next()) {
            (Some(only), _) => (0, only),
            (None, Some(listed)) => listed,
            (None, None) => return Ok(None),
        };
        let value = seed.deserialize(Reader(item));
        value.map(Some).map_err(|error| error.in_index(index))
    }
}

struct Members<'a> {
    members: std::iter::Peekable<std::vec::IntoIter<(&'a str, Node<'a>)>>,
    /// False for a short form, whose key the user never wrote.
    is_written: bool,
}

impl<'a> Members<'a> {
    fn new(members: Vec<(&'a str, Node<'a>)>, is_written: bool) -> Self {
        let members = members.into_iter().peekable();
        Members {
            members,
            is_written,
        }
    }
}

impl<'de> MapAccess<'de> for Members<'de> {
    type Error = SettingsError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        let Some((key, _)) = self.members.peek() else {
            return Ok(None);
        };
        let value = seed.deserialize(BorrowedStrDeserializer::<SettingsError>::new(key));
        value.map(Some).map_err(|error| error.in_key(key))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        let (key, value) = self.members.next().ok_or(Cause::Missing("a value"))?;
        seed.deserialize(Reader(value)).map_err(|mut error| {
            if value.is_scalar() {
                // Whatever a short form made of it, the user wrote one value.
                error.location.0.clear();
            }
            if self.is_written {
                error.in_key(key)
            } else {
                error
            }
        })
    }
}
