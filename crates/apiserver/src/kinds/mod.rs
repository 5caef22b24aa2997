//! The known kinds, built in or from CRDs: their plurals, scopes, subresources and schemas.

pub mod builtin;
mod catalog;
mod crd;
mod index;
mod kind;
mod plural;
mod shape;
pub mod subresources;

pub use crate::schema::Schema;
pub use catalog::Catalog;
pub use kind::{Custom, Kind, list_keys};
pub use plural::Plural;
pub use shape::*;
pub use subresources as side_doors;
