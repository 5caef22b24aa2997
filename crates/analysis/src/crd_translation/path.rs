//! A path through a CRD's schema, which can have wildcards for list items and map values.

use std::fmt;
use std::rc::Rc;

use field_guard_policy::path::Path;
use field_guard_policy::path::print::is_plain_key;
use field_guard_policy::quote::quoted;

/// One step of a [`PathPattern`]. A wildcard step selects a *member*: a list item or a map value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum PatternStep {
    /// A field, or a key of a map.
    Field(Rc<str>),
    /// The item at one index.
    Index(usize),
    /// Any value of a map.
    MapValue,
    /// Any item, identified by fields that are unique within the list.
    ByKey(Rc<[String]>),
    /// Any item, identified by fields that several items may share.
    ByFields(Rc<[String]>),
    /// Any item, identified by its whole value.
    ByValue,
    /// Any item, identified by its position.
    ByPosition,
}

impl PatternStep {
    fn is_wildcard(&self) -> bool {
        !matches!(self, PatternStep::Field(_) | PatternStep::Index(_))
    }

    /// Returns whether what it selects is the same thing in both objects, and so can be said to change.
    pub fn is_correlatable(&self) -> bool {
        matches!(
            self,
            PatternStep::Field(_) | PatternStep::MapValue | PatternStep::ByKey(_)
        )
    }
}

/// A path from the root of an object. Unlike the settings' [`Path`], it records whether a wildcard is
/// over a map or a list, and whether a list's keys are unique.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathPattern(Rc<[PatternStep]>);

impl PathPattern {
    /// Creates a path from its steps.
    pub fn new(steps: &[PatternStep]) -> PathPattern {
        PathPattern(steps.into())
    }

    /// Returns the path `spec`.
    pub fn spec() -> PathPattern {
        PathPattern::default().field("spec")
    }

    /// Returns its steps.
    pub fn steps(&self) -> &[PatternStep] {
        &self.0
    }

    /// Returns whether it selects the whole object.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns this path with one more step.
    pub fn join(&self, step: PatternStep) -> PathPattern {
        PathPattern(self.0.iter().cloned().chain([step]).collect())
    }

    /// Returns the path of one of its fields.
    pub fn field(&self, name: &str) -> PathPattern {
        self.join(PatternStep::Field(name.into()))
    }

    /// Returns this path without its last step, or `None` for the root.
    pub fn parent(&self) -> Option<PathPattern> {
        Some(PathPattern::new(self.0.split_last()?.1))
    }

    /// Returns this path and each path above it, up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = PathPattern> {
        std::iter::successors(Some(self.clone()), PathPattern::parent)
    }

    /// Returns the name in its last step, if that step is a field.
    pub fn field_name(&self) -> Option<&str> {
        match self.0.last()? {
            PatternStep::Field(name) => Some(name),
            _ => None,
        }
    }

    /// Returns whether it is `other`, or below it.
    pub fn is_within(&self, other: &PathPattern) -> bool {
        self.0.starts_with(&other.0)
    }

    /// Returns whether it is strictly below `other`.
    pub fn is_below(&self, other: &PathPattern) -> bool {
        self.0.len() > other.0.len() && self.is_within(other)
    }

    /// Returns whether it is exactly one step below `other`.
    pub fn is_child_of(&self, other: &PathPattern) -> bool {
        self.0.len() == other.0.len() + 1 && self.is_within(other)
    }

    /// Returns whether either path is within the other.
    pub fn overlaps(&self, other: &PathPattern) -> bool {
        self.is_within(other) || other.is_within(self)
    }

    /// Returns whether the two could select the same value, or would pair one list in two ways.
    pub fn interferes_with(&self, other: &PathPattern) -> bool {
        let fork = self
            .0
            .iter()
            .zip(other.steps())
            .find(|(own, theirs)| own != theirs);
        !matches!(fork, Some((PatternStep::Field(_), PatternStep::Field(_))))
    }

    /// Returns the path up to and including its last wildcard.
    pub fn member(&self) -> Option<PathPattern> {
        let last = self.0.iter().rposition(PatternStep::is_wildcard)?;
        Some(PathPattern::new(&self.0[..=last]))
    }

    /// Returns whether it ends in a wildcard.
    pub fn is_member(&self) -> bool {
        self.0.last().is_some_and(PatternStep::is_wildcard)
    }

    /// Returns whether it ends in a wildcard over a list.
    pub fn is_list_item(&self) -> bool {
        self.is_member() && self.0.last() != Some(&PatternStep::MapValue)
    }

    /// Returns whether it selects labels or annotations, which the policy treats as unset when empty.
    pub fn is_label_map(&self) -> bool {
        matches!(self.steps(), [.., PatternStep::Field(parent), PatternStep::Field(name)]
            if &**parent == "metadata" && matches!(&**name, "labels" | "annotations"))
    }

    /// Converts it to a path of the settings. Returns `None` if the settings cannot express it, because
    /// it is too long or a key field has an unusual name, for example.
    pub fn to_path(&self) -> Option<Path> {
        let has_plain_keys = |step: &PatternStep| match step {
            PatternStep::ByKey(keys) | PatternStep::ByFields(keys) => {
                keys.iter().all(|key| is_plain_key(key))
            }
            _ => true,
        };
        if !self.0.iter().all(has_plain_keys) {
            return None;
        }
        self.to_string().parse().ok()
    }
}

/// Prints the path as `derive` writes it into settings. That differs from how a [`Path`] prints itself
/// in that map values are `.*`, and label keys are always quoted.
impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, step) in self.0.iter().enumerate() {
            let dot = if index == 0 { "" } else { "." };
            // After `labels` or `annotations`, a dot would make the rest of the path one key.
            let is_label_key = PathPattern::new(&self.0[..index]).is_label_map();
            match step {
                PatternStep::Field(name) if is_plain_key(name) && !is_label_key => {
                    write!(f, "{dot}{name}")?;
                }
                PatternStep::Field(name) => write!(f, "[{}]", quoted(name).replace('*', "\\*"))?,
                PatternStep::Index(position) => write!(f, "[{position}]")?,
                PatternStep::MapValue if !is_label_key => write!(f, "{dot}*")?,
                PatternStep::MapValue | PatternStep::ByPosition => f.write_str("[*]")?,
                PatternStep::ByValue => f.write_str("[=*]")?,
                PatternStep::ByKey(keys) | PatternStep::ByFields(keys) => {
                    write!(f, "[{}=*]", keys.join("=*,"))?;
                }
            }
        }
        Ok(())
    }
}
