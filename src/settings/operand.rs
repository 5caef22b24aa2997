//! Operands: the fields that a condition or `defaultFrom` reads.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, MapAccess, Visitor};

use super::error::Invalid;
use crate::path::Path;

/// A field of the request's own object.
#[derive(Debug, Deserialize)]
#[serde(try_from = "RawOperand")]
pub struct Operand {
    /// Where the path starts.
    pub start: OperandStart,
    /// The path.
    pub path: Path,
    /// Which object it is read in, if the settings say.
    pub from: Option<Side>,
}

/// Where an operand's path starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandStart {
    /// The top of the object, for `path`.
    Root,
    /// The list item or map value that is being checked, for `item`.
    Item,
}

/// One of an update's two objects.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Source")
)]
#[serde(rename_all = "camelCase")]
pub enum Side {
    /// The object as it is stored (oldObject), so that one request cannot both turn a condition off and make the guarded change.
    #[default]
    Stored,
    /// The object as the request would leave it (object).
    Incoming,
}

impl Operand {
    /// Builds an operand from its keys, which must include exactly one of `path` and `item`.
    pub(super) fn of(
        path: Option<Path>,
        item: Option<Path>,
        from: Option<Side>,
    ) -> Result<Operand, Invalid> {
        let (start, path) = match (path, item) {
            (Some(path), None) => (OperandStart::Root, path),
            (None, Some(path)) => (OperandStart::Item, path),
            _ => return Err(Invalid::NotOneSubject),
        };
        Ok(Operand { start, path, from })
    }

    /// Which object it is read in.
    pub fn side(&self) -> Side {
        self.from.unwrap_or_default()
    }

    /// The paths that it reads from the top of the object, when it is used in an entry with these
    /// paths.
    pub fn paths_from_root(&self, entry_paths: &[Path]) -> Vec<Path> {
        let from_item = |path: &Path| {
            let item = path.steps_to_item()?;
            Some(Path::from_steps([item, self.path.steps()].concat()))
        };
        match self.start {
            OperandStart::Root => vec![self.path.clone()],
            OperandStart::Item => entry_paths.iter().filter_map(from_item).collect(),
        }
    }

    /// Its key in the settings: `path` or `item`.
    pub fn key(&self) -> &'static str {
        match self.start {
            OperandStart::Root => "path",
            OperandStart::Item => "item",
        }
    }
}

/// A field of the request's own object: exactly one of path and item.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Operand")
)]
#[serde(deny_unknown_fields)]
pub struct RawOperand {
    /// The field, from the top of the object.
    path: Option<Path>,
    /// The field, from the list item or map value that the entry's last wildcard step matches.
    item: Option<Path>,
    /// Which object of an update is read. Default: stored, regardless of the condition's own from.
    from: Option<Side>,
}

impl TryFrom<RawOperand> for Operand {
    type Error = Invalid;

    fn try_from(raw: RawOperand) -> Result<Self, Self::Error> {
        Operand::of(raw.path, raw.item, raw.from)
    }
}

/// A literal value, or a map that names a field to read.
#[derive(Debug)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(untagged, inline)
)]
pub enum LiteralOrOperand<T> {
    /// A field to read.
    Operand(Operand),
    /// A literal value.
    Literal(T),
}

/// The optional keys of an operand.
pub(super) const OPERAND_KEYS: [&str; 3] = ["from", "item", "path"];

impl<T> LiteralOrOperand<T> {
    /// The operand, unless this is a literal.
    pub fn operand(&self) -> Option<&Operand> {
        match self {
            LiteralOrOperand::Operand(operand) => Some(operand),
            LiteralOrOperand::Literal(_) => None,
        }
    }
}

/// By convention with `SettingsReader`, a newtype struct is passed a map as a map, and any other
/// value as a `T`.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for LiteralOrOperand<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = LiteralOrOperand<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a value or an operand")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                Operand::deserialize(MapAccessDeserializer::new(map)).map(LiteralOrOperand::Operand)
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(
                self,
                literal: D,
            ) -> Result<Self::Value, D::Error> {
                T::deserialize(literal).map(LiteralOrOperand::Literal)
            }
        }

        deserializer.deserialize_newtype_struct("OrOperand", Either(PhantomData))
    }
}
