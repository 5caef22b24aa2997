//! Who owns which fields of an object.

mod owners;

pub use crate::NAMESPACE_NAME_LABEL;
pub use owners::{OwnedPath, Owner};
