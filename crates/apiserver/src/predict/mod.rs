//! Predicts what the API server stores for a manifest, when nothing says who applies it or how.
//!
//! [`Updater`](crate::Updater) needs a field manager and a kind of write. Here both are inferred from
//! the stored object, and the same merges are then run.

mod previous;
mod rolling_update;
mod server_written;
pub mod tracking;
mod update;
mod write;

pub use previous::likely_deployer;
pub use update::{Update, created, updated};
pub use write::{Migration, Prediction, Write, WriteMethod, edited, written};
