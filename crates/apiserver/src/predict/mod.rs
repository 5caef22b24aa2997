//! Predicts what the API server makes of a manifest, from what the files show of the stored object.
//!
//! [`Updater`](crate::Updater) needs a whole live object. Here the stored object may lack its
//! `managedFields`, or be only the previous manifest. What is missing is inferred, and the same merges
//! are then run. [`written`] is for a known client, and [`updated`] infers the client too.

mod assigned;
mod over_live;
mod over_manifest;
mod ports;
mod preconditions;
mod previous;
mod refusals;
mod server_written;
mod stored;
pub mod tracking;
mod update;
mod write;
mod writer;

pub use previous::likely_deployer;
pub use update::{Update, created, edited, updated};
pub use write::{Migration, Prediction, Write, WriteMethod, written};
