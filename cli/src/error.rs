//! Bad input, with its file, line and cause.

use std::fmt;
use std::rc::Rc;

use field_guard_policy::internal::SettingsError;

use crate::evaluator::budget::Exhausted;
use crate::input::{MOST_ALIASED_MIB, MOST_FILE_MIB, MOST_NESTING};
use crate::kinds::structural::TooManyDefaults;
use crate::lint::BadIgnore;
use crate::policy::IGNORE;
use crate::server::transitions::CostlyCrd;

pub type Result<T> = std::result::Result<T, Error>;

/// A file, and a line in it if one is meant.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Origin {
    #[serde(serialize_with = "as_text")]
    pub file: Rc<str>,
    pub line: Option<usize>,
}

fn as_text<S: serde::Serializer>(
    file: &Rc<str>,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_str(file)
}

impl Origin {
    pub fn of(file: &str) -> Self {
        Origin {
            file: file.into(),
            line: None,
        }
    }

    pub fn at(&self, line: usize) -> Self {
        Origin {
            file: self.file.clone(),
            line: Some(line),
        }
    }

    pub fn error(&self, cause: Cause) -> Error {
        Error {
            origin: self.clone(),
            cause,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.file),
            None => f.write_str(&self.file),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct Error {
    origin: Origin,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Io(std::io::Error),
    #[error("only one argument can read it")]
    StdinTwice,
    #[error("over the limit of {MOST_FILE_MIB} MiB a file")]
    TooLarge,
    #[error("not UTF-8 or UTF-16 text")]
    Encoding,
    #[error("not valid {0}: {1}")]
    Syntax(&'static str, String),
    #[error("nested over the limit of {MOST_NESTING} levels")]
    TooDeep,
    #[error("aliases expand to over the limit of {MOST_ALIASED_MIB} MiB")]
    TooAliased,
    #[error("an alias stands inside the value that it names")]
    AliasInItself,
    #[error("duplicate key {0}, first given on line {1}")]
    DuplicateKey(String, usize),
    #[error("a key must be a string, a number or a boolean")]
    OddKey,
    #[error("<< merges a map, or a list of maps")]
    OddMerge,
    #[error("JSON has no form for this value; put it in quotes")]
    NoJsonForm,
    #[error("invalid settings: {0}")]
    Settings(SettingsError),
    #[error("no field-guard settings, ClusterAdmissionPolicy or AdmissionPolicy found")]
    NoPolicy,
    #[error("these settings differ from those at {0}; give one set")]
    SeveralSettings(Origin),
    #[error("not a Kubernetes object: {0} is missing or not a string")]
    NotAnObject(&'static str),
    #[error("{0} is also at {1}")]
    DuplicateObject(String, Origin),
    #[error("not an AdmissionReview with a request")]
    NotAReview,
    #[error("{0}")]
    BadRequest(String),
    #[error("in the annotation {IGNORE}: {0}")]
    Ignore(BadIgnore),
    #[error("there is no such kind; {0}")]
    UnknownKind(String),
    #[error("several kinds have this name; write {}", .0.join(" or "))]
    AmbiguousKind(Vec<String>),
    #[error("no CustomResourceDefinition found")]
    NoCrd,
    #[error(
        "not a valid {0}: {1}; the operators are In and NotIn, with values, and Exists and DoesNotExist"
    )]
    Selector(String, String),
    #[error("{0}")]
    CostlyCrd(Box<CostlyCrd>),
    #[error("the CRD is too costly to check: {0}")]
    CostlyDefaults(TooManyDefaults),
    #[error("the matchCondition {0} is too costly to check: {1}")]
    CostlyCondition(String, Exhausted),
    #[error("not a valid {0}: {1}")]
    Malformed(&'static str, String),
}
