//! Parses JSON into documents.
//!
//! A YAML parser would refuse some valid JSON input: concatenated values, tabs and very long keys.

use std::cell::Cell;
use std::fmt;
use std::io::{self, Read};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::builder::{Builder, NO_ANCHOR};
use super::context::FileContext;
use super::document::Document;
use super::error::ReadError;
use super::scalar;
use crate::error::{self, Error};

/// Why a text could not be read as JSON.
pub enum JsonError {
    /// It is not JSON, but may be YAML.
    NotJson(Error),
    /// It is JSON, but is over a limit or has a duplicate key.
    Invalid(Error),
}

/// Parses any number of concatenated JSON values.
pub fn parse(text: &str, file: &mut FileContext<'_>) -> Result<Vec<Document>, JsonError> {
    let line = Cell::new(1);
    let mut json = serde_json::Deserializer::from_reader(LineCounter {
        rest: text.as_bytes(),
        line_breaks: 0,
        line: &line,
    });
    let mut visitor = JsonVisitor {
        builder: Builder::new(file),
        line: &line,
        builder_error: None,
    };
    while json.end().is_err() {
        if let Err(error) = (&mut visitor).deserialize(&mut json) {
            visitor.builder.line = error.line();
            let cause = ReadError::Syntax("JSON", error.to_string());
            return Err(match visitor.builder_error {
                Some(builder_error) => JsonError::Invalid(builder_error),
                None => JsonError::NotJson(visitor.builder.error(cause)),
            });
        }
    }
    Ok(visitor.builder.finish())
}

/// A reader that tracks the current line. `serde_json` reads it byte by byte, and reports no
/// positions of its own.
struct LineCounter<'a> {
    rest: &'a [u8],
    line_breaks: usize,
    /// The line of the last byte read that is not white space.
    line: &'a Cell<usize>,
}

impl Read for LineCounter<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let ([byte, rest @ ..], [first, ..]) = (self.rest, buffer) else {
            return Ok(0);
        };
        match byte {
            b'\n' => self.line_breaks += 1,
            b' ' | b'\t' | b'\r' => {}
            _ => self.line.set(self.line_breaks + 1),
        }
        (*first, self.rest) = (*byte, rest);
        Ok(1)
    }
}

/// Passes what `serde_json` finds to the [`Builder`].
struct JsonVisitor<'r, 'k> {
    builder: Builder<'r, 'k>,
    line: &'r Cell<usize>,
    /// The error that stopped the builder, which serde's error type cannot carry.
    builder_error: Option<Error>,
}

impl<'r, 'k> JsonVisitor<'r, 'k> {
    /// Runs one step of the builder at the current line, and keeps its error.
    fn build<E: de::Error>(
        &mut self,
        step: impl FnOnce(&mut Builder<'r, 'k>) -> error::Result<()>,
    ) -> Result<(), E> {
        self.builder.line = self.line.get();
        step(&mut self.builder).map_err(|error| {
            self.builder_error = Some(error);
            E::custom("refused")
        })
    }

    /// Adds a scalar or a key. `text` is what counts towards the size limit.
    fn scalar<E: de::Error>(&mut self, text: &str, value: impl Into<Value>) -> Result<(), E> {
        self.build(|builder| {
            builder.count_value(text)?;
            builder.scalar(value.into(), NO_ANCHOR)
        })
    }
}

impl<'de> DeserializeSeed<'de> for &mut JsonVisitor<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut JsonVisitor<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.scalar("", ())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.scalar("", value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.scalar("", value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.scalar("", scalar::from_unsigned(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.scalar("", value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.scalar(value, value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<(), A::Error> {
        self.build(|builder| builder.open_list(NO_ANCHOR))?;
        while source.next_element_seed(&mut *self)?.is_some() {}
        self.build(Builder::close)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<(), A::Error> {
        self.build(|builder| builder.open_map(NO_ANCHOR))?;
        while source.next_key_seed(&mut *self)?.is_some() {
            source.next_value_seed(&mut *self)?;
        }
        self.build(Builder::close)
    }
}
