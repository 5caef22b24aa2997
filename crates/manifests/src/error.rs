//! The error type for bad input, which names the file, the line and the cause.
//!
//! Each module has its own type for the causes that it finds.

use std::fmt;
use std::rc::Rc;

use serde::{Serialize, Serializer};

/// The result of reading or checking users' input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where some input comes from: a file, and a line in it.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    /// The file's name, or a description of another source, such as `standard input`.
    #[serde(serialize_with = "serialize_file")]
    pub file: Rc<str>,
    /// The line, counted from 1.
    pub line: Option<usize>,
}

fn serialize_file<S: Serializer>(file: &Rc<str>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(file)
}

impl Origin {
    /// The origin of a whole file.
    pub fn of(file: &str) -> Self {
        Origin {
            file: file.into(),
            line: None,
        }
    }

    /// A line of the same file.
    pub fn at(&self, line: usize) -> Self {
        Origin {
            file: self.file.clone(),
            line: Some(line),
        }
    }

    /// An error at this file and line.
    pub fn error(&self, cause: impl std::error::Error + 'static) -> Error {
        Error {
            origin: self.clone(),
            cause: Box::new(cause),
            others: Vec::new(),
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

/// An error in users' input.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct Error {
    origin: Origin,
    cause: Box<dyn std::error::Error>,
    /// Further errors of the same run, which are printed after this one.
    others: Vec<Error>,
}

impl Error {
    /// This error, and the others of the same run.
    pub fn with_others(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.others)
    }
}

/// Collects errors, so that one run reports everything that must be fixed.
#[derive(Default)]
pub struct Errors(Vec<Error>);

impl Errors {
    /// Adds an error.
    pub fn push(&mut self, mut error: Error) {
        let others = std::mem::take(&mut error.others);
        self.0.push(error);
        self.0.extend(others);
    }

    /// Returns a result's value, or else adds its error.
    pub fn ok_or_collect<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// Fails with all the errors, if there are any.
    pub fn into_result(self) -> Result<()> {
        let mut errors = self.0.into_iter();
        match errors.next() {
            Some(first) => Err(Error {
                others: errors.collect(),
                ..first
            }),
            None => Ok(()),
        }
    }
}
