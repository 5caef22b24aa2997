//! Annotations on lines of files, in the formats that CI services read.

pub mod github;
mod repository;
pub mod sarif;

use field_guard_manifests::error::Origin;

/// A message about one line of a file.
pub struct Annotation {
    /// How serious it is.
    pub level: Level,
    /// The file and line.
    pub origin: Origin,
    /// What a service groups annotations by: a rule's name, or a lint code.
    pub category: String,
    /// The message.
    pub text: String,
}

/// How serious an annotation is.
#[derive(Clone, Copy)]
pub enum Level {
    /// A problem that makes the command fail.
    Error,
    /// A problem that does not.
    Warning,
    /// Information.
    Note,
}
