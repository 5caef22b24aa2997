//! The path language: which places of an object a setting speaks of.

mod branch;
mod overlap;
mod parse;
pub mod print;

use std::sync::Arc;

use serde::Deserialize;

use crate::glob::Glob;

pub use branch::{Branch, Fork, PathTree, Tagged};
pub use overlap::Pairings;

/// A parsed path. All spellings of one path give equal values.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "&str")]
pub struct Path(Vec<Step>);

/// A [`PathTree`] relies on the order of these: fields first, and steps that pair alike together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// `.name` or `["name"]`, possibly a glob.
    Field(Glob),
    /// `.*` or `[*]`.
    Every,
    /// `[3]`.
    Position(usize),
    /// `[=*]`.
    Set,
    /// `[=text]`: the scalars of a set whose text a glob matches.
    Scalars(Glob),
    /// `[port=*,protocol=TCP]`.
    Keyed(Keys),
}

/// The fields that identify a list's items, and the text wanted in each; `None` is `*`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Keys {
    pub fields: KeyFields,
    pub wanted: Vec<Option<String>>,
}

/// Dotted field names, sorted.
pub type KeyFields = Arc<[String]>;

/// How the stored and the incoming items of a list find each other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pairing {
    Position,
    Value,
    Keys(KeyFields),
}

/// How narrowly a step selects; the narrowest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breadth {
    Literal,
    Glob,
    Wildcard,
}

impl Path {
    /// The path to the object itself, which settings cannot write.
    pub const ROOT: Path = Path(Vec::new());

    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    pub fn from_steps(steps: Vec<Step>) -> Path {
        Path(steps)
    }

    pub fn has_wildcard(&self) -> bool {
        self.0.iter().any(Step::is_wildcard)
    }

    /// The steps up to the last wildcard, which lead to the member where an `item` starts.
    pub fn steps_to_member(&self) -> Option<&[Step]> {
        let last_wildcard = self.0.iter().rposition(Step::is_wildcard)?;
        self.0.get(..=last_wildcard)
    }

    /// The path's keys, if it is made of plain field names alone.
    pub fn plain_keys(&self) -> Option<Vec<&str>> {
        self.0.iter().map(Step::literal_key).collect()
    }

    /// Whether it pairs some list by something other than position.
    pub fn pairs_by_content(&self) -> bool {
        let by_content =
            |step: &Step| matches!(step, Step::Set | Step::Scalars(_) | Step::Keyed(_));
        self.0.iter().any(by_content)
    }
}

impl Step {
    /// The step to the member with exactly this key.
    pub fn field(key: &str) -> Step {
        Step::Field(Glob::exactly(key))
    }

    pub fn literal_key(&self) -> Option<&str> {
        match self {
            Step::Field(glob) => glob.literal(),
            _ => None,
        }
    }

    pub fn is_wildcard(&self) -> bool {
        self.breadth() != Breadth::Literal || matches!(self, Step::Scalars(_))
    }

    /// About how many bytes it takes to compare this step with another.
    fn size(&self) -> usize {
        let size = |text: &str| 4 + text.len();
        match self {
            Step::Field(glob) | Step::Scalars(glob) => glob.runs().map(size).sum(),
            Step::Keyed(keys) => {
                let texts = keys.fields.iter().chain(keys.wanted.iter().flatten());
                texts.map(|text| size(text)).sum()
            }
            Step::Every | Step::Position(_) | Step::Set => 4,
        }
    }

    pub fn breadth(&self) -> Breadth {
        match self {
            Step::Field(glob) | Step::Scalars(glob) if glob.literal().is_none() => Breadth::Glob,
            Step::Field(_) | Step::Scalars(_) | Step::Position(_) => Breadth::Literal,
            Step::Every | Step::Set => Breadth::Wildcard,
            Step::Keyed(keys) if keys.wanted.iter().all(Option::is_some) => Breadth::Literal,
            Step::Keyed(keys) if keys.wanted.iter().all(Option::is_none) => Breadth::Wildcard,
            Step::Keyed(_) => Breadth::Glob,
        }
    }

    /// How this step pairs a list that it meets. A field step has no say.
    pub fn pairing(&self) -> Option<Pairing> {
        match self {
            Step::Field(_) => None,
            Step::Every | Step::Position(_) => Some(Pairing::Position),
            Step::Set | Step::Scalars(_) => Some(Pairing::Value),
            Step::Keyed(keys) => Some(Pairing::Keys(keys.fields.clone())),
        }
    }
}
