//! JSON to trees. A YAML parser would refuse some of it: values in a row, tabs, very long keys.

use std::cell::Cell;
use std::fmt;
use std::io::{self, Read};
use std::rc::Rc;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::MOST_NESTING;
use super::cause::Cause;
use super::tree::{Content, MapBuilder, Member, Tree};
use crate::error::{Error, Origin};

pub enum Failure {
    NotJson(Error),
    Refused(Error),
}

pub fn parse(
    text: &str,
    origin: &Origin,
    packed_key: Option<&str>,
) -> Result<Vec<Rc<Tree>>, Failure> {
    let state = State::default();
    let mut json = serde_json::Deserializer::from_reader(LineCounter(text.as_bytes(), &state));
    let mut trees = Vec::new();
    while json.end().is_err() {
        let tree = Reader {
            state: &state,
            depth: 0,
            packed_key,
        }
        .deserialize(&mut json);
        trees.push(tree.map_err(|error| {
            match state.refusal.take() {
                Some((line, cause)) => Failure::Refused(origin.at(line).error(cause)),
                None => Failure::NotJson(
                    origin
                        .at(error.line())
                        .error(Cause::Syntax("JSON", error.to_string())),
                ),
            }
        })?);
    }
    Ok(trees)
}

#[derive(Default)]
struct State {
    line_breaks: Cell<usize>,
    /// The line of the last byte read that is not white space.
    line: Cell<usize>,
    /// serde's own error cannot carry a cause of ours.
    refusal: Cell<Option<(usize, Cause)>>,
}

/// `serde_json` reads byte by byte and tells no positions, so this counts lines as it goes.
struct LineCounter<'a>(&'a [u8], &'a State);

impl Read for LineCounter<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        for byte in &buffer[..count] {
            if *byte == b'\n' {
                self.1.line_breaks.update(|it| it + 1);
            } else if !byte.is_ascii_whitespace() {
                self.1.line.set(self.1.line_breaks.get() + 1);
            }
        }
        Ok(count)
    }
}

#[derive(Clone, Copy)]
struct Reader<'s> {
    state: &'s State,
    depth: usize,
    /// `None` inside a value that will be packed.
    packed_key: Option<&'s str>,
}

impl Reader<'_> {
    fn refuse<E: de::Error>(self, line: usize, cause: Cause) -> E {
        self.state.refusal.set(Some((line, cause)));
        E::custom("refused")
    }

    fn tree<E: de::Error>(self, line: usize, content: Content) -> Result<Rc<Tree>, E> {
        Tree::new(line, content).map_err(|cause| self.refuse(line, cause))
    }

    fn scalar<E: de::Error>(self, value: impl Into<Value>) -> Result<Rc<Tree>, E> {
        self.tree(self.state.line.get(), Content::Scalar(value.into()))
    }

    /// The container's line, and the reader of what is in it.
    fn enter<E: de::Error>(self) -> Result<(usize, Self), E> {
        let (line, depth) = (self.state.line.get(), self.depth + 1);
        if depth > MOST_NESTING {
            return Err(self.refuse(line, Cause::TooDeep));
        }
        Ok((line, Reader { depth, ..self }))
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Rc<Tree>;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Rc<Tree>, D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Rc<Tree>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Rc<Tree>, E> {
        self.scalar(())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Rc<Tree>, E> {
        self.scalar(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Rc<Tree>, E> {
        self.scalar(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Rc<Tree>, E> {
        self.scalar(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Rc<Tree>, E> {
        self.scalar(value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Rc<Tree>, E> {
        self.scalar(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Rc<Tree>, A::Error> {
        let (line, inner) = self.enter()?;
        let items = std::iter::from_fn(|| source.next_element_seed(inner).transpose());
        self.tree(line, Content::List(items.collect::<Result<_, _>>()?))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Rc<Tree>, A::Error> {
        let (line, inner) = self.enter()?;
        let mut map = MapBuilder::default();
        while let Some(key) = source.next_key::<String>()? {
            let line = self.state.line.get();
            let value = if self.packed_key == Some(&key) {
                let packed_key = None;
                source
                    .next_value_seed(Reader {
                        packed_key,
                        ..inner
                    })?
                    .packed()
            } else {
                source.next_value_seed(inner)?
            };
            map.insert(Member { key, line, value })
                .map_err(|cause| self.refuse(line, cause))?;
        }
        self.tree(line, map.finish())
    }
}
