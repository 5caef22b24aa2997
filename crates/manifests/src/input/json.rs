//! JSON to documents. A YAML parser would refuse some of it: values in a row, tabs, very long keys.

use std::cell::Cell;
use std::fmt;
use std::io::{self, Read};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::builder::{Builder, NO_ANCHOR};
use super::cause::Cause;
use super::document::Document;
use super::reading::Reading;
use super::scalar;
use crate::error::{self, Error};

pub enum Failure {
    NotJson(Error),
    Refused(Error),
}

pub fn parse(text: &str, reading: &mut Reading<'_>) -> Result<Vec<Document>, Failure> {
    let line = Cell::new(1);
    let mut json = serde_json::Deserializer::from_reader(LineCounter {
        rest: text.as_bytes(),
        line_breaks: 0,
        line: &line,
    });
    let mut reader = Reader {
        builder: Builder::new(reading),
        line: &line,
        refusal: None,
    };
    while json.end().is_err() {
        if let Err(error) = (&mut reader).deserialize(&mut json) {
            reader.builder.line = error.line();
            let cause = Cause::Syntax("JSON", error.to_string());
            return Err(match reader.refusal {
                Some(refusal) => Failure::Refused(refusal),
                None => Failure::NotJson(reader.builder.error(cause)),
            });
        }
    }
    Ok(reader.builder.finish())
}

/// `serde_json` reads byte by byte and tells no positions, so this counts lines as it goes.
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

struct Reader<'r, 'k> {
    builder: Builder<'r, 'k>,
    line: &'r Cell<usize>,
    /// serde's own error cannot carry one of ours.
    refusal: Option<Error>,
}

impl<'r, 'k> Reader<'r, 'k> {
    fn build<E: de::Error>(
        &mut self,
        step: impl FnOnce(&mut Builder<'r, 'k>) -> error::Result<()>,
    ) -> Result<(), E> {
        self.builder.line = self.line.get();
        step(&mut self.builder).map_err(|error| {
            self.refusal = Some(error);
            E::custom("refused")
        })
    }

    /// `text` is what it weighs. A key is a scalar too.
    fn scalar<E: de::Error>(&mut self, text: &str, value: impl Into<Value>) -> Result<(), E> {
        self.build(|builder| {
            builder.weigh(text)?;
            builder.scalar(value.into(), NO_ANCHOR)
        })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Reader<'_, '_> {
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
        self.scalar("", scalar::of_unsigned(value))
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
