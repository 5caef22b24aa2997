//! The path language, with which settings select fields of an object.

mod overlap;
mod parse;
pub mod print;
mod tree;

use std::cmp::Ordering;
use std::sync::Arc;

use serde::Deserialize;

use crate::glob::Glob;

pub use overlap::PairingIndex;
pub(crate) use tree::{Edge, PathTree, Subtree, TaggedPath};

/// A parsed path. Different ways of writing one path give equal values.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "&str")]
pub struct Path(Vec<Step>, Spelling);

/// What a path's text says beyond its steps. It never makes two paths differ.
#[derive(Clone, Copy, Debug)]
struct Spelling {
    /// Whether the last wildcard is in brackets. `[*]` selects the same as `.*`, but shows that its
    /// author means a list.
    is_last_wildcard_bracketed: bool,
}

impl Spelling {
    const PLAIN: Spelling = Spelling {
        is_last_wildcard_bracketed: false,
    };
}

impl PartialEq for Spelling {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Spelling {}

impl PartialOrd for Spelling {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Spelling {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

/// One step of a path.
///
/// A `PathTree` relies on the order of the variants: fields come first, and steps with the same
/// pairing are adjacent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// A map key: `.name` or `["name"]`, possibly a glob.
    Field(Glob),
    /// Any map key or list item: `.*` or `[*]`.
    Every,
    /// The list item at a position: `[3]`.
    Position(usize),
    /// Every item of a list that is treated as a set: `[=*]`.
    Set,
    /// The scalars of a set that a glob matches: `[=text]`.
    Scalars(Glob),
    /// List items by their key fields: `[port=*,protocol=TCP]`.
    Keyed(KeySelector),
}

/// The selector of a keyed step.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeySelector {
    /// The fields that identify the list's items.
    pub fields: KeyFields,
    /// The value that each of those fields must have. `None` is `*`.
    pub wanted: Vec<Option<String>>,
}

/// The key fields of a list, as sorted, dotted field names.
pub type KeyFields = Arc<[String]>;

/// How the items of a stored list are paired with those of the incoming list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pairing {
    /// By position in the list.
    Position,
    /// By the whole value, as in a set.
    Value,
    /// By the values of these key fields.
    Keys(KeyFields),
}

/// How narrowly a step selects. The most specific variant comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specificity {
    /// One exact key, position or value.
    Literal,
    /// A glob, or a keyed step in which only some values are `*`.
    Glob,
    /// Everything.
    Wildcard,
}

impl Path {
    /// The path to the object itself, which settings cannot write.
    pub(crate) const ROOT: Path = Path(Vec::new(), Spelling::PLAIN);

    /// The path's steps.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// The path with these steps.
    pub fn from_steps(steps: Vec<Step>) -> Path {
        Path(steps, Spelling::PLAIN)
    }

    /// The path that selects exactly these map keys.
    pub(crate) fn from_keys(keys: &[&str]) -> Path {
        Path::from_steps(keys.iter().copied().map(Step::field).collect())
    }

    /// Whether any step is a wildcard.
    pub(crate) fn has_wildcard(&self) -> bool {
        self.0.iter().any(Step::is_wildcard)
    }

    /// The steps up to and including the last wildcard. They lead to where a condition's `item`
    /// path starts.
    pub fn steps_to_item(&self) -> Option<&[Step]> {
        let last_wildcard = self.0.iter().rposition(Step::is_wildcard)?;
        self.0.get(..=last_wildcard)
    }

    /// Whether the last wildcard step is `*`, `[key=*]` or `[=*]`, so that each member which it
    /// matches has a key.
    pub(crate) fn selects_members_by_key(&self) -> bool {
        match self.steps_to_item().and_then(<[Step]>::last) {
            Some(Step::Every) => !self.1.is_last_wildcard_bracketed,
            Some(Step::Set) => true,
            Some(Step::Keyed(keys)) => keys.fields.len() == 1,
            _ => false,
        }
    }

    /// The path's keys, if it consists only of literal field names.
    pub fn plain_keys(&self) -> Option<Vec<&str>> {
        self.0.iter().map(Step::literal_key).collect()
    }

    /// Whether the path pairs some list by key or by value.
    pub fn pairs_by_content(&self) -> bool {
        let by_content =
            |step: &Step| matches!(step, Step::Set | Step::Scalars(_) | Step::Keyed(_));
        self.0.iter().any(by_content)
    }
}

impl Step {
    /// The step that selects exactly this map key.
    pub fn field(key: &str) -> Step {
        Step::Field(Glob::literal_of(key))
    }

    /// The key, if this is a field step without a glob.
    pub fn literal_key(&self) -> Option<&str> {
        match self {
            Step::Field(glob) => glob.literal(),
            _ => None,
        }
    }

    /// The glob, if this is a field step or `[=text]`.
    fn glob(&self) -> Option<&Glob> {
        match self {
            Step::Field(glob) | Step::Scalars(glob) => Some(glob),
            _ => None,
        }
    }

    /// Whether the step counts as a wildcard for `add`, `remove` and `item`. `[=text]` does, even
    /// without a star.
    pub fn is_wildcard(&self) -> bool {
        self.specificity() != Specificity::Literal || matches!(self, Step::Scalars(_))
    }

    /// The approximate cost in bytes of comparing this step with another.
    fn size(&self) -> usize {
        let size = |text: &str| 4 + text.len();
        match self {
            Step::Field(glob) | Step::Scalars(glob) => glob.literal_parts().map(size).sum(),
            Step::Keyed(keys) => {
                let texts = keys.fields.iter().chain(keys.wanted.iter().flatten());
                texts.map(|text| size(text)).sum()
            }
            Step::Every | Step::Position(_) | Step::Set => 4,
        }
    }

    /// How narrowly the step selects.
    pub fn specificity(&self) -> Specificity {
        match self {
            Step::Field(glob) | Step::Scalars(glob) if glob.literal().is_none() => {
                Specificity::Glob
            }
            Step::Field(_) | Step::Scalars(_) | Step::Position(_) => Specificity::Literal,
            Step::Every | Step::Set => Specificity::Wildcard,
            Step::Keyed(keys) if keys.wanted.iter().all(Option::is_some) => Specificity::Literal,
            Step::Keyed(keys) if keys.wanted.iter().all(Option::is_none) => Specificity::Wildcard,
            Step::Keyed(_) => Specificity::Glob,
        }
    }

    /// How this step pairs the items of a list. `None` for a field step, which does not decide
    /// that.
    pub fn pairing(&self) -> Option<Pairing> {
        match self {
            Step::Field(_) => None,
            Step::Every | Step::Position(_) => Some(Pairing::Position),
            Step::Set | Step::Scalars(_) => Some(Pairing::Value),
            Step::Keyed(keys) => Some(Pairing::Keys(keys.fields.clone())),
        }
    }
}
