//! The errors in a test file.

use field_guard_manifests::error::Origin;
use field_guard_policy::quote::{nearest, quoted};

/// A test file does not follow the format.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The file has a second YAML document.
    #[error("a test file must have exactly one document")]
    SeveralDocuments,
    /// The file, or its list of cases, is empty.
    #[error("the test file has no cases")]
    NoCases,
    /// A value is not of the expected type.
    #[error("{0} must be {1}")]
    WrongType(&'static str, &'static str),
    /// A string or a map is empty.
    #[error("{0} is empty")]
    Empty(&'static str),
    /// A key's value is null.
    #[error("{0} has no value")]
    NoValue(String),
    /// A key, rule or exception does not exist. See [`FormatError::unknown`].
    #[error("unknown {0} {1}; {2}")]
    Unknown(&'static str, String, String),
    /// Two cases have the same name.
    #[error("the case {0} is also at {1}")]
    DuplicateCase(String, Origin),
    /// A case has none of the keys that describe a change.
    #[error("the case has no change; give one of {}", .0.join(", "))]
    NoChange(&'static [&'static str]),
    /// A key cannot be used with another part of its case, for this reason.
    #[error("{0} contradicts {1}: {2}")]
    Contradiction(&'static str, String, &'static str),
    /// Something lacks a key that it requires.
    #[error("{0} needs {1}")]
    Needs(&'static str, &'static str),
    /// A field path does not parse.
    #[error("not a valid path: {0}")]
    Path(String),
}

impl FormatError {
    /// The error for a `name` that is not among the `known` ones, with a suggestion. `what` is a
    /// noun such as "key".
    pub fn unknown(what: &'static str, name: &str, known: &[&str]) -> Self {
        let hint = match nearest(name, known.iter().copied()) {
            Some(similar) => format!("did you mean {}?", quoted(similar)),
            None if known.is_empty() => "there are none".to_owned(),
            None => format!("the {what}s are {}", known.join(", ")),
        };
        FormatError::Unknown(what, quoted(name), hint)
    }
}

/// A case's change cannot be made to its stored object.
#[derive(Debug, thiserror::Error)]
pub enum BadWrite {
    /// An operation of a JSON patch fails.
    #[error("operation {0} of the patch fails at {1}: {2}")]
    Patch(usize, String, json_patch::PatchErrorKind),
    /// A JSON patch exceeds the API server's limit on copied data.
    #[error("the patch copies more than {0} MiB")]
    CopiesTooMuch(usize),
    /// The change alters a field that identifies the object.
    #[error("the change has a different {0} from the stored object")]
    ChangedIdentity(&'static str),
    /// The manifest is for another object.
    #[error("the change is to {0}, but the stored object is {1}")]
    OtherObject(String, String),
    /// The kind lacks the subresource that the case writes to.
    #[error("{0} has no {1} subresource")]
    NoSubresource(String, &'static str),
    /// The kind is unknown, and so is the field that its `scale` subresource writes.
    #[error("the replicas field of {0} is not known; give its CRD under crds")]
    UnknownScale(String),
    /// The stored object's replicas field is not a non-negative integer.
    #[error("the stored object's {0} is not a replica count")]
    InvalidReplicas(String),
    /// A path under `owners` selects no field that can have an owner.
    #[error("the stored object has nothing at {0} that can be owned")]
    NothingToOwn(String),
    /// A path under `owners` leads into an atomic list or map.
    #[error(
        "{0} is inside {1}, which is owned as a whole; use that path, or give a CRD under crds that declares its list keys"
    )]
    InsideAtomic(String, String),
    /// The case has `owners`, and its stored object has `managedFields` too.
    #[error("the stored object already has managedFields, so remove owners")]
    OwnersTwice,
}
