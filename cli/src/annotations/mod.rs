//! Remarks on lines of files, in the forms that CI services read.

pub mod github;
mod repository;
pub mod sarif;

use field_guard_manifests::error::Origin;

pub struct Annotation {
    pub level: Level,
    pub origin: Origin,
    /// What a service groups by: a rule's name, or a finding's code.
    pub category: String,
    pub text: String,
}

#[derive(Clone, Copy)]
pub enum Level {
    /// It makes the command fail.
    Error,
    Warning,
    Note,
}
