//! `managedFields` for a case: the stored object's from `owners`, and what a write makes of them.
//!
//! Only a field that has an owner can be taken over, so a write's new fields are not recorded.

mod apply;
pub mod fields;
mod writer;

pub use writer::Writer;
