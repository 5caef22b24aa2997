//! Bad input, with its file, line and cause. Each folder has its own type for the causes that it finds.

use std::fmt;
use std::rc::Rc;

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

#[derive(Debug, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct Error {
    origin: Origin,
    cause: Box<dyn std::error::Error>,
    /// Those found in the same run, which are printed after it.
    others: Vec<Error>,
}

impl Error {
    pub fn with_others(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.others)
    }
}

/// Gathers errors, so that one run shows all that must be mended.
#[derive(Default)]
pub struct Errors(Vec<Error>);

impl Errors {
    pub fn push(&mut self, mut error: Error) {
        let others = std::mem::take(&mut error.others);
        self.0.push(error);
        self.0.extend(others);
    }

    /// The value, if the result is no error.
    pub fn sift<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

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
