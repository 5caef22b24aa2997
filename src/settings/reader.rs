//! The deserializer for the settings types, and the one place that implements the language's short
//! forms:
//! - a scalar where a list is expected is a list of one;
//! - a path where an entry is expected is an entry with only that `path`;
//! - a key whose value is `null`, as YAML makes of an empty one, is absent.

use std::fmt;
use std::iter::Peekable;

use compact_str::CompactString;
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::error::{Invalid, SettingsError};
use super::operand::OPERAND_KEYS;
use crate::json::{JsonRef, Token, Tokens};
use crate::sorted::{compare_bytes, sorted_by_string};
use crate::value::ValueList;

/// The result of reading a part of the settings.
type Result<T> = std::result::Result<T, SettingsError>;
/// A map's key and value.
type Member<'a> = (&'a str, JsonRef<'a>);

/// A serde deserializer for one JSON value of the settings.
#[derive(Clone, Copy)]
pub struct SettingsReader<'a>(pub JsonRef<'a>);

impl<'a> SettingsReader<'a> {
    fn wrong_type(self, expected: &'static str) -> SettingsError {
        let found = self.type_name();
        Invalid::WrongType { expected, found }.into()
    }

    /// The value's type, as an error names it.
    fn type_name(self) -> &'static str {
        match self.0.token() {
            Token::Null | Token::Raw(_) => "null",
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
            Token::Bool(_) | Token::Number(_) => Err(Invalid::Unquoted(self.type_name()).into()),
            _ => Err(self.wrong_type("a string")),
        }
    }

    /// Passes a map's members to a visitor in key order, skipping `optional` keys whose value is
    /// null.
    fn visit_members<V: Visitor<'a>>(self, optional: &[&str], visitor: V) -> Result<V::Value> {
        if !self.0.is_map() {
            return Err(self.wrong_type("a map"));
        }
        let is_given = |(key, value): &Member<'a>| !(value.is_null() && optional.contains(key));
        let is_in_order =
            |a: &Member<'a>, b: &Member<'a>| compare_bytes(a.0.as_bytes(), b.0.as_bytes()).is_lt();
        // policy-server sends the keys sorted.
        if self.0.members().is_sorted_by(is_in_order) {
            return visitor.visit_map(MapMembers::written(&mut self.0.members().filter(is_given)));
        }
        let members = self.members_sorted()?;
        visitor.visit_map(MapMembers::written(
            &mut members.into_iter().filter(is_given),
        ))
    }

    /// A map's members in key order. A repeated key is an error.
    fn members_sorted(self) -> Result<Vec<Member<'a>>> {
        let members: Vec<_> = self.0.members().collect();
        let members = sorted_by_string(&members, |(key, _)| key);
        match members.array_windows().find(|[a, b]| a.0 == b.0) {
            Some([(key, _), _]) => Err(Invalid::DuplicateKey((*key).to_owned()).into()),
            None => Ok(members),
        }
    }

    /// A list's items. A scalar is a list of one.
    pub fn items(self) -> impl Iterator<Item = JsonRef<'a>> + Clone {
        let only = self.0.is_scalar().then_some(self.0);
        only.into_iter().chain(self.0.items())
    }
}

impl<'de> Deserializer<'de> for SettingsReader<'de> {
    type Error = SettingsError;

    /// Only a literal, such as a `default`, accepts any value. It receives the value as JSON text.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_string(serde_json::to_string(&self.0).map_err(SettingsError::custom)?)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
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

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_string(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_map() {
            return Err(self.wrong_type("a list"));
        }
        visitor.visit_seq(ListItems(self.items().enumerate()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.visit_members(&[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self.0.token() {
            Token::Map(_) => self.visit_members(keys, visitor),
            // A bare string would not say whether it is a path, an item or a value.
            _ if keys.contains(&"item") => Err(self.wrong_type("a map with path, item or request")),
            _ if !keys.contains(&"path") => Err(self.wrong_type("a map")),
            Token::Text(_) => visitor.visit_map(MapMembers {
                is_written: false,
                ..MapMembers::written(&mut std::iter::once(("path", self.0)))
            }),
            _ => Err(self.wrong_type("a path or a map")),
        }
    }

    /// Used for [`LiteralOrOperand`](super::LiteralOrOperand).
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        if self.0.is_map() {
            self.visit_members(&OPERAND_KEYS, visitor)
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let text = self.0.as_str().ok_or_else(|| self.wrong_type("a string"))?;
        visitor.visit_enum(BorrowedStrDeserializer::new(text))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char bytes byte_buf unit unit_struct
        tuple tuple_struct identifier
    }
}

impl<'de> Deserialize<'de> for Tokens<'static> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
        owned_tokens(&JsonText::deserialize(source)?.0)
    }
}

impl<'de> Deserialize<'de> for ValueList {
    fn deserialize<D: Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
        let items: Vec<JsonText> = Vec::deserialize(source)?;
        let items: Vec<&str> = items.iter().map(|item| item.0.as_str()).collect();
        owned_tokens(&format!("[{}]", items.join(","))).map(ValueList::new)
    }
}

fn owned_tokens<E: Error>(json: &str) -> std::result::Result<Tokens<'static>, E> {
    let tokens = Tokens::parse(json).map_err(E::custom)?;
    Ok(tokens.into_owned())
}

/// Any value, as JSON text.
struct JsonText(CompactString);

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
        struct FromText;

        impl Visitor<'_> for FromText {
            type Value = JsonText;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("JSON text")
            }

            fn visit_str<E: Error>(self, text: &str) -> std::result::Result<JsonText, E> {
                Ok(JsonText(text.into()))
            }
        }

        source.deserialize_any(FromText)
    }
}

/// The items of a list, each with its index for an error's location.
struct ListItems<I>(I);

impl<'de, I: Iterator<Item = (usize, JsonRef<'de>)> + Clone> SeqAccess<'de> for ListItems<I> {
    type Error = SettingsError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some((index, item)) = self.0.next() else {
            return Ok(None);
        };
        let value = seed.deserialize(SettingsReader(item));
        value.map(Some).map_err(|error| error.in_index(index))
    }

    /// Most lists hold one item, and without a hint a `Vec` allocates room for four.
    fn size_hint(&self) -> Option<usize> {
        Some(self.0.clone().count())
    }
}

/// The members of a map. It is not generic, since serde's code is duplicated for each type.
struct MapMembers<'m, 'a> {
    members: Peekable<&'m mut dyn Iterator<Item = Member<'a>>>,
    /// Whether the user wrote the keys. False for a short form.
    is_written: bool,
}

impl<'m, 'a> MapMembers<'m, 'a> {
    fn written(members: &'m mut dyn Iterator<Item = Member<'a>>) -> Self {
        MapMembers {
            members: members.peekable(),
            is_written: true,
        }
    }
}

impl<'de> MapAccess<'de> for MapMembers<'_, 'de> {
    type Error = SettingsError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        let Some((key, _)) = self.members.peek() else {
            return Ok(None);
        };
        let value = seed.deserialize(BorrowedStrDeserializer::<SettingsError>::new(key));
        value.map(Some).map_err(|error| error.in_key(key))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        let (key, value) = self.members.next().ok_or(Invalid::Missing("a value"))?;
        seed.deserialize(SettingsReader(value))
            .map_err(|mut error| {
                if value.is_scalar() {
                    // A short form may have expanded the value, but the user wrote only a scalar.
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
