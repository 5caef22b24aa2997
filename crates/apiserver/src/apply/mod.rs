//! Apply, for built-in and custom kinds alike, modelled on structured-merge-diff.

pub(crate) mod client_side;
mod inferred_schema;
pub(crate) mod last_applied;
pub(crate) mod list_items;
mod ownable;
pub(crate) mod server_side;
pub(crate) mod three_way;
pub(crate) mod typed;
mod updater;

pub use ownable::{OwnableField, ownable_fields};
pub use updater::{ApplyError, Conflict, OnConflict, Updater, WriteResult};
