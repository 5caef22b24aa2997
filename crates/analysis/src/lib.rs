//! Reasons about field-guard settings: lints, webhook rules and matchConditions.

pub mod filter;
pub mod needs;
pub mod policy;
pub mod questions;
pub mod translation;
