//! Temporary.
pub use crate::match_conditions::{BYPASS, FILTER, bypass, filter as of};
