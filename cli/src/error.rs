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
}
