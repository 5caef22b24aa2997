//! The known kinds, built in or from CRDs: their plurals, scopes, subresources and schemas.

pub mod builtin;
mod catalog;
mod crd;
mod index;
mod kind;
mod plural;
pub mod subresources;

pub use catalog::Catalog;
pub use crd::PackedCrd;
pub(crate) use crd::from_json as kinds_of_crd;
pub use kind::{CustomVersion, Kind, list_keys};
pub use plural::Plural;
