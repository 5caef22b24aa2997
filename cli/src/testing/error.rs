//! Why tests cannot be run.

use field_guard_policy::quote::{nearest, quoted};

use field_guard_manifests::error::Origin;

#[derive(Debug, thiserror::Error)]
pub enum BadRun {
    #[error("no test file found; name each NAME.guard-test.yaml")]
    NoTestFile,
    #[error("this looks like a test file, but would be passed over; name it NAME.guard-test.yaml")]
    Misnamed,
    #[error("no case has {0} in its name")]
    NoSuchCase(String),
}

#[derive(Debug, thiserror::Error)]
pub enum BadTest {
    #[error("a test file holds one document")]
    SeveralDocuments,
    #[error("the test file has no cases")]
    NoCases,
    #[error("{0} must be {1}")]
    WrongType(&'static str, &'static str),
    #[error("{0} is empty")]
    Empty(&'static str),
    #[error("{0} has no value")]
    NoValue(String),
    #[error("unknown {what} {name}; {hint}")]
    Unknown {
        what: &'static str,
        name: String,
        hint: String,
    },
    #[error("the case {0} is also at {1}")]
    DuplicateCase(String, Origin),
    #[error("the case has no change; give one of {0}")]
    NoChange(String),
    #[error("{0} contradicts {1}: {2}")]
    Contradiction(&'static str, String, &'static str),
    #[error("{0} needs {1}")]
    Needs(&'static str, &'static str),
    #[error("not a valid path: {0}")]
    Path(String),
}

impl BadTest {
    pub fn unknown(what: &'static str, name: &str, known: &[&str]) -> BadTest {
        let hint = match nearest(name, known.iter().copied()) {
            Some(meant) => format!("did you mean {}?", quoted(meant)),
            None if known.is_empty() => "there are none".to_owned(),
            None => format!("the {what}s are {}", known.join(", ")),
        };
        let name = quoted(name);
        BadTest::Unknown { what, name, hint }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BadSource {
    #[error("cannot read {0}: {1}")]
    Unreadable(String, std::io::Error),
    #[error("{0} holds no such object; it has {1}")]
    NoMatch(String, String),
    #[error("this fits {0}; choose one, as in {{file: FILE, kind: KIND, name: NAME}}")]
    Ambiguous(String),
    #[error("{0} is also at {1}")]
    DuplicateObject(String, Origin),
}

#[derive(Debug, thiserror::Error)]
pub enum BadWrite {
    #[error("operation {0} of the patch fails at {1}: {2}")]
    Patch(usize, String, json_patch::PatchErrorKind),
    #[error("the patch copies over the limit of {0} MiB")]
    CopiesTooMuch(usize),
    #[error("the change has another {0} than the stored object")]
    OtherObject(&'static str),
    #[error("the change is to {0}, but the stored object is {1}")]
    NotThePartner(String, String),
    #[error("{0} has no {1} subresource")]
    NoSubresource(String, &'static str),
    #[error("where {0} keeps its count is not known; give its CRD under crds")]
    UnknownScale(String),
    #[error("the stored object's {0} is not a count")]
    NotACount(String),
    #[error("the stored object has nothing at {0} that can be owned")]
    NothingToOwn(String),
    #[error(
        "{0} is inside {1}, which is owned as a whole; name that, or give a CRD under crds that keys it"
    )]
    InsideAnAtom(String, String),
    #[error("the stored object has managedFields of its own, so leave owners out")]
    OwnersTwice,
}
