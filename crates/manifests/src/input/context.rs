//! The state of reading one file.

use crate::error::Origin;

/// The size limit of an object. The API server accepts requests of 3 MiB, and sizes here are only
/// estimates.
const MAX_OBJECT_MIB: usize = 4;
/// The size limit of any other document. An AdmissionReview holds two objects.
const MAX_DOCUMENT_MIB: usize = 3 * MAX_OBJECT_MIB;

/// What a file is read for, which decides its limits and how it is kept in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'k> {
    /// Settings, or any other file that is written for this command.
    Settings,
    /// Manifests. Each object is packed as soon as it is read.
    Objects,
    /// CRDs. Each outermost value under this key becomes a string of JSON.
    Schemas(&'k str),
}

impl Purpose<'_> {
    /// Whether a likely mistake is an error, even though kubectl would accept it.
    pub fn is_strict(self) -> bool {
        self == Purpose::Settings
    }

    /// The size limit of one document, or of one item of a `List`.
    pub fn max_mib(self) -> usize {
        match self {
            Purpose::Objects => MAX_OBJECT_MIB,
            Purpose::Settings | Purpose::Schemas(_) => MAX_DOCUMENT_MIB,
        }
    }
}

/// The file that is being read, and what has been found in it so far.
pub struct FileContext<'k> {
    /// The name of the file.
    pub origin: Origin,
    /// What it is read for.
    pub purpose: Purpose<'k>,
    /// Whether it was found in a folder, and not named by the user.
    pub is_from_folder: bool,
    /// What kubectl accepts in it, but is probably a mistake.
    pub notes: Vec<String>,
    /// How many bytes its aliases have expanded to.
    pub aliased_size: usize,
    /// Whether a document was refused for its size.
    pub is_too_large: bool,
}

impl<'k> FileContext<'k> {
    /// The state before anything is read.
    pub fn new(origin: Origin, purpose: Purpose<'k>, is_from_folder: bool) -> Self {
        FileContext {
            origin,
            purpose,
            is_from_folder,
            notes: Vec::new(),
            aliased_size: 0,
            is_too_large: false,
        }
    }
}
