//! Operands: the fields that a condition or `defaultFrom` reads.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, MapAccess, Visitor};

use super::Location;
use super::error::Invalid;
use super::other_objects::{ObjectQuery, OtherObject};
use crate::path::{Path, Step};

/// The values that a path selects in the request's own object, in the request, or in other objects.
#[derive(Debug, Deserialize)]
#[serde(try_from = "RawOperand")]
pub struct Operand {
    /// Where the path starts.
    pub start: OperandStart,
    /// The path.
    pub path: Path,
    /// Which object it is read in, if the settings say.
    pub from: Option<Side>,
    /// The object that it is read in, if that is not the request's own.
    pub object: Option<Box<OtherObject>>,
    /// With `sameKey`, the path split at its last wildcard step.
    pub same_key: Option<Box<KeyedPath>>,
}

/// Where an operand's path starts.
#[derive(Debug)]
pub enum OperandStart {
    /// The top of an object, for `path`.
    Root,
    /// The list item or map value that is being checked, for `item`.
    Item,
    /// The admission request, for `request`.
    Request,
    /// Each of the objects that `anyObject` or `noObject` looks for. The path is empty.
    List(Box<ObjectQuery>),
}

/// A path whose last wildcard step matches only the member with a given key.
#[derive(Debug)]
pub struct KeyedPath {
    /// The path to the map or list.
    pub collection: Path,
    /// The wildcard step.
    pub step: Step,
    /// The path from the member on.
    pub in_member: Path,
}

impl KeyedPath {
    /// Splits a path. `None` if its last wildcard step gives members no key.
    fn of(path: &Path) -> Option<KeyedPath> {
        let to_member = path.steps_to_item()?;
        let (step, collection) = to_member.split_last()?;
        let in_member = path.steps().get(to_member.len()..)?;
        path.selects_members_by_key().then(|| KeyedPath {
            collection: Path::from_steps(collection.to_vec()),
            step: step.clone(),
            in_member: Path::from_steps(in_member.to_vec()),
        })
    }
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
    /// An operand with no options.
    pub fn new(start: OperandStart, path: Path) -> Operand {
        Operand {
            start,
            path,
            from: None,
            object: None,
            same_key: None,
        }
    }

    /// Which object it is read in.
    pub fn side(&self) -> Side {
        self.from.unwrap_or_default()
    }

    /// Whether it is written with `path`.
    pub fn starts_at_root(&self) -> bool {
        matches!(self.start, OperandStart::Root)
    }

    /// Whether it is written with `item`.
    pub fn starts_at_item(&self) -> bool {
        matches!(self.start, OperandStart::Item)
    }

    /// Whether it is written with `request`.
    pub fn starts_at_request(&self) -> bool {
        matches!(self.start, OperandStart::Request)
    }

    /// The objects that it lists, for the subject of `anyObject` or `noObject`.
    pub fn query(&self) -> Option<&ObjectQuery> {
        match &self.start {
            OperandStart::List(query) => Some(query),
            OperandStart::Root | OperandStart::Item | OperandStart::Request => None,
        }
    }

    /// Whether it reads the request's own object.
    pub fn reads_own_object(&self) -> bool {
        self.object.is_none() && (self.starts_at_root() || self.starts_at_item())
    }

    /// Whether it reads the cluster.
    pub fn needs_lookup(&self) -> bool {
        self.object.is_some() || self.query().is_some()
    }

    /// Whether its values can differ from one item of an entry's path to the next.
    pub fn reads_item(&self) -> bool {
        self.starts_at_item()
            || self.same_key.is_some()
            || self.object.as_deref().is_some_and(OtherObject::reads_item)
            || self.query().is_some_and(ObjectQuery::reads_item)
    }

    /// The part of its path that is the same for every item: all of it, except with `sameKey`.
    pub(crate) fn path_before_key(&self) -> &Path {
        self.same_key
            .as_ref()
            .map_or(&self.path, |keyed| &keyed.collection)
    }

    /// Adds this operand, which is at `location`, and those that name its `object`.
    pub(super) fn collect<'s>(
        &'s self,
        location: Location,
        all: &mut Vec<(Location, &'s Operand)>,
    ) {
        all.push((location.clone(), self));
        if let Some(object) = &self.object {
            object.collect_operands(location.key("object"), all);
        }
    }

    /// The paths that it reads from the top of the request's own object, when it is used in an entry
    /// with these paths.
    pub fn paths_from_root(&self, entry_paths: &[Path]) -> Vec<Path> {
        let from_item = |path: &Path| {
            let item = path.steps_to_item()?;
            Some(Path::from_steps([item, self.path.steps()].concat()))
        };
        match self.start {
            OperandStart::Root => vec![self.path.clone()],
            OperandStart::Item => entry_paths.iter().filter_map(from_item).collect(),
            OperandStart::Request | OperandStart::List(_) => Vec::new(),
        }
    }

    /// The key of its path in the settings.
    pub fn key(&self) -> &'static str {
        match self.start {
            OperandStart::Root | OperandStart::List(_) => "path",
            OperandStart::Item => "item",
            OperandStart::Request => "request",
        }
    }
}

/// A field to read: exactly one of path, item and request.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Operand")
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RawOperand {
    /// The field, from the top of the object.
    pub(super) path: Option<Path>,
    /// The field, from the list item or map value that the entry's last wildcard step matches.
    pub(super) item: Option<Path>,
    /// A field of the admission request. It starts with userInfo, options, operation, subResource or dryRun.
    pub(super) request: Option<Path>,
    /// Which object of an update is read. Default: stored, regardless of the condition's own from.
    pub(super) from: Option<Side>,
    /// Read the path in this other object.
    pub(super) object: Option<Box<OtherObject>>,
    /// The path's last wildcard step matches only the key of the member that the entry is checking.
    #[serde(default)]
    pub(super) same_key: bool,
}

impl RawOperand {
    /// Whether none of its keys is written.
    pub(super) fn is_empty(&self) -> bool {
        matches!(
            self,
            RawOperand {
                path: None,
                item: None,
                request: None,
                from: None,
                object: None,
                same_key: false
            }
        )
    }
}

impl TryFrom<RawOperand> for Operand {
    type Error = Invalid;

    fn try_from(raw: RawOperand) -> Result<Self, Self::Error> {
        let (start, path) = match (raw.path, raw.item, raw.request) {
            (Some(path), None, None) => (OperandStart::Root, path),
            (None, Some(path), None) => (OperandStart::Item, path),
            (None, None, Some(path)) => (OperandStart::Request, path),
            _ => return Err(Invalid::NotOneSubject),
        };
        let mut operand = Operand::new(start, path);
        (operand.from, operand.object) = (raw.from, raw.object);
        if raw.same_key {
            if !operand.starts_at_root() {
                return Err(Invalid::SameKeyWithoutPath(operand.key()));
            }
            let keyed = KeyedPath::of(&operand.path);
            let keyed = keyed.ok_or_else(|| Invalid::NoKeyIn("path", operand.path.clone()))?;
            operand.same_key = Some(Box::new(keyed));
        }
        Ok(operand)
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
pub(super) const OPERAND_KEYS: [&str; 6] = ["from", "item", "object", "path", "request", "sameKey"];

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
