//! A place in an object, which prints as a path of the settings.

use std::fmt;
use std::rc::Rc;

use field_guard_policy::path::Path;
use field_guard_policy::quote::quoted;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Field(Rc<str>),
    /// The item at one position.
    At(usize),
    /// Some value of a map.
    MapValue,
    /// Some item of a list, known by fields that no two items share.
    ByKey(Rc<[String]>),
    /// Some item, known by fields that several may share.
    ByFields(Rc<[String]>),
    ByValue,
    ByPosition,
}

impl Step {
    fn is_wildcard(&self) -> bool {
        !matches!(self, Step::Field(_) | Step::At(_))
    }

    /// Whether the member is the same thing in both objects, so that it can be said to change.
    pub fn has_identity(&self) -> bool {
        matches!(self, Step::Field(_) | Step::MapValue | Step::ByKey(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(Rc<[Step]>);

impl Place {
    pub fn of(steps: &[Step]) -> Place {
        Place(steps.into())
    }

    pub fn spec() -> Place {
        Place::default().field("spec")
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn then(&self, step: Step) -> Place {
        Place(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn field(&self, name: &str) -> Place {
        self.then(Step::Field(name.into()))
    }

    pub fn parent(&self) -> Option<Place> {
        Some(Place::of(self.0.split_last()?.1))
    }

    /// Whether it is the other place, or under it.
    pub fn is_within(&self, other: &Place) -> bool {
        self.0.starts_with(&other.0)
    }

    pub fn is_under(&self, other: &Place) -> bool {
        self.0.len() > other.0.len() && self.is_within(other)
    }

    pub fn overlaps(&self, other: &Place) -> bool {
        self.is_within(other) || other.is_within(self)
    }

    /// Whether the two could select one value, or would pair one list in two ways.
    pub fn interferes_with(&self, other: &Place) -> bool {
        let mut pairs = self.0.iter().zip(other.steps());
        let fork = pairs.find(|(one, other)| one != other);
        !matches!(fork, Some((Step::Field(_), Step::Field(_))))
    }

    /// What its last wildcard step matches.
    pub fn member(&self) -> Option<Place> {
        let last = self.0.iter().rposition(Step::is_wildcard)?;
        Some(Place::of(&self.0[..=last]))
    }

    pub fn is_member(&self) -> bool {
        self.0.last().is_some_and(Step::is_wildcard)
    }

    /// Whether it is some item of a list.
    pub fn is_item(&self) -> bool {
        self.is_member() && self.0.last() != Some(&Step::MapValue)
    }

    /// To the policy, these are unset when they are empty.
    pub fn is_label_map(&self) -> bool {
        matches!(self.steps(), [.., Step::Field(parent), Step::Field(name)]
            if &**parent == "metadata" && matches!(&**name, "labels" | "annotations"))
    }

    /// `None` if the language has no such path: it is too long, say, or a key field has an odd name.
    pub fn as_path(&self) -> Option<Path> {
        let has_plain_keys = |step: &Step| match step {
            Step::ByKey(keys) | Step::ByFields(keys) => keys.iter().all(|it| is_plain(it)),
            _ => true,
        };
        let is_sayable = self.0.iter().all(has_plain_keys);
        is_sayable.then(|| self.to_string().parse().ok())?
    }
}

/// Whether a key may stand in a path without quotes.
pub fn is_plain(key: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    !key.is_empty() && key.bytes().all(is_allowed)
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, step) in self.0.iter().enumerate() {
            let dot = if index == 0 { "" } else { "." };
            // There, a dot would make the rest of the path one key.
            let is_label_key = Place::of(&self.0[..index]).is_label_map();
            match step {
                Step::Field(name) if is_plain(name) && !is_label_key => write!(f, "{dot}{name}")?,
                Step::Field(name) => write!(f, "[{}]", quoted(name).replace('*', "\\*"))?,
                Step::At(position) => write!(f, "[{position}]")?,
                Step::MapValue if !is_label_key => write!(f, "{dot}*")?,
                Step::MapValue | Step::ByPosition => f.write_str("[*]")?,
                Step::ByValue => f.write_str("[=*]")?,
                Step::ByKey(keys) | Step::ByFields(keys) => write!(f, "[{}=*]", keys.join("=*,"))?,
            }
        }
        Ok(())
    }
}
