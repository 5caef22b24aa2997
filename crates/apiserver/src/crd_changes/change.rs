//! One change to a CRD, and its wording.

use field_guard_policy::quote::printable;
use serde_json::Value;

use super::constraint::Constraint;
use super::pruning::StoredObject;
use crate::json::ValueExt;
use crate::wording::first_few;
use crate::{FieldPath, PathSegment, truncate};

/// The longest value or rule that a message shows in full.
const MAX_SHOWN_BYTES: usize = 160;
/// More than a [`FieldPath`] prints of one key.
const MAX_KEY_BYTES: usize = 400;

/// The sorts of change, from the most to the least serious.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Category {
    Version,
    Conversion,
    RemovedField,
    Pruning,
    Type,
    Required,
    TransitionRule,
    Validation,
    ListType,
    Default,
    Endpoint,
}

impl Category {
    /// Whether such a change makes the API server drop values.
    pub fn drops_values(self) -> bool {
        matches!(self, Self::RemovedField | Self::Pruning)
    }

    /// What the user can do about such a change.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Version => {
                "Move every manifest and client to a version that is still served first."
            }
            Self::Conversion => {
                "Keep the webhook until all objects are stored in one version, and no client uses another."
            }
            Self::RemovedField | Self::Pruning => {
                "The API server drops what the schema does not keep. Make sure that no object or client uses it."
            }
            Self::Type => {
                "Stored objects keep the old type, which clients may fail to read. Add a field with another name, or a version with a conversion webhook."
            }
            Self::Required => {
                "Set the field in every object and client first, or give it a default."
            }
            Self::TransitionRule => {
                "Make sure that no deployment or controller still needs to change the field."
            }
            Self::Validation => {
                "Make sure that every object and client meets this first, or their writes may be refused."
            }
            Self::ListType => {
                "Make sure that no stored list has duplicates, and that each client which applies it server-side expects the new way of merging."
            }
            Self::Default => "Set the field in the manifests that rely on the old default.",
            Self::Endpoint => "Make sure that no client still uses it.",
        }
    }
}

/// One step from a schema to a schema in it.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    /// To a property.
    Field(&'a str),
    /// To the items of a list, or the values of a map.
    Any,
}

/// Prints the path that some steps lead to.
pub(super) fn path_name(steps: &[Step]) -> String {
    let segments = steps.iter().map(|step| match step {
        Step::Field(name) => PathSegment::Field(truncate(name, MAX_KEY_BYTES)),
        Step::Any => PathSegment::Any,
    });
    segments.collect::<FieldPath>().name()
}

/// How to tell that a change breaks an object.
pub(super) enum ObjectTest<'a> {
    /// It is written in this version.
    UsesVersion(&'a str),
    /// It has a value at this path that does not meet the constraint.
    Violates(Vec<Step<'a>>, Constraint<'a>),
}

/// A change that could break stored objects or clients.
pub(super) struct Change<'a> {
    pub category: Category,
    /// The field, as it is printed.
    pub path: String,
    /// The words that follow the path, such as `is removed`.
    pub description: String,
    /// The old and new versions whose schemas differ in this way. Empty if it is not in a schema.
    pub versions: Vec<(&'a str, &'a str)>,
    /// Whether the new schema may prune something here that the old one kept.
    pub may_prune: bool,
    pub test: Option<ObjectTest<'a>>,
}

impl Change<'_> {
    /// A change with no versions and no test.
    pub fn new(category: Category, path: String, description: impl Into<String>) -> Self {
        Change {
            category,
            path,
            description: description.into(),
            versions: Vec::new(),
            may_prune: category.drops_values(),
            test: None,
        }
    }

    /// The change in words, such as `spec.size is now required (in v1, v2)`.
    pub fn text(&self) -> String {
        let (path, description) = (&self.path, &self.description);
        if self.versions.is_empty() {
            return format!("{path} {description}");
        }
        let versions = self.versions.iter().map(|&(old, new)| {
            if old == new {
                shown(new)
            } else {
                format!("{} compared with {}", shown(new), shown(old))
            }
        });
        format!("{path} {description} (in {})", first_few(versions))
    }

    /// Whether [`Self::breaks`] can ever be true.
    pub fn can_test_objects(&self) -> bool {
        self.test.is_some()
    }

    /// Whether an object is known to be broken by the change.
    pub fn breaks(&self, object: &StoredObject) -> bool {
        match &self.test {
            None => false,
            Some(ObjectTest::UsesVersion(version)) => object.written_in.contains(*version),
            Some(ObjectTest::Violates(steps, constraint)) => {
                let applies = |(old, _): &(&str, &str)| object.is_used_in(old);
                self.versions.iter().any(applies) && violates(&object.content, steps, constraint)
            }
        }
    }
}

/// Whether any value at a path does not meet a constraint.
fn violates(value: &Value, steps: &[Step], constraint: &Constraint) -> bool {
    let Some((step, rest)) = steps.split_first() else {
        return constraint.rejects(value);
    };
    let violates_below = |child| violates(child, rest, constraint);
    match step {
        Step::Field(name) => value.get(name).is_some_and(violates_below),
        Step::Any => {
            let values = value.members().map(|(_, value)| value);
            values.chain(value.as_items()).any(violates_below)
        }
    }
}

/// Text from a CRD, made short and safe for a message.
pub(super) fn shown(text: &str) -> String {
    printable(&truncate(text, MAX_SHOWN_BYTES))
}

/// The words `from OLD to NEW`. Long texts are shown from just before their first difference.
pub(super) fn from_to(old: &str, new: &str) -> String {
    let pairs = old.bytes().zip(new.bytes());
    let common = pairs.take_while(|(old, new)| old == new).count();
    if common < MAX_SHOWN_BYTES / 2 || old.len().max(new.len()) <= MAX_SHOWN_BYTES {
        return format!("from {} to {}", shown(old), shown(new));
    }
    let start = old.floor_char_boundary(common - MAX_SHOWN_BYTES / 4);
    format!(
        "from …{} to …{}",
        shown(&old[start..]),
        shown(&new[start..])
    )
}
